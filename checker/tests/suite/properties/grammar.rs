//! Random TLA+ modules, from a grammar in a file.
//!
//! A line `name:` begins a rule, and each indented line after it is one of its alternatives. An alternative may start
//! with `N*`, its weight, and then with `>` if it can recur. The rule `module` is a single text instead. Between
//! backquotes there is a hole:
//!
//! - `%a` is a fresh name, the same throughout the alternative.
//! - `rule` is a text of that rule, and `rule#1` is the same text wherever the alternative repeats it.
//! - `rule i=a` is one in which the rule `i` mostly gives the name `%a`.

use std::collections::HashMap;
use std::path::Path;

use fastrand::Rng;

struct Alternative {
    recurs: bool,
    text: String,
}

pub struct Grammar {
    module: String,
    rules: HashMap<String, Vec<Alternative>>,
}

impl Grammar {
    /// Reads the grammar with this name from this folder.
    pub fn load(name: &str) -> Grammar {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/suite/properties/{name}.grammar"));
        let text = std::fs::read_to_string(path).unwrap();
        let mut grammar = Grammar { module: String::new(), rules: HashMap::new() };
        let mut rule = "";
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match line.strip_prefix("  ") {
                None => rule = line.strip_suffix(':').unwrap(),
                Some(line) if rule == "module" => grammar.module += &format!("{line}\n"),
                Some(line) => {
                    let weighted = line.split_once("* ").and_then(|(weight, rest)| Some((weight.parse().ok()?, rest)));
                    let (weight, line) = weighted.unwrap_or((1, line));
                    let text = line.strip_prefix("> ").unwrap_or(line);
                    let alternative = |_| Alternative { recurs: text != line, text: text.into() };
                    grammar.rules.entry(rule.into()).or_default().extend((0..weight).map(alternative));
                }
            }
        }
        grammar
    }

    /// A module in which alternatives recur at most `depth` deep. Each line numbers its names afresh, so that
    /// different definitions use the same ones.
    pub fn module(&self, depth: u32, rng: &mut Rng) -> String {
        let line = |line| Writer { grammar: self, rng, names: 0, scope: Vec::new() }.fill(line, depth) + "\n";
        self.module.lines().map(line).collect()
    }
}

struct Writer<'a> {
    grammar: &'a Grammar,
    rng: &'a mut Rng,
    names: u32,
    /// The rules that give a name here, innermost last.
    scope: Vec<(&'a str, String)>,
}

impl<'a> Writer<'a> {
    fn fill(&mut self, template: &'a str, depth: u32) -> String {
        let (mut text, mut fixed) = (String::new(), HashMap::<&str, String>::new());
        for (index, piece) in template.split('`').enumerate() {
            if index % 2 == 0 {
                text += piece;
            } else if let Some(name) = piece.strip_prefix('%') {
                text += &self.name(name, &mut fixed);
            } else {
                let (mut words, outer) = (piece.split(' '), self.scope.len());
                let head = words.next().unwrap();
                for (rule, name) in words.map(|word| word.split_once('=').unwrap()) {
                    let name = self.name(name, &mut fixed);
                    self.scope.push((rule, name));
                }
                match head.split_once('#') {
                    Some((rule, _)) => text += fixed.entry(head).or_insert_with(|| self.expand(rule, depth)),
                    None => text += &self.expand(head, depth),
                }
                self.scope.truncate(outer);
            }
        }
        text
    }

    fn name(&mut self, name: &'a str, fixed: &mut HashMap<&'a str, String>) -> String {
        let fresh = || {
            self.names += 1;
            format!("v{}", self.names)
        };
        fixed.entry(name).or_insert_with(fresh).clone()
    }

    fn expand(&mut self, rule: &str, depth: u32) -> String {
        let bound: Vec<_> = self.scope.iter().filter(|(of, _)| *of == rule).map(|(_, name)| name).collect();
        if !bound.is_empty() && self.rng.u8(..12) > 0 {
            return bound[self.rng.usize(..bound.len()).max(self.rng.usize(..bound.len()))].clone();
        }
        let alternatives = self.grammar.rules.get(rule).unwrap_or_else(|| panic!("no rule {rule}"));
        let allowed: Vec<_> = alternatives.iter().filter(|alternative| depth > 0 || !alternative.recurs).collect();
        let chosen = self.rng.choice(allowed).unwrap();
        self.fill(&chosen.text, depth - u32::from(chosen.recurs))
    }
}
