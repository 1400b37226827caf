//! Checks that logs are behaviours of a TLA+ spec.
//!
//! Build a [`Checker`] from a spec, and give it a [`Log`]. When the log does not conform, the [`Report`] is the one
//! that `tlatrace check` prints.
//!
//! ```
//! use serde_json::json;
//! use tlatrace::{Checker, Log, Verdict};
//!
//! let spec = r"
//! ---- MODULE Counter ----
//! EXTENDS Naturals
//! CONSTANT Limit
//! VARIABLE total
//! Init == total = 0
//! Add(n) == total + n <= Limit /\ total' = total + n
//! Next == \E n \in Nat : Add(n)
//! ====";
//! let checker = Checker::builder("Counter.tla").source("Counter.tla", spec).constant("Limit", 10).build()?;
//!
//! checker.assert_conforms(Log::events([json!({"action": "Add", "args": [4], "state": {"total": 4}})]));
//!
//! let lines = "{\"added\": 4}\n{\"added\": 7}\n";
//! let report = checker.report(Log::lines(lines).map(r#"{action: "Add", args: [.added]}"#));
//! assert_eq!((report.verdict(), report.failing_event()), (Verdict::Rejected, Some(2)), "{report}");
//! # Ok::<(), tlatrace::Error>(())
//! ```

// The hidden modules are public only for the program's sake, and may change in any release.
#[doc(hidden)]
pub mod check;
#[doc(hidden)]
pub mod explain;
#[doc(hidden)]
pub mod files;
mod library;
#[doc(hidden)]
pub mod log;
#[doc(hidden)]
pub mod outcome;
#[doc(hidden)]
pub mod report;
mod saved;
mod search;
#[doc(hidden)]
pub mod simulate;
mod start;
#[doc(hidden)]
pub mod tlc;

#[doc(inline)]
pub use check::Checker;
pub use library::{Builder, Error, Log, Report};
#[doc(inline)]
pub use outcome::Verdict;
