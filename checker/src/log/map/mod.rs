//! `--map`: a jq filter from raw records to events, on jaq.
//!
//! A filter can compute and nothing else: it is given no module loader, and jaq's library writes nowhere.

mod access;
mod arithmetic;
mod budget;
mod calls;
mod natives;
mod regex;
mod run;
mod text;
mod threads;
mod value;

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use jaq_core::load::{self, Arena, File, Loader};

use self::run::Mapping;
use super::error::{LogError, Problem};

const MAX_FILTER_BYTES: usize = 128 << 10;

/// jaq's parser and compiler recurse, at worst once for each byte of the filter.
const STACK_FOR_EACH_BYTE: usize = 4 << 10;

/// A compiled filter.
#[derive(Clone)]
pub(super) struct Filter {
    program: Arc<jaq_core::Filter<Mapping>>,
    reach: Reach,
}

/// Which records one run of a filter may read.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Reach {
    Own,
    /// It calls `input`.
    Following,
    /// It calls `inputs`, so it runs once and asks for the records, rather than once for each.
    All,
}

impl Filter {
    pub fn load(path: &Path) -> Result<Filter, LogError> {
        let mut code = String::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(2 * MAX_FILTER_BYTES as u64).read_to_string(&mut code))
            .map_err(|error| LogError::new(format!("cannot read {}: {error}", path.display())))?;
        Filter::compile(&path.display().to_string(), code.trim_start_matches('\u{feff}'))
    }

    /// Compiles `code`, which messages call `name`.
    pub fn compile(name: &str, code: &str) -> Result<Filter, LogError> {
        if code.len() > MAX_FILTER_BYTES {
            return Err(LogError::new(format!(
                "the filter is longer than the limit of {} KiB",
                MAX_FILTER_BYTES >> 10
            )));
        }
        let stack = (1 << 20) + code.len() * STACK_FOR_EACH_BYTE;
        // The compiler itself tells what is called: the filter does not compile without it.
        let attempt = |reach| {
            let (as_written, bounded) = (program(code, reach)?, calls::without_tail_calls_on_filters(code));
            let program = if bounded == code {
                as_written
            } else {
                program(&bounded, reach).map_err(|(message, _)| (message, code))?
            };
            Ok(Filter { program: Arc::new(program), reach })
        };
        let least = || attempt(Reach::Own).or_else(|_| attempt(Reach::Following)).or_else(|_| attempt(Reach::All));
        stacker::maybe_grow(stack, stack, least).map_err(|(message, part)| {
            let offset = part.as_ptr().addr().wrapping_sub(code.as_ptr().addr());
            let offset = if offset <= code.len() { offset } else { code.trim_end().len() };
            let start = code[..offset].rfind('\n').map_or(0, |end| end + 1);
            let line = code[start..].lines().next().unwrap_or_default();
            let end = (offset + part.len()).min(start + line.len()).max(offset);
            let number = code[..start].lines().count() as u64 + 1;
            Problem::new(message).at(&code[offset..end]).in_record(name, number, line.as_bytes())
        })
    }
}

/// A message, and the part of the filter that it is about.
type Mistake<'a> = (String, &'a str);

fn program(code: &str, reach: Reach) -> Result<jaq_core::Filter<Mapping>, Mistake<'_>> {
    // jaq's errors borrow from its arena, so they are found again in `code`.
    let mistake = |message: String, part: &str| {
        let start = part.as_ptr().addr().wrapping_sub(code.as_ptr().addr());
        (message, code.get(start..start.saturating_add(part.len())).unwrap_or(&code[code.trim_end().len()..]))
    };
    let unexplained = || ("the filter does not compile".to_owned(), code);
    let unloadable = |errors: load::Errors<&str, ()>| {
        let expected = |what: &str, part| mistake(format!("the filter is not valid jq: expected {what}"), part);
        let first = errors.first().and_then(|(_, error)| match error {
            load::Error::Io(imports) => imports.first().map(|(path, _)| mistake("a filter cannot import".into(), path)),
            load::Error::Lex(errors) => errors.first().map(|(what, part)| expected(what.as_str(), part)),
            load::Error::Parse(errors) => errors.first().map(|(what, part)| expected(what.as_str(), part)),
        });
        first.unwrap_or_else(unexplained)
    };
    let arena = Arena::default();
    let prelude = load::parse(include_str!("prelude.jq"), |parser| parser.defs()).expect("the prelude is valid");
    let loader = Loader::new(jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()).chain(prelude));
    let modules = loader.load(&arena, File { code, path: () }).map_err(unloadable)?;
    load::import(&modules, |_| Err(String::new())).map_err(unloadable)?;
    let natives = natives::all().chain(run::natives(reach));
    jaq_core::Compiler::default().with_funs(natives).compile(modules).map_err(|errors| {
        let first = errors.first().and_then(|(_, undefined)| undefined.first());
        first.map_or_else(unexplained, |(name, kind)| mistake(format!("jq has no {} `{name}`", kind.as_str()), name))
    })
}
