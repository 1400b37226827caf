use std::io::Write;

use super::{assert_like, check_together, read_files};

const CLEAR: &[u8] = b"{\"action\":\"Clear\"}\n";

#[test]
fn a_folder_gives_its_visible_files_in_natural_order() {
    let files = ["d/10", "d/9", "d/.x", "d/.git/y", "d/9b/1", "d/a"].map(|name| (name, CLEAR.to_vec()));
    let expected = ["d/9", "d/9b/1", "d/10", "d/a"].map(|name| format!("{name} => 1:Clear"));
    assert_eq!(read_files(&[], &files, &["d"]), expected);
    assert_like(&read_files(&[], &files[2..3], &["d"])[0], "error ~holds no log", "only hidden files");
    assert_like(&read_files(&[], &files, &["gone", "d/a"]).join("|"), "gone => error ~|d/a => 1:Clear", "no file");
}

#[test]
fn an_archive_is_read_whole_or_is_an_error() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(CLEAR).unwrap();
    for (name, member) in [("a.gz", gzip.finish().unwrap()), ("a.zst", zstd::encode_all(CLEAR, 0).unwrap())] {
        let whole = member.repeat(2);
        let read = |length: usize| read_files(&["--allow-cut-end"], &[(name, whole[..length].to_vec())], &[name]);
        assert_eq!(read(whole.len()), [format!("{name} => 1:Clear; 2:Clear")]);
        for length in (0..whole.len()).filter(|&length| length != member.len()) {
            assert_like(&read(length)[0], "~error ", &format!("{name} cut at {length}"));
        }
    }
}

#[test]
fn joined_files_are_one_trace() {
    check_together(
        &["--join", "--allow-cut-end"],
        &[
            (&["{'action':'Init'}", "", "{'action':'Clear'}\n{'a"], "1:Initial; 1:Clear; cut 2"),
            (&["{'action':'Clear'}\n{'a", "{'action':'Clear'}"], "1:Clear; error 2:"),
            (&["{'action':'Clear'}", "{'action':'Init'}"], "1:Clear; error 1: only the first"),
            (
                &[
                    "{'constants':{'Clerks':[1,2]}}\n{'action':'Clear'}",
                    "{'constants':{'Clerks':[2,1]}}\n{'action':'Clear'}",
                ],
                "Clerks==~; 2:Clear; 2:Clear",
            ),
            (
                &["{'constants':{'Prices':1}}", "{'constants':{'Prices':2}}"],
                "Prices==1; error 1: ~disagree on `Prices`",
            ),
            (&["{'action':'Clear'}", "{'constants':{'Prices':2}}"], "1:Clear; error 1: `Prices` is set after"),
        ],
    );
    check_together(&["--join", "--concurrent"], &[(&[""], "error give only one of")]);
}

#[test]
fn a_file_splits_into_traces() {
    check_together(
        &["--split-by", "/r/0"],
        &[
            (
                &["{'constants':{'Prices':1}}\n{'action':'Init','r':['x']}\n{'action':'Init','r':[2]}\n\
               {'action':'Clear','r':['\\u0078']}"],
                "Prices==1; 2:Initial; 4:Clear; ignored r && a#2 => Prices==1; 3:Initial; ignored r",
            ),
            (&["{'action':'Clear','r':[1]}\n{'action':'Clear','r':[2]}\n{'a"], "1:Clear; ~error 3: ~ && ~error 3:"),
            (&["{'action':'Clear','r':[1]}\n{'action':'Clear'}"], "1:Clear; ~error 2: the record has no `/r/0`"),
            (&[""], "error 0: the log has no event"),
        ],
    );
    check_together(
        &["--split-by", "/r", "--map", "select(.r) | {action: .a}"],
        &[(&["{'msg':1}\nat {'a':'Clear','r':1}\n{'a':'Init','r':2}"], "2:Clear; silent 1 && a#2 => 3:Initial")],
    );
    let log = "{'action':'Clear','a/~b':[1,2]}";
    check_together(&["--split-by", "/a~1~0b/1"], &[(&[log], "1:Clear; ignored a/~b")]);
    for pointer in ["/a~1~0b/01", "/a~1~0b/+1", "/a~1~0b/-"] {
        check_together(&["--split-by", pointer], &[(&[log], "~error 1: the record has no")]);
    }
    check_together(&["--split-by", "/a~1b~"], &[(&[log], "error --split-by takes a JSON pointer")]);
    check_together(&["--split-by", ".r"], &[(&[""], "error --split-by takes a JSON pointer")]);
}

#[test]
fn long_traces_lose_nothing_when_split() {
    const LINES: usize = 120_000;
    for count in [3, 500] {
        let line = |n: usize| format!("{{\"state\":{{\"total\":{n}}},\"r\":{}}}\n", n % count);
        let files = [("a", (1..=LINES).map(line).collect::<String>().into_bytes())];
        let expected = (1..=count).map(|first| {
            let events: String = (first..=LINES).step_by(count).map(|n| format!("{n}:Any total={n}; ")).collect();
            format!("a#{} => {events}ignored r", first % count)
        });
        assert!(read_files(&["--split-by", "/r"], &files, &["a"]).into_iter().eq(expected));
    }
}
