//! `tlatrace tlc`.

use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{env, thread};

use clap::Args;
use tlatrace::check::size;
use tlatrace::outcome::Problem;
use tlatrace::report::{Format, harmless};
use tlatrace::tlc::{self, Console, TlcOptions};
use tlatrace_evaluator::spec::{ConfigChoice, SpecOptions};

use super::model::ModelOptions;
use super::{output, terminal};

/// What becomes of one of TLC's flags.
enum Treatment {
    /// It is this option of ours.
    Option(&'static str),
    /// It changes no result, and takes this many values.
    Ignored(usize),
    Refused,
}

/// TLC's flags, which it reads in any letter case where it is not strict.
fn treatment(flag: &str) -> Option<Treatment> {
    Some(match flag.to_ascii_lowercase().as_str() {
        "-config" => Treatment::Option("--config"),
        "-workers" => Treatment::Option("--workers"),
        "-deadlock" => Treatment::Option("--deadlock"),
        "-continue" => Treatment::Option("--continue"),
        "-difftrace" => Treatment::Option("--difftrace"),
        "-dumptrace" => Treatment::Option("--dump-trace"),
        "-seed" => Treatment::Option("--seed"),
        "-inv" => Treatment::Option("--invariant"),
        "-help" => Treatment::Option("--help"),
        "-modelcheck"
        | "-cleanup"
        | "-nowarning"
        | "-gzip"
        | "-terse"
        | "-view"
        | "-debug"
        | "-tool"
        | "-note"
        | "-notebin"
        | "-nogeneratespecte"
        | "-nogeneratespectebin"
        | "-generatespecte"
        | "nomonolith"
        | "-ea"
        | "-server" => Treatment::Ignored(0),
        "-metadir" | "-fp" | "-fpmem" | "-fpbits" | "-lncheck" | "-checkpoint" | "-coverage" | "-maxsetsize"
        | "-depth" | "-aril" | "-tespecoutdir" | "-suppressmessages" => Treatment::Ignored(1),
        "-simulate" | "-generate" | "-dfid" | "-recover" | "-dump" | "-loadtrace" | "-postcondition" | "-invlevel"
        | "-debugger" | "-userfile" | "-messagesaserrors" => Treatment::Refused,
        _ if flag.starts_with("-X") => Treatment::Ignored(0),
        _ => return None,
    })
}

/// Rewrites TLC's flags, which have one dash, as options that clap reads.
pub fn respell(arguments: &[OsString]) -> Result<Vec<OsString>, Problem> {
    let (mut respelt, mut rest) = (Vec::new(), arguments.iter());
    while let Some(argument) = rest.next() {
        match argument.to_str().and_then(treatment) {
            Some(Treatment::Option(option)) => respelt.push(option.into()),
            Some(Treatment::Ignored(values)) => rest.by_ref().take(values).for_each(drop),
            Some(Treatment::Refused) => return Err(unsupported(argument.display())),
            None if argument == "--" => respelt.extend([argument].into_iter().chain(rest.by_ref()).cloned()),
            None => respelt.push(argument.clone()),
        }
    }
    Ok(respelt)
}

fn unsupported(flag: impl std::fmt::Display) -> Problem {
    Problem::new(format!("TLC's {flag} is not supported")).with_help("`tlatrace tlc --help` lists what is")
}

#[derive(Args)]
#[command(
    args_override_self = true,
    after_help = "TLC's own spellings work too: -config, -workers, -deadlock, -continue, -difftrace, -dumpTrace, -seed \
                  and -inv. Flags that only tune TLC or the JVM are accepted and have no effect."
)]
pub struct Tlc {
    /// The root module; .tla may be left out
    #[arg(value_name = "SPEC.tla")]
    spec: PathBuf,
    /// How many threads explore the model, or auto for one on each core
    #[arg(long, value_name = "N", default_value = "1", value_parser = workers)]
    workers: NonZeroUsize,
    /// Search depth first, as TLC does with its StateDeque queue
    #[arg(long)]
    dfs: bool,
    /// Do not check for deadlock
    #[arg(long)]
    deadlock: bool,
    /// Go on after an invariant or an action property is violated
    #[arg(long = "continue")]
    keep_going: bool,
    /// Show only what each step of a counterexample changes
    #[arg(long)]
    difftrace: bool,
    /// Write the counterexample to a file; the format is json (repeatable)
    #[arg(long, num_args = 2, value_names = ["FORMAT", "FILE"])]
    dump_trace: Vec<OsString>,
    /// Decides the random choices
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    seed: i64,
    /// Give up when the process holds this much memory: megabytes, or a size such as 8GiB [default: two thirds of all]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_memory: Option<u64>,
    /// A Java system property (repeatable)
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    properties: Vec<String>,
    #[command(flatten)]
    model: ModelOptions,
}

/// More threads than this only take memory.
const MAX_WORKERS: usize = 1024;

fn workers(text: &str) -> Result<NonZeroUsize, String> {
    if text.eq_ignore_ascii_case("auto") {
        return Ok(thread::available_parallelism().unwrap_or(NonZeroUsize::MIN));
    }
    let count = text.parse().ok().filter(|count: &NonZeroUsize| count.get() <= MAX_WORKERS);
    count.ok_or_else(|| format!("expected auto, or a number from 1 to {MAX_WORKERS}"))
}

impl Tlc {
    pub fn run(self, inputs: Vec<PathBuf>) -> Result<u8, Problem> {
        let mut model = self.model.options(with_extension(&self.spec, "tla"));
        if let ConfigChoice::File(config) = &mut model.config {
            *config = with_extension(config, "cfg");
            let beside = self.spec.with_file_name(&*config);
            if !config.exists() && beside.exists() {
                *config = beside;
            }
        }
        let defaults = TlcOptions::default();
        let mut options = TlcOptions {
            workers: self.workers,
            allow_deadlock: self.deadlock,
            keep_going: self.keep_going,
            differences: self.difftrace,
            dumps: self.dump_trace.chunks(2).map(|pair| dump(&pair[0], &pair[1])).collect::<Result<_, _>>()?,
            seed: self.seed as u64,
            max_memory: self.max_memory.or(defaults.max_memory),
            ..defaults
        };
        output::ensure_writable(options.dumps.iter().map(PathBuf::as_path), &inputs)?;
        let inherited = env::var("JAVA_TOOL_OPTIONS").unwrap_or_default();
        let inherited = inherited.split_whitespace().filter_map(|option| option.strip_prefix("-D"));
        // Specs assume these properties to make sure that `\cdot` works, and that the search is depth first.
        let queue = self.dfs.then_some("tlc2.tool.queue.IStateQueue=StateDeque");
        let given = inherited.chain(self.properties.iter().map(String::as_str));
        for property in ["tlc2.tool.impl.Tool.cdot=true"].into_iter().chain(given).chain(queue) {
            apply(property, &mut model, &mut options)?;
        }
        let console = Arc::new(Terminal::default());
        let (status, _) = tlc::run(&model, &options, console.clone());
        console.unwritten.get().cloned().map_or(Ok(status as u8), Err)
    }
}

fn with_extension(path: &Path, extension: &str) -> PathBuf {
    if path.extension() == Some(OsStr::new(extension)) || path.is_file() && path.extension().is_some() {
        return path.to_owned();
    }
    let mut longer = path.as_os_str().to_owned();
    longer.push(format!(".{extension}"));
    longer.into()
}

fn dump(format: &OsStr, file: &OsStr) -> Result<PathBuf, Problem> {
    match format.eq_ignore_ascii_case("json") {
        true => Ok(file.into()),
        false => Err(unsupported(format!("-dumpTrace {}", format.display()))),
    }
}

/// Sets a Java system property, and does what it tells TLC to do.
fn apply(property: &str, model: &mut SpecOptions, options: &mut TlcOptions) -> Result<(), Problem> {
    let (name, value) = property.split_once('=').unwrap_or((property, ""));
    match name {
        "tlc2.tool.queue.IStateQueue" => options.depth_first = value == "StateDeque",
        "TLA-Library" => model.libs.extend(env::split_paths(value)),
        "tlc2.TLC.stopAfter" => return Err(unsupported(format!("-D{name}"))),
        "tlc2.tool.impl.Tool.probabilistic" if value == "true" => return Err(unsupported(format!("-D{name}"))),
        _ => {}
    }
    options.properties.push((name.to_owned(), value.to_owned()));
    Ok(())
}

#[derive(Default)]
struct Terminal {
    /// The first failure to write.
    unwritten: OnceLock<Problem>,
}

impl Console for Terminal {
    fn line(&self, text: &str) {
        if let Err(problem) = terminal::print(harmless(&format!("{text}\n"))) {
            self.unwritten.get_or_init(|| problem);
        }
    }

    fn problem(&self, problem: &Problem) {
        output::fail(Format::Human, problem);
    }
}
