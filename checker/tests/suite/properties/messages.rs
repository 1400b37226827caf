//! Indexes and kept guards against the interpreter, on a state that changes a little at a time.

use std::collections::HashSet;
use std::ops::ControlFlow;

use tlatrace_evaluator::demand::Demand;
use tlatrace_evaluator::step::Stepper;

use super::grammar::Grammar;
use super::invariants::{made_by, shown};
use super::replays::compare_listing;
use super::{Subject, check};

#[test]
fn indexes_and_kept_guards_change_no_step() {
    let grammar = Grammar::load("messages");
    check(200, &["listed", "stepped", "failed"], |rng, census| {
        let subject = Subject::new(grammar.module(0, rng));
        let (stepper, anything) = (Stepper::new(subject.steps(false)).eager(), Demand::default());
        let mut from = made_by(&subject, "Fresh", None, rng).unwrap();
        for _ in 0..60 {
            compare_listing(&subject, &stepper, &from, census);
            let [compiled, plain] = [&stepper, &Stepper::new(subject.steps(true))].map(|stepper| {
                let mut found = HashSet::new();
                let trouble = stepper.successors(&from, &from, &anything, &mut |state, _| {
                    found.insert(state);
                    ControlFlow::Continue(())
                });
                (found, trouble.unwrap().failure.is_some())
            });
            assert!(compiled == plain, "{}\nfrom {}", subject.text, shown(&from));
            census.note(if plain.1 { "failed" } else { "stepped" });
            from = made_by(&subject, "Edited", Some(&from), rng).unwrap();
        }
    });
}
