//! Running a program.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

use super::carry::forget_others;
use super::index::MIN_INDEXED;
use super::op::{Instruction, Op};
use super::registers::{Register, Registers};
use super::{Caller, Program, give_up};
use crate::error::Result;
use crate::eval::{EAGER_FILTER, EAGER_FUNCTION, Env, Eval, Variables, tabulate};
use crate::library::{Builtin, Call, Host, Run};
use crate::limits;
use crate::value::{Name, Names, Seq, Set, Shape, Value};

/// The interpreter builds members only as it reaches them, so a search of more than this many is left to it.
const MAX_BUILT: u64 = 64;

impl<Q> Program<Q> {
    #[inline(never)]
    pub(super) fn execute(&mut self, eval: &Eval, caller: &mut impl Caller<Q>) -> Result<bool> {
        let Variables::Known(state) = eval.now else { return Err(give_up()) };
        let (code, gathered) = (&*self.code, &mut self.gathered);
        let at = &mut Registers { own: &mut self.registers, state, thunks: &mut self.thunks, kept: &mut self.kept };
        if !self.carried.is_empty() {
            forget_others(&mut self.carried, at);
        }
        // A tape has to see all that is read.
        if self.carried.is_empty() || caller.tape().is_some() {
            at.forget_all();
        }
        let mut next = 0;
        loop {
            let Instruction { op, into, when, jump } = &code[next as usize];
            next += 1;
            if let Some(tape) = caller.tape() {
                tape.watch(op, *into, at);
            }
            macro_rules! test {
                ($outcome:expr) => {{
                    let outcome: bool = $outcome;
                    if outcome == *when {
                        next = *jump;
                    }
                    continue;
                }};
            }
            let value = match op {
                Op::Copy(from) => at[*from].clone(),
                Op::Constant(_, loaded) if loaded.get() => continue,
                Op::Constant(expr, loaded) => eval.lazy_value(expr, &Env::ROOT).inspect(|_| loaded.set(true))?,
                Op::Apply(function, key) => within(
                    &at[*function],
                    &at[*key],
                    #[inline(always)]
                    |value| Ok(value.clone()),
                )?,
                Op::ApplyTwice(function, first, second) => within(
                    &at[*function],
                    &at[*first],
                    #[inline(always)]
                    |inner| inner.apply(at.settled(*second)?),
                )?,
                Op::Field(record, name, hint) => field(&at[*record], *name, hint)?,
                Op::FieldAt(function, key, name, hint) => within(
                    &at[*function],
                    &at[*key],
                    #[inline(always)]
                    |record| field(record, *name, hint),
                )?,
                Op::Except(function, new, path) => except(&at[*function], path, at.settled(*new)?, at)?,
                Op::Edit(new, path) => {
                    let mut function = std::mem::replace(&mut at.own[into.0 as usize], Value::False);
                    edit(&mut function, path, at.settled(*new)?, at)?;
                    function
                }
                Op::Add(left, right) => {
                    at[*left].as_int()?.checked_add(at[*right].as_int()?).ok_or_else(give_up)?.into()
                }
                Op::Subtract(left, right) => {
                    at[*left].as_int()?.checked_sub(at[*right].as_int()?).ok_or_else(give_up)?.into()
                }
                Op::Unary(lazy, only, run) => run(at.operand(*only, *lazy)?)?,
                Op::Binary(lazy, left, right, run) => run(at.operand(*left, *lazy)?, at.operand(*right, *lazy)?)?,
                Op::General(builtin, args) => GeneralCall { eval, builtin, args, at }.run()?,
                Op::Tuple(items) => Seq::of(listed(items, at)?).into(),
                Op::Singleton(member) => Set::singleton(at.settled(*member)?.clone()).into(),
                Op::Set(members) => Set::from_iter(listed(members, at)?).into(),
                Op::Record(fields, values) => Value::function_of(fields, Seq::of(listed(values, at)?)),
                Op::Component(tuple, index, count) => match &at[*tuple] {
                    Value::Seq(items) if items.len() == *count as usize => {
                        items.get(*index as usize).ok_or_else(give_up)?.clone()
                    }
                    _ => return Err(give_up()),
                },
                Op::Interpret(fragment) => fragment.value(eval, at)?,

                Op::Mark(set, most) if is_lazy_beyond(&at[*set], *most) => return Err(give_up()),
                Op::Mark(set, _) => at[*set].expect_set().map(|()| gathered.len())?.into(),
                Op::Search(set) if is_costly_to_list(&at[*set]) => return Err(give_up()),
                Op::Search(_) => continue,
                Op::Gather(_) if gathered.len() as u64 > EAGER_FUNCTION => return Err(give_up()),
                Op::Gather(value) => {
                    gathered.push(at.settled(*value)?.clone());
                    continue;
                }
                Op::GatheredSet(mark) => Set::from_iter(gathered.drain(at[*mark].as_int()? as usize..)).into(),
                Op::GatheredFunction(mark, domain) => {
                    tabulate(&at[*domain], gathered.drain(at[*mark].as_int()? as usize..))?
                }

                Op::IsTrue(value) => test!(at[*value].as_bool()?),
                Op::Equal(left, right) => test!(at.settled(*left)?.equals(at.settled(*right)?)?),
                Op::Less(left, right) => test!(at[*left].as_int()? < at[*right].as_int()?),
                Op::Contains(member, set) => test!(at[*set].contains(at.settled(*member)?)?),
                Op::Has(member, set) => test!(at[*set].has(at.settled(*member)?)?),
                Op::InRange(member, low, high) => {
                    test!((at[*low].as_int()?..=at[*high].as_int()?).contains(&at[*member].as_int()?))
                }
                Op::Subset(part, whole) => test!(at[*part].is_subset(&at[*whole])?),
                Op::Next(set, cursor, leaf) => {
                    let position = at[*cursor].as_int()?;
                    let Some(member) = member_at(&at[*set], position, leaf)? else { test!(false) };
                    limits::poll()?;
                    at.put(*cursor, Value::Int(position + 1));
                    member
                }
                Op::IsLarge(set) => test!(matches!(&at[*set], Value::Set(set) if set.len() >= MIN_INDEXED)),
                Op::Narrow(set, index) => match index.narrow(&at[*set], at)? {
                    Some(found) => found,
                    None => test!(false),
                },
                Op::Ask(question) => test!(caller.answer(question, at)?),

                Op::Jump => {
                    next = *jump;
                    continue;
                }
                Op::Force(thunk) => {
                    if at.thunks[*thunk as usize] == 0 {
                        (at.thunks[*thunk as usize], next) = (next, *jump);
                    }
                    continue;
                }
                Op::Return(thunk) => {
                    next = at.thunks[*thunk as usize];
                    continue;
                }
                Op::Forget(range) => {
                    at.forget(range.start as usize..range.end as usize);
                    continue;
                }
                Op::GiveUp => return Err(give_up()),
                Op::End(outcome) => return Ok(*outcome),
            };
            at.put(*into, value);
        }
    }
}

/// Looks into `function[key]` where it is.
#[inline(always)]
fn within(function: &Value, key: &Value, look: impl FnOnce(&Value) -> Result<Value>) -> Result<Value> {
    let computed;
    look(match function.get(key) {
        Some(inner) => inner,
        None => {
            computed = apply_slowly(function, key)?;
            &computed
        }
    })
}

#[inline(always)]
fn field(record: &Value, name: Name, hint: &Cell<u8>) -> Result<Value> {
    let key = ManuallyDrop::new(Value::Name(name));
    match record.get_hinted(&key, hint) {
        Some(value) => Ok(value.clone()),
        None => apply_slowly(record, &key),
    }
}

#[cold]
fn apply_slowly(function: &Value, key: &Value) -> Result<Value> {
    function.apply(key.settled_view()?)
}

fn is_lazy_beyond(set: &Value, most: u64) -> bool {
    set.shape().is_some() && set.size_bound().is_none_or(|size| size > most)
}

#[inline(always)]
fn is_costly_to_list(set: &Value) -> bool {
    use Shape::{Functions, PowerSet, Product, Records};
    matches!(set.shape(), Some(PowerSet(_) | Functions(..) | Records(..) | Product(_)))
        && is_lazy_beyond(set, MAX_BUILT)
}

#[inline(always)]
fn member_at(set: &Value, position: i64, leaf: &RefCell<(usize, Set)>) -> Result<Option<Value>> {
    match (set, set.shape()) {
        (Value::Set(set), _) => Ok(set.get_next(position as usize, leaf)),
        (_, Some(Shape::Range(low, high))) => {
            Ok(low.checked_add(position).filter(|member| member <= high).map(Value::Int))
        }
        // The interpreter goes through a larger one without listing it.
        _ if is_lazy_beyond(set, EAGER_FILTER) => Err(give_up()),
        _ => Ok(set.as_set_with_aliases()?.get_next(position as usize, leaf)),
    }
}

/// The values of some registers, each listed if it can be.
#[inline(always)]
fn listed<'a>(registers: &'a [Register], at: &'a Registers) -> Result<impl ExactSizeIterator<Item = Value> + 'a> {
    registers.iter().try_for_each(|&register| at.settled(register).map(drop))?;
    Ok(registers.iter().map(
        #[inline(always)]
        |&register| match &at[register] {
            lazy @ Value::Lazy(_) => listing(lazy),
            value => value.clone(),
        },
    ))
}

/// For a value that has been settled once, which keeps the result.
#[cold]
fn listing(lazy: &Value) -> Value {
    lazy.settled_view().unwrap_or(lazy).clone()
}

fn except(old: &Value, path: &[Register], new: &Value, at: &Registers) -> Result<Value> {
    let [key, path @ ..] = path else { return Ok(new.clone()) };
    let position = old.position(at.settled(*key)?).ok_or_else(give_up)?;
    let inner = match path {
        [] => new.clone(),
        _ => except(old.values().and_then(|values| values.get(position)).ok_or_else(give_up)?, path, new, at)?,
    };
    Ok(old.with_value_at(position, inner))
}

fn edit(function: &mut Value, path: &[Register], new: &Value, at: &Registers) -> Result<()> {
    let mut edited = Ok(());
    let in_place = match path {
        [key, path @ ..] if let Some(position) = function.position(at.settled(*key)?) => {
            function.edit_value_at(position, |inner| edited = edit(inner, path, new, at))
        }
        _ => false,
    };
    if !in_place {
        *function = except(function, path, new, at)?;
    }
    edited
}

struct GeneralCall<'a> {
    eval: &'a Eval<'a>,
    builtin: &'static Builtin,
    args: &'a [Register],
    at: &'a Registers<'a>,
}

impl GeneralCall<'_> {
    fn run(&self) -> Result<Value> {
        if let Run::General(run) = self.builtin.run { run(self) } else { Err(give_up()) }
    }
}

impl Call for GeneralCall<'_> {
    fn value(&self, index: usize) -> Result<Value> {
        self.at.operand(self.args[index], self.builtin.lazy).cloned()
    }

    fn apply(&self, _: usize, _: &[Value]) -> Result<Value> {
        Err(give_up())
    }

    fn names(&self) -> &'static Names {
        self.eval.model.spec.names
    }

    fn host(&self) -> &dyn Host {
        &*self.eval.model.host
    }

    /// Only impure operators ask.
    fn is_primed(&self) -> bool {
        false
    }
}
