//! Taking a temporal formula apart into its conjuncts.

use rustc_hash::FxHashSet;
use tlatrace_parser::{Diagnostic, Span};

use super::draft::Draft;
use super::levels::Levels;
use super::{Result, grow};
use crate::ir::{Binder, DefId, Expr, Kind, Level, LocalId, Locals};
use crate::spec::Part;
use crate::value::Value;

/// How many subformulas one formula may have once its definitions are written out.
const MAX_VISITS: usize = 100_000;

/// What a conjunct was found inside of, and must be put back into.
#[derive(Clone, Copy)]
enum Wrapper {
    Let(Locals, &'static [Expr]),
    Call(DefId, &'static [Expr]),
    Forall(Binder, Span),
}

/// Whose formula is split.
#[derive(Clone, Copy, PartialEq)]
pub enum Formula {
    /// Its `Part::Step` is the `A` of `[][A]_v`, and it may have no `[]P`, which no search would enforce.
    Specification,
    /// `\A` over a constant set is distributed over its conjuncts.
    Property,
}

struct Splitter<'s, 'd> {
    draft: &'d Draft,
    levels: &'s mut Levels<'d>,
    formula: Formula,
    parts: Vec<(Part, Expr)>,
    visits: usize,
}

/// The conjuncts of `expr`, in order.
pub fn split<'d>(expr: Expr, formula: Formula, draft: &'d Draft, levels: &mut Levels<'d>) -> Result<Vec<(Part, Expr)>> {
    let mut splitter = Splitter { draft, levels, formula, parts: Vec::new(), visits: 0 };
    splitter.split(expr, &[])?;
    Ok(splitter.parts)
}

/// Whether a formula plainly only says what happens eventually, judging by at most `budget` of its parts.
pub fn is_liveness(expr: Expr, draft: &Draft, budget: &mut u32) -> bool {
    let Some(left) = budget.checked_sub(1) else { return false };
    *budget = left;
    let mut is_live = |part: Expr| grow(|| is_liveness(part, draft, budget));
    match &expr.kind {
        Kind::Eventually(_) | Kind::LeadsTo(..) | Kind::Fair { .. } => true,
        Kind::Always(body) | Kind::Let(_, _, body) | Kind::Implies(_, body) => is_live(body),
        Kind::Forall(_, body) | Kind::Exists(_, body) => is_live(body),
        Kind::Call(id, _) => is_live(draft.body(*id)),
        Kind::And(all) => all.iter().copied().all(is_live),
        Kind::Or(any) => any.iter().copied().any(is_live),
        _ => false,
    }
}

impl Splitter<'_, '_> {
    /// `expr` inside those of `wrappers` that it needs.
    fn wrap(&mut self, expr: Expr, wrappers: &[Wrapper]) -> Expr {
        wrappers.iter().rev().fold(expr, |body, &wrapper| {
            let (locals, values) = match wrapper {
                Wrapper::Forall(binder, span) => return self.draft.node(Kind::Forall(binder, body), span),
                Wrapper::Let(locals, values) => (locals, values),
                Wrapper::Call(id, arguments) => (self.draft.definition(id).parameters, arguments),
            };
            let needed = self.levels.of(body).uses.iter().any(|usage| locals.position(usage.local).is_some());
            if needed { self.draft.node(Kind::Let(locals, values.into(), body), body.span) } else { body }
        })
    }

    fn level(&mut self, expr: Expr, wrappers: &[Wrapper]) -> Level {
        let wrapped = self.wrap(expr, wrappers);
        self.levels.of(wrapped).level
    }

    /// What a parameter or a `LET` name stands for, and how many of the wrappers are around that.
    fn value_of(&self, local: LocalId, wrappers: &[Wrapper]) -> Option<(Expr, usize)> {
        wrappers.iter().enumerate().rev().find_map(|(index, wrapper)| match *wrapper {
            Wrapper::Let(locals, values) => locals.position(local).map(|slot| (values[slot], index + 1)),
            Wrapper::Call(id, arguments) => {
                self.draft.definition(id).parameters.position(local).map(|slot| (arguments[slot], index))
            }
            Wrapper::Forall(..) => None,
        })
    }

    /// What `expr` stands for, if it is a parameter or a `LET` value, and the wrappers around that.
    fn look_through(&self, mut expr: Expr, wrappers: &[Wrapper]) -> (Expr, Vec<Wrapper>) {
        let mut wrappers = wrappers.to_vec();
        while let Kind::Local(local) = expr.kind {
            let Some((value, kept)) = self.value_of(local, &wrappers) else { break };
            // A quantifier on the way still matters, since its set may be empty, and it needs what is around it.
            if wrappers[kept..].iter().any(|wrapper| matches!(wrapper, Wrapper::Forall(..))) {
                return (value, wrappers);
            }
            wrappers.truncate(kept);
            expr = value;
        }
        (expr, wrappers)
    }

    /// Whether one of the conjuncts of `expr` is `FALSE`, or a constant that is defined or set to be so.
    fn is_false(&mut self, expr: Expr) -> bool {
        let (mut open, mut seen) = (vec![expr], FxHashSet::default());
        while let Some(expr) = open.pop() {
            match &expr.kind {
                _ if !seen.insert(expr.id) => {}
                Kind::Literal(Value::False) => return true,
                Kind::And(all) => open.extend(all),
                Kind::Let(.., body) => open.push(body),
                Kind::Local(local) => open.extend(self.draft.values.get(local)),
                Kind::Constant(id) => open.extend(self.draft.constants[id.0 as usize].value),
                Kind::Call(id, _) if self.levels.of(expr).level == Level::Constant => open.push(self.draft.body(*id)),
                _ => {}
            }
        }
        false
    }

    fn add(&mut self, part: Part, expr: Expr, wrappers: &[Wrapper]) -> Result<()> {
        let wrapped = self.wrap(expr, wrappers);
        self.parts.push((part, wrapped));
        Ok(())
    }

    fn split(&mut self, expr: Expr, wrappers: &[Wrapper]) -> Result<()> {
        self.visits += 1;
        if self.visits > MAX_VISITS {
            return Err(Diagnostic::at(expr.span, format!("this formula has more than {MAX_VISITS} parts")));
        }
        let (inner, mut wrappers) = self.look_through(expr, wrappers);
        if inner.id != expr.id {
            return grow(|| self.split(inner, &wrappers));
        }
        match self.level(expr, &wrappers) {
            Level::Constant | Level::State if self.formula == Formula::Specification && self.is_false(expr) => {
                return Err(Diagnostic::at(expr.span, "this conjunct is FALSE, so the SPECIFICATION has no behaviour"));
            }
            Level::Constant | Level::State => return self.add(Part::Initial, expr, &wrappers),
            Level::Action => {
                return Err(Diagnostic::at(
                    expr.span,
                    "level error: a SPECIFICATION or PROPERTY cannot have an action as a conjunct",
                )
                .with_help("to say that every step is an A step, write [][A]_vars"));
            }
            Level::Temporal => {}
        }
        let entered = |id| wrappers.iter().any(|wrapper| matches!(wrapper, Wrapper::Call(open, _) if *open == id));
        let (wrapper, body) = match &expr.kind {
            Kind::And(all) => return all.iter().try_for_each(|one| grow(|| self.split(one, &wrappers))),
            Kind::Always(operand) => return self.always(expr, operand, &wrappers),
            Kind::Let(locals, values, body) => (Wrapper::Let(*locals, values), *body),
            Kind::Call(id, arguments) if !entered(*id) => (Wrapper::Call(*id, arguments), self.draft.body(*id)),
            Kind::CallLocal(local, arguments)
                if let Some((operator, _)) = self.value_of(*local, &wrappers)
                    && let Kind::Operator(id) = self.look_through(operator, &wrappers).0.kind
                    && !entered(id) =>
            {
                (Wrapper::Call(id, arguments), self.draft.body(id))
            }
            Kind::Forall(binder, body)
                if self.formula == Formula::Property
                    && binder.set.is_some_and(|set| self.level(set, &wrappers) == Level::Constant) =>
            {
                (Wrapper::Forall(*binder, expr.span), *body)
            }
            _ => return self.add(Part::Temporal, expr, &wrappers),
        };
        wrappers.push(wrapper);
        grow(|| self.split(body, &wrappers))
    }

    fn always(&mut self, whole: Expr, operand: Expr, outer: &[Wrapper]) -> Result<()> {
        let (mut operand, mut wrappers) = self.look_through(operand, outer);
        while let Kind::Let(locals, values, body) = &operand.kind {
            wrappers.push(Wrapper::Let(*locals, values));
            (operand, wrappers) = self.look_through(body, &wrappers);
        }
        match (self.formula, &operand.kind, self.level(operand, &wrappers)) {
            (Formula::Specification, Kind::StepOrStutter(action, _), _) => {
                let (action, wrappers) = self.look_through(action, &wrappers);
                self.add(Part::Step, action, &wrappers)
            }
            (Formula::Specification, _, Level::Constant | Level::State) => {
                Err(Diagnostic::at(whole.span, "a SPECIFICATION cannot have a conjunct of the form []P")
                    .with_help("to check P, make it an INVARIANT; to enforce it, add P to Init and P' to Next"))
            }
            (Formula::Property, _, Level::Constant | Level::State) => self.add(Part::Always, operand, &wrappers),
            (Formula::Property, _, Level::Action) => self.add(Part::Step, operand, &wrappers),
            _ => self.add(Part::Temporal, whole, outer),
        }
    }
}
