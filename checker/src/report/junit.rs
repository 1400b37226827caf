//! The `junit` format: a test case for each trace.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::text::{defused, line, paragraph};
use super::{Colour, human, prose};
use crate::outcome::{LogOutcome, Outcome, Problem, Verdict};

pub(super) fn outcome(outcome: &Outcome) -> String {
    let coverage = prose::missing_coverage(outcome).map(|message| {
        TestCase::new("coverage", unsuccessful(NonSuccessKind::Failure, "coverage", &message, &message))
    });
    document(&line(&outcome.spec), outcome.logs.iter().map(case).chain(coverage))
}

pub(super) fn problem(problem: &Problem) -> String {
    let description = human::problem(problem, Colour::Off);
    let status = unsuccessful(NonSuccessKind::Error, "error", &paragraph(&problem.message), &description);
    document("tlatrace", [TestCase::new("setup", status)].into_iter())
}

fn case(log: &LogOutcome) -> TestCase {
    let failed = |kind| unsuccessful(kind, log.verdict.name(), &prose::message(log), &log.to_string());
    let status = match log.verdict {
        Verdict::Accepted => TestCaseStatus::success(),
        Verdict::Rejected | Verdict::Violated => failed(NonSuccessKind::Failure),
        // Not `skipped`, which most viewers count as a pass.
        Verdict::Error | Verdict::Inconclusive => failed(NonSuccessKind::Error),
    };
    let mut case = TestCase::new(line(&log.path), status);
    if log.verdict == Verdict::Accepted {
        case.set_system_out(log.to_string());
    }
    case
}

fn unsuccessful(kind: NonSuccessKind, name: &str, message: &str, description: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(name).set_message(message).set_description(description);
    status
}

fn document(name: &str, cases: impl Iterator<Item = TestCase>) -> String {
    let mut suite = TestSuite::new(name);
    for mut case in cases {
        case.set_classname(name);
        suite.add_test_case(case);
    }
    let mut report = Report::new("tlatrace");
    report.add_test_suite(suite);
    defused(&report.to_string().expect("writing to memory cannot fail"))
}
