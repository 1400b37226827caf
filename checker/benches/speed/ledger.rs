//! A seeded run of the system that `Ledger.tla` describes, and the forms in which it can be logged.

use std::collections::VecDeque;

use serde_json::{Value, json};

/// The constants of `Ledger.cfg`.
pub const ACCOUNTS: usize = 1000;
const MAX_AMOUNT: usize = 100;
const MAX_QUEUE: usize = 8;

/// One step, with the one balance that it changed.
pub struct Step {
    pub action: &'static str,
    args: Vec<usize>,
    account: usize,
    balance: usize,
}

pub fn run(seed: u64, accounts: usize) -> impl Iterator<Item = Step> {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut balances, mut queue) = (vec![0; accounts + 1], VecDeque::new());
    std::iter::repeat_with(move || {
        let (from, to, amount) = (random.usize(1..=accounts), random.usize(1..=accounts), random.usize(1..=MAX_AMOUNT));
        let (action, args, account) = match random.u8(..4) {
            0 if balances[from] >= amount => {
                balances[from] -= amount;
                ("Withdraw", vec![from, amount], from)
            }
            1 if balances[from] >= amount && from != to && queue.len() < MAX_QUEUE => {
                balances[from] -= amount;
                queue.push_back((to, amount));
                ("Send", vec![from, to, amount], from)
            }
            2 if let Some((to, amount)) = queue.pop_front() => {
                balances[to] += amount;
                ("Deliver", Vec::new(), to)
            }
            _ => {
                balances[from] += amount;
                ("Deposit", vec![from, amount], from)
            }
        };
        Step { action, args, account, balance: balances[account] }
    })
}

impl Step {
    /// The step as an event. `more` adds keys, and starts with a comma.
    pub fn event(&self, more: &str) -> String {
        let Step { action, args, account, balance } = self;
        format!(r#"{{"action":"{action}","args":{},"state":{{"balance[{account}]":{balance}}}{more}}}"#, json!(args))
    }

    /// The step as a program might log it, which is also what `TraceLedger.tla` reads.
    pub fn raw(&self) -> Value {
        json!({"action": self.action, "args": self.args, "account": self.account, "balance": self.balance})
    }

    pub fn update(&self) -> Value {
        let update = json!({"op": "Update", "path": [self.account], "args": [self.balance]});
        json!({"event": self.action, "event_args": self.args, "balance": [update]})
    }
}

/// The filter from `Step::raw` to an event.
pub const FILTER: &str = r#"{action, args, state: {"balance[\(.account)]": .balance}}"#;

/// Every state of a run over a few accounts, whole, as a model checker writes them.
pub fn states(accounts: usize, count: usize) -> impl Iterator<Item = Value> {
    let (mut balances, mut queue) = (vec![0; accounts], VecDeque::new());
    let first = json!({"balance": balances, "queue": queue});
    let later = run(1, accounts).map(move |step| {
        balances[step.account - 1] = step.balance;
        match step.action {
            "Send" => queue.push_back(json!({"to": step.args[1], "amount": step.args[2]})),
            "Deliver" => drop(queue.pop_front()),
            _ => {}
        }
        json!({"balance": balances, "queue": queue})
    });
    [first].into_iter().chain(later).take(count)
}
