//! Resolving each form of expression.

use tlatrace_parser::ast::{self, Access, Bound, ExprKind, Name, Quantifier};
use tlatrace_parser::{Diagnostic, Span};

use super::apply::refuse_instance;
use super::{Env, Resolver};
use crate::compile::syntax::binder_names;
use crate::compile::{Result, grow};
use crate::ir::{Binder, Expr, Kind, Update};
use crate::library::{FUNCTION_SET, MAX_INTEGER_BITS, parse_integer};
use crate::value::{Set, Value};

/// How many nodes a spec may have once its instances and subexpression names are written out.
const MAX_NODES: usize = 5_000_000;

/// The integer with these digits.
pub fn integer(digits: &str, radix: u32, span: Span) -> Result<Value> {
    parse_integer(digits, radix)
        .ok_or_else(|| Diagnostic::at(span, format!("this is not an integer of at most {MAX_INTEGER_BITS} bits")))
}

impl<'a> Resolver<'a> {
    pub(super) fn expression(&mut self, expr: &'a ast::Expr, env: Env) -> Result<Expr> {
        if self.draft.node_count() > MAX_NODES {
            return Err(Diagnostic::at(expr.span, format!("the spec expands to more than {MAX_NODES} expressions")));
        }
        grow(|| self.form(expr, env))
    }

    fn each(&mut self, all: &'a [ast::Expr], env: Env) -> Result<Box<[Expr]>> {
        all.iter().map(|one| self.expression(one, env)).collect()
    }

    fn optional(&mut self, expr: Option<&'a ast::Expr>, env: Env) -> Result<Option<Expr>> {
        expr.map(|expr| self.expression(expr, env)).transpose()
    }

    fn form(&mut self, expr: &'a ast::Expr, env: Env) -> Result<Expr> {
        let span = expr.span;
        let kind = match &expr.kind {
            ExprKind::Number { radix, digits } => Kind::Literal(integer(digits, *radix, span)?),
            ExprKind::Decimal(_) => Kind::Unsupported("real numbers cannot be evaluated"),
            ExprKind::String(text) => Kind::Literal(self.draft.string(text)),
            ExprKind::Apply { name, args } => {
                let symbol = self.lookup(name, !args.is_empty(), env)?;
                refuse_instance(symbol, name)?;
                let arguments = self.arguments(name, &self.arities(symbol), args, env)?;
                return Ok(self.apply(symbol, arguments, span));
            }
            ExprKind::Path(selectors) => return self.path(selectors, span, &mut Vec::new(), env),
            ExprKind::And(all) => Kind::And(self.each(all, env)?),
            ExprKind::Or(all) => Kind::Or(self.each(all, env)?),
            ExprKind::Product(all) => Kind::Product(self.each(all, env)?),
            ExprKind::Set(all) => Kind::Set(self.each(all, env)?),
            ExprKind::Tuple(all) => Kind::Tuple(self.each(all, env)?),
            ExprKind::If { condition, then, otherwise } => Kind::If(
                self.expression(condition, env)?,
                self.expression(then, env)?,
                self.expression(otherwise, env)?,
            ),
            ExprKind::Case { arms, other } => {
                let arms =
                    arms.iter().map(|(guard, value)| Ok((self.expression(guard, env)?, self.expression(value, env)?)));
                Kind::Case(arms.collect::<Result<_>>()?, self.optional(other.as_deref(), env)?)
            }
            ExprKind::Let { units, body } => {
                let (frame, inner) = self.let_definitions(units, env)?;
                let body = self.expression(body, inner)?;
                return Ok(self.draft.within(vec![frame], body, span));
            }
            ExprKind::Quantified { quantifier, bounds, body } => {
                let (binders, inner) = self.binders(bounds, env)?;
                return self.quantified(*quantifier, binders, body, span, inner);
            }
            ExprKind::Unbounded { quantifier, temporal, names, body } => {
                let (mut binders, mut inner) = (Vec::new(), env);
                for name in names {
                    let locals;
                    (locals, inner) = self.bind_values([name], inner)?;
                    binders.push(Binder { locals, tuple: false, set: None });
                }
                let plain = self.quantified(*quantifier, binders, body, span, inner)?;
                let message = "temporal quantifiers (\\AA and \\EE) cannot be evaluated";
                return Ok(if *temporal { self.unsupported_temporal(message, plain, span) } else { plain });
            }
            ExprKind::Choose { binder, set, body } => {
                let set = self.optional(set.as_deref(), env)?;
                let (binder, inner) = self.binder(binder, set, env)?;
                Kind::Choose(binder, self.expression(body, inner)?)
            }
            ExprKind::Filter { binder, set, predicate } => {
                let set = self.expression(set, env)?;
                let (binder, inner) = self.binder(binder, Some(set), env)?;
                Kind::Filter(binder, self.expression(predicate, inner)?)
            }
            ExprKind::Map { element, bounds } => {
                let (binders, inner) = self.binders(bounds, env)?;
                Kind::Image(binders.into(), self.expression(element, inner)?)
            }
            ExprKind::Function { bounds, body } => {
                let (binders, inner) = self.binders(bounds, env)?;
                Kind::Function {
                    binders: binders.into(),
                    body: self.expression(body, inner)?,
                    defined: false,
                    this: None,
                }
            }
            ExprKind::FunctionSet { domain, range } => {
                Kind::Builtin(&FUNCTION_SET, [self.expression(domain, env)?, self.expression(range, env)?].into())
            }
            ExprKind::Index { function, args } => {
                let function = self.expression(function, env)?;
                self.draft.applications.extend((args.len() > 1).then_some((function, args.len(), span)));
                Kind::Apply(function, self.key(args, span, env)?)
            }
            ExprKind::Field { record, field } => Kind::Apply(self.expression(record, env)?, self.field(field)),
            ExprKind::Record(fields) => self.fields(fields, Kind::Record, env)?,
            ExprKind::RecordSet(fields) => self.fields(fields, Kind::RecordSet, env)?,
            ExprKind::Except { base, updates } => Kind::Except(
                self.expression(base, env)?,
                updates.iter().map(|update| self.update(update, env)).collect::<Result<_>>()?,
            ),
            ExprKind::At => Kind::Local(
                env.old.ok_or_else(|| Diagnostic::at(span, "`@` has a meaning only in a new value of an EXCEPT"))?,
            ),
            ExprKind::BoxAction { action, subscript } => {
                self.subscripted(action, subscript, Kind::StepOrStutter, env)?
            }
            ExprKind::AngleAction { action, subscript } => self.subscripted(action, subscript, Kind::RealStep, env)?,
            ExprKind::Fairness { strong, subscript, action } => {
                let step = self.subscripted(action, subscript, Kind::RealStep, env)?;
                let step = self.draft.node(step, span);
                Kind::Fair {
                    strong: *strong,
                    step,
                    enabled: self.draft.node(Kind::Enabled(step, self.instance(env)), span),
                }
            }
            ExprKind::Lambda { .. } => {
                return Err(Diagnostic::at(span, "a value is needed here, but LAMBDA makes an operator"));
            }
            ExprKind::Label { params, body, .. } => {
                for param in params {
                    self.lookup(param, false, env)?;
                }
                return self.expression(body, env);
            }
        };
        Ok(self.draft.node(kind, span))
    }

    fn binder(&mut self, binder: &'a ast::Binder, set: Option<Expr>, env: Env) -> Result<(Binder, Env)> {
        let (locals, inner) = self.bind_values(binder_names(binder), env)?;
        Ok((Binder { locals, tuple: matches!(binder, ast::Binder::Tuple(_)), set }, inner))
    }

    /// The binders of a list, and the place after them. No set sees a name of the same list.
    pub(super) fn binders(&mut self, bounds: &'a [Bound], env: Env) -> Result<(Vec<Binder>, Env)> {
        let (mut binders, mut inner) = (Vec::new(), env);
        for bound in bounds {
            let set = self.expression(&bound.set, env)?;
            for syntax in &bound.binders {
                let binder;
                (binder, inner) = self.binder(syntax, Some(set), inner)?;
                binders.push(binder);
            }
        }
        Ok((binders, inner))
    }

    fn quantified(
        &mut self,
        quantifier: Quantifier,
        binders: Vec<Binder>,
        body: &'a ast::Expr,
        span: Span,
        env: Env,
    ) -> Result<Expr> {
        let make = if quantifier == Quantifier::Forall { Kind::Forall } else { Kind::Exists };
        let body = self.expression(body, env)?;
        Ok(binders.into_iter().rev().fold(body, |body, binder| self.draft.node(make(binder, body), span)))
    }

    /// What is between the brackets of `f[a]` or `f[a, b]`.
    fn key(&mut self, args: &'a [ast::Expr], whole: Span, env: Env) -> Result<Expr> {
        let span = match args {
            [only] => return self.expression(only, env),
            [first, .., last] => first.span.to(last.span),
            [] => whole,
        };
        let parts = self.each(args, env)?;
        Ok(self.draft.node(Kind::Tuple(parts), span))
    }

    fn field(&mut self, name: &Name) -> Expr {
        let text = self.draft.string(&name.text);
        self.draft.node(Kind::Literal(text), name.span)
    }

    fn fields(
        &mut self,
        fields: &'a [(Name, ast::Expr)],
        make: fn(Value, Box<[Expr]>) -> Kind,
        env: Env,
    ) -> Result<Kind> {
        let mut sorted = Vec::new();
        for (name, value) in fields {
            sorted.push((self.draft.string(&name.text), self.expression(value, env)?, name));
        }
        sorted.sort_by(|left, right| left.0.cmp(&right.0));
        if let Some([_, (.., name)]) = sorted.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(Diagnostic::at(name.span, format!("the field `{}` is given twice", name.text)));
        }
        let (names, values): (Vec<_>, Vec<_>) = sorted.into_iter().map(|(name, value, _)| (name, value)).unzip();
        Ok(make(Set::from_sorted(names).into(), values.into()))
    }

    fn update(&mut self, update: &'a ast::Update, env: Env) -> Result<Update> {
        let path = update.path.iter().map(|access| match access {
            Access::Field(name) => Ok(self.field(name)),
            Access::Index(args) => self.key(args, update.span, env),
        });
        let path = path.collect::<Result<_>>()?;
        let old = Some(self.draft.frame([("@", update.span)]).first);
        Ok(Update { path, old, value: self.expression(&update.value, Env { old, ..env })? })
    }

    fn subscripted(
        &mut self,
        action: &'a ast::Expr,
        subscript: &'a ast::Expr,
        make: fn(Expr, Expr) -> Kind,
        env: Env,
    ) -> Result<Kind> {
        let (action, subscript) = (self.expression(action, env)?, self.expression(subscript, env)?);
        Ok(make(action, self.draft.node(Kind::Unchanged(subscript), subscript.span)))
    }
}
