//! Reads the program's arguments, with `@FILE` expanded.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use clap::Parser;
use tlatrace::outcome::Problem;
use tlatrace::report::Format;

use super::{Cli, ERROR, output, terminal, tlc, unreadable};

/// The command and the files that its arguments came from; or, once help or an error is printed, the exit status.
pub fn parse() -> Result<(Cli, Vec<PathBuf>), u8> {
    let given: Vec<_> = env::args_os().collect();
    let (arguments, files) = expand(&given).map_err(|problem| output::fail(error_format(&given), &problem))?;
    let cli = Cli::try_parse_from(&arguments).map_err(|error| {
        if error.use_stderr() && error_format(&arguments) == Format::Json {
            let text = error.to_string();
            return output::fail(Format::Json, &Problem::new(text.trim_start_matches("error: ").trim_end()));
        }
        match terminal::written(error.print()) {
            Ok(()) if !error.use_stderr() => 0,
            _ => ERROR,
        }
    })?;
    Ok((cli, files))
}

/// A file's lines are not expanded again, so files do not nest.
fn expand(given: &[OsString]) -> Result<(Vec<OsString>, Vec<PathBuf>), Problem> {
    let (mut arguments, mut files) = (Vec::<OsString>::new(), Vec::new());
    let mut options_ended = false;
    for argument in given {
        // A jq filter may start with a format, such as `@json`.
        let literal = options_ended || arguments.last().is_none_or(|last| last == "--map");
        options_ended |= argument == "--";
        match argument.to_str().and_then(|text| text.strip_prefix('@')).filter(|_| !literal).map(PathBuf::from) {
            Some(path) => {
                arguments.extend(read(&path)?);
                tlatrace_evaluator::inputs::protect(&path);
                files.push(path);
            }
            None => arguments.push(argument.clone()),
        }
    }
    if arguments.get(1).is_some_and(|command| command == "tlc") {
        arguments = tlc::respell(&arguments)?;
    }
    Ok((arguments, files))
}

/// The lines of an `@FILE`, without the blanks that an editor leaves around them.
fn read(path: &Path) -> Result<Vec<OsString>, Problem> {
    let text = fs::read_to_string(path).map_err(|error| unreadable(path, error))?;
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim_ascii).zip(1..);
    let argument = |(line, number): (&str, usize)| match line.split_once([' ', '\t']) {
        Some((option, _)) if option.starts_with("--") && !option.contains('=') => Err(Problem::new(format!(
            "{}:{number}: a line is one argument: put `=` or a line break after `{option}`",
            path.display()
        ))),
        _ => Ok(line.into()),
    };
    lines.filter(|(line, _)| !line.is_empty()).map(argument).collect()
}

/// A program that asks for JSON gets JSON, even when the rest of its arguments make no sense.
fn error_format(arguments: &[OsString]) -> Format {
    let apart = arguments.windows(2).any(|pair| pair[0] == "--format" && pair[1] == "json");
    if apart || arguments.iter().any(|argument| argument == "--format=json") { Format::Json } else { Format::Human }
}
