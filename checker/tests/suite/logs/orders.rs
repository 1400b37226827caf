use std::io::Cursor;

use super::{check_together, open, read_files};

#[test]
fn files_merge_by_a_field() {
    let at = |stamps: &[&str]| stamps.iter().map(|t| format!("{{'action':'Clear','t':{t}}}\n")).collect::<String>();
    let ring = |stamp: &str| format!("{{'action':'Ring','t':{stamp}}}\n");
    check_together(
        &["--merge-by", "/t"],
        &[
            (&[&at(&["-1.5", "0.02", "1e1"]), &ring("-1.25")], "1:Clear; 1:Ring; 2:Clear; 3:Clear; ignored t"),
            (&[&at(&["9007199254740993"]), &ring("9007199254740992.5")], "1:Ring; 1:Clear; ignored t"),
            (&[&at(&["'2026-01-01T09:30:00Z'"]), &ring("'2026-01-01T10:00:00.5+01:00'")], "1:Ring; 1:Clear; ignored t"),
            (
                &[&at(&["1", "1", "2", "2", "3"]), &ring("2.0")],
                "1:Clear; 2:Clear; <3:Clear 4:Clear | 1:Ring>; 5:~ignored t",
            ),
            (
                &[&ring("1"), "{'constants':{'Prices':1}}\n{'action':'Init','t':1}"],
                "Prices==1; 2:Initial; 1:Ring; ignored t",
            ),
            (&[&at(&["2", "1"])], "1:Clear; ignored t; error 2: `/t` goes back"),
            (&[&at(&["1", "null"])], "1:Clear; ignored t; error 2: the record has no `/t`"),
            (&[&at(&["1"]), "{'action':'Nope','t':1}"], "ignored t; error 1:"),
            (&[&at(&["'soon'"])], "error 1: ~neither a number nor"),
            (&[&at(&["1"]), &ring("'2026-01-01T10:00:00Z'")], "error 1: numbers and times are mixed"),
        ],
    );
}

#[test]
fn every_rfc_3339_time_has_its_place() {
    let times = [
        "0000-01-01T00:00:00Z",
        "1969-12-31t23:59:59.5z",
        "1970-01-01 00:00:00-00:00",
        "2016-12-31T23:59:59.9999999991Z",
        "2016-12-31T23:59:59.99999999911Z",
        "2016-12-31T15:59:60-08:00",
        "2016-12-31T23:59:60.7Z",
        "2017-01-01T00:20:00+00:20",
        "9999-12-31T23:59:59Z",
    ];
    let at = |action: &str, time: &str| format!("{{'action':'{action}','t':'{time}'}}");
    for pair in times.windows(2) {
        let logs = [&at("Clear", pair[1])[..], &at("Ring", pair[0])];
        check_together(&["--merge-by", "/t"], &[(&logs, "1:Ring; 1:Clear; ignored t")]);
    }
    for time in ["2026-05-01T10:00:00", "2026-05-01", "2026-02-30T10:00:00Z", "2026-05-01T10:00:00.Z"] {
        check_together(&["--merge-by", "/t"], &[(&[&at("Clear", time)], "error 1: ~nor an RFC 3339 time")]);
    }
}

#[test]
fn a_tie_stays_whole_across_chunks() {
    let log = |name| {
        (name, (0..20_000).map(|n| format!("{{\"a\":\"Clear\",\"t\":{}}}\n", n / 5000)).collect::<String>().into())
    };
    let read = read_files(&["--merge-by", "/t", "--map", "{action: .a}"], &[log("a"), log("b")], &["a", "b"]);
    assert_eq!([" | ", "<", ":Clear"].map(|part| read[0].matches(part).count()), [4, 4, 40_000]);
}

#[test]
fn concurrent_events_are_cut_into_batches() {
    check_together(
        &["--concurrent"],
        &[
            (&["{'action':'Clear'}\n{'action':'Join'}", "{'action':'Ring'}"], "<1:Clear 2:Join | 1:Ring>"),
            (&["{'action':'Clear'}", "{'action':'Init'}\n{'action':'Ring'}"], "1:Initial; <1:Clear | 2:Ring>"),
            (&["{'action':'Ring','Clock':{'a':3,'b':2}}\n{'action':'Join','clock':{'a':1}}"], "2:Join; 1:Ring"),
            (&["{'action':'Ring','start':3}", "{'action':'Join','start':1,'end':2}"], "1:Join; 1:Ring"),
            (&["{'action':'Ring','start':3,'clock':[1]}", "{'action':'Join','end':2,'clock':[0,1]}"], "1:Join; 1:Ring"),
            (&["{'action':'Ring','start':2}", "{'action':'Join','start':1,'end':2}"], "<1:Join | 1:Ring>"),
            (
                &["{'action':'Ring','start':3}\n{'action':'Join','end':2}"],
                "error 2: this event must come before itself",
            ),
            (&["{'action':'Ring','start':3,'end':2}"], "error 1: the event's `end` is before"),
            (&["{'action':'Ring'}\n{'action':'Init'}"], "1:Ring; error 2: only the first"),
            (&["{'action':'Init'}", "{'action':'Init'}"], "1:Initial; error 1: only the first"),
            (&["{'action':'Ring','clock':4}"], "error 1: `clock` must be a vector clock"),
            (&["{'action':'Ring'}", "{'a"], "error 1: the record is cut short"),
        ],
    );
    check_together(
        &["--concurrent", "--map", "{action: .a[], clock: [1]}"],
        &[(&["{'a':['Ring','Join']}"], "1:Ring; 1:Join")],
    );
}

struct Stamped {
    process: u8,
    clock: Option<[u8; 3]>,
    interval: (u8, u8),
}

/// `order[a][b]` says that `a` comes before `b`.
fn closed(mut order: Vec<Vec<bool>>) -> Vec<Vec<bool>> {
    for via in 0..order.len() {
        let onward = order[via].clone();
        for row in order.iter_mut().filter(|row| row[via]) {
            row.iter_mut().zip(&onward).for_each(|(known, &new)| *known |= new);
        }
    }
    order
}

fn by_definition(events: &[Stamped]) -> Vec<Vec<bool>> {
    let precedes = |a: usize, b: usize| match (events[a].clock, events[b].clock) {
        _ if events[a].interval.1 < events[b].interval.0 => true,
        (Some(x), Some(y)) => x != y && x.iter().zip(y).all(|(x, y)| *x <= y),
        _ => a < b && events[a].process == events[b].process,
    };
    closed((0..events.len()).map(|a| (0..events.len()).map(|b| precedes(a, b)).collect()).collect())
}

/// The order that the batches stand for, or `None` for an error.
fn as_read(events: &[Stamped]) -> Option<Vec<Vec<bool>>> {
    let line = |Stamped { process, clock, interval: (start, end) }: &Stamped| {
        format!(
            "{}\n",
            serde_json::json!({"action": "Clear", "process": process, "clock": clock, "start": start, "end": end})
        )
    };
    let mut stream = open(&["--concurrent"], Cursor::new(events.iter().map(line).collect::<String>()));
    let (mut order, mut earlier) = (vec![vec![false; events.len()]; events.len()], Vec::<usize>::new());
    while let Some(batch) = stream.next_batch().ok()? {
        let lines: Vec<_> = (0..batch.events.len()).map(|index| batch.origin(index).line as usize - 1).collect();
        let whole = vec![(0..lines.len() as u32).collect()];
        let chains = batch.order.as_ref().map_or(&whole, |order| &order.chains);
        let mut edges: Vec<_> = chains.iter().flat_map(|chain| chain.windows(2).map(|two| (two[0], two[1]))).collect();
        for (index, after) in (0..).zip(batch.order.iter().flat_map(|order| &order.after)) {
            edges.extend(after.iter().map(|&(chain, count)| (chains[chain as usize][count as usize - 1], index)));
        }
        for (a, b) in edges {
            assert!(a < b, "the events are sorted");
            order[lines[a as usize]][lines[b as usize]] = true;
        }
        earlier.iter().for_each(|&a| lines.iter().for_each(|&b| order[a][b] = true));
        earlier.extend(lines);
    }
    assert_eq!(earlier.len(), events.len());
    Some(closed(order))
}

#[test]
fn batches_stand_for_exactly_the_defined_order() {
    for seed in 0..3000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (share_with_clock, count) = ([0.0, 0.3, 1.0][seed as usize % 3], random.u8(1..14));
        let event = |index: u8| {
            let (start, clock) = (index + random.u8(..4), [(); 3].map(|()| index / 2 + random.u8(..3)));
            let clock = (random.f64() < share_with_clock).then_some(clock);
            Stamped { process: random.u8(..4), clock, interval: (start, start + random.u8(..4)) }
        };
        let events: Vec<_> = (0..count).map(event).collect();
        let expected = Some(by_definition(&events)).filter(|order| (0..order.len()).all(|a| !order[a][a]));
        assert_eq!(as_read(&events), expected, "seed {seed}");
    }
}

#[test]
fn a_misspelt_key_does_not_loosen_the_order() {
    let is_refused = |keys: &str| {
        let line = format!(r#"{{"action":"Stuttering",{keys}}}"#);
        super::summary(super::open(&["--concurrent"], std::io::Cursor::new(line))).contains("one edit away")
    };
    for keys in [r#""strat":1,"end":2"#, r#""start":1,"ends":2"#, r#""clocks":{"a":1}"#] {
        assert!(is_refused(keys), "{keys}");
    }
    for keys in [r#""lock":"held""#, r#""send":1"#, r#""clock":[1],"lock":[2]"#] {
        assert!(!is_refused(keys), "{keys}");
    }
}
