//! Recorded runs against fresh ones, on states that differ from each other in little.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use fastrand::Rng;
use serde_json::{Value as Json, json};
use tlatrace_evaluator::demand::Demand;
use tlatrace_evaluator::eval::{Env, Eval};
use tlatrace_evaluator::ir::DefId;
use tlatrace_evaluator::machine::Predicate;
use tlatrace_evaluator::monitor::Monitor;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::step::{Change, Found, Stepper, Successor};
use tlatrace_evaluator::value::Value;

use super::events::{arrivals, decoded, event};
use super::grammar::Grammar;
use super::invariants::shown;
use super::logs::lines;
use super::{Census, Subject, check};

/// States that each differ from the one before in one variable, which now and then has a value of the wrong type.
fn wander(subject: &Subject, rng: &mut Rng) -> Vec<State> {
    let [usual, odd] = ["Usual", "Odd"].map(|name| {
        let eval = Eval::new(&subject.model, None, None);
        let sets = eval.call(subject.model.spec.operator(name).unwrap(), &Env::ROOT, &[]).unwrap();
        let members = |set: &Value| set.as_set().unwrap().iter().cloned().collect::<Vec<_>>();
        sets.as_seq().unwrap().iter().map(members).collect::<Vec<_>>()
    });
    let mut values: Vec<_> = usual.iter().map(|pool| pool[0].clone()).collect();
    let next = |turn: usize| {
        let variable = rng.usize(..values.len());
        values[variable] = rng.choice(&usual[variable]).unwrap().clone();
        let mut state = values.clone();
        if turn > 40 && rng.u8(..6) == 0 {
            state[variable] = rng.choice(&odd[variable]).unwrap().clone();
        }
        State::from_iter(state)
    };
    (0..120).map(next).collect()
}

/// Events about steps from some of the states.
fn events(subject: &Subject, states: &[State], rng: &mut Rng) -> Vec<Json> {
    let about = |from: &State| {
        let arrival = rng.choice(arrivals(subject.steps(true), Some(from), &Demand::default()))?;
        let mut event = event(subject, Some(from), &arrival, rng.u8(..4), rng);
        if matches!(event["action"].as_str(), Some("A" | "B")) && rng.bool() {
            event["args"] = json!([rng.u8(1..=2)]);
        }
        Some(event)
    };
    states[..8].iter().filter_map(about).collect()
}

pub fn compare_listing(subject: &Subject, stepper: &Stepper, from: &State, census: &mut Census) {
    let (mut listed, mut interpreted) = (Vec::new(), Vec::new());
    let outcome = subject.steps(false).all(subject.model.spec.next.unwrap(), Some(from), &mut |state, _| {
        interpreted.push(state);
        ControlFlow::Continue(())
    });
    if stepper.list(from, &mut listed)
        && let Some(listed) = listed.iter().map(|it| it.state(from)).collect::<Option<Vec<_>>>()
    {
        assert!(outcome.is_ok(), "the listing missed {outcome:?}\n{}\nfrom {}", subject.text, shown(from));
        assert_eq!(listed, interpreted, "{}\nfrom {}", subject.text, shown(from));
        census.note("listed");
    }
}

fn compare_invariant(
    subject: &Subject,
    monitor: &mut Monitor,
    state: &State,
    by: Option<(&State, Change)>,
    census: &mut Census,
) -> bool {
    let holds = subject.model.holds_in(subject.model.spec.invariants[0].expr, state, None).ok();
    let found =
        monitor.check_changed(state, by).unwrap().map_or(Some(true), |it| it.failure.is_none().then_some(false));
    assert_eq!(found, holds, "{}\nin {}", subject.text, shown(state));
    census.note(if holds == Some(true) { "held" } else { "did not hold" });
    holds == Some(true)
}

fn compare_change(
    subject: &Subject,
    monitor: &mut Monitor,
    (from, to): (&State, &State),
    successor: &Successor,
    census: &mut Census,
) {
    let Some(change) = successor.change() else { return };
    let mut taken = from.clone();
    successor.take(&mut taken);
    assert_eq!(&taken, to, "{}\nfrom {}", subject.text, shown(from));
    if compare_invariant(subject, monitor, from, None, census) && monitor.is_harmless(change) {
        monitor.pass(to);
        census.note("harmless");
    }
    compare_invariant(subject, monitor, to, Some((from, change)), census);
}

fn hold(found: &mut HashSet<State>) -> impl FnMut(State, &[DefId]) -> ControlFlow<()> {
    |state, _| {
        found.insert(state);
        ControlFlow::Continue(())
    }
}

#[test]
fn a_replay_agrees_with_a_run() {
    let grammar = Grammar::load("replays");
    check(400, &["listed", "matched", "refused", "harmless", "held", "did not hold"], |rng, census| {
        let subject = Subject::new(grammar.module(0, rng));
        let states = wander(&subject, rng);
        let events = events(&subject, &states, rng);
        let demands = if events.is_empty() { Vec::new() } else { decoded(&subject, &lines(&events)) };
        let stepper = Stepper::new(subject.steps(false)).eager();
        // The sets of a type are known only once they have been evaluated.
        _ = subject.model.holds_in(subject.model.spec.invariants[0].expr, &states[0], None);
        let mut monitor = Monitor::new(subject.steps(false)).eager();
        // Numbers that are far apart take each other's place.
        let spacing = if rng.u8(..8) == 0 { 1 << 30 } else { 1 };
        for from in &states {
            compare_listing(&subject, &stepper, from, census);
            for (number, (event, demand)) in (0..).step_by(spacing).zip(events.iter().zip(&demands)) {
                // A run that is stopped early must not be taken for a whole one.
                if rng.u8(..4) == 0 {
                    let stop = &mut |_, _: &[_]| ControlFlow::Break(());
                    stepper.numbered_successors(from, from, (number, &demand.demand), stop).unwrap();
                }
                let (mut fresh, mut recorded) = (HashSet::new(), HashSet::new());
                stepper.successors(from, from, &demand.demand, &mut hold(&mut fresh)).unwrap();
                let found = stepper.numbered_successors(from, from, (number, &demand.demand), &mut hold(&mut recorded));
                match found.unwrap() {
                    Found::Recorded(successor) if let Some(to) = successor.after(from) => {
                        compare_change(&subject, &mut monitor, (from, &to), &successor, census);
                        recorded.insert(to);
                    }
                    // The search then takes the step afresh.
                    Found::Recorded(_) => continue,
                    Found::Emitted(_) => {}
                }
                assert_eq!(fresh, recorded, "{}\n{event}\nfrom {}", subject.text, shown(from));
                census.note(if fresh.is_empty() { "refused" } else { "matched" });
            }
            compare_invariant(&subject, &mut monitor, from, None, census);
        }
    });
}

#[test]
fn a_carried_value_is_the_present_one() {
    let grammar = Grammar::load("replays");
    check(100, &["true", "false"], |rng, census| {
        let subject = Subject::new(grammar.module(0, rng));
        let (model, states) = (&subject.model, wander(&subject, rng));
        let action = model.spec.definition(model.spec.operator("Relation").unwrap()).body;
        let mut predicate = Predicate::new(action);
        for from in &states {
            for to in [from, rng.choice(&states).unwrap(), rng.choice(&states).unwrap()] {
                let holds = model.holds_in(action, from, Some(to)).ok();
                assert_eq!(predicate.holds(model, from, Some(to)).ok(), holds, "{}\n{}", subject.text, shown(to));
                holds.into_iter().for_each(|holds| census.note(if holds { "true" } else { "false" }));
            }
        }
    });
}

#[test]
fn a_repeated_record_is_decoded_as_a_new_one() {
    let grammar = Grammar::load("replays");
    check(20, &["repeated", "restamped"], |rng, census| {
        let subject = Subject::new(grammar.module(0, rng));
        let mut pool = lines(&events(&subject, &wander(&subject, rng), rng));
        pool.extend([r#"{"action":"C"}"#, r#"{"action":"C","repeat":true}"#].map(String::from));
        // An ignored key may also be one of the state, whose value is not to be overlooked.
        let variable = subject.model.spec.variables[0].name.text();
        let stamped = |_| {
            let (line, x, time) = (rng.choice(&pool).unwrap(), rng.u8(..3), rng.f32());
            let rest = &line[1..line.len() - 1];
            match rng.u8(..5) {
                0 => line.clone(),
                1 => format!(r#"{{"time": {time},{rest},"x":{x}}}"#),
                2 => format!(r#"{{"x":{{"time":{time}}},{rest}}}"#),
                3 => format!(r#"{{"state":{{"{variable}":{x}}},"{variable}":0}}"#),
                _ => format!(r#"{{"{variable}":"{time}","state":{{"{variable}":{x}}}}}"#),
            }
        };
        let log: Vec<_> = (0..200).map(stamped).collect();
        let mut numbered = HashMap::new();
        for (line, event) in log.iter().zip(decoded(&subject, &log)) {
            let alone = decoded(&subject, std::slice::from_ref(line)).remove(0);
            let meaning = format!("{:?}", (event.demand, event.repeat));
            assert_eq!(meaning, format!("{:?}", (alone.demand, alone.repeat)));
            if let Some(number) = event.number {
                let (first, meant) = numbered.entry(number).or_insert((line, meaning.clone()));
                assert_eq!(*meant, meaning);
                census.note(if *first == line { "repeated" } else { "restamped" });
            }
        }
    });
}
