//! The `constants` header.

use tlatrace_evaluator::ir::ConstId;
use tlatrace_evaluator::pattern::Pattern;
use tlatrace_evaluator::spec::Spec;

use super::chunk::{Chunk, Entry};
use super::error::{Origin, Problem};
use super::options::InputKind;

/// The constants that a log sets.
#[derive(Clone, Debug)]
pub struct Header {
    /// Each constant once, with its value.
    pub constants: Vec<(ConstId, Pattern)>,
    /// The first header line.
    pub origin: Origin,
}

/// Gathers the header of a trace. Each of its files may start with one, and they must agree.
#[derive(Default)]
pub(super) struct Headers {
    pub header: Option<Header>,
    /// The search has started, so a header can only say again what is known.
    pub is_settled: bool,
}

impl Headers {
    pub fn add(
        &mut self,
        constants: Vec<(ConstId, Pattern)>,
        (chunk, entry): (&Chunk, &Entry),
        spec: &Spec,
    ) -> Result<(), Problem> {
        let header = self.header.get_or_insert_with(|| Header { constants: Vec::new(), origin: chunk.origin(entry) });
        for (id, mut value) in constants {
            if chunk.file(entry).kind == InputKind::Itf {
                arrays_as_tuples(&mut value);
            }
            let name = spec.constants[id.0 as usize].name;
            match header.constants.iter().find(|(known, _)| *known == id) {
                Some((_, known)) if canonical(known) == canonical(&value) => {}
                Some(_) => return Err(Problem::new(format!("this header and an earlier one disagree on `{name}`"))),
                None if self.is_settled => return Err(Problem::new(format!("`{name}` is set after the first event"))),
                None => header.constants.push((id, value)),
            }
        }
        Ok(())
    }
}

/// A header's arrays are sets, but ITF's are sequences.
fn arrays_as_tuples(pattern: &mut Pattern) {
    if let Pattern::Array(items) = pattern {
        *pattern = Pattern::Tuple(std::mem::take(items));
    }
    match pattern {
        Pattern::Set(items) | Pattern::Tuple(items) => items.iter_mut().for_each(arrays_as_tuples),
        Pattern::Object(members) => members.iter_mut().for_each(|(_, value)| arrays_as_tuples(value)),
        Pattern::Map(pairs) => pairs.iter_mut().flat_map(|(key, value)| [key, value]).for_each(arrays_as_tuples),
        _ => {}
    }
}

/// Text that is the same for two values of a header whose sets and objects differ only in order.
fn canonical(pattern: &Pattern) -> String {
    let (brackets, mut parts): (_, Vec<_>) = match pattern {
        Pattern::Array(items) | Pattern::Set(items) => ("[]", items.iter().map(canonical).collect()),
        Pattern::Object(members) => {
            ("{}", members.iter().map(|(key, value)| format!("{key}:{}", canonical(value))).collect())
        }
        other => return other.to_string(),
    };
    parts.sort();
    format!("{brackets}({})", parts.join(","))
}
