---- MODULE Ledger ----
\* Accounts, and a queue of transfers between them.
EXTENDS Naturals, Sequences
CONSTANTS Size, MaxAmount, MaxQueue
VARIABLES balance, queue
vars == <<balance, queue>>

Accounts == 1..Size
Amounts == 1..MaxAmount

Init == balance = [a \in Accounts |-> 0] /\ queue = <<>>

Deposit(a, n) ==
  /\ balance' = [balance EXCEPT ![a] = @ + n]
  /\ UNCHANGED queue

Withdraw(a, n) ==
  /\ balance[a] >= n
  /\ balance' = [balance EXCEPT ![a] = @ - n]
  /\ UNCHANGED queue

Send(a, b, n) ==
  /\ a # b /\ balance[a] >= n /\ Len(queue) < MaxQueue
  /\ balance' = [balance EXCEPT ![a] = @ - n]
  /\ queue' = Append(queue, [to |-> b, amount |-> n])

Deliver ==
  /\ queue # <<>>
  /\ balance' = [balance EXCEPT ![Head(queue).to] = @ + Head(queue).amount]
  /\ queue' = Tail(queue)

Next ==
  \/ \E a \in Accounts, n \in Amounts : Deposit(a, n) \/ Withdraw(a, n)
  \/ \E a, b \in Accounts, n \in Amounts : Send(a, b, n)
  \/ Deliver

TypeOK ==
  /\ balance \in [Accounts -> Nat]
  /\ queue \in Seq([to : Accounts, amount : Amounts])

NoEmptyTransfer == \A i \in 1..Len(queue) : queue[i].amount > 0
====
