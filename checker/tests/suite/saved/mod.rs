//! `--save-state` and `--resume`.

use serde_json::Value;

use crate::program::Folder;

const SPEC: &str = include_str!("Tally.tla");
const HEADER: &str = "{\"constants\": {\"Users\": [\"u1\", \"u2\"]}}\n";
const ADD: &str = "{\"action\": \"Add\", \"args\": [\"u1\"]}\n";
const RESET: &str = "{\"action\": \"Reset\"}\n";

fn total(total: u32) -> String {
    format!("{{\"action\": \"Stuttering\", \"state\": {{\"total\": {total}}}}}\n")
}

/// With `saved`, which leaves the totals 3 and 4, and 5 and 6 with `Small` broken.
fn folder() -> Folder {
    let folder = Folder::with(&[
        ("Tally.tla", SPEC),
        ("Tally.cfg", include_str!("Tally.cfg")),
        ("first", &(HEADER.to_owned() + &ADD.repeat(3))),
        ("second", &total(4)),
    ]);
    folder.check("check Tally.tla first --save-state saved", 0, "accepted");
    folder
}

/// The verdict, and how many events were matched.
fn verdict(folder: &Folder, arguments: &str) -> (String, u64) {
    let output = folder.command(&format!("check Tally.tla --format json {arguments}")).output().unwrap();
    let log = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["logs"][0];
    (log["verdict"].as_str().unwrap().to_owned(), log["events"].as_u64().unwrap())
}

#[test]
fn a_log_cut_anywhere_gets_the_verdict_of_the_whole() {
    let (folder, mut random, mut seen) = (folder(), fastrand::Rng::with_seed(1), std::collections::BTreeSet::new());
    for round in 0..30 {
        let flags = if round % 3 == 0 { "--hidden Reset" } else { "" };
        let mut events = vec![ADD.to_owned(); 3];
        events.extend(
            (0..3).map(|_| [ADD.to_owned(), RESET.to_owned(), total(random.u32(..7))][random.usize(..3)].clone()),
        );
        folder.write("whole", &(HEADER.to_owned() + &events.concat()));
        let whole = verdict(&folder, &format!("whole {flags}"));
        for cut in 1..events.len().min(whole.1 as usize + 1) {
            folder.write("first", &(HEADER.to_owned() + &events[..cut].concat()));
            folder.write("second", &events[cut..].concat());
            folder.check(&format!("check Tally.tla first --save-state saved {flags}"), 0, "");
            let (verdict, matched) = verdict(&folder, &format!("second --resume saved {flags}"));
            assert_eq!((verdict, matched + cut as u64), whole, "cut at {cut} of {events:?} {flags}");
        }
        seen.insert(whole.0);
    }
    assert_eq!(Vec::from_iter(seen), ["accepted", "rejected", "violated"]);
}

/// `version-1.json` is never written again: it is what users have on their disks.
#[test]
fn the_first_version_still_opens() {
    let folder = folder();
    folder.write("saved", include_str!("version-1.json"));
    for (log, expected) in [(total(3) + ADD, "accepted"), (total(5), "violated"), (total(2), "rejected")] {
        folder.write("second", &log);
        assert_eq!(verdict(&folder, "second --resume saved").0, expected);
    }
}

#[test]
fn a_resumed_log_can_restore_an_initial_value() {
    let update = |op, args| format!(r#"{{"event": "Next", "x": [{{"op": "{op}", "path": [], "args": {args}}}]}}"#);
    let folder = Folder::with(&[
        ("Flip.tla", "---- MODULE Flip ----\nVARIABLE x\nInit == x = TRUE\nNext == x' = ~x\n===="),
        ("first", &update("Update", "[false]")),
        ("second", &update("Init", "[]")),
    ]);
    folder.check("check Flip.tla first --input updates --save-state saved", 0, "accepted");
    folder.check("check Flip.tla second --input updates --resume saved", 0, "accepted");
}

#[test]
fn only_the_same_model_resumes() {
    let reindented = SPEC.replace("Add(u) == /\\", "Add(u) ==   \\* Anyone.\n /\\").replace("          /\\", " /\\");
    for (file, text, flags, status, mention) in [
        ("Tally.tla", reindented, "", 0, "accepted"),
        ("Tally.tla", SPEC.replace("1..2 :", "1..3 :"), "", 2, "a module has changed"),
        ("Tally.tla", SPEC.replace("/\\ UNCHANGED odd\nReset", "  /\\ UNCHANGED odd\nReset"), "", 2, "has changed"),
        ("Tally.cfg", "CONSTANT Nobody = Nobody".to_owned(), "", 2, "no longer checked"),
        ("second", HEADER.replace("\"u1\", \"u2\"", "\"u2\", \"u1\"") + &total(4), "", 0, "accepted"),
        ("second", HEADER.replace("u2", "u3") + &total(4), "", 2, "other constants"),
        ("second", "{\"action\": \"Init\"}".to_owned(), "", 2, "initial state"),
        ("second", total(4), "--const Users={\"u1\",\"u2\"}", 0, "accepted"),
        ("second", total(4), "--const Users={}", 2, "other constants"),
        ("second", total(4), "--const Limit=9", 2, "overridden"),
        ("second", total(4), "--init total=1/\\odd=1", 2, "initial predicate"),
        ("second", total(4), "--next Reset", 2, "next-state action"),
        ("second", total(4), "--invariant total>0", 0, "in earlier logs"),
        ("second", total(4), "--invariant total>4", 1, "total>4"),
    ] {
        let folder = folder();
        folder.write(file, &text);
        folder.check(&format!("check Tally.tla second --resume saved {flags}"), status, mention);
    }
}

#[test]
fn a_damaged_file_is_an_error() {
    let folder = folder();
    let saved = folder.read("saved");
    for (text, mention) in [
        (saved[..saved.len() / 2].to_owned(), "damaged"),
        (String::new(), "damaged"),
        (saved.replace("{\"int\":\"3\"}", "{\"int\":\"2\"}"), "checksum"),
        (saved.replace("\"version\":1", "\"version\":99"), "version 99"),
        (total(4), "not a saved state"),
    ] {
        folder.write("damaged", &text);
        folder.check("check Tally.tla second --resume damaged", 2, mention);
    }
}

#[test]
fn a_run_that_fails_saves_nothing() {
    let folder = folder();
    folder.write("bad", &total(9));
    folder.write("open", &(HEADER.to_owned() + "{\"state\": {\"Small\": true}}"));
    let files = || ["saved", "first", "Tally.tla"].map(|name| folder.read(name));
    let before = files();
    for (arguments, status, mention) in [
        ("bad --resume saved --save-state saved", 1, "bad"),
        ("open --next total'\\in(Nat)/\\odd'=odd --save-state saved", 3, "nothing is saved"),
        ("first --save-state first", 2, "it is an input"),
        ("first --save-state Tally.tla", 2, "it is an input"),
        ("second --resume saved --report json=saved", 2, "it is an input"),
        ("first second --save-state saved", 2, "--join"),
        ("first second --resume saved", 2, "--join"),
        ("second --resume saved --from-snapshot", 2, "cannot be used with"),
    ] {
        folder.check(&format!("check Tally.tla {arguments}"), status, mention);
        assert!(files() == before, "{arguments}");
    }
    folder.check("check Tally.tla second --resume saved --save-state saved", 0, "accepted");
    folder.write("second", &total(3));
    folder.check("check Tally.tla second --resume saved", 1, "event 1");
}
