---- MODULE Quorum ----
\* The families of subsets that overlap in pairs, and are closed under adding a member.
QuorumSystem(members) ==
    {quorums \in SUBSET SUBSET members :
        /\ \E quorum \in quorums : TRUE
        /\ \A quorum \in quorums :
            /\ \A other \in quorums : \E member \in quorum : member \in other
            /\ \A member \in members : quorum \cup {member} \in quorums}
====
