---- MODULE TracePool ----
\* A wrapper of the kind that TLC needs to check a log. `tlatrace check` needs none.
EXTENDS Pool, IOUtils, Json, TLC
VARIABLE line

Log == ndJsonDeserialize(IOEnv.JSON)

TraceInit == Init /\ line = 1

TraceNext ==
    /\ line <= Len(Log)
    /\ line' = line + 1
    /\ LET event == Log[line] IN
       CASE event.action = "Ask" -> Ask(event.args[1])
         [] event.action = "Grant" -> Grant
         [] event.action = "Release" -> Release(event.args[1])

Matched == TLCGet("stats").diameter = Len(Log) + 1
====
