//! Every kind of diagnostic, as a user sees it. Each snapshot shows the input and the rendering.

use crate::program::Folder;

const CONSTANTS: &str = "CONSTANTS
  Clerks = {alice, bob}
  Vans = {v1, v2}
  Nobody = Nobody
  MaxParcel = 3
  Capacity = 50
";

const INIT: &str = r#"{"action": "Init", "state": {"count": 0}}"#;
const BOOK: &str = r#"{"action": "Book", "args": {"c": "alice", "weight": 40}}"#;
const TAKE: &str = r#"{"action": "Take", "args": ["alice", "v1"]}"#;
const RETURN: &str = r#"{"action": "Return", "args": ["alice", "v1"]}"#;
const LOAD: &str = r#"{"action": "Load", "args": ["alice", "v1"]}"#;
const BOB_TAKES: &str = r#"{"action": "Take", "args": ["bob", "v1"]}"#;
const BOB_LOADS: &str = r#"{"action": "Load", "args": ["bob", "v2"]}"#;
const BOB_TAKES_OTHER: &str = r#"{"action": "Take", "args": ["bob", "v2"]}"#;

/// The depot's spec and a log, with more files or other versions of them.
fn folder(log: &[&str], files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(&[
        ("Depot.tla", include_str!("Depot.tla")),
        ("Till.tla", include_str!("Till.tla")),
        ("Depot.cfg", CONSTANTS),
        ("run.ndjson", &(log.join("\n") + "\n")),
    ]);
    files.iter().for_each(|(name, text)| folder.write(name, text));
    folder
}

#[track_caller]
fn check(name: &str, status: i32, flags: &str, log: &[&str], files: &[(&str, &str)]) {
    let arguments = format!("check Depot.tla run.ndjson {flags}");
    let output = folder(log, files).command(&arguments).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{name}:\n{printed}");
    let files: String = files.iter().map(|(name, text)| format!("--- {name}\n{text}\n")).collect();
    let shown = format!("{files}--- run.ndjson\n{}\n--- tlatrace {}\n{printed}", log.join("\n"), arguments.trim_end());
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, shown);
    });
}

#[test]
fn false_guards() {
    let cases: [(&str, &[&str]); 8] = [
        ("guard_inside_a_call", &[INIT, TAKE, BOOK, BOB_TAKES]),
        (
            "guard_with_a_witness",
            &[INIT, r#"{"action": "Book", "args": {"weight": 1}}"#, BOOK, r#"{"action": "Close"}"#],
        ),
        ("guard_that_protects_the_rest", &[INIT, TAKE, LOAD]),
        ("bound_too_small", &[INIT, BOOK, BOOK, BOOK, BOOK]),
        ("swapped_with_the_next", &[INIT, TAKE, BOB_TAKES, RETURN]),
        ("swapped_with_the_previous", &[INIT, BOOK, TAKE, RETURN, LOAD]),
        ("no_action_named", &[INIT, TAKE, r#"{"state": {"keys[v1]": "bob"}}"#]),
        ("several_states", &[INIT, r#"{"action": "Take"}"#, r#"{"action": "Load"}"#]),
    ];
    cases.into_iter().for_each(|(name, log)| check(name, 1, "", log, &[]));
}

#[test]
fn mismatched_fields() {
    let cases = [
        ("field_through_let", r#"{"action": "Book", "state": {"queue[2]": {"id": 2, "weight": 7, "heavy": true}}}"#),
        ("field_through_except", r#"{"action": "Load", "args": ["alice", "v1"], "state": {"vans[v1].weight": 41}}"#),
        ("field_kept_by_except", r#"{"action": "Load", "args": ["alice", "v1"], "state": {"vans[v2].weight": 40}}"#),
        ("field_kept_by_unchanged", r#"{"action": "Return", "args": ["alice", "v1"], "state": {"count": 2}}"#),
        ("field_missing", r#"{"action": "Load", "args": ["alice", "v1"], "state": {"queue[1].id": 1}}"#),
        ("field_of_an_operator", r#"{"action": "Load", "args": ["alice", "v1"], "state": {"Len(queue)": 1}}"#),
        ("set_members", r#"{"action": "Load", "args": ["alice", "v1"], "state": {"gone": [2]}}"#),
        ("sequence_length", r#"{"action": "Return", "args": ["alice", "v1"], "state": {"queue": []}}"#),
        ("another_action", r#"{"action": "Load", "args": ["alice", "v1"], "state": {"keys[v1]": null}}"#),
        ("stuttering", r#"{"action": "Stuttering", "state": {"keys[v1]": "bob"}}"#),
    ];
    cases.into_iter().for_each(|(name, event)| check(name, 1, "", &[INIT, BOOK, TAKE, event], &[]));
    check("initial_value", 1, "", &[r#"{"action": "Init", "state": {"count": 0, "vans[v2].open": false}}"#], &[]);
    check("initial_choice", 1, "", &[r#"{"action": "Init", "state": {"count": 7}}"#], &[]);
    let update =
        r#"{"event": "Take", "event_args": ["bob", "v2"], "count": [{"op": "Update", "path": [], "args": [5]}]}"#;
    check("updates", 1, "--input updates", &[update], &[]);
    let raw = r#"{"op": "Take", "who": "carol", "van": "v1"}"#;
    check("after_a_filter", 1, "--map {action:.op,args:[.who,.van]}", &[raw], &[]);
}

#[test]
fn wrong_calls() {
    let cases = [
        ("argument_misspelt", r#"{"action": "Take", "args": ["alise", "v1"]}"#),
        ("argument_outside_a_range", r#"{"action": "Book", "args": {"weight": 0}}"#),
        ("argument_never_passed", r#"{"action": "SetDoor", "args": ["v1", true]}"#),
        ("argument_not_bound", r#"{"action": "Close", "args": {"weight": 1}}"#),
        ("other_arguments", r#"{"action": "Take", "args": ["alice", "v1"], "state": {"keys[v2]": "alice"}}"#),
        ("action_not_in_next", r#"{"action": "Unload", "args": ["v1"]}"#),
        ("action_not_in_next_nor_matching", r#"{"action": "Unload", "args": ["v1"], "state": {"count": 1}}"#),
    ];
    cases.into_iter().for_each(|(name, event)| check(name, 1, "", &[INIT, event], &[]));
}

#[test]
fn the_route_with_the_nearest_member_is_shown() {
    let module = r"---- MODULE Depot ----
VARIABLE x
Init == x = 0
Send(m) == x' = m
Next == \/ \E m \in {} : Send(m)
        \/ \E m \in {[kind |-> 1, term |-> 2]} : Send(m)
        \/ \E m \in {[kind |-> 2, term |-> 2]} : Send(m)
====";
    let event = r#"{"action": "Send", "args": {"m.kind": 2, "m.term": 3}}"#;
    check("nearest_member", 1, "", &[event], &[("Depot.tla", module), ("Depot.cfg", "")]);
}

#[test]
fn what_is_not_checked_is_called_liveness_only_if_it_is() {
    let module = r"---- MODULE Depot ----
VARIABLE x
Spec == x = 0 /\ [][x' = 1]_x /\ WF_x(x' = 1)
Ends == [](x = 0 => <>(x = 1))
Stays == [](x = 1 => [](x = 1))
====";
    let files = [("Depot.tla", module), ("Depot.cfg", "SPECIFICATION Spec PROPERTY Ends Stays")];
    check("not_checked", 0, "", &[r#"{"state": {"x": 1}}"#], &files);
}

#[test]
fn violations() {
    check("type_invariant", 1, "--invariant TypeOK", &[INIT, BOOK, BOOK, TAKE, LOAD, LOAD], &[]);
    check(
        "two_witnesses",
        1,
        "--invariant KeysApart",
        &[INIT, TAKE, r#"{"action": "Take", "args": ["alice", "v2"]}"#],
        &[],
    );
    let both = [INIT, BOOK, BOOK, TAKE, BOB_TAKES_OTHER, LOAD, BOB_LOADS];
    check("witness_in_a_range", 1, "--invariant RoomForFreight", &both, &[]);
    let cfg = format!("{CONSTANTS}PROPERTY CountsOneAtATime");
    check("refinement", 1, "", &[INIT, TAKE, BOOK], &[("Depot.cfg", &cfg)]);
}

#[test]
fn inconclusive() {
    let book = r#"{"action": "Book"}"#;
    let close = r#"{"action": "Close", "state": {"queue[1].id": 2}}"#;
    check("too_many_states", 3, "--max-states 100", &[INIT, book, book, close], &[]);
    check("endless_choice", 3, "--next Guess", &[INIT, r#"{"action": "Guess"}"#], &[]);
}

#[test]
fn errors() {
    check("error_in_a_step", 2, "--next Peek", &[INIT, r#"{"action": "Peek"}"#], &[]);
    check("error_in_an_invariant", 2, "--invariant FirstIsLight", &[INIT], &[]);
    let logs = [
        ("log_bad_json", r#"{"action": "Take", "args": ["alice" "v1"]}"#),
        ("log_plain_text", "starting up"),
        ("log_unknown_action", r#"{"action": "Tkae"}"#),
        ("log_unknown_variable", r#"{"state": {"cuont": 0}}"#),
        ("log_misspelt_key", r#"{"actoin": "Take"}"#),
        ("log_wrong_arity", r#"{"action": "Take", "args": ["alice"]}"#),
        ("log_fraction", r#"{"state": {"count": 0.5}}"#),
    ];
    logs.into_iter().for_each(|(name, line)| check(name, 2, "", &[INIT, line], &[]));
    check("log_contradicts_a_constant", 2, "", &[r#"{"constants": {"MaxParcel": 9}}"#, INIT], &[]);
    let modules = [
        ("spec_syntax", "Init == IF x = 0 THEN TRUE\nNext == x' = x"),
        ("spec_unknown_name", "Limit == 3\nInit == x = Limt"),
        ("spec_false_assumption", "ASSUME 1 = 2\nInit == x = 0\nNext == x' = x"),
        ("spec_without_next", "Init == x = 0"),
    ];
    for (name, body) in modules {
        let module = format!("---- MODULE Depot ----\nVARIABLE x\n{body}\n====");
        check(name, 2, "", &[INIT], &[("Depot.tla", &module), ("Depot.cfg", "")]);
    }
    let configs = [
        ("cfg_syntax", "CONSTANTS Clerks = {alice,".to_owned()),
        ("cfg_unknown_invariant", format!("{CONSTANTS}INVARIANT TypeOk")),
        ("cfg_unset_constant", CONSTANTS.replace("  Capacity = 50\n", "")),
    ];
    configs.iter().for_each(|(name, cfg)| check(name, 2, "", &[INIT], &[("Depot.cfg", cfg)]));
}

#[test]
fn a_limit_in_an_assumption_is_inconclusive() {
    let module = r"---- MODULE Depot ----
EXTENDS Naturals
ASSUME \A a, b \in 1..1000000 : a + b > 1
VARIABLE count
Init == count = 0
Next == count' = 0
====";
    let folder = folder(&[INIT], &[("Depot.tla", module), ("Depot.cfg", "")]);
    folder.check("check Depot.tla run.ndjson --timeout 10ms", 3, "inconclusive");
}

#[test]
fn the_graph_shows_what_else_was_possible() {
    check("graph", 1, "--format dot", &[INIT, BOOK, TAKE, BOB_TAKES], &[]);
}

/// The search holds only the last few hundred states.
#[test]
fn an_old_change_is_found_by_reading_the_log_again() {
    let mut log = vec![INIT, BOOK, TAKE];
    log.extend([BOB_TAKES_OTHER, r#"{"action": "Return", "args": ["bob", "v2"]}"#].repeat(400));
    log.push(BOB_TAKES);
    let folder = folder(&log, &[]);
    folder.check("check Depot.tla run.ndjson", 1, "keys[v1] = alice, since line 3\n");
    let input = std::fs::File::open(folder.path("run.ndjson")).unwrap();
    crate::program::expect(folder.command("check Depot.tla -").stdin(input), 1, "keys[v1] = alice\n");
}

#[test]
fn an_accepted_log_keeps_its_last_steps_only_for_the_page() {
    let folder = folder(&[INIT, TAKE], &[]);
    assert!(!folder.check("check Depot.tla run.ndjson --format json", 0, "accepted").contains("recent"));
    folder.check("check Depot.tla run.ndjson --format html", 0, "Take(alice, v1)");
}

#[test]
fn an_evaluation_error_shows_the_values_that_it_reads() {
    let module = r"---- MODULE Share ----
EXTENDS Integers
VARIABLES total, gone
Init == total = 2 /\ gone = 0
Leave == gone' = gone + 1 /\ UNCHANGED total
Split(n) == total' = n \div (total - gone) /\ UNCHANGED gone
Next == Leave \/ \E n \in Nat : Split(n)
Fair == 12 % (total - gone) = 0
====";
    let log = "{\"action\": \"Leave\"}\n".repeat(2) + r#"{"action": "Split", "args": [6]}"#;
    let folder = Folder::with(&[("Share.tla", module), ("log", &log)]);
    for flags in ["", "--invariant Fair"] {
        let report = folder.check(&format!("check Share.tla log {flags}"), 2, "gone = 2, since line 2");
        assert!(report.contains("total = 2"), "{report}");
    }
}

#[test]
fn a_report_says_what_the_log_and_the_filter_leave_out() {
    let module = r"---- MODULE Slot ----
EXTENDS Naturals
VARIABLES value, full
Init == value = 0 /\ full = TRUE
Put(v) == ~full /\ value' = v /\ full' = TRUE
Next == \E v \in Nat : Put(v)
====";
    let folder = Folder::with(&[("Slot.tla", module), ("log", r#"{"action": "Put", "state": {"value": 5}}"#)]);
    let report = folder.check("check Slot.tla log", 1, "With v in `args`");
    assert!(!report.contains("this is FALSE"), "{report}");
    folder.check("check Slot.tla log --map {action:.name}", 2, r#"{"action":null}"#);
}
