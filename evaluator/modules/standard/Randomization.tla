---- MODULE Randomization ----
\* Native: RandomSubset RandomSetOfSubsets
LOCAL INSTANCE FiniteSets

TestRandomSetOfSubsets(count, average, set) ==
    [trial \in {1, 2, 3, 4, 5} |-> Cardinality(RandomSetOfSubsets(count, average, set))]
====
