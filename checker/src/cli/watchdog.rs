//! The last resort for work that passes a limit and does not notice, as one call into jq or one vast comparison may.

use std::process;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use tlatrace::outcome::Problem;
use tlatrace_evaluator::limits::memory_held;

const PAUSE: Duration = Duration::from_millis(20);

/// The work is left this much memory past its limit, and this much time, to stop by itself and say more.
const MEMORY_GRACE: u64 = 256 << 20;
const TIME_GRACE: Duration = Duration::from_secs(2);

/// What is watched.
pub struct Watchdog<'a> {
    pub max_memory: u64,
    pub timeout: Option<Duration>,
    /// How long the oldest unfinished piece of work has taken.
    pub longest: &'a (dyn Fn() -> Duration + Sync),
}

impl Watchdog<'_> {
    /// Watches memory alone.
    pub fn of_memory(max_memory: u64) -> Self {
        Self { max_memory, timeout: None, longest: &|| Duration::ZERO }
    }

    /// Runs `work`. If that overruns a limit, `give_up` reports it and gives the status that the process ends with.
    pub fn guard<T>(&self, work: impl FnOnce() -> T, give_up: impl FnOnce(Problem) -> u8 + Send) -> T {
        thread::scope(|scope| {
            let (_working, ended) = mpsc::channel::<()>();
            // Without a thread to spare, the work minds its limits alone.
            let _ = thread::Builder::new().spawn_scoped(scope, move || {
                while ended.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                    if let Some(limit) = self.overrun() {
                        let problem = Problem::new(format!("the {limit} limit was reached, and the run was ended"));
                        process::exit(give_up(problem).into());
                    }
                }
            });
            work()
        })
    }

    fn overrun(&self) -> Option<&'static str> {
        // Freeing what a search has built takes time in proportion to the search.
        let is_late = |timeout: Duration| (self.longest)() > timeout.saturating_mul(2).saturating_add(TIME_GRACE);
        if memory_held() as u64 > self.max_memory.saturating_add(MEMORY_GRACE) {
            Some("memory")
        } else {
            self.timeout.is_some_and(is_late).then_some("time")
        }
    }
}
