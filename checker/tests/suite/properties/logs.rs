//! Whole logs: the search against its plain mode, and both against a reference.

use std::sync::atomic::AtomicU64;

use fastrand::Rng;
use serde_json::{Value as Json, json};
use tlatrace::check::{CheckOptions, Checker};
use tlatrace::log::LogOptions;
use tlatrace::outcome::{LogOutcome, Outcome, Verdict};
use tlatrace_evaluator::demand::Demand;
use tlatrace_evaluator::state::State;

use super::events::{arrivals, damage, decoded, event};
use super::grammar::Grammar;
use super::reference::Reference;
use super::{Subject, check, trace};
use crate::program::Folder;

pub fn checker(subject: &Subject, hidden: &[String], plain: bool) -> Checker {
    let options = CheckOptions { hidden: hidden.to_vec(), plain, max_memory: u64::MAX, ..CheckOptions::default() };
    Checker::new(&subject.options, options).unwrap()
}

pub fn lines(log: &[Json]) -> Vec<String> {
    log.iter().map(Json::to_string).collect()
}

pub fn outcome(checker: &Checker, log: &[Json], options: &LogOptions, read_ahead: bool) -> LogOutcome {
    checker.check(trace(&lines(log), options), read_ahead, &AtomicU64::default())
}

/// Some of the actions of the `logs` grammar, or more often none.
pub fn some_hidden(rng: &mut Rng) -> Vec<String> {
    ["H", "C"][..[0, 0, 0, 1, 1, 2][rng.usize(..6)]].iter().map(|name| name.to_string()).collect()
}

/// The log of a random behaviour, which may break invariants. Steps of hidden actions are mostly left out.
pub fn recorded(subject: &Subject, length: usize, hidden: &[String], rng: &mut Rng) -> Vec<Json> {
    let (detail, repeats) = ([0, 1, 2, 4, 8][rng.usize(..5)], rng.u8(..3) == 0);
    let (mut log, mut from) = (Vec::<Json>::new(), None::<State>);
    let (mut steps, mut skipped) = (0, false);
    while log.len() < length {
        steps += 1;
        let arrival = rng.choice(arrivals(subject.steps(true), from.as_ref(), &Demand::default())).unwrap();
        let mut event = event(subject, from.as_ref(), &arrival, detail, rng);
        let is_hidden = arrival.1.iter().any(|&call| hidden.contains(&subject.model.spec.definition(call).name));
        let is_skipped = (is_hidden || from.is_none()) && steps < 4 * length && rng.u8(..3) > 0;
        if from.is_some()
            && !is_skipped
            && repeats
            && event["action"].as_str().is_some_and(|name| name != "Stuttering")
            && rng.bool()
        {
            // A `repeat` has no hidden step inside it.
            log.pop_if(|last| !skipped && last["action"] == event["action"]);
            event["repeat"] = json!(true);
        }
        if !is_skipped {
            log.push(event);
        }
        skipped = is_skipped;
        from = Some(arrival.0);
    }
    log
}

/// Drops, repeats, swaps or changes an event, leaving an initial one in its place.
pub fn mutate(log: &mut Vec<Json>, rng: &mut Rng) {
    let first = usize::from(log[0]["action"] == "Init");
    if log.len() < first + 2 {
        return damage(&mut log[0], rng);
    }
    let at = rng.usize(first..log.len() - 1);
    match rng.u8(..5) {
        0 => drop(log.remove(at)),
        1 => log.insert(at, log[at].clone()),
        2 => log.swap(at, at + 1),
        3 => log[at] = json!({ "action": "C", "args": [rng.u8(..4)], "state": { "x": rng.u8(..4) } }),
        _ => damage(&mut log[at + 1], rng),
    }
}

#[test]
fn the_search_agrees_with_a_reference() {
    let grammar = Grammar::load("logs");
    check(100, &["accepted", "rejected", "violated", "counted"], |rng, census| {
        let (subject, hidden) = (Subject::new(grammar.module(0, rng)), some_hidden(rng));
        let checkers = [false, true].map(|plain| checker(&subject, &hidden, plain));
        let reference = Reference { subject: &subject, hidden: &hidden };
        for length in [1, 3, 6, 6, 15, 60] {
            let mut log = recorded(&subject, length, &hidden, rng);
            let mutations = rng.u8(..3);
            (0..mutations).for_each(|_| mutate(&mut log, rng));
            let events = decoded(&subject, &lines(&log));
            let expected = reference.verdict(&events);
            let case = || format!("{}\nhidden {hidden:?}\n{}", subject.text, lines(&log).join("\n"));
            assert!(mutations > 0 || expected.0 != Verdict::Rejected, "{}", case());
            census.note(expected.0.name());
            for checker in &checkers {
                let outcome = outcome(checker, &log, &LogOptions::default(), rng.bool());
                assert_eq!((outcome.verdict, outcome.events), expected, "{}", case());
                if length <= 6 && outcome.events > 0 && outcome.actions.values().sum::<u64>() < 10 {
                    let matched = &events[..outcome.events as usize];
                    let counted = outcome.verdict == Verdict::Violated || reference.has_counts(matched, &outcome);
                    assert!(counted, "{:?}\n{}", outcome.actions, case());
                    census.note("counted");
                }
            }
        }
    });
}

#[test]
fn threads_change_no_outcome() {
    let grammar = Grammar::load("logs");
    check(5, &["compared"], |rng, census| {
        let subject = Subject::new(grammar.module(0, rng));
        let folder = Folder::with(&[]);
        subject.options.files.iter().for_each(|(path, text)| folder.write(path.to_str().unwrap(), text));
        // The longest spans many batches, so that it is read ahead.
        for length in [5, 20, 50, 100, 5000] {
            let mut log = recorded(&subject, length, &[], rng);
            (0..rng.u8(..2)).for_each(|_| mutate(&mut log, rng));
            folder.write(&format!("logs/{length}"), &(lines(&log).join("\n") + "\n"));
        }
        let [one, few, many] = [1, 2, 10].map(|threads| {
            let run = folder.command(&format!("check Subject.tla logs --format json --threads {threads}")).output();
            serde_json::from_slice::<Outcome>(&run.unwrap().stdout).unwrap()
        });
        assert!(one.logs.len() == 5 && one == few && one == many, "{}", subject.text);
        census.note("compared");
    });
}

/// The first state hides a secret among more than the search goes on with at once, and every tick leaves a choice.
const SECRET: &str = r"---- MODULE Subject ----
EXTENDS Integers
VARIABLES secret, clock, coin
Init == secret \in 1..20 /\ clock = 0 /\ coin = 0
Tick == clock' = (clock + 1) % 7 /\ coin' \in 0..1 /\ UNCHANGED secret
Deny(i) == secret # i /\ UNCHANGED <<secret, clock, coin>>
Next == Tick \/ \E i \in 1..20 : Deny(i)
Safe == secret = 20 => clock < 6
====
INVARIANT Safe
";

#[test]
fn old_choices_are_not_forgotten() {
    let subject = Subject::new(SECRET.into());
    let checker = checker(&subject, &[], false);
    check(6, &["accepted", "rejected", "violated"], |rng, census| {
        // The longest logs hold enough states for the oldest choices to be closed.
        let turn = census.0.values().sum::<u64>() as usize;
        let ticks = if turn.is_multiple_of(6) { rng.usize(100_000..130_000) } else { rng.usize(10..3000) };
        let (left, verdict) = [(rng.u8(17..20), Verdict::Accepted), (0, Verdict::Rejected), (20, Verdict::Violated)]
            [(turn + turn / 6) % 3];
        let mut log = vec![json!({ "action": "Tick" }); ticks];
        for denied in (1..=20).filter(|&secret| secret != left) {
            log.insert(log.len() - rng.usize(..ticks / 10), json!({ "action": "Deny", "args": [denied] }));
        }
        let outcome = outcome(&checker, &log, &LogOptions::default(), rng.bool());
        let last_hope = log.iter().rposition(|event| event["action"] == "Deny" && event["args"][0] != 20).unwrap();
        let matched = if verdict == Verdict::Accepted { log.len() } else { last_hope };
        // The one secret that breaks the invariant is all that is left, unless it has been denied already.
        let doomed = verdict != Verdict::Accepted && !log[..last_hope].iter().any(|event| event["args"][0] == 20);
        let verdict = if doomed { Verdict::Violated } else { verdict };
        assert_eq!((outcome.verdict, outcome.events), (verdict, matched as u64), "{:?}", outcome.failure);
        assert_eq!(outcome.actions.values().sum::<u64>(), matched as u64 + u64::from(doomed));
        census.note(verdict.name());
    });
}
