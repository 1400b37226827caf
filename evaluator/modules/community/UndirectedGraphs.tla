---- MODULE UndirectedGraphs ----
\* A graph is a record of a set `node` and a set `edge` of sets, each of two nodes or, for a loop, one.
\* Native: SimplePath AreConnectedIn ConnectedComponents
LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences
LOCAL INSTANCE FiniteSets

LOCAL Links(nodes) == {{one, other} : one \in nodes, other \in nodes}

LOCAL HasEdgesOf(graph, sizes) ==
    DOMAIN graph = {"node", "edge"} /\ \A link \in graph.edge : link \subseteq graph.node /\ Cardinality(link) \in sizes

IsUndirectedGraph(graph) == HasEdgesOf(graph, {1, 2})

IsLoopFreeUndirectedGraph(graph) == HasEdgesOf(graph, {2})

UndirectedGraphs(nodes) == [node : {nodes}, edge : SUBSET Links(nodes)]

UndirectedSubgraph(graph) ==
    UNION {[node : {nodes}, edge : SUBSET (graph.edge \cap Links(nodes))] : nodes \in SUBSET graph.node}

Path(graph) ==
    {walk \in Seq(graph.node) : Len(walk) > 0 /\ \A step \in 2..Len(walk) : {walk[step - 1], walk[step]} \in graph.edge}

IsStronglyConnected(graph) == Cardinality(ConnectedComponents(graph)) = 1
====
