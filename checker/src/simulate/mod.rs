//! A random behaviour of a spec, as a log that the checker accepts.

mod json;
mod line;
mod pin;

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use tlatrace_evaluator::error::{Error, Result};
use tlatrace_evaluator::ir::DefId;
use tlatrace_evaluator::limits;
use tlatrace_evaluator::monitor::Monitor;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::step::{Dice, Sample, Sampled, Steps};

use crate::check::Checker;
use crate::explain;
use crate::outcome::Problem;

/// How many choices an action gets at first. Each greater effort has eight times as many.
const CHOICES: u64 = 256;
const EFFORTS: u32 = 5;
/// The evaluation that one try may take, as for one event of `check`.
const WORK: u64 = 100_000_000;
/// An action whose try took more work than this is tried last for a while: one step for each `WORK_PER_REST` beyond it.
/// So a guard that reads all of a growing state does not make every step slow.
const ORDINARY_WORK: u64 = 5000;
const WORK_PER_REST: u64 = 50;

/// Gives `print` the initial event and then up to `count` steps. Returns why there were fewer, unless `print` had enough.
pub fn simulate(
    checker: &Checker,
    count: u64,
    seed: u64,
    print: &mut dyn FnMut(&str) -> ControlFlow<()>,
) -> std::result::Result<Option<String>, Problem> {
    let problem = |error| explain::problem(checker.spec(), &error);
    let _limits = limits::enforce(checker.limits());
    let model = checker.model(Vec::new(), Default::default()).map_err(problem)?;
    let steps = checker.steps(&model);
    let mut simulation =
        Simulation { steps, monitor: Monitor::new(steps), dice: Dice::new(seed), resting: FxHashMap::default() };
    let mut state = None;
    for number in 0..=count {
        let found = simulation.step(state.as_ref(), number);
        limits::limit_work(u64::MAX);
        match found.map_err(problem)? {
            Ok((_, event)) if print(&event).is_break() => break,
            Ok((next, _)) => state = Some(next),
            Err(stop) if number == 0 => return Err(Problem::new(stop.reason("initial state", "Init is false"))),
            Err(stop) => {
                let reason = stop.reason("step", "the behaviour has reached a deadlock");
                return Ok(Some(format!("stopped after {} of {count} steps: {reason}", number - 1)));
            }
        }
    }
    Ok(None)
}

fn allow_work() {
    limits::limit_work(limits::polls().saturating_add(WORK));
}

struct Simulation<'a> {
    steps: Steps<'a>,
    monitor: Monitor<'a>,
    dice: Dice,
    /// The step until which an action is tried last.
    resting: FxHashMap<Option<DefId>, u64>,
}

/// What the search for a step met instead of one.
#[derive(Default)]
struct Stop {
    broken: Option<&'static str>,
    failure: Option<Error>,
    has_unloggable: bool,
    is_partial: bool,
}

impl Simulation<'_> {
    /// The next state and its event. Actions are tried in a random order, so one with few successors is not drowned.
    fn step(&mut self, from: Option<&State>, number: u64) -> Result<std::result::Result<(State, String), Stop>> {
        let actions = if from.is_some() { self.steps.routes.actions() } else { &[] };
        let mut open: Vec<Option<DefId>> = actions.iter().copied().map(Some).chain([None]).collect();
        self.dice.shuffle(&mut open);
        open.sort_by_key(|action| self.resting.get(action).is_some_and(|&until| number < until));
        let mut stop = Stop::default();
        // An action that is hard to find gets more effort now and then, at about the same cost in all.
        for effort in ((number + 1).trailing_zeros() / 4).min(EFFORTS - 2)..EFFORTS {
            for action in std::mem::take(&mut open) {
                let (Simulation { steps, monitor, dice, resting }, mut taken) = (&mut *self, None);
                let mut take = |step: Sample| {
                    let on_arrival = monitor.check_arrival(from, &step.state)?;
                    match on_arrival.map_or_else(|| monitor.check_state(&step.state), |found| Ok(Some(found)))? {
                        Some(violation) => {
                            stop.broken.get_or_insert(violation.name);
                            stop.failure = stop.failure.take().or(violation.failure);
                        }
                        None => {
                            taken = pin::event(*steps, from, &step)?.map(|event| (step.state, event));
                            stop.has_unloggable |= taken.is_none();
                        }
                    }
                    Ok(taken.is_some())
                };
                allow_work();
                let ordinary = limits::polls() + ORDINARY_WORK;
                let sampled = steps.sample(from, action, CHOICES << (3 * effort), dice, &mut take)?;
                resting.insert(action, number + limits::polls().saturating_sub(ordinary) / WORK_PER_REST);
                match (sampled, taken) {
                    (_, Some(taken)) => return Ok(Ok(taken)),
                    (Sampled::Exhausted(failure), _) => stop.failure = stop.failure.take().or(failure),
                    _ => open.push(action),
                }
            }
            // Trying the whole of `Next` to its end leaves nothing to find.
            if !open.contains(&None) {
                open.clear();
            }
        }
        stop.failure.take().map_or(Ok(Err(Stop { is_partial: !open.is_empty(), ..stop })), Err)
    }
}

impl Stop {
    fn reason(&self, what: &str, if_none: &str) -> String {
        let tried = if self.is_partial { " that was tried" } else { "" };
        match self.broken {
            _ if self.has_unloggable => format!("no event can describe any {what}{tried} so that check finds it"),
            Some(name) => format!("every {what}{tried} breaks an invariant or a property, such as {name}"),
            None if self.is_partial => format!("random tries found no {what}, and there are too many to try them all"),
            None => if_none.to_owned(),
        }
    }
}
