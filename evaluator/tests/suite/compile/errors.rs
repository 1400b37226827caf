//! Specs that do not compile.

use super::check;

fn refuses(cases: &[(&str, &str)]) {
    check(|_| "compiles".to_string(), cases);
}

#[test]
fn name_errors() {
    refuses(&[
        ("Limit == 1; A == Limt", "Limt | `Limt` is not defined | did you mean `Limit`?"),
        ("A == 1 + 2", "+ | `+` is not defined | add Naturals to EXTENDS"),
        ("A == B; B == 1", "B | `B` is used before it is defined | it is defined later, at M.tla:3"),
        (
            "A(n) == A(n)",
            "A | `A` is used before it is defined | to use `A` in its own definition, declare it RECURSIVE",
        ),
        ("EXTENDS A; T == Op ## A: LOCAL Op == 1", "Op | `Op` is not defined | it is LOCAL"),
        ("A == 1; A == 2", "A | `A` is already defined, at M.tla:2"),
        (r"A(n) == \E n \in {} : n", "n | `n` is already bound"),
        ("EXTENDS Sequences; Len == 1", "Len | `Len` is already defined, in the module Sequences"),
        ("EXTENDS A, B ## A: CONSTANT c ## B: c == 1", "B | `c` is already declared"),
        (r"A == \E a \in {}, b \in a : b", "a | `a` is not defined"),
        ("A(a, b) == a; B == A(1)", "A | `A` takes 2 arguments, but is given 1"),
        ("A(F(_)) == 1; B == A({})", "{} | an operator that takes 1 argument is needed here"),
        ("A == [a |-> 1, a |-> 2]", "a | the field `a` is given twice"),
        (r"f[a, b \in {}] == 1; A == f[1, 2, 3]", "f[1, 2, 3] | this function has 2 parameters, but is given 3"),
        (r"A == LET f[a, b, c \in {}] == 1 IN f[1, 2]", "f[1, 2] | this function has 3 parameters"),
        (r"f[a \in {}] == 1; g[a, b \in {}] == 1; A == <<f[1, 2], g[1], g[1, 2]>>", "compiles"),
        ("A == @", "@ | `@` has a meaning only"),
        ("RECURSIVE A(_)", "A | `A` is declared RECURSIVE but never defined"),
        ("VARIABLE x; VARIABLE x", "compiles"),
        ("Nat == 1; INSTANCE Naturals", "compiles"),
    ]);
}

#[test]
fn module_errors() {
    refuses(&[
        ("EXTENDS Natural", "Natural | there is no module `Natural` | did you mean `Naturals`?"),
        ("EXTENDS A ## A: INSTANCE M", "A | modules import each other in a cycle: M -> A -> M"),
        ("INSTANCE A ## A: CONSTANT c", "INSTANCE A | this instance gives no value to `c`"),
        (
            "INSTANCE A WITH size <- 1, sise <- 2 ## A: CONSTANT size",
            "sise | A declares no constant or variable `sise` | did you mean `size`?",
        ),
        (
            "I == INSTANCE A; T == I!Stpe ## A: Step == 1",
            "Stpe | `I`, an instance of A, has no definition `Stpe` | did you mean `Step`?",
        ),
        ("I == INSTANCE Naturals; T == I", "I | `I` is an instance"),
        ("I == INSTANCE A WITH c <- 1 ## A: CONSTANT c; Unused == d", "d | `d` is not defined"),
    ]);
}

#[test]
fn level_errors() {
    refuses(&[
        ("VARIABLE x; A == (x')'", "(x') | level error: what is primed"),
        ("VARIABLE x; P(a) == a'; Q(b) == P(b); A == Q(x')", "x' | level error: an argument that gets primed"),
        ("VARIABLE x; A == LET a == x' IN UNCHANGED a", "a | level error"),
        ("VARIABLE x; ASSUME x = 1", "x = 1 | level error: an assumption must be constant"),
        (
            "VARIABLE x; INSTANCE A WITH c <- x ## A: CONSTANT c; VARIABLE x",
            "x | level error: what is substituted for `c`",
        ),
        ("VARIABLE x; INSTANCE A WITH c <- x ## A: CONSTANT c", "compiles"),
        ("P(a) == a'; INSTANCE A WITH F <- P ## A: CONSTANT F(_)", "P | level error"),
        ("VARIABLE x; A == [](x' = x)", "(x' = x) | level error: an action after `[]`"),
        ("VARIABLE x; A == <>[x' = x]_x", "[x' = x]_x | level error: an action after `<>`"),
        (r"VARIABLE x; A == x' /\ []x", "x' | level error: an action cannot be joined"),
        ("VARIABLE x; P(a) == a'; H(F(_)) == F(x'); A == H(P)", "P | level error: this operator takes at most"),
        ("VARIABLE x; H(F(_), b) == F(b); G(F(_)) == H(F, x'); A == G(LAMBDA a : a')", "LAMBDA a : a' | level error"),
        ("VARIABLE x; P(a) == a'; H(F(_), b) == F(b); G(c) == H(P, c); A == G(x')", "x' | level error"),
        ("VARIABLE x; P(a) == a'; H(F(_)) == LET G(b) == F(b) IN G(x'); A == H(P)", "P | level error"),
        ("VARIABLE x; P(a, b) == a' = b; H(F(_, _), c) == F(x, c); A == H(P, x')", "compiles"),
        ("RECURSIVE F(_); F(a) == UNCHANGED a", "F | level error: a RECURSIVE operator cannot prime"),
        ("VARIABLE x; RECURSIVE F(_); F(a) == x' = a", "compiles"),
        ("VARIABLE x; A == ENABLED []x", "[]x | level error"),
    ]);
}

#[test]
fn config_errors() {
    refuses(&[
        ("TypeOK == TRUE ## cfg: INVARIANT TypeOk", "cfg: TypeOk | `TypeOk` is not defined | did you mean `TypeOK`?"),
        ("VARIABLE x; A == x' ## cfg: INVARIANT A", "cfg: A | level error: the INVARIANT `A`"),
        ("VARIABLE x; A == x' ## cfg: PROPERTY A", "cfg: A | level error"),
        ("A(a) == a ## cfg: INIT A", "cfg: A | `A` takes 1 argument"),
        ("A == TRUE ## cfg: SPECIFICATION A INIT A", "cfg: A | a cfg may have SPECIFICATION, or INIT and NEXT"),
        (
            r"VARIABLE x; S == [][x']_x /\ [][~x']_x ## cfg: SPECIFICATION S",
            "cfg: ~x' | the SPECIFICATION has more than one",
        ),
        (r"VARIABLE x; S == x /\ FALSE /\ [][x']_x ## cfg: SPECIFICATION S", "cfg: FALSE | this conjunct is FALSE"),
        (
            r"CONSTANT c; VARIABLE x; C == c; S == C /\ [][x']_x ## cfg: SPECIFICATION S CONSTANT c = FALSE",
            "cfg: C | this conjunct is FALSE",
        ),
        ("CONSTANT F(_)", "cfg: F | the constant `F` has no value"),
        ("CONSTANT F(_); G == 1 ## cfg: CONSTANT F <- G", "cfg: G | `G` cannot replace `F`"),
        ("A == 1; B == 2 ## cfg: CONSTANT A <- B B <- A", "cfg: B | `B` is itself replaced"),
        (
            "CONSTANT c; VARIABLE x; A == x ## cfg: CONSTANT c <- A",
            "cfg: c <- A | level error: the value of `c` must be constant",
        ),
        ("CONSTANT Size ## --const size=1", "cfg: size | `size` is not defined | did you mean `Size`?"),
        ("CONSTANT Size ## --const Size", "cfg: Size | --const takes NAME=EXPR"),
        ("VARIABLE x ## --const x=1", "cfg: x | `x` cannot be set"),
    ]);
}
