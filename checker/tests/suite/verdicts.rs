//! What the manual says of routes, arguments, limits and each verdict, on small specs.

use std::sync::atomic::AtomicU64;

use tlatrace::check::{CheckOptions, Checker};
use tlatrace::log::{LogOptions, Trace};
use tlatrace::outcome::Verdict::{self, Accepted, Error, Inconclusive, Rejected, Violated};
use tlatrace_evaluator::spec::SpecOptions;

const COMMON: &str = r"---- MODULE Small ----
EXTENDS Integers, Sequences, Bags, TLC
VARIABLE x
Init == x = 0
NoItems == x = <<>>
Anywhere == x \in 1..5000
Unbounded == x \in Int
Up == x' = x + 1
Down == x' = x - 1
Set(i) == x' = i
Both(i, j) == x' = i + j
Either(A, B) == A \/ B
Some(A(_)) == \E k \in 1..3 : A(k)
Jump == \E k \in 4..6 : x' = k
Ready == \E k \in 7..9 : k > x
Raised == \E k \in 1..9 : x' = k
Low == x < 2
Fair == Init /\ [][Up]_x /\ WF_x(Up)
Capped == Fair /\ \A k \in {2, 3} : [](x < k)
Partial == <<TRUE>>[x + 1]
---- MODULE Counter ----
VARIABLE c
Bump == c' = c + 1
====
Inner == INSTANCE Counter WITH c <- x
";

/// Each case is `Next`, a log with `;` between its events, the verdict, and the number of events matched.
fn check(config: &str, options: CheckOptions, cases: &[(&str, &str, Verdict, u64)]) {
    let mut faults = String::new();
    for &(next, log, verdict, events) in cases {
        let module = format!("{COMMON}Next == {next}\nRises == [][x' >= x]_x\nSteps == [][Next]_x\n====");
        let files = vec![("Small.tla".into(), module), ("Small.cfg".into(), config.into())];
        let spec = SpecOptions { path: Some("Small.tla".into()), files, ..SpecOptions::default() };
        let line = |event: &str| format!("{{{}}}\n", event.replace('\'', "\""));
        let text: String = log.split(';').map(line).collect();
        let is_infinite = next.contains("Nat") || config.contains("Unbounded");
        for plain in [false, true].into_iter().filter(|&plain| !(plain && is_infinite)) {
            let checker = Checker::new(&spec, CheckOptions { plain, ..options.clone() }).unwrap();
            let trace = Trace::from_bytes("log", text.as_bytes().into(), &LogOptions::default());
            let found = checker.check(trace, false, &AtomicU64::default());
            if (found.verdict, found.events) != (verdict, events) {
                let why = found.failure.map(|failure| failure.message);
                faults +=
                    &format!("{next} with {log:.300}, plain {plain}: {:?} {} {why:?}\n", found.verdict, found.events);
            }
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

/// Each case is `Next`, and whether one event is a step of it.
fn check_step(event: &str, cases: &[(&str, bool)]) {
    let case = |&(next, is_step)| (next, event, if is_step { Accepted } else { Rejected }, u64::from(is_step));
    check("", CheckOptions::default(), &cases.iter().map(case).collect::<Vec<_>>());
}

#[test]
fn a_step_goes_through_a_call_that_is_true_of_it() {
    let cases = [
        (r"Down \/ Up", true),
        (r"x' \in 0..3 /\ Up", true),
        (r"\E k \in 1..2 : Up", true),
        (r"\A k \in 1..2 : Up", true),
        (r"LET A == Up IN A", true),
        (r"Either(Down, Up)", true),
        (r"Some(LAMBDA k : Up)", true),
        (r"x = 0 => Up", true),
        (r"Up \cdot Down", true),
        (r"Down \cdot Up", true),
        (r"IF x = 0 THEN Up ELSE Down", true),
        (r"CASE x = 1 -> Down [] OTHER -> Up", true),
        (r"x' = x + 1", false),
        (r"x > 0 /\ Up", false),
        (r"Up /\ x' = 2", false),
        (r"x' = 1 /\ \A k \in {} : Up", false),
        (r"x' = 1 /\ LET A == Up IN TRUE", false),
        (r"x' = 1 /\ (x = 1 => Up)", false),
        (r"x' = 1 /\ (Up => TRUE)", false),
        (r"x' = 1 /\ ~~Up", false),
        (r"x' = 1 /\ ENABLED Up", false),
        (r"x' = 1 /\ IF Up THEN TRUE ELSE FALSE", false),
        (r"IF x = 1 THEN Up ELSE x' = 1", false),
        (r"CASE x = 0 -> x' = 1 [] x = 0 -> Up", false),
    ];
    check_step("'action': 'Up'", &cases);
    check_step("'action': 'Bump'", &[("Inner!Bump", true), ("Up", false)]);
    check_step("'action': 'Inner!Bump', 'state': {'x': 2}", &[("Inner!Bump", false)]);
}

#[test]
fn one_call_matches_all_the_arguments() {
    let cases = [
        (r"\E i, j \in 1..3 : Both(i, j)", true),
        (r"\E i, j \in Nat : Both(i, j)", true),
        (r"\E i \in 2..3, j \in 1..3 : Both(i, j)", false),
        (r"\E i \in 0..3 : Both(i + 1, i + 2)", true),
        (r"Both(2, 1) /\ Both(1, 2)", true),
        (r"x' = 3 /\ (Both(1, 1) \/ Both(2, 2) \/ Both(3, 0))", false),
        (r"Both(1, 3) /\ Both(2, 2)", false),
    ];
    check_step("'action': 'Both', 'args': [1, 2]", &cases);
    check_step("'action': 'Both', 'args': {'j': 2, 'i': 1}", &cases);
}

#[test]
fn a_name_is_the_parameter_or_else_the_innermost_quantifier() {
    check_step(
        "'action': 'Set', 'args': {'i': 2}",
        &[(r"\E i \in {1} : Set(2)", true), (r"\E i \in {2} : Set(1)", false)],
    );
    check_step("'action': 'Jump', 'args': {'k': 5}", &[(r"\E k \in 1..3 : Jump", true)]);
    check_step("'action': 'Jump', 'args': {'k': 2}", &[(r"\E k \in 1..3 : Jump", false)]);
    let cases = [
        (r"\E k \in 1..3 : Up", true),
        (r"\E k \in {1, 3} : Up", false),
        (r"Some(LAMBDA i : Up)", true),
        (r"Up \/ \E k \in 1..3 : Down", false),
        (r"Up /\ \E k \in 1..3 : Up", true),
        // A quantifier beside the route is not on the way.
        (r"\E k \in 1..3 : Ready /\ Up", true),
        (r"\E k \in 1..3 : Raised /\ Up", true),
        (r"\E k \in 1..3 : Up /\ Ready", true),
        (r"(\E k \in 1..3 : k > x) /\ Up", false),
    ];
    check_step("'action': 'Up', 'args': {'k': 2}", &cases);
}

#[test]
fn each_verdict_names_the_first_event_that_is_not_reached() {
    let (twice, either) = ("'action': 'Up'; 'action': 'Up'", r"Up \/ Down");
    let cases = [
        (either, "'action': 'Init'; 'action': 'Up'; 'action': 'Stuttering'; 'state': {'x': 1}", Accepted, 4),
        (either, "'action': 'Init', 'state': {'x': 1}", Rejected, 0),
        (either, "'action': 'Up'; 'action': 'Stuttering', 'state': {'x': 0}", Rejected, 1),
        (either, "'action': 'Up'; 'action': 'Init'", Error, 1),
        (either, twice, Violated, 1),
        (either, "'action': 'Up'; 'action': 'Up'; 'state': {'x': 9}", Violated, 1),
        (either, "'action': 'Up'; 'action': 'Next'; 'action': 'Down'", Accepted, 3),
        (either, "'action': 'Up'; 'action': 'Next'; 'action': 'Stuttering', 'state': {'x': 2}", Violated, 2),
        (either, "'action': 'Down', 'repeat': true, 'state': {'x': -5}", Accepted, 1),
        (either, "'action': 'Down', 'repeat': true, 'state': {'x': 0}", Accepted, 1),
        (r"Partial /\ Up", twice, Error, 1),
        (r"(Partial /\ Down) \/ x' = -x - 1", "'action': 'Next'; 'state': {'x': 0}", Accepted, 2),
        (r"x' \in Nat", "'state': {'x': 1}", Accepted, 1),
        (r"x' \in Nat", "'action': 'Next'", Inconclusive, 0),
    ];
    check("INVARIANT Low", CheckOptions::default(), &cases);
    check("INVARIANT Partial", CheckOptions::default(), &[(either, twice, Error, 0)]);
    check("PROPERTY Rises", CheckOptions::default(), &[(either, "'action': 'Up'; 'action': 'Down'", Violated, 1)]);
}

#[test]
fn hidden_steps_keep_the_invariants_and_the_limit() {
    let options = CheckOptions { hidden: vec!["Up".into()], max_states: 1000, ..CheckOptions::default() };
    let bounded = r"(x < 5 /\ Up) \/ Down";
    let cases = [
        (bounded, "'action': 'Down', 'state': {'x': 0}", Accepted, 1),
        (bounded, "'action': 'Down', 'state': {'x': 1}", Violated, 0),
        (bounded, "'action': 'Down', 'state': {'x': 5}", Rejected, 0),
        (r"Up \/ Down", "'action': 'Down', 'state': {'x': -2}", Inconclusive, 0),
    ];
    check("INVARIANT Low", options, &cases);
}

#[test]
fn a_specification_holds_whole() {
    let twice = "'action': 'Up'; 'action': 'Up'";
    check("SPECIFICATION Fair", CheckOptions::default(), &[("Up", twice, Accepted, 2)]);
    check("SPECIFICATION Capped", CheckOptions::default(), &[("Up", twice, Violated, 1)]);
}

#[test]
fn arguments_pin_a_tuple_from_an_infinite_set() {
    let cases = [
        (r"\E <<a, b>> \in Nat \X Nat : Both(b, a)", true),
        (r"\E <<a, b>> \in Nat \X (Nat \ {1}) : Both(b, a)", false),
        (r"\E <<a, b>> \in Nat \X {5, 6} : Both(a, b - 4)", true),
    ];
    check_step("'action': 'Both', 'args': [1, 2]", &cases);
    let next = r"\E <<i, j>> \in Nat \X Nat : x' = i - j";
    check_step("'action': 'Next', 'args': {'i': 5, 'j': 2}, 'state': {'x': 3}", &[(next, true)]);
    check_step("'action': 'Next', 'args': {'i': 2, 'j': 5}, 'state': {'x': 3}", &[(next, false)]);
}

#[test]
fn a_choice_is_pinned_through_the_quantifiers_inside_it() {
    let cases = [
        (r"\E n \in Nat : \E k \in 1..3 : x' = n + k", true),
        (r"\E n \in Nat : \E k \in 8..9 : x' = n + k", false),
        (r"\E n \in Nat : \E k \in {n + 1, n + 20} : x' = k", true),
        (r"\E n \in Nat : \E k \in {n + 10, n + 20} : x' = k", false),
        (r"\E n, k \in Nat : k = n + 2 /\ x' = k", true),
        (r"\E n, k \in Nat : k = n + 2 /\ n > 5 /\ x' = k", false),
        (r"\E n \in Nat : x' \in {n + 1, n + 2}", true),
    ];
    check_step("'action': 'Next', 'state': {'x': 7}", &cases);
}

#[test]
fn a_length_and_its_items_pin_a_sequence() {
    let (member, bound) = (r"x' \in Seq(Nat)", r"\E l \in Seq(Nat) : x' = l");
    let cases = [
        (member, "'state': {'x[1]': 4, 'x[2]': 5, 'Len(x)': 2}", Accepted, 1),
        (member, "'state': {'x[1]': 4, 'x[2]': -5, 'Len(x)': 2}", Rejected, 0),
        (member, "'state': {'x[1]': 4, 'x[2]': 5, 'Len(x)': 1}", Rejected, 0),
        (member, "'state': {'x[1]': 4, 'Len(x)': 2}", Inconclusive, 0),
        (bound, "'state': {'x[1]': 4, 'Len(x)': 1}", Accepted, 1),
        (bound, "'action': 'Next', 'args': {'l[1]': 4, 'Len(l)': 1}", Accepted, 1),
        (r"x' \in [items : Seq(Nat)]", "'state': {'x.items[1]': 4, 'Len(x.items)': 1}", Accepted, 1),
        (r"x' \in STRING \cup Seq(Nat)", "'state': {'Len(x)': 2}", Inconclusive, 0),
    ];
    check("INIT NoItems NEXT Next", CheckOptions::default(), &cases);
}

#[test]
fn a_first_observation_pins_the_initial_state() {
    let cases = [
        ("Up", "'action': 'Stuttering', 'state': {'x': -7}; 'state': {'x': -6}", Accepted, 2),
        ("Up", "'action': 'Stuttering', 'state': {'x': -7}; 'state': {'x': 6}", Rejected, 1),
        ("Up", "'action': 'Stuttering', 'state': {'x': 7}", Violated, 0),
        ("Up", "'action': 'Stuttering', 'state': {'x': true}", Rejected, 0),
        ("Up", "'action': 'Stuttering'", Inconclusive, 0),
    ];
    check("INIT Unbounded NEXT Next INVARIANT Low", CheckOptions::default(), &cases);
}

#[test]
fn haste_changes_no_verdict() {
    // The choice at the start shows only at the end, long after a hasty search has forgotten it.
    let next = r"(x = 0 /\ Jump) \/ Up";
    let log = |last| format!("'action': 'Jump'; {} 'state': {{'x': {last}}}", "'action': 'Up';".repeat(10_000));
    let logs = [10_004, 10_007, 10_008].map(log);
    let cases =
        [(next, &*logs[0], Accepted, 10_002), (next, &logs[1], Accepted, 10_002), (next, &logs[2], Rejected, 10_001)];
    check("", CheckOptions::default(), &cases);
}

#[test]
fn a_long_log_of_few_states_each_is_rejected_within_a_low_limit() {
    let options = CheckOptions { max_states: 1000, ..CheckOptions::default() };
    let log = format!("'action': 'Set'; {} 'state': {{'x': -1}}", "'action': 'Up';".repeat(8000));
    check("", options, &[(r"Up \/ \E k \in 1..25 : Set(k)", &log, Rejected, 8001)]);
}

#[test]
fn a_count_of_zero_in_a_bag_loses_no_step() {
    let next = r"IF DOMAIN x = {} THEN x' = (7 :> 0) ELSE \E k \in 1..5 : x' = x (-) SetToBag({k})";
    let log = "'action': 'Next'; 'action': 'Next'";
    check("INIT NoItems NEXT Next PROPERTY Steps", CheckOptions::default(), &[(next, log, Accepted, 2)]);
}

#[test]
fn a_wide_choice_is_not_listed_while_one_of_its_states_will_do() {
    let options = CheckOptions { max_states: 1000, ..CheckOptions::default() };
    check("", options, &[(r"Up \/ \E k \in 1..100000 : Set(k)", "'action':'Set';'action':'Up'", Accepted, 2)]);
}

#[test]
fn the_last_of_many_initial_states_is_found() {
    let log = "'action':'Up';'action':'Up','state':{'x':5002}";
    check("INIT Anywhere NEXT Next", CheckOptions::default(), &[("Up", log, Accepted, 2)]);
}

#[test]
fn a_random_draw_rejects_no_log() {
    let shows = |x: u8| format!("'action': 'Next', 'state': {{'x': {x}}}");
    let (member, within) = ("x' = RandomElement(1..1000)", "x' = 1 + RandomElement(1..1000000)");
    let cases = [
        (member, &shows(1)[..], Accepted, 1),
        (member, &(1..=20).map(shows).collect::<Vec<_>>().join(";"), Accepted, 20),
        (member, &shows(0), Rejected, 0),
        (within, &shows(2), Inconclusive, 0),
        (within, "'action': 'Next'", Accepted, 1),
    ];
    check("", CheckOptions::default(), &cases);
}

#[test]
fn operators_defined_inside_each_other_do_not_double_the_work() {
    let depth = 40;
    let all: Vec<_> = (0..=depth).map(|level| format!("a{level}")).collect();
    let innermost = format!("Len(SelectSeq(<<{}>>, LAMBDA e : TRUE))", all.join(", "));
    let nest = |inner, level| format!("LET F{level}(a{level}) == {inner} IN F{level}(a{} + 1)", level - 1);
    let next = format!("LET a0 == x + 1 IN x' = x + ({})", (1..=depth).rev().fold(innermost, nest));
    let log = ["'action':'Next'"; 7].join(";") + ";'state':{'x':328}";
    check("", CheckOptions::default(), &[(&next, &log, Accepted, 8)]);
}

#[test]
fn a_search_builds_only_the_members_that_it_reaches() {
    // Listing every subset for each `k` would take minutes.
    let next = r"Up /\ (x < 5 \/ \A k \in 1..100000 : \E s \in SUBSET (k..(k + x + 6)) : s = {})";
    let log = ["'action':'Up'"; 6].join(";");
    check("", CheckOptions::default(), &[(next, &log, Accepted, 6)]);
}
