//! `--concurrent` against trying every order.

use fastrand::Rng;
use serde_json::{Value as Json, json};
use tlatrace::log::LogOptions;
use tlatrace::outcome::Verdict;

use super::events::decoded;
use super::grammar::Grammar;
use super::logs::{checker, lines, mutate, outcome, recorded, some_hidden};
use super::reference::Reference;
use super::{Subject, check};

const PROCESSES: usize = 3;

/// Gives each step to a process, with stamps that agree with the log's order, and lists one process after another.
pub fn dealt(log: &[Json], rng: &mut Rng) -> Vec<Json> {
    let (stamps, mut clocks) = (rng.u8(..3), [[0; PROCESSES]; PROCESSES]);
    let mut by_process = vec![Vec::new(); PROCESSES];
    for (time, event) in log.iter().enumerate() {
        let (mut event, process) = (event.clone(), rng.usize(..PROCESSES));
        let heard = clocks[if rng.bool() { process } else { rng.usize(..PROCESSES) }];
        clocks[process].iter_mut().zip(heard).for_each(|(own, heard)| *own = heard.max(*own));
        clocks[process][process] += rng.u64(1..3);
        event["process"] = json!(format!("p{process}"));
        match stamps {
            0 => event["clock"] = (0..PROCESSES).map(|other| (format!("p{other}"), clocks[process][other])).collect(),
            1 => (event["start"], event["end"]) = (json!(9 + time - rng.usize(..3)), json!(9 + time + rng.usize(..3))),
            _ => {}
        }
        by_process[process].push(event);
    }
    by_process.concat()
}

fn must_precede(log: &[Json], first: usize, second: usize) -> bool {
    let (one, other) = (&log[first], &log[second]);
    match one["clock"].as_object() {
        Some(clock) => {
            first != second && clock.iter().all(|(name, count)| count.as_u64() <= other["clock"][name].as_u64())
        }
        None => (one["process"] == other["process"] && first < second) || one["end"].as_u64() < other["start"].as_u64(),
    }
}

/// Every way to put the events in `left` after those in `taken`.
fn orders(log: &[Json], taken: &[Json], left: &[usize]) -> Vec<Vec<Json>> {
    if left.is_empty() {
        return vec![taken.to_vec()];
    }
    let ready = left.iter().filter(|&&next| !left.iter().any(|&other| must_precede(log, other, next)));
    let after = |&next: &usize| {
        let left: Vec<_> = left.iter().copied().filter(|&other| other != next).collect();
        orders(log, &[taken, &log[next..=next]].concat(), &left)
    };
    ready.flat_map(after).collect()
}

fn concurrent() -> LogOptions {
    LogOptions { concurrent: true, ..LogOptions::default() }
}

#[test]
fn a_legal_log_dealt_out_is_accepted() {
    let grammar = Grammar::load("logs");
    check(100, &["accepted"], |rng, census| {
        let (subject, hidden) = (Subject::new(grammar.module(0, rng)), some_hidden(rng));
        let checker = checker(&subject, &hidden, false);
        let mut log = recorded(&subject, rng.usize(2..25), &hidden, rng);
        log.truncate(outcome(&checker, &log, &LogOptions::default(), false).events as usize);
        let (start, steps) = log.split_at(log.iter().take_while(|event| event["action"] == "Init").count());
        if !steps.is_empty() {
            let log = [start, &dealt(steps, rng)].concat();
            let found = outcome(&checker, &log, &concurrent(), rng.bool());
            let expected = (Verdict::Accepted, log.len() as u64);
            assert_eq!((found.verdict, found.events), expected, "{}\n{}", subject.text, lines(&log).join("\n"));
            census.note("accepted");
        }
    });
}

#[test]
fn concurrent_agrees_with_trying_every_order() {
    let grammar = Grammar::load("logs");
    check(100, &["accepted", "rejected", "violated"], |rng, census| {
        let (subject, hidden) = (Subject::new(grammar.module(0, rng)), some_hidden(rng));
        let checker = checker(&subject, &hidden, false);
        let mut log = recorded(&subject, rng.usize(4..=6), &hidden, rng);
        (0..rng.u8(..3)).for_each(|_| mutate(&mut log, rng));
        let (start, steps) = log.split_at(usize::from(log[0]["action"] == "Init"));
        let steps = dealt(steps, rng);
        let orders = orders(&steps, start, &Vec::from_iter(0..steps.len()));
        let outcomes = orders.iter().map(|order| outcome(&checker, order, &LogOptions::default(), false));
        let best = outcomes.max_by_key(|outcome| outcome.events).unwrap();
        // An order that broke an invariant earlier may still match one event more than the best.
        let reference = Reference { subject: &subject, hidden: &hidden };
        let goes_on =
            |order: &Vec<Json>| reference.matches(&decoded(&subject, &lines(&order[..=best.events as usize])));
        let verdict = match best.verdict {
            Verdict::Accepted => Verdict::Accepted,
            _ if orders.iter().any(goes_on) => Verdict::Violated,
            _ => Verdict::Rejected,
        };
        let log = [start, &steps].concat();
        let found = outcome(&checker, &log, &concurrent(), rng.bool());
        let case = format!("{}\nhidden {hidden:?}\n{}", subject.text, lines(&log).join("\n"));
        assert_eq!((found.verdict, found.events), (verdict, best.events), "{:?}\n{case}", found.failure);
        census.note(verdict.name());
    });
}
