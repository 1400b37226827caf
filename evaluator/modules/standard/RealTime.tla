---- MODULE RealTime ----
\* Specs that use these formulas load, but real time cannot be evaluated.
EXTENDS Reals
VARIABLE now

\* A step of `Action` comes after it has been enabled for between `least` and `most`.
RTBound(Action, state, least, most) ==
    \EE waited :
        /\ waited = 0
        /\ [][waited' = IF (ENABLED <<Action>>_state)' /\ ~<<Action>>_state THEN waited + now' - now
                        ELSE 0]_<<now, state, waited>>
        /\ [][Action => least <= waited]_state
        /\ [](most >= waited)

\* Time passes, without bound, in steps that change nothing else.
RTnow(state) ==
    LET Tick == now' \in Real /\ now < now' /\ state' = state
    IN  now \in Real /\ [][Tick]_now /\ \A moment \in Real : WF_now(Tick /\ moment < now')
====
