//! `--shard K/N`: which traces one machine checks.

use std::path::Path;
use std::str::FromStr;

use flate2::Crc;
use tlatrace::log::Trace;
use tlatrace::outcome::Shard;
use tlatrace_evaluator::spec::Spec;

/// Part `index` of `count`, from 1.
#[derive(Clone, Copy)]
pub struct Part {
    index: usize,
    count: usize,
}

impl FromStr for Part {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("expected K/N with K from 1 to N, such as 2/4"),
        }
    }
}

impl Part {
    /// Keeps this part's traces. `settings` describes the options that can change a verdict.
    pub fn select(self, traces: &mut Vec<Trace>, spec: &Spec, settings: &str) -> Shard {
        let mut digest = Crc::new();
        let mut add = |text: &str| {
            // Line ends are the checkout's choice, and may differ between machines.
            text.lines().for_each(|line| digest.update(line.as_bytes()));
            digest.update(&[0]);
        };
        add(settings);
        spec.sources.files().for_each(|file| add(spec.sources.text(file)));
        // So may the folder that the logs are in.
        traces.iter().for_each(|trace| add(&Path::new(trace.name()).file_name().unwrap_or_default().to_string_lossy()));

        let Self { index, count } = self;
        let shard = Shard { index, count, traces: traces.len(), run: format!("{:08x}", digest.sum()) };
        *traces = std::mem::take(traces).into_iter().skip(index - 1).step_by(count).collect();
        shard
    }
}
