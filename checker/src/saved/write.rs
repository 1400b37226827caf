//! Saving the ends of an accepted log.

use std::collections::BTreeMap;
use std::path::Path;

use tlatrace_evaluator::error::{Error, ErrorKind, Result};
use tlatrace_evaluator::ir::ConstId;
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::spec::Spec;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::value::Value;

use super::file::{Broken, Content, End};
use super::identity::{self, Identity};
use super::values::Table;
use super::{Saved, safety, safety_names};
use crate::search::{Breach, Standing};

/// Replaces the file at `path`, or leaves it as it was. `earlier` is what the log was resumed from.
pub fn save(path: &Path, model: &Model, ends: &[Standing], earlier: Option<&Saved>) -> Result<()> {
    let spec = model.spec;
    let mut writer = Writer { spec, table: Table::default() };
    let mut header = BTreeMap::new();
    for (id, constant) in (0..).map(ConstId).zip(&spec.constants).filter(|(_, constant)| constant.value.is_none()) {
        header.insert(constant.name.text().to_owned(), writer.value(&model.constant(id)?)?);
    }
    let new = earlier.map(Saved::newly_checked).unwrap_or_default();
    let content = Content {
        spec: Identity::of(spec),
        constants: identity::constants(model)?,
        header,
        checked: safety_names(spec).into_iter().filter(|name| !new.contains(name)).map(str::to_owned).collect(),
        variables: spec.variables.iter().map(|variable| variable.name.text().to_owned()).collect(),
        ends: ends.iter().map(|end| writer.end(end)).collect::<Result<_>>()?,
        values: writer.table.entries,
    };
    content.write(path).map_err(|error| Error::new(error.to_string()))
}

struct Writer {
    spec: &'static Spec,
    table: Table,
}

impl Writer {
    fn end(&mut self, end: &Standing) -> Result<End> {
        Ok(End {
            state: self.state(&end.state)?,
            first: end.first.as_ref().map(|first| self.state(first)).transpose()?,
            broken: end.breach.as_ref().map(|breach| self.broken(breach)).transpose()?,
        })
    }

    fn broken(&mut self, Breach { violation, from, state, .. }: &Breach) -> Result<Broken> {
        let mut namesakes = safety(self.spec).filter(|formula| formula.name == violation.name);
        Ok(Broken {
            name: violation.name.to_owned(),
            conjunct: namesakes.position(|formula| formula.expr.id == violation.expr.id).unwrap_or(0),
            failure: violation.failure.as_ref().map(|error| error.message().to_owned()),
            from: from.as_ref().map(|from| self.state(from)).transpose()?,
            state: self.state(state)?,
        })
    }

    fn state(&mut self, state: &State) -> Result<Vec<usize>> {
        state.iter().map(|value| self.value(value)).collect()
    }

    fn value(&mut self, value: &Value) -> Result<usize> {
        let unlistable = || format!("{} has a part that is too large to list", value.abridged(80));
        self.table.add(value).ok_or_else(|| Error::of(ErrorKind::Unlistable, unlistable()))
    }
}
