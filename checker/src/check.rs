//! The main job: from a compiled spec and a trace to the trace's outcome.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::{Duration, Instant};

use tlatrace_evaluator::ir::{DefId, Level};
use tlatrace_evaluator::library::Quiet;
use tlatrace_evaluator::limits::{self, Limits};
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::spec::{Spec, SpecOptions, compile};
use tlatrace_evaluator::step::{Routes, Steps};

use crate::explain;
use crate::log::{Header, Stream, Trace};
use crate::outcome::{LogOutcome, Place, Problem};
use crate::search::{self, Start};

const DEFAULT_MAX_STATES: u64 = 1_000_000;
const DEFAULT_MAX_MEMORY: &str = "3GiB";

/// How to search for a behaviour.
#[derive(Clone, Debug, clap::Args)]
pub struct CheckOptions {
    /// Actions that the program does not log; any number of them may come before an event
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub hidden: Vec<String>,
    /// Give up on a log after this long: seconds, or a time such as 500ms or 2m
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub timeout: Option<Duration>,
    /// Give up when the process holds this much memory: megabytes, or a size such as 8GiB
    #[arg(long, value_name = "SIZE", value_parser = size, default_value = DEFAULT_MAX_MEMORY)]
    pub max_memory: u64,
    /// Give up after visiting this many states for one event
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_STATES)]
    pub max_states: u64,
    /// Take no shortcut: try every step, and evaluate every invariant whole. It is slow, and meant for testing
    #[arg(long)]
    pub plain: bool,
    /// Keep the last steps of an accepted log too, as the HTML report needs.
    #[arg(skip)]
    pub timeline: bool,
}

impl Default for CheckOptions {
    fn default() -> Self {
        let max_memory = size(DEFAULT_MAX_MEMORY).unwrap_or(u64::MAX);
        CheckOptions {
            hidden: Vec::new(),
            timeout: None,
            max_memory,
            max_states: DEFAULT_MAX_STATES,
            plain: false,
            timeline: false,
        }
    }
}

fn duration(text: &str) -> Result<Duration, String> {
    match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string()),
        Err(_) => humantime::parse_duration(text).map_err(|error| error.to_string()),
    }
}

/// Reads an amount of memory: megabytes, or a number with a unit.
pub fn size(text: &str) -> Result<u64, String> {
    parse_size::Config::new().with_default_factor(1 << 20).parse_size(text).map_err(|error| error.to_string())
}

/// A spec, compiled once, that any number of threads can check traces against.
pub struct Checker {
    spec: &'static Spec,
    routes: Routes,
    options: CheckOptions,
    hidden: Vec<DefId>,
    /// The model of every log without a header, unless a constant is unset.
    shared: Option<Arc<Model>>,
}

impl Checker {
    /// Compiles a spec. If all its constants are set, its assumptions are checked too.
    pub fn new(spec: &SpecOptions, options: CheckOptions) -> Result<Checker, Problem> {
        let spec = compile(spec).map_err(|error| Problem::of(&error.diagnostic, &error.sources))?;
        for (formula, name, flag) in [(spec.init, "Init", "--init"), (spec.next, "Next", "--next")] {
            if formula.is_none() {
                let help = format!("name the formula with {flag}, or give a cfg with --config");
                return Err(Problem::new(format!("{} defines no {name}", spec.name)).with_help(help));
            }
        }
        let routes = Routes::new(spec);
        let hidden =
            options.hidden.iter().map(|name| hidden_action(spec, &routes, name.trim())).collect::<Result<_, _>>()?;
        let mut checker = Checker { spec, routes, options, hidden, shared: None };
        if spec.constants.iter().all(|constant| constant.value.is_some()) {
            let _limits = limits::enforce(checker.limits());
            checker.shared = Some(checker.model(None).map_err(|error| explain::problem(spec, &error))?);
        }
        Ok(checker)
    }

    /// The compiled spec.
    pub fn spec(&self) -> &'static Spec {
        self.spec
    }

    /// Checks one trace. With `read_ahead` it is decoded on a second thread. `progress` counts the events passed.
    pub fn check(&self, trace: Trace, read_ahead: bool, progress: &AtomicU64) -> LogOutcome {
        let limits = self.limits();
        let _limits = limits::enforce(limits);
        let (path, again, remember_first) = (trace.name().to_owned(), trace.again(), trace.has_edits());
        let mut stream = trace.open(self.spec, read_ahead);
        stream.set_deadline(limits.deadline);
        let (model, header) = match self.model_of(&mut stream) {
            Ok(model) => model,
            Err(outcome) => return LogOutcome { path, ..*outcome },
        };
        let steps = Steps { model: &model, routes: &self.routes, plain: self.options.plain };
        let options = search::Options {
            start: Start::Init,
            hidden: &self.hidden,
            max_states: self.options.max_states,
            remember_first,
            list_ends: false,
        };
        let conclusion = search::search(steps, options, &mut || stream.next_batch(), progress);
        let reading = explain::Reading { notes: stream.notes(), header, again };
        LogOutcome { path, ..explain::outcome(steps, options, conclusion, reading, self.options.timeline) }
    }

    fn limits(&self) -> Limits {
        Limits {
            deadline: self.options.timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
            max_memory: usize::try_from(self.options.max_memory).ok(),
        }
    }

    /// A log's model, and the place of its header.
    fn model_of(&self, stream: &mut Stream) -> Result<(Arc<Model>, Option<Place>), Box<LogOutcome>> {
        match (stream.header().map_err(explain::unreadable)?, &self.shared) {
            (None, Some(shared)) => Ok((shared.clone(), None)),
            (header, _) => {
                let origin = header.as_ref().map(|header| header.origin.clone());
                let place = origin.as_ref().map(|origin| Place { path: origin.path.clone(), line: origin.line });
                Ok((self.model(header).map_err(|error| explain::bad_model(self.spec, &error, origin))?, place))
            }
        }
    }

    fn model(&self, header: Option<Header>) -> tlatrace_evaluator::error::Result<Arc<Model>> {
        let constants = header.map(|header| header.constants).unwrap_or_default();
        let model = Model::new(self.spec, constants, Arc::new(Quiet::default()))?;
        model.require_constants()?;
        model.check_assumptions()?;
        Ok(model)
    }
}

fn hidden_action(spec: &Spec, routes: &Routes, name: &str) -> Result<DefId, Problem> {
    let action = spec.operator(name).map_err(|message| Problem::new(format!("--hidden: {message}")))?;
    if spec.definition(action).body.level != Level::Action && !routes.next_reaches(action) {
        return Err(Problem::new(format!("--hidden: {name} is not an action")));
    }
    Ok(action)
}
