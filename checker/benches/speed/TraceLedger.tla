---- MODULE TraceLedger ----
\* What TLC needs to check a log of Ledger. It calls the logged action directly, which spares it every quantifier.
EXTENDS Ledger, Json, IOUtils, TLC
VARIABLE done

Log == TLCEval(ndJsonDeserialize(IOEnv.LOG))

TraceInit == Init /\ done = 0

TraceNext ==
  /\ done < Len(Log)
  /\ done' = done + 1
  /\ LET e == Log[done + 1] IN
     /\ CASE e.action = "Deposit" -> Deposit(e.args[1], e.args[2])
          [] e.action = "Withdraw" -> Withdraw(e.args[1], e.args[2])
          [] e.action = "Send" -> Send(e.args[1], e.args[2], e.args[3])
          [] e.action = "Deliver" -> Deliver
     /\ balance'[e.account] = e.balance

Matched == TLCGet("stats").diameter = Len(Log) + 1
====
