//! Every shell example in the documentation does what its page says.
//!
//! A command exits with 0 unless it ends in `# exits with N`. A `text` block is part of what the `sh` block before it
//! prints, and a `json` block is saved as `run.ndjson`.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use walkdir::WalkDir;

use crate::program::{Folder, expect};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// A block ends at a command that starts like this, since it builds the project or needs the network, Java or Maven.
const NOT_RUN: &[&str] = &["cargo ", "git clone ", "export TLA2TOOLS_JAR=", "DECATON_CLASSPATH="];

/// A page ends at a command that needs one of these, unless it is installed. `.ci/run` sees that they are.
const OPTIONAL: &[&str] = &["python3", "parallel", "man"];

/// The language and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

fn shell(folder: &Folder, command: &str) -> Command {
    let programs = Path::new(env!("CARGO_BIN_EXE_tlatrace")).parent().unwrap();
    let mut shell = Command::new("bash");
    shell.args(["-o", "pipefail", "-c", command]).current_dir(folder.path("")).stdin(Stdio::null());
    shell.env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap())).env("HOME", folder.path(""));
    shell
}

/// Runs the examples of a page, in a folder that stands for the repository's root. Gives the number of commands run.
fn check(page: &Path) -> usize {
    let folder = Folder::with(&[]);
    for name in ["examples", "fixtures", "specs"] {
        std::os::unix::fs::symlink(Path::new(ROOT).join(name), folder.path(name)).unwrap();
    }
    let is_missing =
        |program: &str| !shell(&folder, &format!("command -v {program}")).output().unwrap().status.success();
    let (mut count, mut printed) = (0, None::<String>);
    for (language, text) in blocks(&fs::read_to_string(page).unwrap()) {
        match (language, printed.take()) {
            ("json", _) => folder.write("run.ndjson", &format!("{text}\n")),
            ("text", Some(printed)) => assert!(printed.contains(text), "{page:?} shows\n{text}\nnot\n{printed}"),
            ("sh", _) => {
                let script = text.replace("\\\n", "").replace("|\n", "|").replace("cargo run --release --", "tlatrace");
                for command in script.lines().take_while(|line| !NOT_RUN.iter().any(|start| line.starts_with(start))) {
                    if command.split(' ').any(|word| OPTIONAL.contains(&word) && is_missing(word)) {
                        eprintln!("SKIPPED, for want of a program: {page:?} from {command}");
                        return count;
                    }
                    let status = command.split_once("# exits with ").map_or(0, |(_, status)| status.parse().unwrap());
                    *printed.get_or_insert_default() += &expect(&mut shell(&folder, command), status, "");
                    count += 1;
                }
            }
            _ => {}
        }
    }
    count
}

#[test]
fn the_readme() {
    assert!(check(&Path::new(ROOT).join("README.md")) > 0);
}

#[test]
fn every_other_page() {
    for name in ["docs", "examples", "fixtures"] {
        let files = WalkDir::new(Path::new(ROOT).join(name)).into_iter().map(|entry| entry.unwrap().into_path());
        let count: usize = files.filter(|path| path.extension() == Some("md".as_ref())).map(|page| check(&page)).sum();
        println!("{name}: {count} commands");
        assert!(count > 0, "no command in {name}");
    }
}
