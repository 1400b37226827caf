---- MODULE Networks ----
EXTENDS Graphs, VectorClocks

U == INSTANCE UndirectedGraphs
Chain == [node |-> 1..3, edge |-> {<<1, 2>>, <<2, 3>>}]
Ring == [Chain EXCEPT !.edge = @ \cup {<<3, 1>>}]
Split == [node |-> 1..4, edge |-> {{1, 2}, {2, 3}, {4}}]
Table(graph) == [a, b \in graph.node |-> <<a, b>> \in graph.edge]
Entry(node, clock) == [node |-> node, clock |-> clock]
Clock(entry) == entry.clock
Ordered(log) == CausalOrder(log, Clock, LAMBDA entry : entry.node, LAMBDA clock : DOMAIN clock)
Talk == <<Entry("b", [b |-> 1]), Entry("a", [a |-> 1, b |-> 1]), Entry("b", [a |-> 1, b |-> 2])>>

ASSUME SimplePath(Chain) = {<<1>>, <<2>>, <<3>>, <<1, 2>>, <<2, 3>>, <<1, 2, 3>>} /\ <<3, 1, 2>> \in Path(Ring)
ASSUME AreConnectedIn(1, 3, Chain) /\ ~AreConnectedIn(3, 1, Chain) /\ ~AreConnectedIn(9, 9, Chain)
ASSUME IsStronglyConnected(Ring) /\ ~IsStronglyConnected(Chain) /\ HasCycle(Ring) /\ IsDag(Chain)
ASSUME ConnectionsIn(Chain) = [a, b \in 1..3 |-> a <= b] /\ TransitiveClosure(Table(Chain), 1..3) = [a, b \in 1..3 |-> a < b]
ASSUME Descendants(Chain, 1) = {2, 3} /\ Ancestors(Chain, 2) = {1} /\ Descendants(Ring, 1) = 1..3
ASSUME Roots(Chain) = {1} /\ Leaves(Chain) = {3} /\ InDegree(Chain, 1) = 0 /\ OutDegree(Chain, 1) = 1
ASSUME Cardinality({graph \in Graphs(1..3) : IsTreeWithRoot(graph, 1)}) = 3 /\ Cardinality(DirectedSubgraph(Chain)) = 13
ASSUME IsUndirectedGraph(GraphUnion(Chain, Transpose(Chain))) /\ ~IsUndirectedGraph(Chain)
ASSUME IsBipartiteWithPartitions(Chain, {1, 3}, {2}) /\ ~IsBipartiteWithPartitions(Ring, {1, 3}, {2})
ASSUME SimplePath([node |-> {}]) \* fails: expected a graph
ASSUME U!ConnectedComponents(Split) = {{1, 2, 3}, {4}} /\ U!AreConnectedIn(3, 1, Split) /\ ~U!IsStronglyConnected(Split)
ASSUME U!IsUndirectedGraph(Split) /\ ~U!IsLoopFreeUndirectedGraph(Split) /\ Cardinality(U!SimplePath(Split)) = 10
ASSUME LET Count(Law(_, _)) == Cardinality({graph \in Graphs(1..3) : Law(Table(graph), 1..3)})
    IN  /\ <<Count(IsReflexive), Count(IsIrreflexive), Count(IsSymmetric), Count(IsTransitive)>> = <<64, 64, 64, 171>>
        /\ <<Count(IsAntiSymmetric), Count(IsAsymmetric), Count(IsConnected)>> = <<216, 27, 144>>
        /\ <<Count(IsPartiallyOrdered), Count(IsStrictlyPartiallyOrdered)>> = <<19, 19>>
        /\ <<Count(IsTotallyOrdered), Count(IsStrictlyTotallyOrdered)>> = <<6, 6>>
ASSUME \A log \in SetToSeqs(ToSet(Talk)) : Ordered(log) = Talk /\ IsCausalOrder(log, Clock) = (log = Talk)

\* Beyond TLC.
ASSUME Ordered(<<Talk[1], Talk[3]>>) \* fails: waits for an entry that never comes
====
