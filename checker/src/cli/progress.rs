//! How far a run has got, and a progress bar for long work on a terminal.

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use tlatrace::outcome::LogOutcome;

use super::terminal;

/// Work that ends sooner than this shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(120);

/// How far a run has got.
pub struct Progress {
    logs: Vec<Slot>,
}

/// One log. It has its cache lines to itself, since neighbours are written by different threads.
#[derive(Default)]
#[repr(align(128))]
struct Slot {
    events: AtomicU64,
    start: OnceLock<Instant>,
    outcome: OnceLock<LogOutcome>,
}

impl Progress {
    pub fn new(logs: usize) -> Self {
        Self { logs: (0..logs).map(|_| Slot::default()).collect() }
    }

    /// Runs `check`, which counts the events of log `index`.
    pub fn track(&self, index: usize, check: impl FnOnce(&AtomicU64) -> LogOutcome) {
        let log = &self.logs[index];
        log.start.get_or_init(Instant::now);
        log.outcome.get_or_init(|| check(&log.events));
    }

    /// The outcome of log `index`, if it has one yet.
    pub fn outcome(&self, index: usize) -> Option<&LogOutcome> {
        self.logs[index].outcome.get()
    }

    /// The outcomes of the logs that are finished.
    pub fn into_outcomes(self) -> impl Iterator<Item = LogOutcome> {
        self.logs.into_iter().filter_map(|log| log.outcome.into_inner())
    }

    /// How long the oldest unfinished log has taken.
    pub fn longest(&self) -> Duration {
        let unfinished = self.logs.iter().filter(|log| log.outcome.get().is_none());
        unfinished.filter_map(|log| log.start.get()).min().map_or(Duration::ZERO, Instant::elapsed)
    }

    /// Shows the bar while `work` runs, and then clears it.
    pub fn show_during<T>(&self, work: impl FnOnce() -> T) -> T {
        if !terminal::is_interactive(&io::stderr()) {
            return work();
        }
        thread::scope(|scope| {
            let (_working, ended) = mpsc::channel();
            // Without a thread to spare, the work goes on with no bar.
            let _ = thread::Builder::new().spawn_scoped(scope, || self.draw_until(ended));
            work()
        })
    }

    fn draw_until(&self, ended: Receiver<()>) {
        let start = Instant::now();
        let goes_on = |pause| ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout);
        if !goes_on(PATIENCE) {
            return;
        }
        let logs = self.logs.len() as u64;
        let template =
            if logs == 1 { "{spinner} {elapsed} {msg}" } else { "{bar:30} {pos}/{len} logs, {elapsed} {msg}" };
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        let bar = ProgressBar::new(logs).with_style(style).with_elapsed(start.elapsed());
        while goes_on(REDRAW) {
            let events = self.logs.iter().map(|log| log.events.load(Relaxed)).sum();
            bar.set_message(format!("{} events", HumanCount(events)));
            bar.set_position(self.logs.iter().filter(|log| log.outcome.get().is_some()).count() as u64);
            bar.tick();
        }
        bar.finish_and_clear();
    }
}
