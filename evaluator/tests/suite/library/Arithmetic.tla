---- MODULE Arithmetic ----
EXTENDS Reals, Bitwise, Combinatorics, Statistics, DyadicRationals

ASSUME <<7 \div 2, (-7) \div 2, 7 \div (-2), (-7) \div (-2)>> = <<3, -4, -4, 3>>
ASSUME <<7 % 3, (-7) % 3, (-2) ^ 3, 5 ^ 0, 0 ^ 5, (-1) ^ 0>> = <<1, 2, -8, 1, 0, 1>>
ASSUME 1 \div 0 \* fails: division by zero
ASSUME 1 % (-1) \* fails: a positive divisor
ASSUME 0 ^ 0 \* fails: undefined
ASSUME 2 ^ (-1) \* fails: exponent
ASSUME 1 < "a" \* fails: `<` needs an integer
ASSUME 1 / 2 \* fails: `/` is not supported
ASSUME 1 \in Real \* fails: `Real` is not supported
ASSUME <<12 & 10, 12 | 10, 12 ^^ 10, Not(10), Not(0), shiftR(13, 2)>> = <<8, 14, 6, 5, 0, 3>>
ASSUME <<factorial[0], factorial[5], choose(5, 2), choose(5, 0)>> = <<1, 120, 10, 1>>
ASSUME ChiSquare(<<1, 1>>, <<58, 42>>, "0.1") /\ ~ChiSquare(<<1, 1>>, <<59, 41>>, "0.1") /\ ChiSquare(<<1, 2>>, <<2, 4>>, "0.5")
ASSUME ChiSquare(<<1, 1>>, <<1, 1>>, "0.9") \* fails: significance
ASSUME Add(Half(One), Half(One)) = One /\ Add(Zero, Half(One)) = [num |-> 1, den |-> 2] /\ Half(Zero) = Zero
ASSUME <<PrettyPrint(Zero), PrettyPrint(One), PrettyPrint(Add(Half(One), Half(Half(One))))>> = <<"0", "1", "3/4">>
ASSUME {den \in 0..9 : IsDyadicRational([num |-> 1, den |-> den])} = {1, 2, 4, 8}

\* Beyond TLC.
ASSUME 9223372036854775807 + 1 = 2 ^ 63 /\ 2 ^ 63 - 1 = 9223372036854775807 /\ 2 ^ 40 * 2 ^ 40 = 2 ^ 80
ASSUME LET least == -(2 ^ 63) IN -least = 2 ^ 63 /\ least \div (-1) = 2 ^ 63 /\ least \div 3 = -3074457345618258603
ASSUME (-(2 ^ 70)) % 3 = 2 /\ (-(2 ^ 70) - 1) \div 2 ^ 70 = -2 /\ -(2 ^ 70) < 0 /\ 2 ^ 70 > 2 ^ 69
ASSUME 1 ^ (2 ^ 80) = 1 /\ (-1) ^ (2 ^ 80 + 1) = -1
ASSUME (2 ^ 70 + 5) & 7 = 5 /\ shiftR(2 ^ 70, 69) = 2 /\ Not(2 ^ 70) = 2 ^ 70 - 1
ASSUME factorial[25] = 15511210043330985984000000 /\ choose(100, 50) = 100891344545564193334812497256
ASSUME 2 ^ (2 ^ 40) \* fails: at most 1048576 bits
ASSUME 2 ^ 1000000 * 2 ^ 1000000 \* fails: at most 1048576 bits
ASSUME factorial[2 ^ 40] \* fails: too large
ASSUME choose(2 ^ 40, 2 ^ 39) \* fails: too large
====
