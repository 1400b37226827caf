//! A spec with values for its constants.

use std::sync::{Arc, OnceLock, Weak};

use crate::error::{Error, Result};
use crate::eval::{Env, Eval};
use crate::ir::{ConstId, Expr};
use crate::library::Host;
use crate::pattern::{Pattern, Reading};
use crate::spec::Spec;
use crate::value::Value;

/// A spec with its constants bound, and the values of the constant expressions evaluated so far.
pub struct Model {
    pub spec: &'static Spec,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) constants: Box<[OnceLock<Value>]>,
    pub(crate) once: Box<[OnceLock<Value>]>,
    /// For lazy values. It is weak because `once` holds some of them.
    pub(crate) this: Weak<Model>,
    reading: OnceLock<Reading>,
}

impl Model {
    /// Binds the constants that the spec leaves unset from a log's header, which must agree with the others.
    /// A constant with no value at all is an error only where it is used; see [`Model::require_constants`].
    pub fn new(spec: &'static Spec, header: Vec<(ConstId, Pattern)>, host: Arc<dyn Host>) -> Result<Arc<Model>> {
        let model = Arc::new_cyclic(|this| Model {
            spec,
            host,
            constants: spec.constants.iter().map(|_| OnceLock::new()).collect(),
            once: (0..spec.once_count).map(|_| OnceLock::new()).collect(),
            this: this.clone(),
            reading: OnceLock::new(),
        });
        // `null` may stand for an expression over the header's own constants, so those without one are bound first.
        let (unset, set): (Vec<_>, Vec<_>) =
            header.iter().partition(|(constant, _)| spec.constants[constant.0 as usize].value.is_none());
        let bind = |reading: &Reading, (constant, pattern): &(ConstId, Pattern)| -> Result<()> {
            let value = pattern.constant(reading)?;
            model.constants[constant.0 as usize].get_or_init(|| value);
            Ok(())
        };
        let without_nulls = Reading { names: spec.names, nulls: Vec::new() };
        let later: Vec<_> = unset.into_iter().filter(|entry| bind(&without_nulls, entry).is_err()).collect();
        let nulls = spec.nulls.iter().map(|null| model.constant_value(null)).collect::<Result<_>>()?;
        let reading = model.reading.get_or_init(|| Reading { names: spec.names, nulls });
        later.into_iter().try_for_each(|entry| bind(reading, entry))?;
        set.into_iter().try_for_each(|(constant, pattern)| model.confirm(*constant, pattern))?;
        Ok(model)
    }

    /// The same model with another value for one constant, whatever set it. Its assumptions are not checked.
    pub fn with_constant(&self, constant: ConstId, value: Value) -> Arc<Model> {
        let mut constants: Box<[_]> = self.constants.clone();
        constants[constant.0 as usize] = value.into();
        let once = self.once.iter().map(|_| OnceLock::new()).collect();
        Arc::new_cyclic(|this| Model { constants, once, ..self.copy(this) })
    }

    /// The same model, for a slice of its spec.
    pub fn of_slice(&self, spec: &'static Spec) -> Arc<Model> {
        Arc::new_cyclic(|this| Model { spec, ..self.copy(this) })
    }

    fn copy(&self, this: &Weak<Model>) -> Model {
        Model {
            spec: self.spec,
            host: self.host.clone(),
            constants: self.constants.clone(),
            once: self.once.clone(),
            this: this.clone(),
            reading: self.reading.clone(),
        }
    }

    fn confirm(&self, constant: ConstId, logged: &Pattern) -> Result<()> {
        let declared = &self.spec.constants[constant.0 as usize];
        let Some(expr) = declared.value else { return Ok(()) };
        let value = self.constant_value(expr)?;
        if logged.matches(&value, self.reading())? {
            return Ok(());
        }
        let message = format!(
            "the log's header contradicts the constant {}, which is already set to {}",
            declared.name.text(),
            value.abridged(120)
        );
        Err(Error::new(message).at(expr.span))
    }

    /// How logged values are read.
    pub fn reading(&self) -> &Reading {
        self.reading.get().expect("set by the constructor")
    }

    /// The value of an expression that needs no state.
    pub fn constant_value(&self, expr: Expr) -> Result<Value> {
        Eval::new(self, None, None).value(expr, &Env::ROOT)
    }

    /// The value of an expression in a state, or with `next`, on a step.
    pub fn value_in(&self, expr: Expr, now: &[Value], next: Option<&[Value]>) -> Result<Value> {
        Eval::new(self, Some(now), next).value(expr, &Env::ROOT)
    }

    /// Whether a formula holds in a state, or with `next`, of a step.
    pub fn holds_in(&self, expr: Expr, now: &[Value], next: Option<&[Value]>) -> Result<bool> {
        Eval::new(self, Some(now), next).truth(expr, &Env::ROOT)
    }

    /// The value of a constant.
    pub fn constant(&self, constant: ConstId) -> Result<Value> {
        Eval::new(self, None, None).constant(constant)?.clone().settled()
    }

    /// Fails on the first constant that has no value.
    pub fn require_constants(&self) -> Result<()> {
        let eval = Eval::new(self, None, None);
        (0..self.constants.len() as u32).try_for_each(|constant| eval.constant(ConstId(constant)).map(drop))
    }

    /// Fails on the first `ASSUME` that is false or cannot be evaluated.
    pub fn check_assumptions(&self) -> Result<()> {
        for assumption in &self.spec.assumptions {
            if !Eval::new(self, None, None).truth(assumption.expr, &Env::ROOT)? {
                return Err(Error::new("this assumption is false").at(assumption.expr.span));
            }
        }
        Ok(())
    }
}
