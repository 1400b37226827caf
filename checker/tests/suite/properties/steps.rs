//! Narrowed steps against plain ones.

use std::collections::HashSet;
use std::ops::ControlFlow;

use fastrand::Rng;
use serde_json::{Map, Value as Json, json};
use tlatrace_evaluator::demand::{Demand, Route};
use tlatrace_evaluator::machine::Predicate;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::step::Stepper;

use super::events::{Arrival, arrivals, damage, decoded, event};
use super::grammar::Grammar;
use super::invariants::shown;
use super::{Census, Subject, check};

/// Adds `args` to an event. They are guesses, from so few values that many are right.
pub fn guess_arguments(subject: &Subject, event: &mut Json, rng: &mut Rng) {
    let spec = subject.model.spec;
    let Some(action) = event["action"].as_str().and_then(|name| spec.operator(name).ok()) else { return };
    let name = |local: tlatrace_evaluator::ir::LocalId| spec.locals[local.0 as usize].name.text();
    let parameters: Vec<_> = spec.definition(action).parameters.iter().map(name).collect();
    let guess = |name: &str, rng: &mut Rng| match name {
        "message" => json!({ "to": rng.i64(1..=3), "body": rng.i64(1..=3) }),
        "process" => json!(["a", "b", "c"][rng.usize(..3)]),
        _ => json!(rng.i64(1..=3)),
    };
    if parameters.iter().any(|name| name.starts_with(char::is_uppercase)) {
        return;
    } else if !parameters.is_empty() && rng.bool() {
        event["args"] = parameters.iter().map(|name| guess(name, rng)).collect();
        return;
    }
    let mut args = Map::new();
    for name in parameters.into_iter().chain(["v1", "v2", "v3"]) {
        match (name, rng.u8(..8)) {
            ("message", 0..4) => args.insert("message.to".into(), guess("to", rng)),
            (_, 0..2) => args.insert(name.into(), guess(name, rng)),
            ("v1", 2) => args.insert("Same(v1)".into(), guess(name, rng)),
            _ => None,
        };
    }
    if !args.is_empty() {
        event["args"] = args.into();
    }
}

fn states(arrivals: impl IntoIterator<Item = Arrival>) -> HashSet<State> {
    arrivals.into_iter().map(|(state, _)| state).collect()
}

fn compare_steps(
    subject: &Subject,
    stepper: &Stepper,
    from: Option<&State>,
    all: &[Arrival],
    rng: &mut Rng,
    census: &mut Census,
) {
    let arrival = &all[rng.usize(..all.len())];
    let mut event = event(subject, from, arrival, [0, 3, 6, 8, 8][rng.usize(..5)], rng);
    if from.is_some() && rng.bool() {
        guess_arguments(subject, &mut event, rng);
    }
    let damaged = rng.u8(..4) == 0;
    if damaged {
        damage(&mut event, rng);
    }
    let demand = decoded(subject, &[event.to_string()]).remove(0).demand;
    let [fast, plain] = [false, true].map(|plain| states(arrivals(subject.steps(plain), from, &demand)));
    let differing = |other: &HashSet<State>| {
        let states: Vec<_> = plain.symmetric_difference(other).map(|state| shown(state).to_string()).collect();
        let from = from.map(|from| shown(from).to_string());
        format!("{}\n{event}\nfrom {from:?}\n{} against {}: {states:#?}", subject.text, other.len(), plain.len())
    };
    assert!(fast == plain, "{}", differing(&fast));
    if let Some(from) = from {
        let mut compiled = Vec::new();
        let mut emit = |state, calls: &[_]| {
            compiled.push((state, calls.to_vec()));
            ControlFlow::Continue(())
        };
        stepper.successors(from, from, &demand, &mut emit).unwrap();
        let is_on_route = |calls: &[_]| !matches!(demand.route, Route::Through(action) if !calls.contains(&action));
        assert!(compiled.iter().all(|(_, calls)| is_on_route(calls)), "{event}\n{}", subject.text);
        let compiled = states(compiled);
        assert!(compiled == plain, "compiled: {}", differing(&compiled));
    }
    if event.get("args").is_none() {
        // The plain mode uses the index of routes too, so it is held to a walk that knows nothing of the event.
        let fits = |(state, calls): &&Arrival| {
            let on_route = match demand.route {
                Route::Through(action) => calls.contains(&action),
                Route::Stutter => Some(state) == from,
                Route::Any | Route::Initial => true,
            };
            on_route && matches!(subject.steps(true).shows(state, &demand.state, &demand), Ok(true))
        };
        let sifted = states(all.iter().filter(fits).cloned());
        assert!(sifted == plain, "{}", differing(&sifted));
        assert!(damaged || plain.contains(&arrival.0), "{event} does not match its own step\n{}", subject.text);
    }
    census.note(match (event.get("args"), plain.is_empty()) {
        (None, false) => "matched",
        (None, true) => "refused",
        (Some(_), false) => "matched with args",
        (Some(_), true) => "refused with args",
    });
}

/// Whether the property's `[Next]_vars` is true of a step, of one that is nearly a step, or of a jump.
fn compare_holds(
    subject: &Subject,
    relation: &mut Predicate,
    from: &State,
    all: &[Arrival],
    rng: &mut Rng,
    census: &mut Census,
) {
    let [one, other] = [(); 2].map(|()| &all[rng.usize(..all.len())].0);
    let spliced = rng.usize(..2 * one.len());
    let to: State =
        (0..one.len()).map(|index| if index == spliced { &other[index] } else { &one[index] }).cloned().collect();
    let action = subject.model.spec.properties[0].expr;
    let [fast, plain] = [false, true].map(|plain| matches!(subject.steps(plain).holds(action, from, &to), Ok(true)));
    let evaluated = subject.model.holds_in(action, from, Some(&to)).unwrap_or(plain);
    let compiled = relation.holds(&subject.model, from, Some(&to)).unwrap_or(plain);
    assert!(
        fast == plain && plain == evaluated && plain == compiled,
        "{fast} {plain}\n{}\n{}\n{}",
        subject.text,
        shown(from),
        shown(&to)
    );
    census.note(if plain { "held" } else { "did not hold" });
}

#[test]
fn narrowing_loses_no_step() {
    let grammar = Grammar::load("steps");
    let expected = ["matched", "refused", "matched with args", "refused with args", "held", "did not hold"];
    check(150, &expected, |rng, census| {
        let subject = Subject::new(grammar.module(rng.u32(1..=2), rng));
        let (mut from, stepper) = (None, Stepper::new(subject.steps(false)).eager());
        let mut relation = Predicate::new(subject.model.spec.properties[0].expr);
        for _ in 0..8 {
            let all = arrivals(subject.steps(true), from.as_ref(), &Demand::default());
            for _ in 0..(4000 / all.len()).min(16) {
                compare_steps(&subject, &stepper, from.as_ref(), &all, rng, census);
                from.iter().for_each(|from| compare_holds(&subject, &mut relation, from, &all, rng, census));
            }
            from = rng.choice(all).map(|(state, _)| state);
        }
    });
}
