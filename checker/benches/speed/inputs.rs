//! The files that are timed: one run, written in every way that a log can come.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde_json::{Value, json};

use crate::ledger::{self, ACCOUNTS, Step};

/// How many files a run is spread over, and how many runs share a file.
const PARTS: usize = 4;
/// How many events a small log has.
const SMALL: usize = 100;

/// The accounts of the runs that log whole states.
const FEW_ACCOUNTS: usize = 4;

pub fn write_all(folder: &Path, events: usize, events_for_tlc: usize) -> io::Result<()> {
    let write = |name: &str, lines: &mut dyn Iterator<Item = String>| -> io::Result<()> {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        let mut file = BufWriter::new(File::create(path)?);
        for line in lines {
            writeln!(file, "{line}")?;
        }
        file.flush()
    };
    let steps: Vec<Step> = ledger::run(1, ACCOUNTS).take(events).collect();
    let plain = || steps.iter().map(|step| step.event(""));
    let listed = |open: &str, items: &mut dyn Iterator<Item = String>, close: &str| {
        format!("{open}{}{close}", items.collect::<Vec<_>>().join(",\n"))
    };

    write("plain", &mut plain())?;
    write("tenth", &mut plain().take(events / 10))?;
    write("ten", &mut plain().take(10))?;
    let wrong_end = || r#"{"action":"Withdraw","args":[1,1],"state":{"balance[2]":-1}}"#.to_owned();
    write("wrong-end", &mut plain().chain([wrong_end()]))?;
    write("cut", &mut plain().chain([r#"{"action":"Dep"#.into()]))?;
    write("array", &mut [listed("[", &mut plain(), "]")].into_iter())?;
    write("pretty", &mut plain().map(|line| format!("{:#}", line.parse::<Value>().unwrap_or_default())))?;
    write(
        "text",
        &mut plain()
            .enumerate()
            .map(|(at, line)| format!("{}12:00:00 INFO {line}", if at % 10 == 0 { "tick\n" } else { "" })),
    )?;
    write("raw", &mut steps.iter().map(|step| step.raw().to_string()))?;
    write("raw-for-tlc", &mut steps.iter().take(events_for_tlc).map(|step| step.raw().to_string()))?;
    write("plain-for-tlc", &mut plain().take(events_for_tlc))?;
    write("updates", &mut steps.iter().map(|step| step.update().to_string()))?;
    let undelivered = || steps.iter().filter(|step| step.action != "Deliver").map(|step| step.event(""));
    write("undelivered", &mut undelivered())?;
    write("undelivered-wrong-end", &mut undelivered().chain([wrong_end()]))?;
    let snapshot = json!({"state": {"balance": vec![0; ACCOUNTS], "queue": []}}).to_string();
    write("snapshot", &mut [snapshot].into_iter().chain(plain()))?;
    write("nothing-happens", &mut [r#"{"action":"Init"}"#.to_owned()].into_iter())?;

    let states = || ledger::states(FEW_ACCOUNTS, events);
    let action = |at| if at == 0 { r#""action":"Init","# } else { "" };
    write("whole", &mut states().enumerate().map(|(at, state)| format!(r#"{{{}"state":{state}}}"#, action(at))))?;
    let itf = listed(r#"{"vars":["balance","queue"],"states":["#, &mut states().map(|state| state.to_string()), "]}");
    write("whole.itf.json", &mut [itf].into_iter())?;

    for part in 0..PARTS {
        let dealt = || steps.iter().enumerate().skip(part).step_by(PARTS);
        write(&format!("rotated/{part}"), &mut plain().skip(part * events / PARTS).take(events / PARTS))?;
        write(&format!("stamped/{part}"), &mut dealt().map(|(at, step)| step.event(&format!(r#","ts":{at}"#))))?;
        // Each interval overlaps the one before and the one after.
        let interval = |at| format!(r#","start":{},"end":{}"#, 2 * at, 2 * at + 3);
        write(&format!("overlapping/{part}"), &mut dealt().map(|(at, step)| step.event(&interval(at))))?;
    }
    let runs = |step: &Step| (0..PARTS).map(|run| step.event(&format!(r#","run":{run}"#))).collect::<Vec<_>>();
    write("runs", &mut steps.iter().take(events / PARTS).flat_map(runs))?;
    for seed in 0..events / SMALL {
        write(
            &format!("small/{seed}"),
            &mut ledger::run(seed as u64, ACCOUNTS).take(SMALL).map(|step| step.event("")),
        )?;
    }

    let mut gzip = flate2::write::GzEncoder::new(File::create(folder.join("plain.gz"))?, Default::default());
    io::copy(&mut File::open(folder.join("plain"))?, &mut gzip)?;
    gzip.finish()?;
    zstd::stream::copy_encode(File::open(folder.join("plain"))?, File::create(folder.join("plain.zst"))?, 0)
}
