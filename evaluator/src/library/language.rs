//! The operators of the language itself that are plain functions of their arguments.

use super::{Builtin, Role};
use crate::value::{Set, Shape, Value};

/// The operators in scope everywhere.
pub static CORE: &[Builtin] = &[
    Builtin::binary("\\cup", Value::union).lazy().role(Role::Union),
    Builtin::binary("\\cap", Value::intersection).lazy(),
    Builtin::binary("\\", Value::difference).lazy().role(Role::Difference),
    Builtin::unary("SUBSET", |set| set.expect_set().map(|()| Value::power_set(set.clone()))).lazy(),
    Builtin::unary("UNION", Value::big_union).lazy(),
    Builtin::unary("DOMAIN", Value::domain).lazy().role(Role::Domain),
    Builtin::binary("<=>", |a, b| Ok((a.as_bool()? == b.as_bool()?).into())),
    Builtin::general("BOOLEAN", &[], |_| Ok(Set::from_iter([Value::False, Value::True]).into())),
    Builtin::general("STRING", &[], |_| Ok(Shape::Strings.into())),
];

/// `[S -> T]`.
pub static FUNCTION_SET: Builtin = Builtin::binary("->", |domain, range| {
    domain.expect_set().and(range.expect_set())?;
    Ok(Value::function_set(domain.clone(), range.clone()))
})
.lazy();
