//! Logs that name no action, or say nothing else: the shortcuts for them against the plain way.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicU64;

use serde_json::{Map, Value as Json, json};
use tlatrace::log::{LogOptions, Trace};
use tlatrace::outcome::Verdict;
use tlatrace_evaluator::demand::Demand;
use tlatrace_evaluator::step::Stepper;

use super::events::{arrivals, damage, decoded, written};
use super::grammar::Grammar;
use super::logs::{checker, lines};
use super::{Subject, check};

#[test]
fn a_whole_state_loses_no_step() {
    let grammar = Grammar::load("steps");
    check(150, &["matched", "refused"], |rng, census| {
        let subject = Subject::new(grammar.module(rng.u32(1..=2), rng));
        let stepper = Stepper::new(subject.steps(false)).eager();
        let mut all = arrivals(subject.steps(true), None, &Demand::default());
        for _ in 0..6 {
            let Some((from, _)) = rng.choice(all) else { break };
            all = arrivals(subject.steps(true), Some(&from), &Demand::default());
            for _ in 0..(2000 / all.len()).min(12) {
                let values = subject.model.spec.variables.iter().zip(all[rng.usize(..all.len())].0.iter());
                let state: Map<_, _> =
                    values.map(|(variable, value)| (variable.name.text().into(), written(value, rng))).collect();
                let mut event = json!({ "state": state });
                if rng.u8(..4) == 0 {
                    damage(&mut event, rng);
                }
                let demand = decoded(&subject, &[event.to_string()]).remove(0).demand;
                let [walked, plain] = [false, true].map(|plain| -> HashSet<_> {
                    arrivals(subject.steps(plain), Some(&from), &demand).into_iter().map(|(state, _)| state).collect()
                });
                let mut compiled = HashSet::new();
                let mut emit = |state, _: &[_]| {
                    compiled.insert(state);
                    ControlFlow::Continue(())
                };
                stepper.successors(&from, &from, &demand, &mut emit).unwrap();
                assert!(walked == plain && compiled == plain, "{event}\nfrom {from:?}\n{}", subject.text);
                census.note(if plain.is_empty() { "refused" } else { "matched" });
            }
        }
    });
}

/// The verdict on a log that can be read again, on which the search and its plain mode must agree.
fn agreed_verdict(subject: &Subject, log: &[Json]) -> Verdict {
    let text = lines(log).join("\n") + "\n";
    let [fast, plain] = [false, true].map(|plain| {
        let trace = Trace::from_bytes("log", text.as_bytes().into(), &LogOptions::default());
        let outcome = checker(subject, &[], plain).check(trace, false, &AtomicU64::default());
        (outcome.verdict, outcome.events, outcome.failure.map(|failure| failure.cause))
    });
    assert_eq!(fast, plain, "{}\n{text}", subject.text);
    fast.0
}

/// Nearly all the work goes to `Never`, so the search turns hasty. Only later does a tick have a rival.
const RIVAL: &str = r"---- MODULE Subject ----
EXTENDS Integers
VARIABLES clock, secret
Init == clock = 0 /\ secret = 0
Tick == clock' = clock + 1 /\ UNCHANGED secret
Slip == clock = 300 /\ clock' = clock + 1 /\ secret' \in 1..3
Never == \E i \in 1..100 : clock' = clock - i * i /\ UNCHANGED secret
Next == Tick \/ Slip \/ Never
Safe == secret = 3 => clock < 330
====
INVARIANT Safe
";

#[test]
fn haste_after_a_trial_changes_no_verdict() {
    let subject = Subject::new(RIVAL.into());
    check(30, &["accepted", "rejected", "violated"], |rng, census| {
        let mut log: Vec<_> = (1..rng.u32(340..900)).map(|clock| json!({ "state": { "clock": clock } })).collect();
        let shown = rng.usize(290..log.len());
        log[shown]["state"]["secret"] = json!(rng.u8(..5));
        if rng.u8(..3) == 0 {
            log[shown]["state"]["clock"] = json!(shown + 2);
        }
        census.note(agreed_verdict(&subject, &log).name());
    });
}

/// Thousands of states are possible, and different orders of steps reach the same ones. No survey tells them apart.
const COUNTERS: &str = r"---- MODULE Subject ----
EXTENDS Integers
VARIABLES count, used
Init == count = [i \in 1..7 |-> 0] /\ used = {}
Bump == \E i \in 1..7 : count[i] < 3 /\ count' = [count EXCEPT ![i] = @ + 1] /\ used' = used \cup {i}
Next == Bump
Safe == count[7] < 3 /\ used = {i \in 1..7 : count[i] > 0}
====
INVARIANT Safe
";

#[test]
fn pooled_states_change_no_verdict() {
    let subject = Subject::new(COUNTERS.into());
    check(12, &["accepted", "rejected", "violated"], |rng, census| {
        let count: Vec<_> = (0..7).map(|_| rng.usize(1..=3)).collect();
        let mut log = vec![json!({ "action": "Bump" }); count.iter().sum::<usize>() - usize::from(rng.u8(..3) == 0)];
        log.push(json!({ "action": "Stuttering", "state": { "count": count } }));
        census.note(agreed_verdict(&subject, &log).name());
    });
}
