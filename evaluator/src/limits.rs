//! Bounds on time, memory and work. Each thread has its own.

use crate::error::{Error, ErrorKind, Result};
use std::cell::Cell;
use std::marker::PhantomData;
use std::time::Instant;

const POLLS_PER_CHECK: u64 = 2048;
/// Reading the resident size is a system call, so it is done less often than reading the clock.
const POLLS_PER_MEMORY_CHECK: u64 = 32 * POLLS_PER_CHECK;
/// So memory is looked at again after at most 16 MiB of large values.
const BYTES_PER_POLL: usize = 256;

/// The limit that ended a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// The deadline passed.
    Time,
    /// The process holds too much memory.
    Memory,
    /// Too much work was done.
    States,
}

/// What [`poll`] enforces.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// When to give up.
    pub deadline: Option<Instant>,
    /// Resident bytes of the whole process.
    pub max_memory: Option<usize>,
}

struct Meter {
    /// Polls left until the next check.
    countdown: Cell<u64>,
    /// What `polls` will be when the countdown reaches zero.
    polls_at_check: Cell<u64>,
    polls_at_memory_check: Cell<u64>,
    max_polls: Cell<u64>,
    limits: Cell<Limits>,
}

thread_local! {
    static METER: Meter = const {
        Meter {
            countdown: Cell::new(0),
            polls_at_check: Cell::new(0),
            polls_at_memory_check: Cell::new(0),
            max_polls: Cell::new(u64::MAX),
            limits: Cell::new(Limits { deadline: None, max_memory: None }),
        }
    };
}

impl Meter {
    fn polls(&self) -> u64 {
        self.polls_at_check.get() - self.countdown.get()
    }

    fn check_after(&self, polls: u64) {
        self.polls_at_check.set(self.polls() + polls);
        self.countdown.set(polls);
    }

    /// A failure leaves the countdown at zero, so the next poll fails too even if this one's caller could not report it.
    #[cold]
    #[inline(never)]
    fn check(&self) -> Result<()> {
        let polls = self.polls() + 1;
        self.polls_at_check.set(polls);
        let reached = |limit, message| Err(Error::of(ErrorKind::Limit(limit), message));
        let Limits { deadline, max_memory } = self.limits.get();
        if polls > self.max_polls.get() {
            return reached(Limit::States, "the limit on states was reached");
        }
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return reached(Limit::Time, "the time limit was reached");
        }
        if ADDED_STACK.get() > MAX_ADDED_STACK {
            let limit = MAX_ADDED_STACK >> 20;
            return Err(Error::new(format!("a recursion needs more than {limit} MiB of stack, which is the limit")));
        }
        if let Some(max_memory) = max_memory
            && polls >= self.polls_at_memory_check.get()
        {
            if memory_held() > max_memory {
                return reached(Limit::Memory, "the memory limit was reached");
            }
            self.polls_at_memory_check.set(polls + POLLS_PER_MEMORY_CHECK);
        }
        self.check_after(POLLS_PER_CHECK.min(self.max_polls.get() - polls));
        Ok(())
    }
}

/// The resident bytes of the whole process, or zero where the system does not tell.
pub fn memory_held() -> usize {
    memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem)
}

/// The limits on this thread, for one that works on its behalf.
pub fn current() -> Limits {
    METER.with(|meter| meter.limits.get())
}

/// Restores the thread's earlier limits when it drops.
#[must_use]
pub struct Guard {
    earlier: Limits,
    same_thread: PhantomData<*const ()>,
}

impl Drop for Guard {
    fn drop(&mut self) {
        METER.with(|meter| meter.limits.set(self.earlier));
    }
}

/// Puts limits on this thread until the guard drops.
pub fn enforce(limits: Limits) -> Guard {
    METER.with(|meter| {
        meter.check_after(0);
        Guard { earlier: meter.limits.replace(limits), same_thread: PhantomData }
    })
}

/// Counts one unit of work, and fails if a limit has been reached. Every enumeration calls it.
#[inline]
pub fn poll() -> Result<()> {
    METER.with(|meter| match meter.countdown.get().checked_sub(1) {
        Some(left) => {
            meter.countdown.set(left);
            Ok(())
        }
        None => meter.check(),
    })
}

/// Counts the making of a large value as many polls, so that the next one looks at the clock and the memory in time.
#[inline]
pub fn charge(bytes: usize) {
    if bytes >= BYTES_PER_POLL {
        spend((bytes / BYTES_PER_POLL) as u64);
    }
}

/// Counts as this many polls. It is for the next one to fail.
pub fn spend(polls: u64) {
    METER.with(|meter| {
        let spent = polls.min(meter.countdown.get());
        meter.countdown.set(meter.countdown.get() - spent);
        meter.polls_at_check.set(meter.polls_at_check.get() + (polls - spent));
    });
}

/// How often this thread has polled, as a measure of work.
#[inline]
pub fn polls() -> u64 {
    METER.with(Meter::polls)
}

/// Makes [`poll`] fail once [`polls`] has passed `until`. `u64::MAX` means never.
#[inline]
pub fn limit_work(until: u64) {
    METER.with(|meter| {
        meter.max_polls.set(until);
        if until < meter.polls_at_check.get() {
            meter.check_after(until.saturating_sub(meter.polls()));
        }
    });
}

/// Runs `work`, or gives it up once it has polled more than `polls` times.
#[inline]
pub fn within_work<T>(polls: u64, work: impl FnOnce() -> Result<T>) -> Option<Result<T>> {
    let (outer, until) = METER.with(|meter| (meter.max_polls.get(), meter.polls().saturating_add(polls)));

    let due = METER.with(|meter| meter.polls_at_check.get());
    limit_work(until.min(outer));
    let result = work();
    METER.with(|meter| {
        meter.max_polls.set(outer);
        let exceeded = meter.polls() > until;
        meter.check_after(due.saturating_sub(meter.polls()));
        (!exceeded).then_some(result)
    })
}

/// How much stack is kept in hand, and how much is added when that is all there is.
const STACK_RESERVE: usize = 128 << 10;
const STACK_STEP: usize = 4 << 20;
/// The limit on calls does not bound the stack, since one call may be a thousand operators deep.
const MAX_ADDED_STACK: usize = 1 << 30;

thread_local! {
    static ADDED_STACK: Cell<usize> = const { Cell::new(0) };
    /// Stack addresses that are known to have the reserve below them: the lowest, and how many there are.
    static ROOMY_STACK: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

#[inline(always)]
fn stack_address() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    std::ptr::from_ref(&marker).addr()
}

/// Whether a recursion must go through [`with_stack`] before it goes deeper. It is far quicker than asking `stacker`.
#[inline(always)]
pub fn stack_is_low() -> bool {
    let (lowest, count) = ROOMY_STACK.get();
    stack_address().wrapping_sub(lowest) >= count
}

/// Runs one level of a recursion whose depth the input decides, on a new piece of stack if this one is running out.
#[inline(always)]
pub fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    if stack_is_low() { with_more_stack(level) } else { level() }
}

/// Runs `level` where [`stack_is_low`] is false.
#[cold]
#[inline(never)]
pub fn with_more_stack<T>(level: impl FnOnce() -> T) -> T {
    fn measure() {
        let (here, left) = (stack_address(), stacker::remaining_stack().unwrap_or(STACK_STEP));
        // The span reaches a little above this frame, so that it covers the caller's next one whatever its layout.
        ROOMY_STACK.set((here - left.min(here) + STACK_RESERVE, left.saturating_sub(STACK_RESERVE / 2)));
    }
    if stacker::remaining_stack().is_some_and(|left| left > 2 * STACK_RESERVE) {
        measure();
        return level();
    }
    let added = ADDED_STACK.replace(ADDED_STACK.get() + STACK_STEP);
    if added >= MAX_ADDED_STACK {
        METER.with(|meter| meter.check_after(0));
    }
    let result = stacker::grow(STACK_STEP, || {
        measure();
        level()
    });
    ADDED_STACK.set(added);
    ROOMY_STACK.set((0, 0));
    result
}
