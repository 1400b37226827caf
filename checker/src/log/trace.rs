//! Which traces there are, and the stages that each is read through.

use std::io::Read;
use std::iter;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tlatrace_evaluator::spec::Spec;

use super::batcher::Batcher;
use super::chunk::{Chunk, Feed, Files, LogFile};
use super::error::LogError;
use super::frame::{Framer, Leniency};
use super::merge::Merger;
use super::options::{Combination, LogOptions, Plan};
use super::source::{self, Source};
use super::split::{self, Part};
use super::stream::Stream;
use super::{document, json};

/// One behaviour's worth of log, which gets one verdict.
pub struct Trace {
    name: String,
    files: Files,
    plan: Arc<Plan>,
    content: Content,
}

enum Content {
    Sources(Vec<Source>),
    Part(Arc<Part>),
    Refused(LogError),
}

/// The traces that the `LOG` arguments stand for, in order of first appearance.
///
/// It fails only for bad options or folders: what is wrong with a file is an error of that file's trace. Nothing is
/// read yet, except under `--split-by`.
pub fn traces(paths: &[PathBuf], options: &LogOptions) -> Result<Vec<Trace>, LogError> {
    let plan = Arc::new(Plan::new(options)?);
    let sources = source::expand(paths)?;
    let traces = match plan.combination {
        Combination::Separate => sources.into_iter().map(|source| Trace::new(vec![source], &plan)).collect(),
        _ => vec![Trace::new(sources, &plan)],
    };
    Ok(traces.into_iter().flat_map(Trace::split).collect())
}

impl Trace {
    /// The one trace that `reader` holds. Bad options are an error of the trace, and so is `split_by`.
    pub fn from_reader(name: impl Into<String>, reader: Box<dyn Read + Send>, options: &LogOptions) -> Trace {
        Trace::from_source(Source::Reader(name.into(), reader), options)
    }

    /// Likewise for a log in memory, which can be read again.
    pub fn from_bytes(name: impl Into<String>, bytes: Arc<[u8]>, options: &LogOptions) -> Trace {
        Trace::from_source(Source::Bytes(name.into(), bytes), options)
    }

    fn from_source(source: Source, options: &LogOptions) -> Trace {
        let sources = vec![source];
        let refusal = match Plan::new(options) {
            Ok(plan) if plan.split_by.is_none() => return Trace::new(sources, &Arc::new(plan)),
            Ok(_) => LogError::new("a reader is one trace, so it cannot be split"),
            Err(error) => error,
        };
        Trace { content: Content::Refused(refusal), ..Trace::new(sources, &Arc::default()) }
    }

    fn new(sources: Vec<Source>, plan: &Arc<Plan>) -> Trace {
        let files: Files =
            sources.iter().map(Source::name).map(|path| LogFile { kind: plan.kind_of(&path), path }).collect();
        let name = match &*files {
            [first, .., last] if files.len() > 3 => format!("{} + ... + {}", first.path, last.path),
            _ => files.iter().map(|file| file.path.as_str()).collect::<Vec<_>>().join(" + "),
        };
        Trace { name, files, plan: plan.clone(), content: Content::Sources(sources) }
    }

    /// What reports call it: a path, `a + b` for several files, and `path#value` for a part of one.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether its events are edits, which may refer to the behaviour's first state.
    pub fn has_edits(&self) -> bool {
        self.plan.input == Some(super::InputKind::Updates)
    }

    /// The same trace, to read once more. `None` for a pipe.
    pub fn again(&self) -> Option<Trace> {
        let content = match &self.content {
            Content::Sources(sources) => Content::Sources(sources.iter().map(Source::again).collect::<Option<_>>()?),
            Content::Part(part) => Content::Part(part.clone()),
            Content::Refused(_) => return None,
        };
        Some(Trace { name: self.name.clone(), files: self.files.clone(), plan: self.plan.clone(), content })
    }

    /// Starts reading. With `read_ahead`, a log that turns out to be long is decoded on a thread of its own.
    pub fn open(self, spec: &'static Spec, read_ahead: bool) -> Stream {
        let (files, plan, abandoned) = (self.files.clone(), self.plan.clone(), Arc::default());
        Stream::new(Batcher::new(self.feed(&abandoned, read_ahead), &files, plan, spec), read_ahead, abandoned)
    }

    fn split(self) -> Vec<Trace> {
        let (name, files, plan) = (self.name.clone(), self.files.clone(), self.plan.clone());
        let Some(pointer) = &plan.split_by else { return vec![self] };
        let trace = |part: Part| {
            let key = part.key.as_deref().map(|key| json::string(key).unwrap_or(key.into()));
            let name = key.map_or_else(|| name.clone(), |key| format!("{name}#{key}"));
            Trace { name, files: files.clone(), plan: plan.clone(), content: Content::Part(Arc::new(part)) }
        };
        split::split(self.feed(&Arc::default(), false), pointer).into_iter().map(trace).collect()
    }

    fn feed(self, abandoned: &Arc<AtomicBool>, has_spare_cores: bool) -> Feed {
        let Trace { files, plan, content, .. } = self;
        let sources = match content {
            Content::Sources(sources) => sources,
            Content::Part(part) => return part.feed(files),
            Content::Refused(error) => return Box::new(iter::once(Chunk::failed(&files, error))),
        };
        let count = sources.len();
        let feeds = sources.into_iter().enumerate().map(|(index, source)| {
            // In the middle of rotated files, a cut line is a lost event.
            let may_be_cut = index + 1 == count || !matches!(plan.combination, Combination::Joined);
            let leniency = Leniency { skip_text: plan.skip_text, allow_cut_end: plan.allow_cut_end && may_be_cut };
            let files = files.clone();
            Box::new(iter::once_with(move || records(source, &files, index, leniency)).flatten()) as Feed
        });
        let feeds: Vec<Feed> = feeds.collect();
        let records: Feed = match &plan.combination {
            Combination::Merged(pointer) => Box::new(Merger::new(feeds, &files, pointer.clone())),
            _ => Box::new(feeds.into_iter().flatten()),
        };
        match &plan.filter {
            Some(filter) => filter.apply(records, &files, abandoned, has_spare_cores),
            None => records,
        }
    }
}

/// Opens one file.
fn records(source: Source, files: &Files, index: usize, leniency: Leniency) -> Feed {
    let LogFile { path, kind } = &files[index];
    let framer = match source.open() {
        Ok(reader) => Framer::new(reader, files, index as u32, leniency),
        Err(error) => {
            return Box::new(iter::once(Chunk::failed(files, LogError::new(format!("cannot read {path}: {error}")))));
        }
    };
    if kind.is_document() { Box::new(framer.flat_map(document::unfold)) } else { Box::new(framer) }
}
