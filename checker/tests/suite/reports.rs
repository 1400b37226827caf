//! Every format, rendered from the outcomes in `outcomes/`.

use tlatrace::outcome::{Excerpt, Failure, LogOutcome, Outcome, Problem, Step, Verdict};
use tlatrace::report::{self, Colour, Format};
use tlatrace_parser::{Sources, parse_module};

const OUTCOMES: [(&str, &str); 4] = [
    ("accepted", include_str!("outcomes/accepted.json")),
    ("rejected", include_str!("outcomes/rejected.json")),
    ("mixed", include_str!("outcomes/mixed.json")),
    ("awkward", include_str!("outcomes/awkward.json")),
];
const FORMATS: [Format; 6] = [Format::Human, Format::Json, Format::Junit, Format::Github, Format::Html, Format::Dot];

fn outcome(name: &str) -> Outcome {
    let (_, json) = OUTCOMES.iter().find(|(known, _)| *known == name).unwrap();
    report::read(name, json.as_bytes()).unwrap()
}

fn render(name: &str, format: Format) -> String {
    format.outcome(&outcome(name), Colour::Off)
}

fn failing_at(record: Excerpt) -> LogOutcome {
    LogOutcome::failed("a.ndjson", Verdict::Rejected, 0, Failure::new("no match").in_record(record))
}

#[test]
fn snapshots() {
    use Format::{Dot, Github, Human, Junit};
    let cases: [(&str, &[Format]); 4] = [
        ("accepted", &[Human]),
        ("rejected", &[Human, Github, Dot]),
        ("mixed", &[Human, Junit, Dot]),
        ("awkward", &[Human]),
    ];
    for (name, formats) in cases {
        for &format in formats {
            insta::assert_snapshot!(format!("{name}_{format:?}").to_lowercase(), render(name, format));
        }
    }
}

#[test]
fn a_problem_in_each_format() {
    let mut sources = Sources::default();
    let file = sources.add("Bad.tla", "---- MODULE Bad ----\r\nA == IF TRUE THEN 1\r\n====\r\n");
    let problem = Problem::of(&parse_module(file, sources.text(file)).unwrap_err(), &sources).with_help("add ELSE");
    let formats = FORMATS.iter().filter(|&&format| format != Format::Html);
    insta::assert_snapshot!(formats.map(|format| format.problem(&problem, Colour::Off) + "\n").collect::<String>());
}

#[test]
fn json_reads_back_as_it_was_written() {
    for (name, json) in OUTCOMES {
        let parse = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
        assert_eq!(parse(&render(name, Format::Json)), parse(json), "{name}");
    }
}

#[test]
fn text_from_a_log_stays_text() {
    for format in FORMATS {
        let text = render("awkward", format);
        let active = text.chars().find(|&it| it != '\n' && it.is_control() || it == '\u{202e}' || it == '\u{ffff}');
        assert_eq!(active, None, "{format:?}");
        assert!(!text.contains("##["), "{format:?}");
        let commands = text.lines().filter(|line| line.trim_start().starts_with("::")).count();
        assert_eq!(commands, if format == Format::Github { 2 } else { 0 }, "{format:?}");
    }
    assert_eq!(render("awkward", Format::Html).matches("</script").count(), 2);
    for annotation in render("awkward", Format::Github).lines().filter_map(|line| line.strip_prefix("::error ")) {
        let (properties, _) = annotation.split_once("::").unwrap();
        let names: Vec<_> = properties.split(',').map(|property| property.split_once('=').unwrap().0).collect();
        assert_eq!(names, ["file", "line", "title"]);
    }
}

#[test]
fn junit_has_a_case_for_each_trace() {
    let check = |name, expected: &[&str]| {
        let xml = render(name, Format::Junit);
        let document = roxmltree::Document::parse(&xml).unwrap();
        let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
        assert_eq!(
            cases.map(|case| case.first_element_child().unwrap().tag_name().name()).collect::<Vec<_>>(),
            expected
        );
    };
    check("awkward", &["failure"]);
    check("mixed", &["system-out", "failure", "failure", "error", "error", "failure"]);
}

#[test]
fn only_the_human_format_has_colour() {
    for format in FORMATS {
        assert_eq!(format.outcome(&outcome("mixed"), Colour::On).contains('\x1b'), format == Format::Human);
    }
}

#[test]
fn a_long_record_is_cut_around_its_mark() {
    let check = |text: String, position: &str| {
        let start = text.find("HERE").unwrap();
        let report = failing_at(Excerpt::new("a.ndjson", 7, text).marked(start..start + 4, "this")).to_string();
        assert!(report.contains("HERE") && report.contains(position) && report.len() < 2000, "{report}");
    };
    check(format!("{0}HERE{0}", "é".repeat(100_000)), "[a.ndjson:7:100001]");
    check(format!("{0}HERE{0}", "1,\n".repeat(100_000)), "[a.ndjson:100007:1]");
}

#[test]
fn any_mark_can_be_drawn() {
    for text in ["", "\n", "é\t\u{1b}語", "a\r\n\nb\n"] {
        for (start, end) in (0..10).flat_map(|start| [0, 1, 2, 4, 5, 7, usize::MAX].map(|end| (start, end))) {
            let log = failing_at(Excerpt::new("a.ndjson", 0, text).marked(start..end, "this").marked(1..3, "that"));
            for format in [Format::Human, Format::Html] {
                assert!(format.outcome(&Outcome::new("Spec", vec![log.clone()]), Colour::Off).contains("no match"));
            }
        }
    }
}

#[test]
fn a_page_stays_small() {
    let step = Step { text: "x".repeat(10_000), ..Step::default() };
    let log = LogOutcome { recent: vec![step; 1000], ..failing_at(Excerpt::new("a.ndjson", 1, "y".repeat(1_000_000))) };
    assert!(Format::Html.outcome(&Outcome::new("Spec", vec![log]), Colour::Off).len() < 200_000);
}

#[test]
fn the_exit_status_is_the_first_of_2_1_3_0() {
    use Verdict::{Accepted, Error, Inconclusive, Rejected, Violated};
    let check = |verdicts: &[Verdict], require_coverage, expected| {
        let log = |&verdict| LogOutcome { verdict, actions: [("Unused".into(), 0)].into(), ..LogOutcome::default() };
        let outcome = Outcome { require_coverage, ..Outcome::new("Spec", verdicts.iter().map(log).collect()) };
        assert_eq!(outcome.exit_status(), expected, "{verdicts:?}");
    };
    check(&[Accepted], false, 0);
    check(&[Accepted], true, 1);
    check(&[Accepted, Inconclusive], false, 3);
    check(&[Inconclusive, Violated], false, 1);
    check(&[Inconclusive, Rejected, Error], true, 2);
}
