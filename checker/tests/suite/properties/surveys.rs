//! Slices against the whole spec, and a search that asks its survey at every turn against the plain one.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicU64;

use serde_json::json;
use tlatrace::check::{CheckOptions, Checker};
use tlatrace::log::{LogOptions, Trace};
use tlatrace::outcome::{Step, Verdict};
use tlatrace_evaluator::demand::Demand;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::step::{Slices, Stepper, Steps, Trouble};

use super::events::{arrivals, decoded, event};
use super::grammar::Grammar;
use super::logs::{lines, mutate, outcome, recorded, some_hidden};
use super::orders::dealt;
use super::steps::guess_arguments;
use super::{Subject, check, trace};
use crate::program::Folder;

#[test]
fn a_slice_loses_no_step() {
    let grammar = Grammar::load("steps");
    check(150, &["kept", "kept with args", "troubled"], |rng, census| {
        let (subject, slices) = (Subject::new(grammar.module(rng.u32(1..=2), rng)), Slices::default());
        let (spec, mut from) = (subject.model.spec, None);
        for _ in 0..6 {
            let all = arrivals(subject.steps(false), from.as_ref(), &Demand::default());
            let surely = rng.usize(..spec.variables.len());
            let forgotten = (0..spec.variables.len()).map(|variable| variable == surely || rng.u8(..8) == 0);
            let slice = slices.without(spec, &subject.routes, forgotten.collect());
            let model = subject.model.of_slice(slice.spec);
            let stepper = Stepper::new(Steps { model: &model, routes: &slice.routes, plain: false });
            let stepper = if rng.bool() { stepper.eager() } else { stepper };
            for from in from.iter().cycle().take((2000 / all.len()).min(12)) {
                let mut event = event(&subject, Some(from), &all[rng.usize(..all.len())], rng.u8(..=8), rng);
                guess_arguments(&subject, &mut event, rng);
                let demand = decoded(&subject, &[event.to_string()]).remove(0).demand;
                // Most uses of FALSE fail, so what is forgotten gets a value that would mislead instead.
                let (other, mut found) = (&all[rng.usize(..all.len())].0, Vec::new());
                let sources = slice.forgotten().iter().map(|&is_forgotten| if is_forgotten { other } else { from });
                let start: State = sources.enumerate().map(|(variable, source)| source[variable].clone()).collect();
                let trouble = stepper.successors(&start, &start, &slice.demand(&demand), &mut |state, _| {
                    found.push(slice.state(&state));
                    ControlFlow::Continue(())
                });
                let Ok(Trouble { failure: None, unlisted: None }) = trouble else {
                    census.note("troubled");
                    continue;
                };
                for (to, _) in arrivals(subject.steps(false), Some(from), &demand) {
                    assert!(found.contains(&slice.state(&to)), "{:?}\n{event}\n{}", slice.forgotten(), subject.text);
                    census.note(if demand.args.is_empty() { "kept" } else { "kept with args" });
                }
            }
            from = rng.choice(all).map(|(state, _)| state);
        }
    });
}

#[test]
fn a_survey_changes_no_verdict() {
    let (grammar, folder) = (Grammar::load("logs"), Folder::with(&[]));
    check(100, &["accepted", "rejected", "violated", "decided by a survey"], |rng, census| {
        let (subject, hidden) = (Subject::new(grammar.module(1, rng)), some_hidden(rng));
        let checker = |options| {
            Checker::new(&subject.options, CheckOptions { hidden: hidden.clone(), max_memory: u64::MAX, ..options })
                .unwrap()
        };
        // The longest outlasts the layers that are kept for a report.
        for length in [3, 6, 12, 12, Step::WINDOW + 30] {
            let mut log = recorded(&subject, length, &hidden, rng);
            (0..rng.u8(..3)).for_each(|_| mutate(&mut log, rng));
            let options = LogOptions { concurrent: length <= 12 && rng.u8(..4) == 0, ..LogOptions::default() };
            let mut thorough = CheckOptions::default();
            if options.concurrent {
                let steps = log.split_off(usize::from(log[0]["action"] == "Init"));
                log.extend(dealt(&steps, rng));
            } else if rng.u8(..4) == 0 {
                let saving = CheckOptions { save_state: Some(folder.path("saved")), ..CheckOptions::default() };
                if outcome(&checker(saving.clone()), &log[..1], &options, false).verdict == Verdict::Accepted {
                    thorough.resume = saving.save_state;
                    log.remove(0);
                }
            }
            let expected = outcome(&checker(CheckOptions { plain: true, ..thorough.clone() }), &log, &options, false);
            // Below 256 the survey is asked about every event, and the lower the limit, the sooner it forgets.
            let sparing = CheckOptions { max_states: [8, 24, 70, 250, 250, 1000][rng.usize(..6)], ..thorough };
            let text = lines(&log).join("\n") + "\n";
            // A reader cannot be read again, so it is surveyed from the layers that the search holds.
            let trace = match rng.bool() {
                true => Trace::from_bytes("log", text.as_bytes().into(), &options),
                false => trace(&lines(&log), &options),
            };
            let found = checker(sparing.clone()).check(trace, false, &AtomicU64::default());
            // Whether a failure to evaluate is met depends on the order of the search.
            if found.verdict != Verdict::Inconclusive && expected.verdict != Verdict::Error {
                let case = format!("{}\nhidden {hidden:?}\n{text}", subject.text);
                assert_eq!((found.verdict, found.events), (expected.verdict, expected.events), "{case}");
                if outcome(&checker(CheckOptions { plain: true, ..sparing }), &log, &options, false).verdict
                    == Verdict::Inconclusive
                {
                    census.note("decided by a survey");
                }
            }
            census.note(found.verdict.name());
        }
    });
}

/// The first state hides a secret among more than the search ever holds.
const SECRET: &str = r"---- MODULE Subject ----
EXTENDS Integers
VARIABLES secret, coin
Init == secret \in 1..1000000 /\ coin = 0
Tick == coin' \in 0..1 /\ UNCHANGED secret
Next == Tick
====
";

#[test]
fn a_reader_is_not_surveyed_once_states_are_given_up() {
    let checker = Checker::new(&Subject::new(SECRET.into()).options, CheckOptions::default()).unwrap();
    let mut log = vec![json!({ "action": "Tick" }); 70_000];
    log.push(json!({ "state": { "secret": 1_000_000 } }));
    assert_eq!(outcome(&checker, &log, &LogOptions::default(), false).verdict, Verdict::Inconclusive);
}

/// Each toss doubles the states.
const TOSSES: &str = r"---- MODULE Subject ----
EXTENDS Integers, Sequences
VARIABLES count, tosses
Init == count = 0 /\ tosses = <<>>
Wait == count' = count + 1 /\ UNCHANGED tosses
Toss == count' = count + 1 /\ \E side \in BOOLEAN : tosses' = Append(tosses, side)
Next == Wait \/ Toss
====
";

#[test]
fn a_reader_is_surveyed_from_the_oldest_layer_to_the_failing_event() {
    let options = CheckOptions { max_states: 20_000, ..CheckOptions::default() };
    let checker = Checker::new(&Subject::new(TOSSES.into()).options, options).unwrap();
    let mut log = vec![json!({ "action": "Wait" }); 200];
    log.extend(vec![json!({ "action": "Toss" }); 40]);
    log.push(json!({ "state": { "count": 0 } }));
    let found = outcome(&checker, &log, &LogOptions::default(), false);
    assert_eq!((found.verdict, found.events), (Verdict::Rejected, 240));
}
