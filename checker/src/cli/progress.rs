//! A progress bar, for long work on a terminal.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use super::terminal;

/// Work that ends sooner than this shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(120);

/// How far a run has got.
pub struct Progress {
    events: Vec<Counter>,
    finished: AtomicU64,
}

/// Has a cache line to itself, since neighbours are written by different threads.
#[derive(Default)]
#[repr(align(128))]
struct Counter(AtomicU64);

impl Progress {
    pub fn new(logs: usize) -> Self {
        Self { events: (0..logs).map(|_| Counter::default()).collect(), finished: AtomicU64::new(0) }
    }

    /// Runs `check`, which counts the events of log `index`.
    pub fn track<T>(&self, index: usize, check: impl FnOnce(&AtomicU64) -> T) -> T {
        let result = check(&self.events[index].0);
        self.finished.fetch_add(1, Relaxed);
        result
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
        let logs = self.events.len() as u64;
        let template =
            if logs == 1 { "{spinner} {elapsed} {msg}" } else { "{bar:30} {pos}/{len} logs, {elapsed} {msg}" };
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        let bar = ProgressBar::new(logs).with_style(style).with_elapsed(start.elapsed());
        while goes_on(REDRAW) {
            let events = self.events.iter().map(|counter| counter.0.load(Relaxed)).sum();
            bar.set_message(format!("{} events", HumanCount(events)));
            bar.set_position(self.finished.load(Relaxed));
            bar.tick();
        }
        bar.finish_and_clear();
    }
}
