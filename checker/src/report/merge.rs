//! Reads `json` reports back, and puts the shards of a run together.

use serde::Deserialize;

use crate::outcome::{FORMAT_VERSION, Outcome, Problem, Shard};

/// The outcome in the `json` report called `name`. A report of an error gives that error.
pub fn read(name: &str, json: &[u8]) -> Result<Outcome, Problem> {
    #[derive(Deserialize)]
    struct Envelope {
        version: u32,
        error: Option<Problem>,
    }
    let malformed = |error: serde_json::Error| {
        Problem::new(format!("{name} is not a report: {error}"))
            .with_help("`check --format json` or `check --report json=FILE` writes one")
    };
    match serde_json::from_slice(json).map_err(malformed)? {
        Envelope { version: FORMAT_VERSION, error: None } => serde_json::from_slice(json).map_err(malformed),
        Envelope { version: FORMAT_VERSION, error: Some(problem) } => {
            Err(Problem { message: format!("{name} reports an error: {}", problem.message), ..problem })
        }
        Envelope { version, .. } => {
            Err(Problem::new(format!("{name} has format version {version}, and this program reads {FORMAT_VERSION}")))
        }
    }
}

/// The outcome of a whole run, from those of all its shards or from whole runs of one spec. Each comes with its name.
pub fn merge(mut parts: Vec<(String, Outcome)>) -> Result<Outcome, Problem> {
    let Some((first_name, first)) = parts.first() else { return Err(Problem::new("there is no report to merge")) };
    let run =
        |part: &Outcome| (part.spec.clone(), part.shard.as_ref().map(|shard| Shard { index: 0, ..shard.clone() }));
    if let Some((name, _)) = parts.iter().find(|(_, part)| run(part) != run(first)) {
        return Err(Problem::new(format!("{first_name} and {name} are from different runs"))
            .with_help("every shard needs the same spec, options and logs, and the same N in `--shard K/N`"));
    }
    let mut whole = Outcome::new(&first.spec, Vec::new());
    whole.require_coverage = parts.iter().any(|(_, part)| part.require_coverage);
    if let Some(Shard { count, traces, .. }) = first.shard {
        parts.sort_by_key(|(_, part)| index(part));
        ensure_complete(&parts, count, traces)?;
        let mut shards: Vec<_> = parts.into_iter().map(|(_, part)| part.logs.into_iter()).collect();
        whole.logs = (0..traces).filter_map(|position| shards[position % count].next()).collect();
    } else {
        whole.logs = parts.into_iter().flat_map(|(_, part)| part.logs).collect();
    }
    if whole.logs.is_empty() {
        return Err(Problem::new("the reports hold no log"));
    }
    Ok(whole)
}

fn index(part: &Outcome) -> usize {
    part.shard.as_ref().map_or(0, |shard| shard.index)
}

/// `parts` is sorted by index.
fn ensure_complete(parts: &[(String, Outcome)], count: usize, traces: usize) -> Result<(), Problem> {
    if let Some([(one, part), (other, _)]) = parts.windows(2).find(|pair| index(&pair[0].1) == index(&pair[1].1)) {
        return Err(Problem::new(format!("shard {}/{count} is repeated: it is in {one} and in {other}", index(part))));
    }
    for (name, part) in parts {
        let index = index(part);
        if !(1..=count).contains(&index) || part.logs.len() != (index - 1..traces).step_by(count).len() {
            return Err(Problem::new(format!("{name} does not hold the logs of shard {index}/{count}")));
        }
    }
    let is_missing = |wanted: &usize| parts.binary_search_by_key(wanted, |(_, part)| index(part)).is_err();
    match (1..=count).find(is_missing) {
        Some(missing) => Err(Problem::new(format!("shard {missing}/{count} is missing"))
            .with_help(format!("the reports cover {} of the {count} shards", parts.len()))),
        None => Ok(()),
    }
}
