//! The keys of an event that apply an operator, such as `Len(queue)`.

use crate::demand::{Demand, Derived, Term};
use crate::error::Result;
use crate::eval::{Env, Eval};
use crate::model::Model;
use crate::value::{Name, Value};

/// The value of a name in `args`, if the route binds it.
type Arguments<'a> = dyn Fn(Name) -> Result<Option<Value>> + 'a;

#[inline]
pub(super) fn shows_derived(model: &Model, state: &[Value], demand: &Demand) -> Result<bool> {
    let Some(rare) = &demand.rare else { return Ok(true) };
    all_match(&Eval::new(model, Some(state), None), &rare.derived_state, &|_| Ok(None))
}

pub(super) fn all_match(eval: &Eval, derived: &[Derived], arguments: &Arguments) -> Result<bool> {
    for Derived { term, pattern, .. } in derived {
        match value_of(eval, term, arguments)? {
            Some(value) if pattern.matches(&value, eval.model.reading())? => {}
            _ => return Ok(false),
        }
    }
    Ok(true)
}

/// None if a path in the term does not exist.
pub(super) fn value_of(eval: &Eval, term: &Term, arguments: &Arguments) -> Result<Option<Value>> {
    Ok(match term {
        Term::Variable(variable) => Some(eval.variable(*variable)?),
        Term::Argument(name) => arguments(*name)?,
        Term::Key(key) => key.readings().into_iter().next(),
        Term::Index(function, key) => {
            value_of(eval, function, arguments)?.and_then(|function| key.find(&function).cloned())
        }
        Term::Call(definition, args) => {
            let args: Option<Vec<_>> = args.iter().map(|arg| value_of(eval, arg, arguments)).collect::<Result<_>>()?;
            args.map(|args| eval.call(*definition, &Env::ROOT, &args)).transpose()?
        }
    })
}

pub(super) fn each_name(term: &Term, visit: &mut impl FnMut(Name)) {
    match term {
        Term::Argument(name) => visit(*name),
        Term::Index(function, _) => each_name(function, visit),
        Term::Call(_, args) => args.iter().for_each(|arg| each_name(arg, visit)),
        Term::Variable(_) | Term::Key(_) => {}
    }
}
