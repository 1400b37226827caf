//! Long logs whose lines repeat, so that steps are replayed in place, against the plain mode.

use fastrand::Rng;
use serde_json::{Value as Json, json};
use tlatrace::log::LogOptions;
use tlatrace::outcome::Step;

use super::logs::{checker, mutate, outcome};
use super::{Subject, check};

const LOCKS: &str = r"---- MODULE Subject ----
EXTENDS Integers
VARIABLES held, cells, turns
vars == <<held, cells, turns>>
Init == held = [i \in 1..3 |-> FALSE] /\ cells = [i \in 1..3 |-> [n |-> 0, mark |-> 0]] /\ turns = {}
Flip(i) == held' = [held EXCEPT ![i] = ~@] /\ UNCHANGED <<cells, turns>>
Add(i) == cells' = [cells EXCEPT ![i].n = (@ + 1) % 3] /\ UNCHANGED <<held, turns>>
Mark(i) == cells' = [cells EXCEPT ![i].mark = cells[i].n] /\ turns' = turns \cup {i} /\ UNCHANGED held
Next == \E i \in 1..3 : Flip(i) \/ Add(i) \/ Mark(i)
Types == held \in [1..3 -> BOOLEAN] /\ cells \in [1..3 -> [n : 0..2, mark : 0..2]]
Marks == \E i \in 1..3 : cells[i].mark # 2 \/ cells[1].n # 0
Rare == \E i \in 1..3 : ~held[i] \/ cells[i].n # 2
Steps == [][Rare']_vars
====
";

/// A random behaviour. Some logs go a long way on steps that only the types read.
fn behaviour(rng: &mut Rng) -> Vec<Json> {
    let (mut held, mut counts, odds) = ([false; 3], [0; 3], [3, 20, 300][rng.usize(..3)]);
    let event = |time: usize| {
        let i = rng.usize(..3);
        let (action, key, value) = if rng.usize(..odds) == 0 {
            ("Mark", format!("cells[{}].mark", i + 1), json!(counts[i]))
        } else if rng.bool() {
            held[i] = !held[i];
            ("Flip", format!("held[{}]", i + 1), json!(held[i]))
        } else {
            counts[i] = (counts[i] + 1) % 3;
            ("Add", format!("cells[{}].n", i + 1), json!(counts[i]))
        };
        // A `repeat` ends one stride, so that another begins.
        json!({ "action": action, "args": [i + 1], "state": { key: value }, "repeat": time % 97 == odds, "time": time })
    };
    (0..4 * Step::WINDOW).map(event).collect()
}

#[test]
fn steps_in_place_give_the_same_report() {
    let configs = ["", "INVARIANT Types", "INVARIANTS Types Marks", "INVARIANTS Types Rare", "PROPERTY Steps"];
    let subjects = configs.map(|config| Subject::new(format!("{LOCKS}{config}")));
    let checkers = subjects.each_ref().map(|subject| [false, true].map(|plain| checker(subject, &[], plain)));
    check(100, &["accepted", "rejected", "violated"], |rng, census| {
        let mut log = behaviour(rng);
        (0..rng.u8(..2)).for_each(|_| mutate(&mut log, rng));
        let pair = rng.choice(&checkers).unwrap();
        let [fast, plain] = pair.each_ref().map(|checker| outcome(checker, &log, &LogOptions::default(), false));
        assert_eq!(fast, plain);
        census.note(fast.verdict.name());
    });
}
