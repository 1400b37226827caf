//! Simulated logs, and logs that are checked in two parts.

use std::ops::ControlFlow;

use tlatrace::check::{CheckOptions, Checker};
use tlatrace::log::LogOptions;
use tlatrace::outcome::Verdict;
use tlatrace::simulate::simulate;

use super::grammar::Grammar;
use super::logs::{checker, lines, mutate, outcome, recorded, some_hidden};
use super::{Subject, check};
use crate::program::Folder;

#[test]
fn a_simulated_log_is_accepted() {
    let grammars = ["logs", "steps"].map(Grammar::load);
    check(100, &["accepted"], |rng, census| {
        let subject = Subject::new(grammars[rng.usize(..2)].module(1, rng));
        let (checker, mut log) = (checker(&subject, &[], false), Vec::new());
        let simulated = simulate(&checker, 12, rng.u64(..), &mut |event| {
            log.push(serde_json::from_str(event).unwrap());
            ControlFlow::Continue(())
        });
        // It may have found no initial state that keeps the invariants.
        if log.is_empty() {
            return census.note("impossible");
        }
        let found = outcome(&checker, &log, &LogOptions::default(), false);
        let case = format!("{simulated:?} {:?}\n{}\n{}", found.failure, subject.text, lines(&log).join("\n"));
        assert_eq!((found.verdict, found.events), (Verdict::Accepted, log.len() as u64), "{case}");
        census.note("accepted");
    });
}

#[test]
fn a_log_cut_anywhere_and_resumed_gets_the_verdict_of_the_whole() {
    let (grammar, folder) = (Grammar::load("logs"), Folder::with(&[]));
    check(100, &["accepted", "rejected", "violated"], |rng, census| {
        let (subject, hidden) = (Subject::new(grammar.module(0, rng)), some_hidden(rng));
        let mut log = recorded(&subject, rng.usize(5..20), &hidden, rng);
        (0..rng.u8(..3)).for_each(|_| mutate(&mut log, rng));
        let whole = outcome(&checker(&subject, &hidden, false), &log, &LogOptions::default(), false);
        let (mut verdict, mut events, saved) = (Verdict::Accepted, 0, folder.path("saved"));
        while verdict == Verdict::Accepted && events < log.len() {
            let (resume, save_state) = ((events > 0).then(|| saved.clone()), Some(saved.clone()));
            let options = CheckOptions { hidden: hidden.clone(), resume, save_state, ..CheckOptions::default() };
            let part = &log[events..rng.usize(events + 1..=log.len())];
            let found = outcome(&Checker::new(&subject.options, options).unwrap(), part, &LogOptions::default(), false);
            (verdict, events) = (found.verdict, events + found.events as usize);
        }
        let case = format!("{}\nhidden {hidden:?}\n{}", subject.text, lines(&log).join("\n"));
        assert_eq!((verdict, events as u64), (whole.verdict, whole.events), "{case}");
        census.note(verdict.name());
    });
}
