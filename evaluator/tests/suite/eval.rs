//! Lazy arguments, primes and closures. Each formula is evaluated on the step from `x = 1` to `x = 2`.

use std::sync::Arc;

use tlatrace_evaluator::library::Quiet;
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::spec::{SpecOptions, compile};
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::step::{Routes, Steps};
use tlatrace_evaluator::value::Value;

const COMMON: &str = r"---- MODULE Formulas ----
EXTENDS Integers, Sequences
VARIABLE x
Pair(v) == <<v, v', v>>
Passed(v) == IF v = v THEN Pair(v) ELSE <<>>
Ignore(v) == 0
Apply(F(_), v) == <<F(v), F(v)'>>
Primed(v) == v'
Assign(v, new) == v' = new
Above(v) == IF v = v THEN {n \in Nat : n > v} ELSE {}
Ahead(v) == IF v = v THEN {n \in Nat : n > v'} ELSE {}
Reachable(v) == IF v = v THEN {n \in Nat : ENABLED (x' = 7 /\ v' = n)} ELSE {}
Member(n, S) == n \in S
Double == 2 * x
RECURSIVE Count(_), Endless(_)
Count(n) == IF n = 0 THEN 0 ELSE 1 + Count(n - 1)
Endless(n) == Endless(n) + 1
---- MODULE Inner ----
VARIABLE y
Change == <<y, y'>>
====
---- MODULE Two ----
VARIABLES left, right
CanPart == ENABLED (left' = 0 /\ right' = 1)
====
Shared == INSTANCE Two WITH left <- x, right <- x
Scaled(by) == INSTANCE Inner WITH y <- by * x
";

fn model(formula: &str) -> Arc<Model> {
    let files = vec![("Formulas.tla".into(), format!("{COMMON}Next == {formula}\n===="))];
    let options = SpecOptions { path: Some("Formulas.tla".into()), files, ..SpecOptions::default() };
    let spec = compile(&options).unwrap_or_else(|error| panic!("{formula}: {error}"));
    Model::new(spec, Vec::new(), Arc::new(Quiet::default())).unwrap()
}

/// Each case is a formula and what `run` gives for it, or after `fails: `, a part of its error.
fn check(run: fn(&Model) -> Result<Value, String>, cases: &[(&str, &str)]) {
    let fault = |&(formula, expected): &(&str, &str)| match (run(&model(formula)), expected.strip_prefix("fails: ")) {
        (Ok(value), None) if value.to_string() == expected => None,
        (Err(message), Some(part)) if message.contains(part) => None,
        (found, _) => Some(format!("{formula} gave {:?}\n", found.map(|value| value.to_string()))),
    };
    let faults: String = cases.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults}");
}

fn on_the_step(model: &Model) -> Result<Value, String> {
    let value = model.value_in(model.spec.next.unwrap(), &[Value::Int(1)], Some(&[Value::Int(2)]));
    value.map_err(|error| error.message().into())
}

fn next_values(model: &Model) -> Result<Value, String> {
    let (routes, mut values) = (Routes::new(model.spec), Vec::new());
    let mut emit = |state: State, _: &[_]| {
        values.push(state[0].clone());
        std::ops::ControlFlow::Continue(())
    };
    let steps = Steps { model, routes: &routes, plain: false };
    let listed = steps.all(model.spec.next.unwrap(), Some(&State::from_iter([Value::Int(1)])), &mut emit);
    listed.map(|()| Value::tuple(values)).map_err(|error| error.message().into())
}

#[test]
fn a_prime_reaches_through_parameters_and_names() {
    let cases = [
        ("Pair(x)", "<<1, 2, 1>>"),
        ("Pair(x + 10)", "<<11, 12, 11>>"),
        ("Passed(x)", "<<1, 2, 1>>"),
        ("Passed(5)", "<<5, 5, 5>>"),
        ("LET a == x b == a + 1 IN <<b, b', a', a>>", "<<2, 3, 2, 1>>"),
        ("LET a == x F(n) == a + n IN <<F(1), F(1)', Passed(F(a))>>", "<<2, 3, <<2, 4, 2>>>>"),
        ("Apply(LAMBDA n : n + x, 10)", "<<11, 12>>"),
        ("Apply(LAMBDA n : n + x, x)", "<<2, 4>>"),
        ("LET G(F(_)) == Passed(F(0)) IN G(LAMBDA n : x)", "<<1, 2, 1>>"),
        (r"{Passed(n) : n \in {x}}", "{<<1, 1, 1>>}"),
        (r"TRUE \cdot (x' = 2)", "TRUE"),
        (r"TRUE \cdot (x' = x)", "fails: before it is given a value"),
        ("Shared!CanPart", "TRUE"),
        ("Scaled(10)!Change", "<<10, 20>>"),
        ("LET a == x IN a = 1 /\\ ENABLED (x' = 7 /\\ a' = 7) /\\ a' = 2", "TRUE"),
    ];
    check(on_the_step, &cases);
}

#[test]
fn an_argument_is_evaluated_only_if_it_is_used() {
    let cases = [(r"Ignore(1 \div 0)", "0"), ("LET a == <<>>[1] IN 3", "3"), ("Pair(<<>>[1])", "fails: domain")];
    check(on_the_step, &cases);
}

#[test]
fn a_lazy_value_keeps_the_place_that_made_it() {
    let cases = [
        ("<<Member(2, Above(x)), Member(2, Above(x)'), Member(2, Ahead(x))>>", "<<TRUE, FALSE, FALSE>>"),
        (r"LET S == Above(x) IN <<2 \in S, 2 \in S', 2 \in S>>", "<<TRUE, FALSE, TRUE>>"),
        (r"LET f[n \in Nat] == IF n = 0 THEN x ELSE f[n - 1] + x IN <<f[2], f'[2], f[2]', f[x']>>", "<<3, 6, 6, 3>>"),
        (r"LET f(k) == [n \in Nat |-> n + k] IN {f(k)[x] : k \in 1..2}", "{2, 3}"),
        ("Member(7, Reachable(x))", "TRUE"),
        ("Member(7, Reachable(x))'", "TRUE"),
    ];
    check(on_the_step, &cases);
}

#[test]
fn a_name_follows_the_variable_that_is_being_assigned() {
    let cases = [
        ("Assign(x, x + 1)", "<<2>>"),
        (r"LET a == x' IN x' \in 1..4 /\ a % 2 = 0", "<<2, 4>>"),
        (r"LET a == Primed(x) + 1 IN (x' = 1 \/ x' = 5) /\ a > 2", "<<5>>"),
        (r"LET S == Ahead(x) IN x' \in 1..4 /\ 3 \in S", "<<1, 2>>"),
        (r"LET a == x IN a = 1 /\ ((x' = a + 1) \cdot (x' = a * 10))", "<<20>>"),
        (r"x' = 5 /\ (TRUE \cdot (x' = x + 4))", "<<5>>"),
        (r"TRUE \cdot (x' = x + 4)", "fails: gives no value to the variable x"),
        ("(LET a == x' IN a) = 3", "<<3>>"),
        (r"x' > 0 /\ x' = 1", "fails: x' is read before it is given a value"),
        ("x = 1", "fails: gives no value to the variable x"),
    ];
    check(next_values, &cases);
}

#[test]
fn limits_are_errors() {
    let cases = [
        ("Count(20000)", "20000"),
        ("Endless(1)", "fails: calls nest more than"),
        (r"\E n \in Nat : n < 0", "fails: Nat"),
        (r"\E n : n = 1", "fails: cannot be listed"),
        (r"{<<m, n>> : m, n \in 1..1000000}", "fails: the limit is"),
    ];
    check(on_the_step, &cases);
}

#[test]
fn a_function_fails_only_where_it_is_used() {
    check(
        on_the_step,
        &[
            (r"[n \in 0..1 |-> 6 \div n][x]", "6"),
            (r"[n \in 0..1 |-> 6 \div n][x - 1]", "fails: zero"),
            (r"<<x, [n \in 0..1 |-> 6 \div n]>>", "fails: zero"),
        ],
    );
}

#[test]
fn a_state_function_is_remembered_for_each_state_apart() {
    let holds = |model: &Model| {
        let [from, to] = [1, 2].map(|x| State::from_iter([Value::Int(x)]));
        let steps = Steps { model, routes: &Routes::new(model.spec), plain: false };
        steps.holds(model.spec.next.unwrap(), &from, &to).map(Value::from).map_err(|error| error.message().into())
    };
    check(holds, &[("<<Double, Double', Double, Double'>> = <<2, 4, 2, 4>>", "TRUE"), ("Double' = Double", "FALSE")]);
}
