//! What is known of a quantifier inside a jump over a range, and holds for more than one segment of it.

use std::cell::{Cell, RefMut};
use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use super::changes::Changes;
use super::plan::{Plan, Quantifier, Shape};
use super::proof::{Jump, Proof, Prover};
use super::quantifier::{Status, Work};
use super::reads::Touched;
use crate::error::Result;
use crate::eval::Env;
use crate::value::Value;

/// How many runs of the range are remembered for one member.
const MAX_RUNS: usize = 4;

#[derive(Default)]
pub(super) struct Memo {
    /// For each member, values of the jumping variable at which the member is beside the point, whatever the other
    /// variables are: the body of an `\A` is true, or the first conjunct of an `\E` is false.
    settled: Vec<(Value, SmallVec<[Range<i64>; 2]>)>,
    /// Where in that the last member was. Members are mostly asked for in order, as they are kept.
    last: Cell<usize>,
    /// The work that the current change makes, by the number of conjuncts that are looked at.
    work: Vec<(usize, Rc<Work>)>,
    /// What the current change touches, by conjunct of an `\E`.
    touched: Vec<Touched>,
}

/// Makes the memos inside a plan forget what a change affects, or with none given, everything.
pub(super) fn forget(plan: &Plan, changes: Option<&Changes>) {
    match &plan.shape {
        Shape::Whole | Shape::Typed { .. } => {}
        Shape::And(parts) | Shape::Or(parts) => parts.iter().for_each(|part| forget(part, changes)),
        Shape::If { arms, .. } => arms.iter().flatten().for_each(|arm| forget(arm, changes)),
        Shape::Inside(body) => forget(body, changes),
        Shape::Forall(quantifier) | Shape::Exists(quantifier) => {
            forget(&quantifier.body, changes);
            let mut memo = quantifier.memo.borrow_mut();
            memo.work.clear();
            memo.touched.clear();
            let mut touched = Touched { all: true, ..Touched::default() };
            if let Some(changes) = changes.filter(|_| quantifier.independent) {
                let is_exists = matches!(plan.shape, Shape::Exists(_));
                let tested = if is_exists { &quantifier.body.conjuncts()[0] } else { &quantifier.body };
                let outer = vec![Value::False; quantifier.depth];
                touched.all = false;
                // Members that have left the set are forgotten too, so that the memo is no larger than the set.
                [&tested.reads, &quantifier.set_reads]
                    .iter()
                    .for_each(|reads| reads.touch(changes, &outer, &mut touched));
            }
            if touched.all || touched.from.is_some() {
                memo.settled.clear();
            }
            for member in &touched.keys {
                if let Ok(index) = memo.find(member) {
                    memo.settled.remove(index);
                }
            }
        }
    }
}

impl Jump {
    #[inline]
    fn shorten(&self, until: i64) {
        self.horizon.set(self.horizon.get().min(until));
    }

    /// Runs `work`, and tells up to which value of the jumping variable it would go the same way whatever the other
    /// variables are. None if it read one of them.
    #[inline]
    fn reach_of<R>(&self, work: impl FnOnce() -> R) -> (R, Option<i64>) {
        let (outer, reads) = (self.horizon.replace(i64::MAX), self.inner_reads.get());
        let result = work();
        let until = self.horizon.get();
        self.shorten(outer);
        (result, (self.inner_reads.get() == reads).then_some(until))
    }
}

impl Memo {
    #[inline(always)]
    fn find(&self, member: &Value) -> std::result::Result<usize, usize> {
        let next = self.last.get() + 1;
        let found = match self.settled.get(next) {
            Some((known, _)) if known.is(member) => Ok(next),
            _ => self.search(member),
        };
        self.last.set(found.unwrap_or_else(|absent| absent.saturating_sub(1)));
        found
    }

    #[inline(never)]
    fn search(&self, member: &Value) -> std::result::Result<usize, usize> {
        self.settled.binary_search_by(|(known, _)| known.cmp(member))
    }

    /// Up to where a member is settled, if it is at `at`.
    #[inline(always)]
    fn settled_until(&self, member: &Value, at: i64) -> Option<i64> {
        self.settled[self.find(member).ok()?].1.iter().find(|run| run.contains(&at)).map(|run| run.end)
    }

    fn note_settled(&mut self, member: &Value, run: Range<i64>) {
        let index = self.search(member).unwrap_or_else(|index| {
            self.settled.insert(index, (member.clone(), SmallVec::new()));
            index
        });
        let runs = &mut self.settled[index].1;
        runs.retain(|earlier| earlier.end != run.end);
        if runs.len() == MAX_RUNS {
            runs.pop();
        }
        runs.push(run);
    }
}

impl Prover<'_> {
    /// Whether a member is beside the point: whether `tested`, a part of the body, has the value `idle`.
    #[inline(always)]
    pub(super) fn settle(
        &self,
        quantifier: &Quantifier,
        member: &Value,
        env: &Env,
        tested: &Plan,
        idle: bool,
    ) -> Result<bool> {
        let test =
            || self.with_member(quantifier, member, env, tested, |env| Ok(self.prove(tested, env)?.is_some() == idle));
        let Some(jump) = self.jump else { return test() };
        let at = jump.at.get();
        if let Some(until) = quantifier.memo.borrow().settled_until(member, at) {
            jump.shorten(until);
            return Ok(true);
        }
        let (passed, until) = jump.reach_of(test);
        if let (Ok(true), Some(until)) = (&passed, until) {
            quantifier.memo.borrow_mut().note_settled(member, at..until);
        }
        passed
    }

    /// The members that the change concerns, if a proof by any other witness would be renewed just as this one has been.
    /// That holds up to the jump's horizon, and only if renewing it read no quantifier's variable.
    pub(super) fn concerned(&self, plan: &Plan, proof: &Proof) -> Option<SmallVec<[Value; 8]>> {
        let (quantifier, member, examined) = match (&plan.shape, proof) {
            (Shape::Inside(body), _) => return self.concerned(body, proof),
            (Shape::Exists(quantifier), Proof::Witness { member, examined, .. }) => (quantifier, member, *examined),
            _ => return None,
        };
        let (memo, body) = (quantifier.memo.borrow(), &quantifier.body);
        let (_, work) = memo.work.iter().find(|(count, _)| *count == examined)?;
        let is_idle = !work.all && (work.members.is_empty() || (examined > 0 && self.is_settled(quantifier, work)));
        // A conjunct that is touched for every witness has been renewed with this one watched.
        let is_indifferent = |(part, touched): (&Plan, &Touched)| {
            touched.from.is_none()
                && !(touched.all && (body.is_flat() || part.reads.mentions(|depth| depth == quantifier.depth)))
        };
        let is_general = body.stateless
            && is_idle
            && memo.touched.len() == body.conjuncts().len()
            && body.conjuncts().iter().zip(&memo.touched).all(is_indifferent);
        let keys = memo.touched.iter().flat_map(|touched| &touched.keys);
        let mut concerned: SmallVec<_> = work.members.iter().map(|(member, _)| member).chain(keys).cloned().collect();
        concerned.sort();
        concerned.dedup();
        (is_general && !concerned.contains(member)).then_some(concerned)
    }

    /// Whether every member that has work to do is known to be beside the point.
    #[inline]
    pub(super) fn is_settled(&self, quantifier: &Quantifier, work: &Work) -> bool {
        let Some(jump) = self.jump.filter(|_| !work.all) else { return false };
        let at = jump.at.get();
        if work.settled_until.get().is_none_or(|until| until <= at) {
            let memo = quantifier.memo.borrow();
            let mut present = work.members.iter().filter(|(_, status)| *status != Status::Gone);
            let until =
                present.try_fold(i64::MAX, |until, (member, _)| Some(until.min(memo.settled_until(member, at)?)));
            work.settled_until.set(until);
        }
        work.settled_until.get().inspect(|&until| jump.shorten(until)).is_some()
    }

    /// Runs `visit` on the members that joined or left the set, or for which the reads of `parts` changed.
    #[inline]
    pub(super) fn with_work(
        &self,
        quantifier: &Quantifier,
        parts: &[Plan],
        env: &Env,
        visit: impl FnOnce(&Work) -> Result<bool>,
    ) -> Result<bool> {
        let Some(jump) = self.jump.filter(|_| quantifier.independent) else {
            return visit(&self.work(quantifier, parts, env)?);
        };
        let known =
            quantifier.memo.borrow().work.iter().find(|(count, _)| *count == parts.len()).map(|(_, work)| work.clone());
        if let Some(work) = known {
            return visit(&work);
        }
        let (work, until) = jump.reach_of(|| self.work(quantifier, parts, env));
        let work = Rc::new(work?);
        if until == Some(i64::MAX) {
            quantifier.memo.borrow_mut().work.push((parts.len(), work.clone()));
        }
        visit(&work)
    }

    /// Whether a conjunct's reads have changed for the witness, which is the last of the bound values.
    #[inline]
    pub(super) fn touches_witness(&self, quantifier: &Quantifier, index: usize, witness: &Value) -> bool {
        let conjuncts = quantifier.body.conjuncts();
        if self.jump.is_none() || !quantifier.independent {
            return self.is_touched(&conjuncts[index].reads);
        }
        let mut touched = RefMut::map(quantifier.memo.borrow_mut(), |memo| &mut memo.touched);
        if touched.is_empty() {
            touched.resize_with(conjuncts.len(), Touched::default);
            for (part, touched) in conjuncts.iter().zip(touched.iter_mut()) {
                part.reads.touch(self.changes, &self.bound.borrow()[..quantifier.depth], touched);
            }
        }
        touched[index].has(witness)
    }
}
