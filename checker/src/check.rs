//! The main job: from a compiled spec and a trace to the trace's outcome.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tlatrace_evaluator::error::{Error, ErrorKind};
use tlatrace_evaluator::ir::{ConstId, DefId, Level};
use tlatrace_evaluator::library::Quiet;
use tlatrace_evaluator::limits::{self, Limit, Limits};
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::pattern::Pattern;
use tlatrace_evaluator::spec::{Part, Spec, SpecOptions, compile};
use tlatrace_evaluator::step::{Routes, Slices, Steps};

use crate::log::{Stream, Trace};
use crate::outcome::{LogOutcome, Place, Problem, Verdict};
use crate::saved::{self, Saved};
use crate::search::{self, Ending, Start, Surveying, Unsettled};
use crate::{explain, start};

/// The stack of every thread that evaluates. It is address space, and only what is used takes memory.
pub const STACK_SIZE: usize = 256 << 20;

const DEFAULT_MAX_STATES: u64 = 1_000_000;
const DEFAULT_MAX_MEMORY: &str = "3GiB";
/// How much a log may add to a process that an earlier log has filled.
const MEMORY_AFTER_FULL: usize = 16 << 20;

/// How to search for a behaviour.
#[derive(Clone, Debug, clap::Args)]
pub struct CheckOptions {
    /// Actions that the program does not log; any number of them may come before an event
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub hidden: Vec<String>,
    /// The log starts mid-run: its first event gives every variable, and need not satisfy Init
    #[arg(long, conflicts_with = "resume")]
    pub from_snapshot: bool,
    /// Start from the states that --save-state wrote for the log before this one
    #[arg(long, value_name = "FILE")]
    pub resume: Option<PathBuf>,
    /// If the log is accepted, save every state that it may end in
    #[arg(long, value_name = "FILE")]
    pub save_state: Option<PathBuf>,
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
            from_snapshot: false,
            resume: None,
            save_state: None,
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
    slices: Slices,
    options: CheckOptions,
    hidden: Vec<DefId>,
    /// The model of every log without a header, unless a constant is unset, a limit was reached, or one log could
    /// change it for the next.
    shared: Option<Arc<Model>>,
    resumed: Option<Saved>,
    /// Some log has filled the memory.
    was_full: AtomicBool,
}

impl Checker {
    /// Compiles a spec. If all its constants are set, its assumptions are checked too.
    #[doc(hidden)]
    pub fn new(spec: &SpecOptions, options: CheckOptions) -> Result<Checker, Problem> {
        let spec = SpecOptions { whole_specification: true, ..spec.clone() };
        let spec = compile(&spec).map_err(|error| Problem::of(&error.diagnostic, &error.sources))?;
        for (formula, name, flag) in [(spec.init, "Init", "--init"), (spec.next, "Next", "--next")] {
            if formula.is_none() {
                let help = format!("name the formula with {flag}, or give a cfg with --config");
                return Err(Problem::new(format!("{} defines no {name}", spec.name)).with_help(help));
            }
        }
        let routes = Routes::new(spec);
        let hidden =
            options.hidden.iter().map(|name| hidden_action(spec, &routes, name.trim())).collect::<Result<_, _>>()?;
        let resumed = options.resume.as_ref().map(|path| Saved::open(path, spec)).transpose()?;
        let (slices, was_full) = Default::default();
        let mut checker = Checker { spec, routes, slices, options, hidden, shared: None, resumed, was_full };
        if spec.constants.iter().all(|constant| constant.value.is_some()) {
            let _limits = limits::enforce(checker.limits());
            checker.shared = match checker.model(Vec::new(), Arc::default()) {
                // A limit is no fault of the spec. Each log meets it again, and is inconclusive.
                Err(error) if matches!(error.kind(), ErrorKind::Limit(_)) => None,
                model => Some(model.map_err(|error| explain::problem(spec, &error))?).filter(|_| !spec.keeps_state()),
            };
        }
        Ok(checker)
    }

    /// The compiled spec.
    #[doc(hidden)]
    pub fn spec(&self) -> &'static Spec {
        self.spec
    }

    /// Checks one trace. With `read_ahead` it is decoded on a second thread. `progress` counts the events passed.
    #[doc(hidden)]
    pub fn check(&self, trace: Trace, read_ahead: bool, progress: &AtomicU64) -> LogOutcome {
        let path = trace.name().to_owned();
        let limits = self.limits();
        let _limits = limits::enforce(limits);
        let outcome = self.follow(trace, read_ahead, progress, limits, None);
        LogOutcome { path, ..outcome.unwrap_or_else(|outcome| *outcome) }
    }

    /// Fails with the outcome of a log whose search cannot start. `earlier` is a hasty search of the same log.
    fn follow(
        &self,
        trace: Trace,
        read_ahead: bool,
        progress: &AtomicU64,
        limits: Limits,
        earlier: Option<Unsettled>,
    ) -> Result<LogOutcome, Box<LogOutcome>> {
        let (again, remember_first) = (trace.again(), trace.has_edits());
        let mut stream = trace.open(self.spec, read_ahead);
        stream.set_deadline(limits.deadline);
        let host = Arc::<Quiet>::default();
        let (model, header) = self.model_of(&mut stream, host.clone())?;
        let steps = self.steps(&model);
        let standings;
        let mut first_batch =
            self.options.from_snapshot.then(|| stream.next_batch()).transpose().map_err(explain::unreadable)?.flatten();
        let start = if let Some(resumed) = &self.resumed {
            let refused = |problem: Problem| LogOutcome::failed("", Verdict::Error, 0, problem.into());
            standings = resumed.standings(&model, remember_first).map_err(refused)?;
            Start::From(&standings)
        } else if let Some(batch) = &first_batch {
            standings = vec![start::snapshot(steps, batch)?];
            Start::Snapshot(&standings)
        } else {
            Start::Init
        };
        let options = search::Options {
            start,
            hidden: &self.hidden,
            max_states: self.options.max_states,
            remember_first,
            list_ends: self.options.save_state.is_some(),
            may_hasten: earlier.is_none() && self.options.save_state.is_none() && again.is_some(),
        };
        let passed = progress.load(Relaxed);
        let mut batches = || first_batch.take().map_or_else(|| stream.next_batch(), |batch| Ok(Some(batch)));
        let (mut unread, mut second) = (again.as_ref().and_then(Trace::again), None::<Stream>);
        let can_reread = unread.is_some();
        let mut reread = move || {
            if let Some(trace) = unread.take() {
                second.insert(trace.open(self.spec, read_ahead)).set_deadline(limits.deadline);
            }
            second.as_mut().map_or(Ok(None), Stream::next_batch)
        };
        let surveyed = earlier.map_or(0, |earlier| earlier.surveyed);
        let surveying = Surveying { slices: &self.slices, again: can_reread.then_some(&mut reread), surveyed };
        let searched = search::search(steps, options, &mut batches, surveying, progress);
        drop(reread);
        let mut conclusion = match searched {
            Ok(conclusion) => conclusion,
            Err(unsettled) => {
                drop(stream);
                progress.store(passed, Relaxed);
                let again = again.expect("only a log that can be read again is searched in haste");
                return self.follow(again, read_ahead, progress, limits, Some(unsettled));
            }
        };
        let has_drawn = host.has_drawn();
        if matches!(&conclusion.ending, Ending::Undecided { reason, .. } if reason.kind() == ErrorKind::Limit(Limit::Memory))
        {
            self.was_full.store(true, Relaxed);
        }
        let ends = conclusion.ends.take().map(|ends| {
            if has_drawn { Err(Error::of(ErrorKind::Unlistable, "the spec draws at random")) } else { ends }
        });
        let reading = explain::Reading { notes: stream.notes(), header, again };
        let mut outcome = explain::outcome(steps, options, conclusion, reading, self.options.timeline);
        outcome.summary.not_checked.extend(self.unchecked_past());
        if has_drawn {
            explain::doubt_draws(&mut outcome);
        }
        let (Some(path), Some(ends)) = (&self.options.save_state, ends) else { return Ok(outcome) };
        let saved = ends.and_then(|ends| saved::save(path, &model, &ends, self.resumed.as_ref()));
        Ok(start::after_saving(outcome, saved, path, self.spec))
    }

    /// What would have been checked before the start of a log that does not begin in an initial state.
    fn unchecked_past(&self) -> Vec<String> {
        let initial = self.spec.properties.iter().filter(|property| property.part == Part::Initial);
        let initial = initial.filter(|_| self.options.from_snapshot);
        let mut unchecked: Vec<_> = initial.map(|property| format!("{} (initial predicate)", property.name)).collect();
        unchecked.dedup();
        let new = self.resumed.iter().flat_map(Saved::newly_checked);
        unchecked.extend(new.map(|name| format!("{name} (in earlier logs)")));
        unchecked
    }

    pub(crate) fn steps<'a>(&'a self, model: &'a Model) -> Steps<'a> {
        Steps { model, routes: &self.routes, plain: self.options.plain }
    }

    pub(crate) fn limits(&self) -> Limits {
        // The allocator keeps what an earlier log has freed. The next one reuses that, and must not be blamed for it.
        let kept = if self.was_full.load(Relaxed) { limits::memory_held() + MEMORY_AFTER_FULL } else { 0 };
        Limits {
            deadline: self.options.timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
            max_memory: usize::try_from(self.options.max_memory).ok().map(|limit| limit.max(kept)),
        }
    }

    /// A log's model, and the place of its header.
    fn model_of(&self, stream: &mut Stream, host: Arc<Quiet>) -> Result<(Arc<Model>, Option<Place>), Box<LogOutcome>> {
        match (stream.header().map_err(explain::unreadable)?, &self.shared) {
            (None, Some(shared)) => Ok((shared.clone(), None)),
            (header, _) => {
                let origin = header.as_ref().map(|header| header.origin.clone());
                let place = origin.as_ref().map(|origin| Place { path: origin.path.clone(), line: origin.line });
                let constants = header.map(|header| header.constants).unwrap_or_default();
                Ok((self.model(constants, host).map_err(|error| explain::bad_model(self.spec, &error, origin))?, place))
            }
        }
    }

    pub(crate) fn model(
        &self,
        mut constants: Vec<(ConstId, Pattern)>,
        host: Arc<Quiet>,
    ) -> tlatrace_evaluator::error::Result<Arc<Model>> {
        self.resumed.iter().for_each(|resumed| resumed.complete(&mut constants));
        let model = Model::new(self.spec, constants, host)?;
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
