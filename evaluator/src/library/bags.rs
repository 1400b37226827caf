//! Bags and BagsExt. An operation on a large bag and a small one reads only the small one's entries in the other,
//! so it does not notice if the rest of the large one is not a bag.

use std::collections::BTreeMap;
use std::iter::repeat_n;

use super::arguments::{function_len, natural, owned, wrong};
use super::integers::{compare, is_positive, minus, plus};
use super::{Builtin, Call, Role};
use crate::error::Result;
use crate::limits;
use crate::value::{Shape, Value};

const ZERO: Value = Value::Int(0);
const ONE: Value = Value::Int(1);

pub(super) static BAGS: &[Builtin] = &[
    Builtin::general("EmptyBag", &[], |_| Ok(Value::tuple([]))),
    Builtin::unary("IsABag", is_a_bag),
    Builtin::unary("BagToSet", Value::domain),
    Builtin::unary("SetToBag", set_to_bag).role(Role::SetToBag),
    Builtin::binary("BagIn", |e, bag| Ok(is_positive(&copies("BagIn", bag, e)?).into())),
    Builtin::binary("CopiesIn", |e, bag| copies("CopiesIn", bag, e)),
    Builtin::binary("\\oplus", sum).role(Role::BagAdd),
    Builtin::binary("\\ominus", difference).role(Role::BagSubtract),
    Builtin::binary("\\sqsubseteq", is_sub_bag),
    Builtin::unary("BagUnion", |bags| bags.as_set()?.iter().try_fold(Value::tuple([]), |all, bag| sum(&all, bag))),
    Builtin::unary("BagCardinality", cardinality),
    Builtin::general("BagOfAll", &[1, 0], bag_of_all),
];

pub(super) static BAGS_EXT: &[Builtin] = &[
    Builtin::binary("BagAdd", |bag, e| bag.with_entry(e.clone(), plus(&copies("BagAdd", bag, e)?, &ONE)?)).for_speed(),
    Builtin::binary("BagRemove", |bag, e| take("BagRemove", bag, e.clone(), &ONE)).for_speed(),
    Builtin::binary("BagRemoveAll", Value::without_entry).for_speed(),
    Builtin::general("FoldBag", &[2, 0, 0], fold_bag),
];

fn copies(operator: &str, bag: &Value, element: &Value) -> Result<Value> {
    function_len(operator, bag)?;
    match bag.listed()?.get(element) {
        None => bag.listed()?.expect_no_alias(element).map(|()| ZERO),
        Some(count @ (Value::Int(_) | Value::Big(_))) => Ok(count.clone()),
        Some(_) => Err(wrong(operator, "a bag", bag)),
    }
}

/// Visits each element and its count, which must be positive.
fn for_each(operator: &str, bag: &Value, mut visit: impl FnMut(Value, &Value) -> Result<()>) -> Result<()> {
    function_len(operator, bag)?;
    bag.entries()?.try_for_each(|(element, count)| {
        limits::poll()?;
        if is_positive(count) { visit(element, count) } else { Err(wrong(operator, "a bag", bag)) }
    })
}

fn is_a_bag(bag: &Value) -> Result<Value> {
    if matches!(bag.shape(), Some(Shape::Function(_))) {
        function_len("IsABag", bag)?;
    }
    Ok(bag.entries().is_ok_and(|mut entries| entries.all(|(_, count)| is_positive(count))).into())
}

fn set_to_bag(set: &Value) -> Result<Value> {
    let set = set.as_set()?;
    Ok(Value::function(set, repeat_n(ONE, set.len())))
}

fn sum(a: &Value, b: &Value) -> Result<Value> {
    let (small, large) = if function_len("(+)", a)? < function_len("(+)", b)? { (a, b) } else { (b, a) };
    let mut sum = large.clone();
    for_each("(+)", small, |element, count| {
        let count = plus(&copies("(+)", large, &element)?, count)?;
        sum = sum.with_entry(element, count)?;
        Ok(())
    })?;
    Ok(sum)
}

fn take(operator: &str, bag: &Value, element: Value, count: &Value) -> Result<Value> {
    let left = minus(&copies(operator, bag, &element)?, count)?;
    if is_positive(&left) { bag.with_entry(element, left) } else { bag.without_entry(&element) }
}

fn difference(a: &Value, b: &Value) -> Result<Value> {
    let small = if function_len("(-)", a)? <= function_len("(-)", b)? { a } else { b };
    small.entries()?.try_fold(a.clone(), |rest, (element, _)| {
        limits::poll()?;
        let count = copies("(-)", b, &element)?;
        // Only the elements of `b` change, whichever bag is the smaller: narrowing relies on that.
        if is_positive(&count) { take("(-)", &rest, element, &count) } else { Ok(rest) }
    })
}

fn is_sub_bag(a: &Value, b: &Value) -> Result<Value> {
    function_len("\\sqsubseteq", a).and(function_len("\\sqsubseteq", b))?;
    for (element, count) in a.entries()? {
        limits::poll()?;
        if compare("\\sqsubseteq", count, &copies("\\sqsubseteq", b, &element)?)?.is_gt() {
            return Ok(Value::False);
        }
    }
    Ok(Value::True)
}

fn cardinality(bag: &Value) -> Result<Value> {
    let mut total = ZERO;
    for_each("BagCardinality", bag, |_, count| plus(&total, count).map(|sum| total = sum))?;
    Ok(total)
}

/// The bag with these counts, added up for each element.
pub(super) fn tally(counts: impl Iterator<Item = Result<(Value, Value)>>) -> Result<Value> {
    let mut bag = BTreeMap::new();
    for entry in counts {
        limits::poll()?;
        let (element, count) = entry?;
        let total = bag.entry(element).or_insert(ZERO);
        *total = plus(total, &count)?;
    }
    let bag = Value::from_entries(bag.into_iter().collect());
    bag.expect_no_aliases().map(|()| bag)
}

fn bag_of_all(call: &dyn Call) -> Result<Value> {
    let bag = call.value(1)?;
    tally(owned(&bag)?.map(|(element, count)| Ok((call.map(0, &[element])?, count))))
}

fn fold_bag(call: &dyn Call) -> Result<Value> {
    let mut result = call.value(1)?;
    for_each("FoldBag", &call.value(2)?, |element, count| {
        for _ in 0..natural("FoldBag", count)? {
            result = call.map(0, &[result.clone(), element.clone()])?;
        }
        Ok(())
    })?;
    Ok(result)
}
