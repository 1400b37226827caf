//! `tlatrace tlc`: exit statuses, counts, what a spec sees of the search, and temporal properties.

use crate::program::Folder;

/// `x` counts to 5, and `y` may flip at any time before that.
const COUNTER: &str = "
    VARIABLES x, y
    vars == <<x, y>>
    Init == x = 0 /\\ y = 0
    Add(n) == x < 5 /\\ x' = x + n /\\ UNCHANGED y
    Flip == x < 5 /\\ y' = 1 - y /\\ UNCHANGED x
    Next == (\\E n \\in {1} : Add(n)) \\/ Flip
    Spec == Init /\\ [][Next]_vars";

fn folder(module: &str, config: &str) -> Folder {
    let module = format!("---- MODULE M ----\nEXTENDS Integers, Sequences, FiniteSets, TLC, TLCExt\n{module}\n====");
    Folder::with(&[("M.tla", &module), ("M.cfg", config)])
}

/// Each case is the definitions that are added to `base`, the cfg, the flags, the exit status and some output.
#[track_caller]
fn check(base: &str, cases: &[(&str, &str, &str, i32, &str)]) {
    for &(definitions, config, flags, status, mention) in cases {
        println!("{definitions} | {config}");
        folder(&format!("{base}\n{definitions}"), config).check(&format!("tlc {flags} M"), status, mention);
    }
}

/// Each case is a definition of `F`, the keyword that names it, the exit status and some output.
#[track_caller]
fn check_formulas(cases: &[(&str, &str, i32, &str)]) {
    for &(formula, keyword, status, mention) in cases {
        let config = format!("SPECIFICATION Spec {keyword} F");
        check(COUNTER, &[(&format!("F == {formula}"), &config, "-deadlock", status, mention)]);
    }
}

#[test]
fn exit_statuses() {
    check_formulas(&[
        ("x <= 5", "INVARIANT", 0, "21 states generated, 12 distinct states found, 0 states left on queue."),
        ("x < 2", "INVARIANT", 12, "4 states generated, 4 distinct states found, 1 states left on queue."),
        ("x > 0", "INVARIANT", 12, "violated by the initial state"),
        ("x = 2 => 1 = \"a\"", "INVARIANT", 76, "Evaluating invariant F failed"),
        ("1 \\div x = 1", "INVARIANT", 75, "1 distinct"),
        ("[](x < 2)", "PROPERTY", 12, "Invariant F is violated"),
        ("x = 1", "PROPERTY", 13, "Property F is violated by the initial state"),
        ("[][y' >= y]_y", "PROPERTY", 13, "Action property F is violated"),
        ("Assert(x < 2, \"too far\")", "CONSTRAINT", 14, "too far"),
        ("FALSE", "POSTCONDITION", 10, "Postcondition F at line"),
        ("<<>>[1]", "POSTCONDITION", 10, "Evaluating postcondition F failed"),
        ("(", "INVARIANT", 150, "M.tla"),
    ]);
    check(
        COUNTER,
        &[
            ("", "SPECIFICATION Spec", "", 11, "Deadlock reached"),
            ("", "SPECIFICATION Spec CHECK_DEADLOCK FALSE", "", 0, "search is 7."),
            ("", "SPECIFICATION Absent", "", 151, "Absent"),
            ("", "", "", 151, "names no initial predicate"),
            ("CONSTANT N", "SPECIFICATION Spec", "", 151, "N has no value"),
            ("ASSUME 1 > 2", "SPECIFICATION Spec", "", 10, "is false"),
            ("Half == x' = 1", "INIT Init NEXT Half", "", 75, "no value to the variable y"),
            // The failure comes before the step that would break the invariant.
            ("N == x' = <<>>[1] \\/ Next\nF == x = 0", "INIT Init NEXT N INVARIANT F", "", 75, "1 distinct"),
        ],
    );
    check("VARIABLE x\nInit == x = 0", &[("", "INIT Init", "", 75, "no next-state action")]);
    check("", &[("ASSUME PrintT(1 + 1)", "", "", 0, "2\nModel checking completed"), ("ASSUME FALSE", "", "", 10, "")]);
}

#[test]
fn no_successor_is_lost_where_there_are_too_many_to_hold() {
    let module = "
        VARIABLES x, y, ready
        Init == x = 0 /\\ y = 0 /\\ ready = FALSE
        Count == x < 12 /\\ x' = x + 1 /\\ y' = 0 /\\ ready' = (x' = 12)
        Spread == ready /\\ x' = 12 /\\ y' \\in 1..5000 /\\ ready' = FALSE
        Last == y = 1 /\\ x' = 13 /\\ y' = 0 /\\ ready' = FALSE
        Next == Count \\/ Spread \\/ Last";
    check(module, &[("", "INIT Init NEXT Next", "-deadlock", 0, "5014 states generated, 5014 distinct")]);
}

#[test]
fn constraints_and_views() {
    check_formulas(&[
        ("x < 2", "CONSTRAINT", 0, "9 states generated, 4 distinct"),
        ("y' = y", "ACTION_CONSTRAINT", 0, " 6 distinct"),
        ("x", "VIEW", 0, " 6 distinct"),
        ("TLCGet(\"level\") < 3", "CONSTRAINT", 0, " 3 distinct"),
        ("TLCGet(\"level\")' = TLCGet(\"level\") + 1", "ACTION_CONSTRAINT", 0, " 12 distinct"),
        ("TLCGet(\"level\")", "VIEW", 0, " 6 distinct"),
    ]);
    let outside = ("C == x < 2\nF == x < 2", "SPECIFICATION Spec CONSTRAINT C INVARIANT F", "", 12, " 3 distinct");
    check(COUNTER, &[outside]);
}

#[test]
fn a_false_guard_spares_a_large_choice() {
    let choose = |guards| format!("N == \\E a, b \\in 1..1000000 : {guards} /\\ x' = a + b /\\ y' = y");
    let refines = choose("a <= b /\\ x > 9") + "\nF == [][N]_vars";
    check(
        COUNTER,
        &[
            (&choose("x > 9"), "INIT Init NEXT N", "", 11, " 1 distinct"),
            (&choose("<<>>[b] /\\ x > 9"), "INIT Init NEXT N", "", 75, "next-state action"),
            (&refines, "SPECIFICATION Spec PROPERTY F", "", 13, " 2 distinct"),
        ],
    );
}

#[test]
fn a_refinement_reads_a_choice_from_the_message_sent() {
    let base = "INSTANCE Bags
        VARIABLE sent
        Send(kind, range) == sent' = sent (+) SetToBag({[kind |-> kind, from |-> range[1] - 1, to |-> range[2]]})
        Init == sent = EmptyBag
        F == [][\\E a, b \\in 1..1000000 : Send(\"data\", <<a, b>>)]_sent";
    let config = "INIT Init NEXT Next PROPERTY F CHECK_DEADLOCK FALSE";
    let cases = [("\"data\", <<900000, 7>>", 0), ("\"data\", <<0, 7>>", 13), ("\"beat\", <<900000, 7>>", 13)];
    for (arguments, status) in cases {
        check(base, &[(&format!("Next == BagCardinality(sent) < 2 /\\ Send({arguments})"), config, "", status, "")]);
    }
}

#[test]
fn symmetry() {
    let base = "CONSTANT P
        VARIABLE seen
        Init == seen = [p \\in P |-> {}]
        Next == \\E p, q \\in P : seen' = [seen EXCEPT ![p] = @ \\cup {q}]
        Spec == Init /\\ [][Next]_seen /\\ WF_seen(Next)
        S == Permutations(P)";
    let config = |rest| format!("CONSTANT P = {{a, b, c}} SPECIFICATION Spec {rest}");
    check(
        base,
        &[
            ("", &config(""), "-workers 4", 0, " 512 distinct states found, 0 states left on queue.\nThe depth"),
            // There are 104 relations on three points, up to renaming.
            ("", &config("SYMMETRY S"), "", 0, " 104 distinct"),
            ("", &config("SYMMETRY S"), "-workers 3 --dfs", 0, " 104 distinct"),
            ("F == \\A p \\in P : <>(seen[p] = P)", &config("SYMMETRY S PROPERTY F"), "", 0, " 104 distinct"),
            ("F == \\E p \\in P : [](seen[p] = {})", &config("SYMMETRY S PROPERTY F"), "", 13, "without SYMMETRY"),
            ("T == {[p \\in P |-> 1]}", &config("SYMMETRY T"), "", 151, "permutations of model values"),
        ],
    );
}

#[test]
fn symmetry_in_values_that_are_not_listed() {
    let base = "CONSTANTS a, b
        VARIABLES x, y
        RECURSIVE Tower(_, _)
        Tower(v, n) == IF n = 0 THEN v ELSE Tower(<<v, v>>, n - 1)
        Next == UNCHANGED <<x, y>>
        S == Permutations({a, b})";
    for (value, status, mention) in [
        ("Seq({a})", 0, " 2 distinct"),
        ("[f : SUBSET (Nat \\cup {a})]", 0, " 2 distinct"),
        ("[{a} -> Nat] \\X Nat", 0, " 2 distinct"),
        ("Seq({y})", 0, " 1 distinct"),
        ("Tower(y, 60)", 0, " 1 distinct"),
        ("[n \\in Nat |-> a]", 75, "SYMMETRY cannot permute"),
    ] {
        let init = format!("Init == y \\in {{a, b}} /\\ x = <<{value}>>");
        check(base, &[(&init, "CONSTANTS a = a b = b INIT Init NEXT Next SYMMETRY S", "", status, mention)]);
    }
}

#[test]
fn what_a_spec_sees() {
    let stats = "LET s == TLCGet(\"stats\") IN PrintT(<<s.initial, s.generated, s.distinct, s.queue, s.diameter>>)";
    check_formulas(&[
        (stats, "POSTCONDITION", 0, "<<1, 21, 12, 0, 7>>"),
        ("PrintT({a.name : a \\in TLCGet(\"spec\").actions} = {\"Add\", \"Flip\"})", "POSTCONDITION", 0, "TRUE"),
        ("Len(Trace) = TLCGet(\"level\") /\\ Trace[Len(Trace)] = [x |-> x, y |-> y]", "INVARIANT", 0, ""),
        ("TLCSet(\"exit\", x = 2)", "INVARIANT", 0, "5 distinct states found, 3 states left"),
        ("TLCGet(\"absent\")", "INVARIANT", 75, "no key \"absent\""),
    ]);
    let both = "SPECIFICATION Spec INVARIANT F POSTCONDITION P";
    let highest = "ASSUME TLCSet(1, 0)\nF == x > TLCGet(1) => TLCSet(1, x)
        P == Len(TLCGet(\"all\")[1]) = 3 /\\ \\E w \\in 1..3 : TLCGet(\"all\")[1][w] = 5";
    let config = "ASSUME LET c == TLCGet(\"config\") IN PrintT(<<c.mode, c.worker, c.deadlock, TLCGet(\"-Dk\")>>)";
    check(
        COUNTER,
        &[
            (highest, both, "-deadlock -workers 3", 0, ""),
            ("F == TLCSet(\"exit\", x = 2)\nP == FALSE", both, "", 10, "5 distinct"),
            ("F == x < 2\nP == PrintT(ToTrace(CounterExample)[3].x + 40) /\\ FALSE", both, "", 12, "42"),
            (config, "SPECIFICATION Spec", "--dfs -deadlock -Dk=v", 0, "<<\"bfs\", 1, FALSE, \"v\">>"),
        ],
    );
}

#[test]
fn flags() {
    let config = "SPECIFICATION Spec INVARIANT F";
    let cases = [
        ("", 12, " 8 distinct"),
        ("--dfs", 12, " 6 distinct"),
        ("-Dtlc2.tool.queue.IStateQueue=StateDeque", 12, " 6 distinct"),
        ("-Xmx1g -XX:+UseParallelGC -noTE -fpmem 0.5 -metadir m -lncheck final -workers auto -config M", 12, ""),
        ("-continue -deadlock", 12, " 12 distinct"),
        ("--const F=TRUE -deadlock -inv x<9", 0, ""),
        ("-difftrace", 12, "module M>\n/\\ x = 1\n\nState 3"),
        ("-config Absent.cfg", 151, "Absent.cfg"),
        ("-simulate", 2, "-simulate is not supported"),
        ("-dumpTrace dot t.dot", 2, "-dumpTrace dot is not supported"),
        ("-workers 0", 2, "auto"),
    ];
    check(COUNTER, &cases.map(|(flags, status, mention)| ("F == x + y < 4", config, flags, status, mention)));
    let endless = "VARIABLE x\nInit == x = 0\nNext == x' = x + 1";
    check(endless, &[("", "INIT Init NEXT Next", "--max-memory 64", 75, "Out of memory")]);
}

#[test]
fn counterexamples() {
    let step = "State 2: <Add(1) line 7, col 15 to line 7, col 48 of module M>\n/\\ x = 1\n/\\ y = 0\n\\* changed: x\n";
    let aliased = "SPECIFICATION Spec INVARIANT F ALIAS A";
    check_formulas(&[("x < 1", "INVARIANT", 12, step)]);
    check(
        COUNTER,
        &[
            ("F == x < 1\nA == [gain |-> x' - x]", aliased, "", 12, "<Initial predicate>\n/\\ gain = 1\n"),
            ("F == x < 1\nA == [bad |-> <<>>[1]]", aliased, "", 12, "_ALIASEvalError"),
        ],
    );
    let folder = folder(&format!("{COUNTER}\nF == x < 2"), "SPECIFICATION Spec INVARIANT F");
    folder.check("tlc -dumpTrace json out.json M.tla", 12, "out.json");
    let dump: serde_json::Value = serde_json::from_str(&folder.read("out.json")).unwrap();
    assert_eq!(dump["counterexample"]["action"][1][1]["context"]["n"], 1);
    folder.check("check M.tla --const F=TRUE --input tlc out.json", 0, "accepted");
}

#[test]
fn temporal_properties() {
    let (weak, strong) = ("WF_vars(Add(1))", "SF_vars(y = 1 /\\ Add(1)) /\\ WF_vars(Flip)");
    let cases = [
        ("TRUE", "<>(x = 5)", 13, "State 2: Stuttering"),
        ("WF_vars(Next)", "<>(x = 5)", 13, "Back to state 1: <Flip"),
        (weak, "<>(x = 5)", 0, ""),
        (weak, "<>[](x = 5) /\\ []<>(x > 2)", 0, ""),
        (weak, "[]<>(y = 1)", 13, ""),
        (weak, "<>[](y = 0) \\/ <>[](y = 1)", 0, ""),
        (weak, "\\A n \\in 0..4 : x = n ~> x = n + 1", 0, ""),
        (weak, "\\A n \\in 0..5 : [](x = n => <>(x = n + 1))", 13, "x = 5"),
        (weak, "\\E n \\in 0..9 : <>[](x = n)", 0, ""),
        (weak, "<><<Add(1)>>_vars /\\ ~[]<><<Next>>_vars", 0, ""),
        (weak, "[]<><<Flip>>_vars", 13, ""),
        (weak, "WF_vars(Next) /\\ SF_vars(Flip)", 0, ""),
        (weak, "LET Often(P) == []<>P  Not(G) == ~G IN Not(Often(x < 5))", 0, ""),
        (weak, "IF y = 0 THEN <>(x = 1) <=> <>(x = 2) ELSE <>FALSE", 0, ""),
        ("WF_vars(y = 1 /\\ Add(1)) /\\ WF_vars(Flip)", "<>(x = 5)", 13, "Back to state"),
        (strong, "<>(x = 5)", 0, ""),
        ("WF_vars(Flip)", "WF_vars(y = 1 /\\ Add(1))", 0, ""),
        ("WF_vars(Flip)", "SF_vars(y = 1 /\\ Add(1))", 13, ""),
        // Only a cycle that avoids the states where the action is enabled is fair.
        ("SF_vars(y = 1 /\\ Add(1))", "<>(x = 5)", 13, "State 2: Stuttering"),
        ("<>(x = 3)", "<>(x = 2)", 0, ""),
        ("TRUE", "WF_vars(Add(1)) => <>(x = 5)", 0, ""),
        ("TRUE", "[](x = 1 => [](x > 0))", 0, ""),
        ("TRUE", "[](x = 1 => [](x < 2))", 12, " 7 distinct"),
        (weak, "[](x = 1 => [](x < 2))", 13, " 12 distinct"),
        ("TRUE", "\\A n \\in {x} : <>(x = n)", 151, "Temporal property F cannot be checked"),
        ("TRUE", "(x = 0) -+-> (x = 1)", 151, "Temporal property F cannot be checked"),
        ("TRUE", "<>(x = 2 => 1 = \"a\")", 75, ""),
    ];
    for (fairness, property, status, mention) in cases {
        let definitions = format!("S == Spec /\\ {fairness}\nF == {property}");
        check(COUNTER, &[(&definitions, "SPECIFICATION S PROPERTY F", "-deadlock", status, mention)]);
    }
}

#[test]
fn fairness_under_a_refinement_mapping() {
    let done = "---- MODULE Job ----\nVARIABLES done, cost\nFinish == ~done /\\ done' = TRUE /\\ UNCHANGED cost
        CanFinish == ENABLED Finish\nFair == WF_<<done, cost>>(Finish)\n====";
    for (fairness, status) in [("WF_vars(Add(1))", 0), ("WF_vars(Flip)", 13)] {
        let module = format!(
            "{COUNTER}\nJ == INSTANCE Job WITH done <- x = 5, cost <- y + 1
            S == Spec /\\ {fairness}\nI == J!CanFinish = (x < 5)\nF == J!Fair"
        );
        let folder = folder(&module, "SPECIFICATION S INVARIANT I PROPERTY F");
        folder.write("Job.tla", done);
        folder.check("tlc -deadlock M", status, " 12 distinct");
    }
}

#[test]
fn a_wrapper_sees_the_queue_run_dry() {
    let wrapper = "VARIABLES l, total
        Init == l = 1 /\\ total = 0
        Next == l <= Len(Log) /\\ total' = total + 1 /\\ total' = Log[l] /\\ l' = l + 1
        Matched == [](l <= Len(Log) => [](TLCGet(\"queue\") > 0 \\/ l > Len(Log)))";
    let config = "INIT Init NEXT Next PROPERTY Matched CHECK_DEADLOCK FALSE";
    check("Log == <<1, 2, 3>>", &[(wrapper, config, "", 0, " 4 distinct")]);
    check("Log == <<1, 2, 4>>", &[(wrapper, config, "", 12, " 3 distinct")]);
}

#[test]
fn a_guard_under_a_primed_argument_is_passed_once() {
    let module = r"
        VARIABLE x
        Guard(i) == i > 0 \/ x < 99
        Step(new) == new = (x + 1) % 50 /\ \E i \in 1..2 : Guard(i)
        Init == x = 0
        Next == Step(x')";
    check(module, &[("", "INIT Init NEXT Next", "", 0, "101 states generated, 50 distinct states found")]);
}

#[test]
fn a_false_constant_in_a_specification_is_refused() {
    let module = r"
        VARIABLE x
        Sane == 1 > 2
        Spec == x = 0 /\ [][x' = x]_x /\ Sane";
    check(module, &[("", "SPECIFICATION Spec", "", 151, "Sane is FALSE")]);
}

#[test]
fn recorded_branches_lose_no_state() {
    const DIALS: &str = r"
        VARIABLES dial, lit
        Init == dial = [i \in 1..4 |-> 0] /\ lit = {}
        Turn(i) == dial' = [dial EXCEPT ![i] = (@ + 1) % 4] /\ UNCHANGED lit
        Light(i) == i \notin lit /\ lit' = lit \cup {i} /\ UNCHANGED dial
        Dim(i) == i \in lit /\ lit' = lit \ {i} /\ UNCHANGED dial
        Next == (\E i \in 1..4 : Turn(i)) \/ \E i \in 1..3 : Light(i) \/ Dim(i)";
    // There are 4^4 * 2^3 states, each with seven successors.
    let (all, last) = ("14337 states generated, 2048 distinct", "F == dial # <<3, 3, 3, 3>> \\/ lit # 1..3");
    check(
        DIALS,
        &[
            ("", "INIT Init NEXT Next", "", 0, all),
            ("", "INIT Init NEXT Next", "-workers 2", 0, all),
            ("F == lit # {4}", "INIT Init NEXT Next CONSTRAINT F", "", 0, all),
            (last, "INIT Init NEXT Next INVARIANT F", "", 12, "State 16:"),
        ],
    );
}
