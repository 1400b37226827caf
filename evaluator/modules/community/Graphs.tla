---- MODULE Graphs ----
\* A graph is a record of a set `node` and a set `edge` of pairs.
\* Native: SimplePath AreConnectedIn IsStronglyConnected ConnectionsIn HasCycle Descendants Ancestors
EXTENDS Naturals, Sequences, FiniteSets, SequencesExt, Relation

LOCAL Graph(nodes, edges) == [node |-> nodes, edge |-> edges]

EmptyGraph == Graph({}, {})

Graphs(nodes) == [node : {nodes}, edge : SUBSET (nodes \X nodes)]

IsDirectedGraph(graph) == DOMAIN graph = {"node", "edge"} /\ \A arc \in graph.edge : arc \in graph.node \X graph.node

Transpose(graph) == Graph(graph.node, {<<arc[2], arc[1]>> : arc \in graph.edge})

IsUndirectedGraph(graph) == IsDirectedGraph(graph) /\ Transpose(graph) = graph

DirectedSubgraph(graph) ==
    UNION {[node : {nodes}, edge : SUBSET (graph.edge \cap (nodes \X nodes))] : nodes \in SUBSET graph.node}

UndirectedSubgraph(graph) == {part \in DirectedSubgraph(graph) : Transpose(part) = part}

GraphUnion(left, right) == Graph(left.node \cup right.node, left.edge \cup right.edge)

Path(graph) ==
    {walk \in Seq(graph.node) :
        Len(walk) > 0 /\ \A step \in 2..Len(walk) : <<walk[step - 1], walk[step]>> \in graph.edge}

Successors(graph, from) == {to \in graph.node : <<from, to>> \in graph.edge}

Predecessors(graph, to) == {from \in graph.node : <<from, to>> \in graph.edge}

AllSuccessors(graph, nodes) == {to \in graph.node : \E from \in nodes : <<from, to>> \in graph.edge}

AllPredecessors(graph, nodes) == {from \in graph.node : \E to \in nodes : <<from, to>> \in graph.edge}

OutDegree(graph, from) == Cardinality(Successors(graph, from))

InDegree(graph, to) == Cardinality(Predecessors(graph, to))

Roots(graph) == graph.node \ AllSuccessors(graph, graph.node)

Leaves(graph) == graph.node \ AllPredecessors(graph, graph.node)

IsDag(graph) == IF IsDirectedGraph(graph) THEN ~HasCycle(graph) ELSE FALSE

\* The edges point towards the root. Every other node needs one to get there, so counting rules out any more.
IsTreeWithRoot(graph, root) ==
    /\ IsDirectedGraph(graph)
    /\ root \in graph.node
    /\ Cardinality(graph.edge) = Cardinality(graph.node) - 1
    /\ Ancestors(graph, root) = graph.node \ {root}

IsBipartiteWithPartitions(graph, left, right) ==
    /\ left \cap right = {}
    /\ graph.node \ left \subseteq right
    /\ \A arc \in graph.edge : <<arc[1], arc[2]>> \in left \X right \/ <<arc[1], arc[2]>> \in right \X left
====
