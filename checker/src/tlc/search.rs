//! Running the workers, and telling what they find.

use std::convert::Infallible;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use tlatrace_evaluator::ir::Expr;
use tlatrace_evaluator::limits;
use tlatrace_evaluator::step::Steps;
use tlatrace_evaluator::value::Value;

use super::behaviour::Counterexample;
use super::finding::{Checked, Finding, Status};
use super::host::{self, Session};
use super::queue::Queue;
use super::table::lock;
use super::temporal::Graph;
use super::worker::Worker;
use super::{Console, TlcOptions};
use crate::explain;

/// How often progress is printed, and temporal properties are checked on the states found so far.
const PERIOD: Duration = Duration::from_secs(60);

/// Address space. A deeper recursion gets more, but more slowly.
const STACK_SIZE: usize = 64 << 20;

/// What the workers share.
pub struct Search<'a> {
    pub steps: Steps<'a>,
    pub session: &'a Session,
    pub options: &'a TlcOptions,
    pub console: &'a dyn Console,
    /// The permutations of `SYMMETRY`, if it applies.
    pub group: Option<&'a [Value]>,
    /// The state graph, if there are temporal properties.
    pub graph: Option<&'a Graph<'a>>,
    /// The status of the first finding. The lock also keeps two reports from being printed at once.
    pub status: Mutex<Status>,
}

impl<'a> Search<'a> {
    /// Explores the model until every state is known, something is wrong, or the spec asks to stop.
    pub fn run(&'a self, init: Expr, next: Option<Expr>) -> Checked {
        let initial = Worker::new(self, 0).start(init)?;
        let Some(next) = next else {
            let stuck = || Finding::new(Status::Evaluation, "There are initial states but no next-state action.");
            return if initial.is_empty() { Ok(()) } else { Err(stuck()) };
        };
        let queue = Queue::new(initial, self.options.workers.get(), self.options.depth_first);
        let first = OnceLock::new();
        let conclude = |checked: Checked| {
            if let Err(finding) = checked {
                self.session.stopped.store(true, Relaxed);
                first.get_or_init(|| finding);
            }
        };
        thread::scope(|scope| {
            let (alive, ended) = mpsc::channel::<Infallible>();
            for index in 0..self.options.workers.get() {
                let (alive, queue) = (alive.clone(), &queue);
                let work = move || {
                    let _guards = (alive, queue.closer(), limits::enforce(self.options.limits()));
                    host::become_worker(index);
                    conclude(Worker::new(self, index).run(next, queue));
                };
                if let Err(error) = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work) {
                    conclude(Err(Finding::new(Status::Evaluation, format!("A worker cannot be started: {error}."))));
                    break;
                }
            }
            drop(alive);
            while let Err(RecvTimeoutError::Timeout) = ended.recv_timeout(PERIOD) {
                let counts = self.session.counts();
                self.console.line(&format!("Progress({}): {counts}", counts.depth));
                conclude(self.graph.map_or(Ok(()), Graph::check_if_doubled));
            }
        });
        first.into_inner().map_or_else(|| self.graph.map_or(Ok(()), Graph::check), Err)
    }

    /// Reports a finding. The first decides the exit status and is the `CounterExample`.
    pub fn note(&self, finding: &Finding) {
        let (model, mut status) = (self.steps.model, lock(&self.status));
        self.console.line(&format!("Error: {}", finding.headline));
        if let Some(error) = &finding.error {
            self.console.problem(&explain::problem(model.spec, error));
        }
        let counterexample = Counterexample::new(model, &finding.behaviour);
        if !counterexample.is_empty() {
            self.console.line(match finding.behaviour.back_to {
                Some(_) => "Error: The following behavior constitutes a counter-example:",
                None => "Error: The behavior up to this point is:",
            });
            self.console.line(&counterexample.text(model.spec, self.options.differences));
        }
        if *status == Status::Success {
            *status = finding.status;
            self.session.counterexample.get_or_init(|| counterexample);
        }
    }
}
