------------------------------ MODULE Cluster ------------------------------
\* etcdraft, started where a bootstrap leaves it, with names for the steps that etcd's tracer reports.
\* Every step here is a step of etcdraft's NextDynamic, or changes nothing.
EXTENDS etcdraft

\* A founding node starts in term 1, with one committed entry for each founder. A later node starts empty.
Founders(i) == IF i \in InitServer THEN InitServer ELSE {}
FoundingEntry == [term |-> 1, type |-> ConfigEntry, value |-> [newconf |-> InitServer, learners |-> {}]]

Bootstrapped ==
    /\ currentTerm = [i \in Server |-> IF i \in InitServer THEN 1 ELSE 0]
    /\ state = [i \in Server |-> Follower]
    /\ votedFor = [i \in Server |-> Nil]
    /\ commitIndex = [i \in Server |-> Cardinality(Founders(i))]
    /\ log = [i \in Server |-> [n \in 1..commitIndex[i] |-> FoundingEntry]]
    /\ config = [i \in Server |-> [jointConfig |-> <<Founders(i), {}>>, learners |-> {}]]
    /\ reconfigCount = 0
    /\ InitMessageVars /\ InitCandidateVars /\ InitLeaderVars /\ InitDurableState

\* The spec's sending actions do not name their message. This does, so that an event can give its fields.
Sends(m) == CopiesIn(m, pendingMessages') > CopiesIn(m, pendingMessages)
SendsOne == \E m \in DOMAIN pendingMessages' : Sends(m)

Sending(i, j) ==
    \/ RequestVote(i, j) /\ SendsOne
    \/ Heartbeat(i, j) /\ SendsOne
    \/ i = j /\ AppendEntriesToSelf(i) /\ SendsOne
    \/ \E from, upTo \in matchIndex[i][j] + 1 .. Len(log[i]) + 1 : AppendEntries(i, j, <<from, upTo>>) /\ SendsOne
    \/ \E index \in 1..commitIndex[i] : SendSnapshot(i, j, index) /\ SendsOne

\* The spec may take several steps over a message, to change term or mend the log. Only the last one removes it.
Prepares(i, m) == Receive(m) /\ messages' = messages
Consumes(i, m) == Receive(m) /\ messages' # messages

\* An answer is part of the step that consumes the request. By its own line, it is waiting to go out.
HasAnswered(i, m) == UNCHANGED vars

ClusterNext ==
    \/ NextDynamic
    \/ \E i, j \in Server : Sending(i, j)
    \/ \E m \in DOMAIN messages : Prepares(m.mdest, m) \/ Consumes(m.mdest, m)
    \/ \E m \in DOMAIN pendingMessages : HasAnswered(m.msource, m)
=============================================================================
