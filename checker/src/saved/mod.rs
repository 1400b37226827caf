//! `--save-state` and `--resume`: every way in which a log may end, kept for the log that follows it.

mod file;
mod identity;
mod values;
mod write;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use tlatrace_evaluator::error::Error;
use tlatrace_evaluator::ir::ConstId;
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::monitor::Violation;
use tlatrace_evaluator::pattern::Pattern;
use tlatrace_evaluator::spec::{Part, Spec};
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::value::Value;

use self::file::{Broken, Content, End};
use self::identity::Identity;
use self::values::Entry;
pub use self::write::save;
use crate::explain;
use crate::outcome::Problem;
use crate::search::{Breach, Standing};

const DAMAGED: &str = "it is damaged (its parts do not fit together)";
const START_OVER: &str = "check the earlier logs again, or start afresh with --from-snapshot";

/// A saved state that belongs to the spec.
pub struct Saved {
    path: PathBuf,
    spec: &'static Spec,
    content: Content,
    values: Vec<Value>,
}

impl Saved {
    /// Reads a file. Its constants are compared later, since a header may set them.
    pub fn open(path: &Path, spec: &'static Spec) -> Result<Saved, Problem> {
        let content = Content::read(path).map_err(|reason| refusal(path, &reason))?;
        if let Some(difference) = content.spec.difference(&Identity::of(spec)) {
            return Err(refusal(path, &format!("it was saved for another spec: {difference}")).with_help(START_OVER));
        }
        let mut values = Vec::with_capacity(content.values.len());
        for entry in &content.values {
            values.push(entry.value(&values, spec.names).ok_or_else(|| match entry {
                Entry::Model(name) => {
                    refusal(path, &format!("it was saved with other constants, which had the model value {name}"))
                }
                _ => refusal(path, DAMAGED),
            })?);
        }
        Ok(Saved { path: path.to_owned(), spec, content, values })
    }

    /// Adds the constants of the earlier header that nothing sets now.
    pub fn complete(&self, header: &mut Vec<(ConstId, Pattern)>) {
        for (name, &index) in &self.content.header {
            if let (Some(id), Some(value)) = (self.spec.constant(name), self.values.get(index))
                && self.spec.constants[id.0 as usize].value.is_none()
                && header.iter().all(|(set, _)| *set != id)
            {
                header.push((id, Pattern::Exact(value.clone())));
            }
        }
    }

    /// Where the next log starts. `needs_first` says that its events may refer to the behaviour's first state.
    pub fn standings(&self, model: &Model, needs_first: bool) -> Result<Vec<Standing>, Problem> {
        for (name, now) in identity::constants(model).map_err(|error| explain::problem(self.spec, &error))? {
            let then = self.content.constants.get(&name).ok_or_else(|| self.damaged())?;
            if then.digest != now.digest {
                let reason =
                    format!("it was saved with other constants: {name} was {}, and is now {}", then.shown, now.shown);
                return Err(refusal(&self.path, &reason).with_help(START_OVER));
            }
        }
        if needs_first && self.content.ends.iter().any(|end| end.first.is_none()) {
            let reason = "--input updates refers to the first state, which only a log of that kind saves";
            return Err(refusal(&self.path, reason));
        }
        self.content.ends.iter().map(|end| self.standing(end)).collect()
    }

    /// The invariants and properties that some earlier log was not held to.
    pub fn newly_checked(&self) -> Vec<&'static str> {
        let mut names = safety_names(self.spec);
        names.retain(|name| !self.content.checked.iter().any(|checked| checked == name));
        names
    }

    fn standing(&self, end: &End) -> Result<Standing, Problem> {
        Ok(Standing {
            state: self.state(&end.state)?,
            first: end.first.as_ref().map(|first| self.state(first)).transpose()?,
            breach: end.broken.as_ref().map(|broken| self.breach(broken).map(Rc::new)).transpose()?,
        })
    }

    fn breach(&self, broken: &Broken) -> Result<Breach, Problem> {
        let Broken { name, conjunct, failure, from, state } = broken;
        // Nothing is known of such a behaviour's other invariants, so it cannot simply be forgiven.
        let violation = safety(self.spec).filter(|formula| formula.name == name).nth(*conjunct).ok_or_else(|| {
            let reason = format!("some of its behaviours break {name}, which is no longer checked");
            refusal(&self.path, &reason).with_help(START_OVER)
        })?;
        let failure = failure.as_ref().map(|message| Error::new(message).at(violation.expr.span));
        Ok(Breach {
            violation: Violation { failure, ..violation },
            from: from.as_ref().map(|from| self.state(from)).transpose()?,
            state: self.state(state)?,
            event: None,
        })
    }

    fn state(&self, indices: &[usize]) -> Result<State, Problem> {
        let values = self.spec.variables.iter().map(|variable| {
            let place = self.content.variables.iter().position(|name| name == variable.name.text())?;
            self.values.get(*indices.get(place)?).cloned()
        });
        values.collect::<Option<_>>().ok_or_else(|| self.damaged())
    }

    fn damaged(&self) -> Problem {
        refusal(&self.path, DAMAGED)
    }
}

fn refusal(path: &Path, reason: &str) -> Problem {
    Problem::new(format!("cannot resume from {}: {reason}", path.display()))
}

/// Each formula that a behaviour can break, as the violation that it would be.
fn safety(spec: &'static Spec) -> impl Iterator<Item = Violation> {
    let invariants = spec.invariants.iter().map(|invariant| (&invariant.name, invariant.expr, None));
    let properties = spec.properties.iter().filter(|property| property.part != Part::Temporal);
    invariants
        .chain(properties.map(|property| (&property.name, property.expr, Some(property.part))))
        .map(|(name, expr, part)| Violation { name, expr, part, failure: None })
}

fn safety_names(spec: &'static Spec) -> Vec<&'static str> {
    let mut names: Vec<_> = safety(spec).map(|formula| formula.name).collect();
    names.dedup();
    names
}
