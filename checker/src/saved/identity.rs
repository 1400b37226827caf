//! What tells one model from another. It rests on text and values, and not on the compiled form, so that it stays
//! the same from one release to the next.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tlatrace_evaluator::error::Result;
use tlatrace_evaluator::ir::{ConstId, Expr, Kind};
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::spec::Spec;
use tlatrace_evaluator::value::Value;
use tlatrace_parser::Span;

use super::values::Entry;

/// How much of a constant's value is kept for messages.
const SHOWN: usize = 80;

/// Everything but the constants that decides a spec's behaviours.
#[derive(Serialize, Deserialize)]
pub struct Identity {
    name: String,
    modules: String,
    replacements: String,
    init: String,
    next: String,
}

/// A constant's value, in brief.
#[derive(Serialize, Deserialize)]
pub struct Constant {
    pub shown: String,
    pub digest: String,
}

impl Identity {
    pub fn of(spec: &Spec) -> Self {
        let essences = |spans: &[Span]| spans.iter().map(|&span| essence(spec, span)).collect::<Vec<_>>();
        let (mut modules, mut replacements) = (essences(&spec.modules), essences(&spec.replacements));
        modules.sort();
        // By name alone, since the later of two entries for one name wins.
        replacements.sort_by(|left, right| left.lines().next().cmp(&right.lines().next()));
        let [init, next] = [spec.init, spec.next].map(|root| digest(&root.map(|root| formula(spec, root))));
        Identity { name: spec.name.clone(), modules: digest(&modules), replacements: digest(&replacements), init, next }
    }

    /// How the spec of a saved state differs from the current one.
    pub fn difference(&self, current: &Identity) -> Option<String> {
        let differences = [
            (self.name != current.name, format!("{}, not {}", self.name, current.name)),
            (self.modules != current.modules, "a module has changed".to_owned()),
            (self.replacements != current.replacements, "other definitions were overridden".to_owned()),
            (self.init != current.init, "it had another initial predicate".to_owned()),
            (self.next != current.next, "it had another next-state action".to_owned()),
        ];
        differences.into_iter().find_map(|(differs, how)| differs.then_some(how))
    }
}

/// Every constant, by name.
pub fn constants(model: &Model) -> Result<BTreeMap<String, Constant>> {
    let spec = model.spec;
    let constants = (0..).map(ConstId).zip(&spec.constants).map(|(id, constant)| {
        let value = model.constant(id)?;
        let digest = match value_hash(&value, &mut FxHashMap::default()) {
            Some(hash) => format!("{hash:032x}"),
            None => digest(&constant.value.map(|expr| formula(spec, expr))),
        };
        Ok((constant.name.text().to_owned(), Constant { shown: value.abridged(SHOWN), digest }))
    });
    constants.collect()
}

/// A digest of anything's JSON.
pub fn digest(data: &impl Serialize) -> String {
    format!("{:032x}", hash(data))
}

fn hash(data: &impl Serialize) -> u128 {
    let json = serde_json::to_vec(data).expect("every key is a string");
    Sha256::digest(json)[..16].iter().fold(0, |hash, &byte| hash << 8 | u128::from(byte))
}

/// It does not depend on the order of names, which follows their first appearance.
fn value_hash(value: &Value, known: &mut FxHashMap<Value, u128>) -> Option<u128> {
    if let Some(&hash) = known.get(value) {
        return Some(hash);
    }
    let mut entry = Entry::of(value, |part| value_hash(part, known))?;
    match &mut entry {
        Entry::Set(members) => members.sort_unstable(),
        Entry::Map(entries) | Entry::Records(entries) => entries.sort_unstable(),
        _ => {}
    }
    Some(*known.entry(value.clone()).or_insert(hash(&entry)))
}

/// A formula's name if it has one, and else its text. One that is cut out of `SPECIFICATION` has its arguments too.
fn formula(spec: &Spec, expr: Expr) -> Vec<String> {
    match &expr.kind {
        Kind::Call(definition, args) if args.is_empty() => vec![spec.definition(*definition).name.clone()],
        Kind::Let(_, values, body) => {
            values.iter().map(|value| essence(spec, value.span)).chain(formula(spec, body)).collect()
        }
        _ => vec![essence(spec, expr.span)],
    }
}

fn essence(spec: &Spec, span: Span) -> String {
    tlatrace_parser::essence(span.file, spec.sources.snippet(span))
}
