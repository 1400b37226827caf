---- MODULE DyadicRationals ----
\* Fractions whose denominator is a power of two.
LOCAL INSTANCE Integers
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC

LOCAL LowestTerms(above, below) ==
    LET RECURSIVE Euclid(_, _)
        Euclid(larger, smaller) == IF smaller = 0 THEN larger ELSE Euclid(smaller, larger % smaller)
        common == Euclid(above, below)
    IN  [num |-> above \div common, den |-> below \div common]

Zero == [num |-> 0, den |-> 1]

One == [num |-> 1, den |-> 1]

IsDyadicRational(fraction) ==
    LET RECURSIVE Reaches(_)
        Reaches(power) == IF power < fraction.den THEN Reaches(2 * power) ELSE power = fraction.den
    IN  Reaches(1)

Add(left, right) ==
    IF left = Zero THEN right
    ELSE LET below == IF left.den < right.den THEN right.den ELSE left.den
             Scaled(fraction) == fraction.num * (below \div fraction.den)
         IN  LowestTerms(Scaled(left) + Scaled(right), below)

Half(fraction) == LowestTerms(fraction.num, 2 * fraction.den)

PrettyPrint(fraction) ==
    ToString(fraction.num) \o (IF fraction \in {Zero, One} THEN "" ELSE "/" \o ToString(fraction.den))
====
