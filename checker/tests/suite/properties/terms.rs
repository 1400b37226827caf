//! Compiled expressions against the interpreter.

use std::ops::ControlFlow;

use tlatrace_evaluator::demand::Demand;
use tlatrace_evaluator::limits;
use tlatrace_evaluator::step::Stepper;

use super::events::arrivals;
use super::grammar::Grammar;
use super::invariants::shown;
use super::{Subject, check};

#[test]
fn a_program_that_does_not_give_up_agrees_with_the_interpreter() {
    let grammar = Grammar::load("terms");
    check(1500, &["agreed", "gave up on an error"], |rng, census| {
        let subject = Subject::new(grammar.module(rng.u32(1..=4), rng));
        let (steps, stepper) = (subject.steps(true), Stepper::new(subject.steps(false)).eager());
        let initial = arrivals(steps, None, &Demand::default());
        for _ in 0..8 {
            let (from, mut compiled, mut interpreted) =
                (&initial[rng.usize(..initial.len())].0, Vec::new(), Vec::new());
            let mut hold = |state, _: &[_]| {
                interpreted.push(state);
                ControlFlow::Continue(())
            };
            // An `\E` inside an `\A` can branch exponentially often.
            let all = || steps.all(subject.model.spec.next.unwrap(), Some(from), &mut hold);
            let Some(outcome) = limits::within_work(100_000, all) else { continue };
            if stepper.list(from, &mut compiled)
                && let Some(compiled) = compiled.iter().map(|it| it.state(from)).collect::<Option<Vec<_>>>()
            {
                let context = || format!("{}\nfrom {}", subject.text, shown(from));
                assert!(outcome.is_ok(), "the program missed {outcome:?}\n{}", context());
                assert_eq!(compiled, interpreted, "{}", context());
                census.note("agreed");
            } else {
                census.note(if outcome.is_ok() { "gave up" } else { "gave up on an error" });
            }
        }
    });
}
