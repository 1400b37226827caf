---- MODULE TLCExt ----
\* Native: AssertError TLCGetOrDefault Trace CounterExample ToTrace TLCModelValue TLCDefer PickSuccessor TLCFP
\* TLCEvalDefinition
LOCAL INSTANCE TLC

AssertEq(left, right) ==
    IF left = right THEN TRUE ELSE PrintT("Assertion failed") /\ PrintT(left) /\ PrintT(right) /\ FALSE

\* Binding the old value by CHOOSE reads the register before it is written.
TLCGetAndSet(key, Combine(_, _), operand, initial) ==
    CHOOSE before \in {TLCGetOrDefault(key, initial)} : TLCSet(key, Combine(before, operand))

TLCNoOp(formula) == formula

TLCCache(formula, key) == formula
====
