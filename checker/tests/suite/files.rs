//! Files as people save them, files that are missing or cut, and what a run may and may not touch.

use std::fs;

use crate::program::{Folder, expect};

const MODULE: &str = r"---- MODULE Count ----
EXTENDS Integers, TLC, Json, IOUtils, CSV
CONSTANT Steps
VARIABLE x \* The café's total.
Init == x = 0
Up == /\ x < 9
      /\ x' = x + Steps[1]
Next == Up
One == <<1>>
Small == x < 2
====
";
const CONFIG: &str = "CONSTANT Steps <- One \\* As in the café.\nINVARIANT Small\n";
const UP: &str = "{\"action\": \"Up\", \"by\": \"café\"}\n";

fn folder() -> Folder {
    Folder::with(&[("Count.tla", MODULE), ("Count.cfg", CONFIG), ("one", UP), ("two", &UP.repeat(2))])
}

#[test]
fn a_file_is_read_however_it_was_saved_or_the_cause_is_named() {
    type Save = fn(&str) -> Vec<u8>;
    let read = (1, "event 2 breaks Small");
    let ways: [(Save, _); 6] = [
        (|text| text.replace('\n', "\r\n").into(), read),
        (|text| format!("\u{feff}{text}").into(), read),
        (|text| text.trim_end().into(), read),
        (|text| text.replace('\n', " \t\n\n").into(), read),
        (|text| text.replace("      ", "\t").replace("Up == ", "Up ==\t").into(), read),
        (|text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(), (2, "UTF-8")),
    ];
    for name in ["Count.tla", "Count.cfg", "two"] {
        for (save, (status, mention)) in ways {
            let folder = folder();
            fs::write(folder.path(name), save(&folder.read(name))).unwrap();
            folder.check("check Count.tla two", status, mention);
        }
    }
}

#[test]
fn a_missing_file_is_an_error() {
    let folder = folder();
    folder.check("check Absent.tla one", 2, "Absent.tla");
    for flag in ["", "--config", "--map-file", "--resume"] {
        folder.check(&format!("check Count.tla one {flag} absent"), 2, "absent");
    }
}

#[test]
fn a_misspelt_constant_is_not_left_for_the_log_to_set() {
    let folder = folder();
    folder.write("headed", &format!("{{\"constants\": {{\"Steps\": {{\"#tup\": [1]}}}}}}\n{UP}"));
    folder.write("Count.cfg", "CONSTANT Stpes = 1");
    folder.check("check Count.tla headed", 2, "did you mean `Steps`?");
    folder.write("Count.cfg", "CONSTANT Step = Step Other = 1");
    folder.check("check Count.tla headed", 0, "accepted");
}

#[test]
fn a_module_or_a_log_that_is_cut_is_an_error() {
    for (name, text) in [("Count.tla", MODULE), ("one", UP)] {
        let folder = folder();
        for length in (0..text.len() - 1).rev().step_by(7) {
            fs::write(folder.path(name), &text.as_bytes()[..length]).unwrap();
            folder.check("check Count.tla one", 2, name);
        }
    }
}

#[test]
fn a_file_that_the_spec_reads_is_not_replaced() {
    let folder = folder();
    folder.write("steps", "[1]");
    folder.write("list", "--const=Steps=JsonDeserialize(\"steps\")\n--init=Init\n--next=Next");
    for (arguments, status) in [
        ("check Count.tla one --report json=steps", 2),
        ("check Count.tla one --save-state steps", 2),
        ("tlc Count -dumpTrace json steps", 12),
        ("tlc Count -dumpTrace json list", 2),
    ] {
        folder.check(&format!("{arguments} @list"), status, "it is an input");
    }
    assert_eq!(folder.read("steps"), "[1]");
}

const WRITES: [&str; 5] = [
    "JsonSerialize(FILE, <<1>>)",
    "ndJsonSerialize(FILE, <<1>>)",
    r#"CSVWrite("%s", <<1>>, FILE)"#,
    r#"CSVWriteRecord([a |-> 1], ",", TRUE, FILE)"#,
    r#"Serialize("1", FILE, [format |-> "TXT", charset |-> "UTF-8", openOptions |-> <<>>]).exitValue \in 0..1"#,
];

#[test]
fn a_spec_does_not_write_to_an_input() {
    let folder = folder();
    for (name, text) in [("logs/a", UP), ("same.jq", "."), ("list", "--threads=1")] {
        folder.write(name, text);
    }
    fs::hard_link(folder.path("logs/a"), folder.path("alias")).unwrap();
    for write in WRITES {
        for name in ["Count.tla", "Count.cfg", "one", "logs/../one", "logs/a", "alias", "same.jq", "list"] {
            let (before, write) = (folder.read(name), write.replace("FILE", &format!("{name:?}")));
            let mut command = folder.command("check Count.tla one logs --map-file same.jq @list --invariant");
            expect(command.arg(write), 2, "it is an input");
            assert_eq!(folder.read(name), before);
        }
        expect(folder.command("eval --spec Count.tla").arg(write.replace("FILE", r#""Count.cfg""#)), 2, "is an input");
    }
    let by_a_new_folder = r#"JsonSerialize("new/../Count.tla", <<1>>)"#;
    expect(folder.command("eval --spec Count.tla").arg(by_a_new_folder), 2, "it is an input");
}

#[test]
fn a_spec_writes_other_files_unless_it_is_forbidden() {
    for write in WRITES {
        let (folder, write) = (folder(), format!(r#"CSVRecords("out") >= 0 /\ {}"#, write.replace("FILE", r#""out""#)));
        expect(folder.command("check Count.tla one --read-only --invariant").arg(&write), 2, "--read-only forbids it");
        assert!(!folder.path("out").exists());
        for _ in 0..2 {
            expect(folder.command("check Count.tla one --invariant").arg(&write), 0, "accepted");
            assert!(folder.read("out").contains('1'));
        }
    }
}

#[test]
fn a_spec_reads_integers_of_any_size() {
    let folder = folder();
    folder.write("big", &format!("{{\"a\": [-1{}, 1.5, \"b\"], \"c\": 18446744073709551617}}\n", "0".repeat(400)));
    let expression = r#"ndJsonDeserialize("big") = <<[a |-> <<-(10^400), 1, "b">>, c |-> 2^64 + 1]>>"#;
    expect(folder.command("eval --spec Count.tla").arg(expression), 0, "TRUE");
}

#[test]
fn a_list_among_the_params_of_an_itf_trace_is_a_sequence() {
    let folder = folder();
    folder.write("Count.cfg", "");
    folder.write("t.itf.json", r#"{"params": ["Steps"], "states": [{"Steps": [3, 1], "x": 0}, {"x": 3}]}"#);
    folder.check("check Count.tla t.itf.json", 0, "accepted, 2 events");
}

#[test]
fn neither_a_spec_nor_a_filter_runs_a_command() {
    let folder = folder();
    for call in [
        r#"IOExec(<<"touch", "ran">>)"#,
        r#"IOEnvExec([a |-> "b"], <<"touch", "ran">>)"#,
        r#"IOExecTemplate(<<"touch", "%s">>, <<"ran">>)"#,
        r#"IOEnvExecTemplate([a |-> "b"], <<"touch", "%s">>, <<"ran">>)"#,
    ] {
        let invariant = format!("{call}.exitValue = 0");
        expect(folder.command("check Count.tla one --invariant").arg(invariant), 2, "cannot run commands");
    }
    for filter in [r#"system("touch ran")"#, r#"exec("touch ran")"#, "repl"] {
        expect(folder.command("check Count.tla one --map").arg(filter), 2, "jq has no filter");
    }
    assert!(!folder.path("ran").exists());
}

#[test]
fn an_address_is_only_the_name_of_a_file() {
    let (folder, server) = (folder(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let address = format!("http://{}/a", server.local_addr().unwrap());
    expect(folder.command("eval --spec Count.tla").arg(format!("JsonDeserialize({address:?})")), 2, "cannot read");
    expect(folder.command("check Count.tla one --map").arg(format!("include {address:?}; .")), 2, "cannot import");
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[cfg(unix)]
mod unix {
    use std::io::Write;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    use super::*;

    fn names(folder: &Folder) -> usize {
        fs::read_dir(folder.path("")).unwrap().count()
    }

    #[test]
    fn a_write_that_fails_keeps_the_earlier_file() {
        let folder = folder();
        folder.write("earlier", "good");
        for output in ["--report html=earlier", "--save-state earlier"] {
            // To the program, a limit on the size of files is like a full disk.
            let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" check Count.tla one {output}");
            let mut shell = Command::new("sh");
            shell.current_dir(folder.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_tlatrace")]);
            expect(&mut shell, 2, "earlier");
            assert_eq!((folder.read("earlier"), names(&folder)), ("good".to_owned(), 5));
        }
    }

    #[test]
    fn an_interrupted_run_fails_and_replaces_nothing() {
        let folder = folder();
        folder.write("report", "good");
        let mut command = folder.command("check Count.tla - --report json=report --save-state saved");
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        let mut open = child.stdin.take().unwrap();
        // This is more than a pipe holds, so the program is at work by the end of it.
        open.write_all("{\"action\": \"Stuttering\"}\n".repeat(10_000).as_bytes()).unwrap();
        expect(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]), 0, "");
        // A shell starts its background jobs deaf to that signal, and their children inherit it.
        expect(Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]), 0, "");
        assert!(child.wait().unwrap().signal().is_some());
        assert_eq!((folder.read("report"), names(&folder)), ("good".to_owned(), 5));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn every_command_ends_cleanly_on_a_closed_pipe_and_a_full_disk() {
        let folder = folder();
        for (arguments, status) in [
            ("check Count.tla two", 1),
            ("simulate Count.tla --const Small=TRUE", 0),
            ("eval 1", 0),
            ("tlc Count --init Init --next Next", 12),
        ] {
            let (_, closed) = std::io::pipe().unwrap();
            expect(folder.command(arguments).stdout(closed), status, "");
            let full = fs::File::options().write(true).open("/dev/full").unwrap();
            expect(folder.command(arguments).stdout(full), 2, "cannot write to standard output");
        }
        folder.check("check Count.tla one --report json=/dev/full", 2, "cannot write /dev/full");
    }
}
