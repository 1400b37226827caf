//! Finding and parsing the files of a spec.

use std::io::{ErrorKind, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use petgraph::algo::astar;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};
use tlatrace_parser::ast::{self, Name};
use tlatrace_parser::{Diagnostic, FileId, Sources, parse_module};

use super::syntax::Imports;
use super::{Result, grow};
use crate::library;
use crate::spec::SpecOptions;

/// The root module when there is no spec.
const DEFAULT_ROOT: &str = "---- MODULE Standard ----\nEXTENDS Integers, Sequences, FiniteSets, Bags, TLC\n====\n";

/// The longest module or cfg.
const MAX_BYTES: u64 = 16 << 20;

/// A parsed module file.
pub struct File {
    pub module: ast::Module,
    pub words: Vec<String>,
    pub strings: Vec<String>,
    /// It is one of the library's, not the user's.
    pub builtin: bool,
    imports: Imports,
}

/// The root module and all that it imports, in the order in which TLC reads them. That order ranks strings.
///
/// A module that is not found is left out, since the name may yet turn out to be that of a nested module.
#[derive(Default)]
pub struct Files {
    pub all: Vec<File>,
    by_name: FxHashMap<String, usize>,
}

impl Files {
    /// The file that holds this module.
    pub fn get(&self, name: &str) -> Option<&File> {
        self.by_name.get(name).map(|&index| &self.all[index])
    }

    /// Loads the root module of `options` and all that it imports.
    pub fn load(options: &SpecOptions, sources: &mut Sources) -> Result<Self> {
        let mut loader = Loader { options, sources, files: Files::default(), extended: FxHashSet::default() };
        match &options.path {
            Some(path) => {
                let file = read_required(path, options, loader.sources)?;
                loader.add(file, 0, path.file_stem().and_then(|stem| stem.to_str()), false)?
            }
            None => {
                let file = loader.sources.add("<standard modules>", DEFAULT_ROOT);
                loader.add(file, 0, None, true)?
            }
        };
        loader.load_extended(0)?;
        loader.load_instantiated(0, &mut FxHashSet::default())?;
        loader.files.refuse_cycles()?;
        Ok(loader.files)
    }

    /// Every file, each after those that it imports.
    pub fn imports_first(&self) -> impl Iterator<Item = &File> {
        let mut order = Vec::new();
        self.add_after_imports(0, &mut FxHashSet::default(), &mut order);
        order.into_iter().map(|index| &self.all[index])
    }

    fn add_after_imports(&self, index: usize, seen: &mut FxHashSet<usize>, order: &mut Vec<usize>) {
        if seen.insert(index) {
            self.imported(index).for_each(|(imported, _)| grow(|| self.add_after_imports(imported, seen, order)));
            order.push(index);
        }
    }

    /// The files that one file imports, and where it names each.
    fn imported(&self, index: usize) -> impl Iterator<Item = (usize, &Name)> {
        let Imports { extended, instantiated, .. } = &self.all[index].imports;
        extended.iter().chain(instantiated).filter_map(|name| Some((*self.by_name.get(&name.text)?, name)))
    }

    fn refuse_cycles(&self) -> Result<()> {
        let mut graph = DiGraphMap::<usize, &Name>::new();
        for index in 0..self.all.len() {
            graph.extend(self.imported(index).map(|(imported, name)| (index, imported, name)));
        }
        if petgraph::algo::toposort(&graph, None).is_ok() {
            return Ok(());
        }
        for (from, to, name) in graph.all_edges() {
            if let Some((_, back)) = astar(&graph, to, |module| module == from, |_| 1, |_| 0) {
                let cycle: Vec<_> =
                    [from].iter().chain(&back).map(|&index| self.all[index].module.name.text.as_str()).collect();
                return Err(Diagnostic::at(
                    name.span,
                    format!("modules import each other in a cycle: {}", cycle.join(" -> ")),
                ));
            }
        }
        Ok(())
    }
}

/// Adds the file at `path` to `sources`, unless there is no such file.
pub fn read(path: &Path, options: &SpecOptions, sources: &mut Sources) -> Result<Option<FileId>> {
    let mut bytes = Vec::new();
    let text = match options.files.iter().find(|(known, _)| known == path) {
        Some((_, text)) => text.clone(),
        None => match std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
            Ok(length) if length as u64 > MAX_BYTES => {
                let message = format!("{} is longer than the limit of {} MiB", path.display(), MAX_BYTES >> 20);
                return Err(Diagnostic::new(message));
            }
            Ok(_) => {
                crate::inputs::protect(path);
                String::from_utf8_lossy(&bytes).into_owned()
            }
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(Diagnostic::new(format!("cannot read {}: {error}", path.display()))),
        },
    };
    Ok(Some(sources.add(path.display().to_string(), text)))
}

/// Adds the file at `path` to `sources`.
pub fn read_required(path: &Path, options: &SpecOptions, sources: &mut Sources) -> Result<FileId> {
    read(path, options, sources)?
        .ok_or_else(|| Diagnostic::new(format!("cannot read {}: there is no such file", path.display())))
}

/// The first line of `text` after `from` that has the form `---- keyword name ----`.
pub fn section(text: &str, from: usize, keyword: &str, name: &str) -> Option<Range<usize>> {
    let mut end = from;
    text[from..].split_inclusive('\n').find_map(|line| {
        end += line.len();
        let words = line.trim().strip_prefix("----")?.trim_matches('-').split_whitespace();
        words.eq([keyword, name]).then_some(end - line.len()..end)
    })
}

/// A part of `text`, after blanks that keep its offsets and its lines as they were.
pub fn only(text: &str, part: Range<usize>) -> String {
    let blanks = text[..part.start].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' });
    blanks.collect::<String>() + &text[part]
}

struct Loader<'a> {
    options: &'a SpecOptions,
    sources: &'a mut Sources,
    files: Files,
    /// The files whose `EXTENDS` have been followed.
    extended: FxHashSet<usize>,
}

impl Loader<'_> {
    fn add(&mut self, file: FileId, start: usize, expected: Option<&str>, builtin: bool) -> Result<usize> {
        let text = self.sources.text(file);
        let parsed = parse_module(file, &only(text, start..text.len()))?;
        let name = &parsed.tree.name;
        if let Some(expected) = expected.filter(|&expected| expected != name.text) {
            return Err(Diagnostic::at(
                name.span,
                format!("the module `{}` is in a file named `{expected}`", name.text),
            )
            .with_help("a module and its file must have the same name"));
        }
        let index = self.files.all.len();
        self.files.by_name.insert(name.text.clone(), index);
        let imports = Imports::of(&parsed.tree);
        self.files.all.push(File {
            module: parsed.tree,
            words: parsed.words,
            strings: parsed.strings,
            builtin,
            imports,
        });
        Ok(index)
    }

    fn find(&mut self, name: &str) -> Result<Option<usize>> {
        if let Some(&index) = self.files.by_name.get(name) {
            return Ok(Some(index));
        }
        let options = self.options;
        let beside = options.path.as_deref().and_then(Path::parent);
        for folder in beside.into_iter().chain(options.libs.iter().map(PathBuf::as_path)) {
            if let Some(file) = read(&folder.join(format!("{name}.tla")), options, self.sources)? {
                return self.add(file, 0, Some(name), false).map(Some);
            }
        }
        if let Some(module) = library::module(name) {
            let file = self.sources.add(format!("<built-in>/{name}.tla"), module.source);
            return self.add(file, 0, Some(name), true).map(Some);
        }
        // TLC also reads modules that follow the root module in its file.
        let root = self.files.all[0].module.span;
        let appended = section(self.sources.text(root.file), root.end as usize, "MODULE", name);
        appended.map(|header| self.add(root.file, header.start, Some(name), false)).transpose()
    }

    fn find_all(&mut self, names: &[Name]) -> Result<Vec<usize>> {
        names.iter().filter_map(|name| self.find(&name.text).transpose()).collect()
    }

    fn load_extended(&mut self, index: usize) -> Result<()> {
        if self.extended.insert(index) {
            for extended in self.find_all(&self.files.all[index].imports.extended.clone())? {
                grow(|| self.load_extended(extended))?;
            }
        }
        Ok(())
    }

    fn load_instantiated(&mut self, index: usize, seen: &mut FxHashSet<usize>) -> Result<()> {
        if !seen.insert(index) {
            return Ok(());
        }
        let mut imported = self.find_all(&self.files.all[index].imports.extended.clone())?;
        for name in self.files.all[index].imports.instantiated.clone() {
            if let Some(instantiated) = self.find(&name.text)? {
                self.load_extended(instantiated)?;
                imported.push(instantiated);
            }
        }
        imported.into_iter().try_for_each(|imported| grow(|| self.load_instantiated(imported, seen)))
    }
}
