use std::io::{self, Read, Write};
use std::time::Instant;

use super::{assert_like, check, open, summary};

#[test]
fn records_come_in_many_shapes() {
    check(
        &[],
        &[
            ("{'action':'Clear'}\n{'action':'Clear'}", "1:Clear; 2:Clear"),
            ("\u{feff}{'action':'Clear'}\r\n\r\n  \n{ 'action':'Clear'} \r\n", "1:Clear; 4:Clear"),
            ("[INFO] s{id=1} {} {'action':'Clear'}\n[{main}] {'action':'Clear'}\n", "1:Clear; 2:Clear"),
            ("[{main}] {'action':'Clear'}\n", "1:Clear"),
            ("{\n 'action': 'Clear',\n 'x': '}\\''\n}\n12:00 {\n 'action':'Clear'\n}", "1:Clear; 5:Clear; ignored x"),
            ("{'state':{'total':1}\n,'action':'Clear'}\n", "1:Clear total=1"),
            ("\n[{'action':'Clear'},{'action':'Clear'},\n{\n'action':'Clear'}\n]\n\n", "2:Clear; 2:Clear; 3:Clear"),
        ],
    );
}

#[test]
fn damage_is_an_error_after_the_good_events() {
    check(
        &[],
        &[
            ("", "error 0: the log has no event"),
            ("[]", "error 1:"),
            ("hello\n", "error 1: ~--skip-text"),
            ("{'action':'Clear'}\n{'action':'Cl", "1:Clear; error 2: the record is cut short --allow-cut-end"),
            ("{'action':'Clear',\n{'action':'Clear'}\n{'action':'Clear'}\n", "error 1: the record is cut short"),
            ("{'state':{'total':1}\n{'action':'Clear'}\n", "error 1: the record is cut short"),
            ("{'action':'Clear'} ok\n", "error 1: there is text after"),
            ("{'action':'Clear'}{'action':'Clear'}\n{'action':'Clear'}\n", "error 1: there is text after"),
            ("{'action':Clear}\n", "error 1: the record is not valid JSON"),
            ("[{'action':'Clear'}", "1:Clear; error 1: the array is not closed"),
            ("[{'action':'Clear'},]", "1:Clear; error 1: the array must go on with an object"),
            ("[{'action':'Clear'}]\n{'action':'Clear'}", "1:Clear; error 2: a record follows the array"),
        ],
    );
}

#[test]
fn skip_text_skips_only_text() {
    check(
        &["--skip-text"],
        &[
            ("fn f() {\nmap: {}\n{'action':'Clear'}\n[done]", "3:Clear; text 3"),
            ("only text\n", "text 1; error 0: the log has no event"),
            ("x {'action':'Cl\n{'action':'Clear'}\n", "error 1:"),
            ("{'action':'Clear'} done\n", "error 1: there is text after"),
            ("{'action':'Clear'}\n{\0'\0a\0\n", "1:Clear; error 2: the log is in UTF-16"),
        ],
    );
}

#[test]
fn only_the_end_may_be_cut() {
    let last = "12:00 {'action':'Ring','args':[-1.0e+1],'state':{'queue':[true,null,'é\\u00e9']}}".replace('\'', "\"");
    for length in 1..last.len() {
        let log = [b"{\"action\":\"Clear\"}\n", &last.as_bytes()[..length]].concat();
        assert_like(&summary(open(&["--allow-cut-end"], io::Cursor::new(log))), "1:Clear; cut 2", &length.to_string());
    }
    check(
        &["--allow-cut-end"],
        &[
            ("{'action':'Clear'}\n{'action':'Cl\n\n", "1:Clear; cut 2"),
            ("{\n'action':'Clear'\n}\n{\n'action':", "1:Clear; cut 4"),
            ("[{'action':'Clear'},\n{'act", "1:Clear; cut 2"),
            ("[{'action':'Clear'},", "1:Clear; cut 1"),
            ("{'action':'Cl", "cut 1; error 0: the log has no event"),
            ("{'action':'Cl\n{'action':'Clear'}\n", "error 1:"),
            ("{'action':'Clear'}\n{'state':\n{'action':'Clear'}\n", "1:Clear; error 2:"),
            ("{'action':'Clear'}\n{'action':oops", "1:Clear; error 2:"),
        ],
    );
}

#[test]
fn limits_and_encodings_are_named() {
    let read = |reader: Box<dyn Read + Send>| summary(open(&[], reader));
    assert_like(&read(Box::new(io::repeat(b'x'))), "error 1: ~limit of 64 MiB", "an endless line");
    assert_like(&read(Box::new(&b"\xff\xfe{\0\"\0"[..])), "error 1: the log is in UTF-16", "UTF-16");
    assert_like(&read(Box::new(&b"{\"action\":\"\xe9\"}"[..])), "error 1: the record is not UTF-8", "Latin-1");
    let deep = format!("{{'state':{{'queue':{}{}}}}}", "[".repeat(5000), "]".repeat(5000));
    check(&[], &[(&deep, "error 1: the record nests more than 100")]);
    check(&["--map", "."], &[(&deep, "error 1: the record nests more than 100")]);
}

#[test]
fn a_live_pipe_gives_each_event_at_once() {
    for flags in [&[][..], &["--map", "."], &["--map", "foreach inputs as $x (0; .; $x)"]] {
        let (reader, mut writer) = io::pipe().unwrap();
        let mut stream = open(flags, reader);
        // Enough rounds for reading to move to its own thread.
        for line in 1..=2000 {
            writer.write_all(b"{\"action\":\"Clear\"}\n").unwrap();
            assert_eq!(stream.next_batch().unwrap().unwrap().origin(0).line, line);
        }
        stream.set_deadline(Some(Instant::now()));
        assert!(stream.next_batch().is_err_and(|error| error.is_limit));
    }
}
