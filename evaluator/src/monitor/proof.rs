//! Why an invariant held in the last state, and checking that it still does.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use super::changes::{Changes, MAX_DEPTH};
use super::plan::{Plan, Shape};
use super::typed::still_fits;
use crate::error::Result;
use crate::eval::{Env, Eval};
use crate::ir::VarId;
use crate::limits;
use crate::machine::Tape;
use crate::replay::Book;
use crate::value::Value;

/// A quantifier with nothing to remember is cheap to keep track of, so it counts as small only at this share of the work.
const TINY_SHARE: u64 = 12;

/// What is remembered of a piece that holds.
#[derive(Default)]
pub(super) enum Proof {
    #[default]
    Nothing,
    /// It is quick to evaluate whole.
    Small,
    Parts(Vec<Proof>),
    /// The first disjunct that is true.
    Branch(usize, Box<Proof>),
    Instances(BTreeMap<Value, Proof>),
    /// Runs of a range over which the body is evaluated in the same way, each from its first integer.
    Segments(Vec<(i64, Proof)>),
    /// A member for which the body is true. For every lesser one it can be evaluated, and is decided by its first
    /// `examined` conjuncts.
    Witness {
        member: Value,
        examined: usize,
        proof: Box<Proof>,
    },
}

/// One check of one state. `prove` decides as a plain evaluation would. `renew` only ever says "still true" or
/// "not sure", so a shortcut never reports a violation.
#[derive(Clone, Copy)]
pub(super) struct Prover<'a> {
    pub new: Eval<'a>,
    pub old: Eval<'a>,
    pub changes: &'a Changes<'a>,
    /// The values of the enclosing quantifiers' variables.
    pub bound: &'a RefCell<Vec<Value>>,
    /// Whether each small quantifier held, by what it read.
    pub recordings: &'a RefCell<Book<bool>>,
    pub jump: Option<&'a Jump>,
    /// Up to this much work, an outermost quantifier is evaluated whole.
    pub small: u64,
}

/// The innermost quantifier that is jumping over a range.
pub(super) struct Jump {
    pub at: Cell<i64>,
    /// The least greater value for which something evaluated at `at` might have gone another way.
    pub horizon: Cell<i64>,
    /// Counts the reads of the variables of the quantifiers inside it.
    pub inner_reads: Cell<u64>,
}

impl Prover<'_> {
    /// Evaluates a piece afresh. None if it is false.
    pub fn prove(&self, plan: &Plan, env: &Env) -> Result<Option<Proof>> {
        match &plan.shape {
            Shape::Whole | Shape::Typed { .. } => Ok(self.whole(plan, env)?.then_some(Proof::Nothing)),
            Shape::And(parts) => Ok(self.prove_parts(parts, plan.stateless, env)?.ok()),
            Shape::Or(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    if let Some(proof) = self.prove(part, env)? {
                        return Ok(Some(Proof::Branch(index, Box::new(proof))));
                    }
                }
                Ok(None)
            }
            Shape::If { test, arms, .. } => match &arms[usize::from(self.new.truth(test, env)?)] {
                Some(arm) => self.prove(arm, env),
                None => Ok(Some(Proof::Nothing)),
            },
            Shape::Inside(body) => self.new.unfold(plan.expr, env, |_, env| self.prove(body, env))?,
            Shape::Forall(_) | Shape::Exists(_)
                if !plan.stateless
                    && let Some(holds) = self.if_small(plan, env) =>
            {
                Ok(holds?.then_some(Proof::Small))
            }
            Shape::Forall(quantifier) => self.prove_forall(quantifier, env),
            Shape::Exists(quantifier) => self.prove_exists(quantifier, env),
        }
        .map_err(|error| error.at(plan.expr.span))
    }

    /// The truth of a piece, with no regard to what changed.
    #[inline]
    pub fn whole(&self, plan: &Plan, env: &Env) -> Result<bool> {
        // A program does not tell a jump what it compares.
        if let (Some(program), None) = (&plan.program, self.jump)
            && let Some(holds) = program.borrow_mut().holds(&self.new, &self.bound.borrow())
        {
            return Ok(holds);
        }
        self.new.truth(plan.expr, env)
    }

    /// Evaluates an outermost quantifier whole, unless that turns out to be much work.
    fn if_small(&self, plan: &Plan, env: &Env) -> Option<Result<bool>> {
        if self.small == 0 || !self.bound.borrow().is_empty() {
            return None;
        }
        let work = if plan.stateless { self.small / TINY_SHARE } else { self.small };
        let Some(program) = &plan.program else { return limits::within_work(work, || self.whole(plan, env)) };
        let (mut book, state) = (self.recordings.borrow_mut(), self.changes.new);
        if let Some(&holds) = book.find(plan.number, state) {
            return Some(Ok(holds));
        }
        limits::within_work(work, || {
            if !book.wants(plan.number) {
                return self.whole(plan, env);
            }
            let mut tape = Tape::default();
            let holds = program.borrow_mut().run(&self.new, &mut tape);
            let (cost, reads) = (tape.cost, tape.finish(state));
            book.record(plan.number, state, reads.unwrap_or_default(), cost, reads.and(holds).map(|holds| (holds, 0)));
            holds.map_or_else(|| self.new.truth(plan.expr, env), Ok)
        })
    }

    /// The proof of a conjunction, or the index of its first false conjunct.
    #[inline]
    pub fn prove_parts(&self, parts: &[Plan], stateless: bool, env: &Env) -> Result<std::result::Result<Proof, usize>> {
        let mut proofs = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            match self.prove(part, env)? {
                Some(_) if stateless => {}
                Some(proof) => proofs.push(proof),
                None => return Ok(Err(index)),
            }
        }
        Ok(Ok(if stateless { Proof::Nothing } else { Proof::Parts(proofs) }))
    }

    #[inline(always)]
    pub fn is_touched(&self, reads: &super::reads::Reads) -> bool {
        reads.touched(self.changes, self.bound)
    }

    /// Whether a piece that held in the old state certainly holds in the new one. If so, its proof is up to date.
    #[inline(always)]
    pub fn renew(&self, plan: &Plan, env: &Env, proof: &mut Proof) -> bool {
        !self.is_touched(&plan.reads) || self.renew_touched(plan, env, proof)
    }

    /// Like `renew`, and proves the piece afresh if that is not sure.
    #[inline(always)]
    pub fn reprove(&self, plan: &Plan, env: &Env, proof: &mut Proof) -> Result<bool> {
        // An impure piece is evaluated once only.
        if !plan.reads.everything && self.renew(plan, env, proof) {
            return Ok(true);
        }
        self.prove_again(plan, env, proof)
    }

    #[inline(never)]
    fn prove_again(&self, plan: &Plan, env: &Env, proof: &mut Proof) -> Result<bool> {
        Ok(self.prove(plan, env)?.map(|fresh| *proof = fresh).is_some())
    }

    /// The commonest shapes are dealt with apart from the rest, whose code needs a large frame.
    #[inline(always)]
    pub fn renew_touched(&self, plan: &Plan, env: &Env, proof: &mut Proof) -> bool {
        match &plan.shape {
            Shape::And(parts) => self.renew_parts(parts, env, proof),
            Shape::Typed { plain: Some((VarId(variable), set)), .. } => {
                let (old, new) = (&self.changes.old[*variable as usize], &self.changes.new[*variable as usize]);
                still_fits(set, old, new, MAX_DEPTH)
            }
            Shape::Typed { value, set, set_reads, .. } if !self.is_touched(set_reads) => {
                self.renew_type(plan.expr, value, set, env).unwrap_or(false)
            }
            _ => self.renew_other(plan, env, proof),
        }
    }

    #[inline(never)]
    fn renew_parts(&self, parts: &[Plan], env: &Env, proof: &mut Proof) -> bool {
        for (index, part) in parts.iter().enumerate() {
            if self.is_touched(&part.reads) {
                let proof = if let Proof::Parts(proofs) = proof { &mut proofs[index] } else { &mut *proof };
                if !self.renew_touched(part, env, proof) {
                    return false;
                }
            }
        }
        true
    }

    #[inline(never)]
    fn renew_other(&self, plan: &Plan, env: &Env, proof: &mut Proof) -> bool {
        match (&plan.shape, proof) {
            (Shape::Forall(_) | Shape::Exists(_), Proof::Small) => matches!(self.if_small(plan, env), Some(Ok(true))),
            (Shape::Forall(_), _) if plan.is_tiny.get() => {
                // Its memos have missed the changes so far, so once it has grown it is proved afresh.
                let holds = self.if_small(plan, env);
                plan.is_tiny.set(holds.is_some());
                matches!(holds, Some(Ok(true)))
            }
            (Shape::Whole | Shape::Typed { .. }, _) => matches!(self.whole(plan, env), Ok(true)),
            (Shape::Or(parts), Proof::Branch(index, proof)) => {
                let still_false =
                    |part: &Plan| !self.is_touched(&part.reads) || matches!(self.prove(part, env), Ok(None));
                parts[..*index].iter().all(still_false) && self.renew(&parts[*index], env, proof)
            }
            (Shape::If { test, test_reads, arms }, proof) => {
                let Ok(taken) = self.new.truth(test, env) else { return false };
                let same_arm = !self.is_touched(test_reads) || self.old.truth(test, env).is_ok_and(|old| old == taken);
                match &arms[usize::from(taken)] {
                    None => true,
                    Some(arm) if same_arm => self.renew(arm, env, proof),
                    Some(arm) => self.prove(arm, env).ok().flatten().map(|fresh| *proof = fresh).is_some(),
                }
            }
            (Shape::Inside(body), proof) => {
                self.new.unfold(plan.expr, env, |_, env| self.renew_touched(body, env, proof)).unwrap_or(false)
            }
            (Shape::Forall(quantifier), proof) => self.renew_forall(quantifier, env, proof).unwrap_or(false),
            (Shape::Exists(quantifier), proof) => self.renew_exists(quantifier, env, proof).unwrap_or(false),

            (Shape::And(_) | Shape::Or(_), _) => false,
        }
    }
}
