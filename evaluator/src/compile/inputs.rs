//! Everything that a spec is compiled from, parsed: the cfg, the flags and the modules.

use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashMap;
use tlatrace_parser::ast::{self, Name};
use tlatrace_parser::config::Config;
use tlatrace_parser::{Diagnostic, Sources, Span, parse_config, parse_expression};

use super::Result;
use super::load::{only, read, read_required, section};
use super::resolve::Overrider;
use crate::spec::{ConfigChoice, SpecOptions};

/// The cfg and the flags.
#[derive(Default)]
pub struct Settings {
    pub config: Config,
    pub constants: Vec<(Name, ast::Expr)>,
    pub init: Option<ast::Expr>,
    pub next: Option<ast::Expr>,
    pub invariants: Vec<ast::Expr>,
    pub nulls: Vec<ast::Expr>,
    pub expression: Option<ast::Expr>,
    /// The words of the cfg's values and of `--const`.
    pub constant_words: Vec<String>,
    /// The words of the other flags.
    pub flag_words: Vec<String>,
    /// Their string literals.
    pub flag_strings: Vec<String>,
}

impl Settings {
    pub fn parse(options: &SpecOptions, sources: &mut Sources) -> Result<Self> {
        let file = match (&options.config, &options.path) {
            (ConfigChoice::File(path), _) => Some(read_required(path, options, sources)?),
            (ConfigChoice::Beside, Some(path)) => read(&path.with_extension("cfg"), options, sources)?,
            _ => None,
        };
        let mut settings = Self::default();
        if let Some(file) = file {
            let text = sources.text(file);
            let parsed = parse_config(file, &only(text, config_range(text, Path::new(sources.path(file)))))?;
            (settings.config, settings.constant_words) = (parsed.tree, parsed.words);
        }
        for text in &options.constants {
            settings.parse_constant(text, sources)?;
        }
        let mut parse = |flag: &str, text: &String| {
            let parsed = parse_expression(sources.add(flag, text), text)?;
            settings.flag_words.extend(parsed.words);
            settings.flag_strings.extend(parsed.strings);
            Ok(parsed.tree)
        };
        settings.init = options.init.as_ref().map(|text| parse("--init", text)).transpose()?;
        settings.next = options.next.as_ref().map(|text| parse("--next", text)).transpose()?;
        settings.invariants =
            options.invariants.iter().map(|text| parse("--invariant", text)).collect::<Result<_>>()?;
        settings.nulls = options.nulls.iter().map(|text| parse("--null", text)).collect::<Result<_>>()?;
        settings.expression = options.expression.as_ref().map(|text| parse("<expression>", text)).transpose()?;
        Ok(settings)
    }

    fn parse_constant(&mut self, text: &str, sources: &mut Sources) -> Result<()> {
        let file = sources.add("--const", text);
        let Some((name, _)) = text.split_once('=').filter(|(name, _)| !name.trim().is_empty()) else {
            return Err(Diagnostic::at(Span { file, start: 0, end: text.len() as u32 }, "--const takes NAME=EXPR"));
        };
        let parsed = parse_expression(file, &only(text, name.len() + 1..text.len())).map_err(|error| {
            let help = error.help.clone();
            error.with_help(
                help.as_deref().unwrap_or("the value is TLA+, quoted for the shell: --const 'Nodes={n1, n2}'"),
            )
        })?;
        let name = Name { text: name.trim().to_string(), span: Span { file, start: 0, end: name.len() as u32 } };
        self.constants.push((name, parsed.tree));
        let is_name = |word: &String| !word.starts_with(|first: char| first.is_ascii_digit());
        self.constant_words.extend(parsed.words.into_iter().filter(is_name).chain(parsed.strings));
        Ok(())
    }

    /// The last part of each name that the cfg or a flag sets.
    pub fn overridden(&self) -> FxHashMap<&str, Overrider> {
        let by_flags = self.constants.iter().map(|(name, _)| (name, Overrider::Flag));
        let by_config = self.config.constants.iter().map(|constant| (&constant.name, Overrider::Config));
        by_flags.chain(by_config).map(|(name, who)| (name.text.rsplit('!').next().unwrap_or_default(), who)).collect()
    }
}

/// Where the cfg is in its file: all of it, unless that is a module with a `---- CONFIG Name ----` section.
fn config_range(text: &str, path: &Path) -> Range<usize> {
    let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".tla"));
    match name.and_then(|name| section(text, 0, "CONFIG", name)) {
        Some(Range { end: start, .. }) => start..text[start..].find("====").map_or(text.len(), |length| start + length),
        None => 0..text.len(),
    }
}
