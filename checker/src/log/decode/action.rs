//! What the name in `action` means.

use tlatrace_evaluator::demand::Route;
use tlatrace_evaluator::ir::{DefId, Kind, Level, Local};
use tlatrace_evaluator::spec::Spec;

use crate::log::error::{Problem, excerpt};

#[derive(Clone, Copy)]
pub struct Action {
    pub route: Route,
    pub parameters: &'static [Local],
}

pub fn resolve(name: &str, spec: &'static Spec) -> Result<Action, Problem> {
    let without_parameters = |route| Ok(Action { route, parameters: &[] });
    let id = match spec.operator(&excerpt_if_endless(name)) {
        Ok(id) => id,
        Err(_) if name == "Init" => return without_parameters(Route::Initial),
        Err(_) if name == "Stuttering" => return without_parameters(Route::Stutter),
        Err(message) => return Err(Problem::new(message)),
    };
    let definition = spec.definition(id);
    let first = definition.parameters.first.0 as usize;
    let parameters = spec.locals.get(first..first + definition.parameters.count as usize).unwrap_or_default();
    match definition.body.level {
        Level::Action => Ok(Action { route: Route::Through(id), parameters }),
        _ if name == "Init" || initial_predicate(spec) == Some(id) => without_parameters(Route::Initial),
        Level::Temporal => Err(Problem::new(format!("`{name}` is a temporal formula, not an action"))),
        Level::Constant | Level::State => Err(Problem::new(format!("`{name}` is not an action: it has no prime"))
            .help(format!("to observe it, write \"state\": {{\"{name}\": ...}}"))),
    }
}

/// No spec has a name this long, and looking for the nearest one would be slow.
fn excerpt_if_endless(name: &str) -> String {
    if name.len() > 4096 { excerpt(name) } else { name.to_owned() }
}

fn initial_predicate(spec: &Spec) -> Option<DefId> {
    match spec.init?.kind {
        Kind::Call(id, _) => Some(id),
        _ => None,
    }
}

#[inline]
pub fn check_arity(name: &str, wanted: usize, given: usize) -> Result<(), Problem> {
    if wanted == given {
        return Ok(());
    }
    let plural = if wanted == 1 { "" } else { "s" };
    Err(Problem::new(format!("`{name}` takes {wanted} argument{plural}, and is given {given}")))
}
