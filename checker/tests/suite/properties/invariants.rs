//! The monitor against plain evaluation.

use fastrand::Rng;
use tlatrace_evaluator::eval::{Env, Eval};
use tlatrace_evaluator::limits;
use tlatrace_evaluator::monitor::Monitor;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::value::Value;

use super::grammar::Grammar;
use super::{Census, Subject, check};

/// The state that one of the module's operators gives, as a tuple, for random arguments.
pub fn made_by(subject: &Subject, operator: &str, from: Option<&State>, rng: &mut Rng) -> Option<State> {
    let arguments = [(); 4].map(|()| Value::from(rng.i64(0..1_000_000)));
    let eval = Eval::new(&subject.model, from.map(|state| &state[..]), None);
    let tuple = eval.call(subject.model.spec.operator(operator).unwrap(), &Env::ROOT, &arguments).ok()?;
    Some(tuple.as_seq().unwrap().iter().cloned().collect())
}

/// Wanders by edits and jumps. It mostly backs away from a state that breaks an invariant, so that proofs are renewed.
fn wander(subject: &Subject, rng: &mut Rng, census: &mut Census) {
    let mut monitor = Monitor::new(subject.steps(false));
    monitor = if rng.bool() { monitor.meticulous() } else { monitor };
    monitor = if rng.bool() { monitor.eager() } else { monitor };
    let fresh = |rng: &mut Rng| made_by(subject, "Fresh", None, rng).unwrap();
    let (mut last, mut good, mut failures) = (fresh(rng), Vec::<State>::new(), 0);
    let (mut was_kept, enough_work) = (false, limits::polls() + 100_000);
    while good.len() < 150 && failures < 25 + 3 * good.len() && limits::polls() < enough_work {
        let mut state = match (rng.u8(..40), good.last()) {
            (0, _) | (..20, None) => fresh(rng),
            (1, Some(_)) => good[rng.usize(..good.len())].clone(),
            (2.., Some(good)) => good.clone(),
            _ => last.clone(),
        };
        // Only a state that follows one in which the invariants held can be passed wrongly.
        let edits = if was_kept || good.is_empty() { [1, 1, 1, 2, 3, 6][rng.usize(..6)] } else { rng.usize(..8) / 7 };
        for _ in 0..edits {
            state = made_by(subject, "Edited", Some(&state), rng).unwrap_or(state);
        }
        let expected = subject.model.spec.invariants.iter().find_map(|invariant| {
            match subject.model.holds_in(invariant.expr, &state, None) {
                Ok(true) => None,
                outcome => Some((invariant.name.as_str(), outcome.is_err())),
            }
        });
        let found = monitor.check_state(&state).unwrap().map(|violation| (violation.name, violation.failure.is_some()));
        assert_eq!(found, expected, "{}\nfrom {}\nto   {}", subject.text, shown(&last), shown(&state));
        census.note(match (was_kept, expected) {
            (false, _) => "proved afresh",
            (true, None) => "renewed",
            (true, Some((_, false))) => "made false",
            (true, Some((_, true))) => "made unevaluable",
        });
        was_kept = expected.is_none();
        match was_kept {
            true => good.push(state.clone()),
            false => failures += 1,
        }
        last = state;
    }
}

pub fn shown(state: &State) -> Value {
    Value::tuple(state.iter().cloned())
}

#[test]
fn the_monitor_agrees_with_plain_evaluation() {
    let grammar = Grammar::load("invariants");
    check(400, &["renewed", "made false", "made unevaluable"], |rng, census| {
        // Large collections span several leaves of a rope, and cannot afford deeply nested quantifiers.
        let (size, depth) = [(3, 4), (3, 3), (6, 3), (6, 2), (9, 2), (33, 1), (70, 1)][rng.usize(..7)];
        wander(&Subject::new(grammar.module(depth, rng).replace("SIZE", &size.to_string())), rng, census);
    });
}

#[test]
fn the_segments_of_a_range_are_renewed_rightly() {
    let grammar = Grammar::load("owners");
    check(200, &["renewed", "made false", "made unevaluable"], |rng, census| {
        wander(&Subject::new(grammar.module(0, rng)), rng, census);
    });
}
