//! Quantifiers in an invariant: only the members that are new, or whose reads changed, are evaluated again.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;

use smallvec::SmallVec;

use super::changes::kept_by_shift;
use super::plan::{Plan, Quantifier, Shape};
use super::proof::{Proof, Prover};
use super::reads::Touched;
use crate::error::Result;
use crate::eval::{Env, Eval, Source, Spare, Watch, find_member};
use crate::value::{Value, changed_members, unshared_runs};

/// What a change means for one member of a quantifier's set.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Gone,
    /// It may not have been a member.
    New,
    Touched,
}

/// The members to look at again. With `all`, every member that is not listed is touched too.
#[derive(Default)]
pub(super) struct Work {
    pub members: SmallVec<[(Value, Status); 4]>,
    pub all: bool,
    /// Up to which value of a jumping variable all the members are known to be beside the point.
    pub settled_until: Cell<Option<i64>>,
}

impl Prover<'_> {
    /// Runs `visit` on a part of the body, with the variable bound. It is watched if a memo inside may depend on it.
    #[inline]
    pub(super) fn with_member<R>(
        &self,
        quantifier: &Quantifier,
        member: &Value,
        env: &Env,
        part: &Plan,
        visit: impl FnOnce(&Env) -> Result<R>,
    ) -> Result<R> {
        self.bound.borrow_mut().push(member.clone());
        let result = match self.jump {
            Some(jump) if !part.is_flat() => {
                let watch = Watch::new(member.clone(), &jump.inner_reads, None);
                visit(&env.with_source(quantifier.binder.locals, Source::Watched(&watch)))
            }
            _ => Eval::bind(quantifier.binder, member.clone(), env, visit).and_then(|result| result),
        };
        self.bound.borrow_mut().pop();
        result
    }

    pub(super) fn prove_forall(&self, quantifier: &Quantifier, env: &Env) -> Result<Option<Proof>> {
        let spare = Spare::default();
        let set = self.new.lazy_view(quantifier.set, env, &spare)?;
        if let Some(range) = set.as_range().filter(|_| quantifier.jumps && self.jump.is_none()) {
            return self.prove_range(quantifier, range, env);
        }
        let mut instances = Vec::new();
        let body = &quantifier.body;
        let broken = find_member(set, |member| {
            if body.stateless {
                return Ok(!self.settle(quantifier, member, env, body, true)?);
            }
            let proof = self.with_member(quantifier, member, env, body, |env| self.prove(body, env))?;
            Ok(proof.map(|proof| instances.push((member.clone(), proof))).is_none())
        })?;
        let proof = || {
            if quantifier.body.stateless { Proof::Nothing } else { Proof::Instances(BTreeMap::from_iter(instances)) }
        };
        Ok(broken.is_none().then(proof))
    }

    pub(super) fn renew_forall(&self, quantifier: &Quantifier, env: &Env, proof: &mut Proof) -> Result<bool> {
        if quantifier.jumps
            && self.jump.is_none()
            && !matches!(proof, Proof::Instances(_))
            && let Some(range) = self.new.lazy_view(quantifier.set, env, &Spare::default())?.as_range()
        {
            return self.renew_range(quantifier, range, env, proof);
        }
        let body = &quantifier.body;
        let mut instances = match proof {
            Proof::Instances(instances) => Some(instances),
            _ if body.stateless => None,
            _ => return Ok(false),
        };
        let mut visit = |member: &Value, status| -> Result<bool> {
            match (&mut instances, status) {
                (Some(instances), Status::Gone) => drop(instances.remove(member)),
                (None, Status::Gone) => {}
                (Some(instances), _) => {
                    let known = instances.get_mut(member).filter(|_| status == Status::Touched);
                    if let Some(proof) = known {
                        return self.with_member(quantifier, member, env, body, |env| self.reprove(body, env, proof));
                    }
                    let Some(proof) = self.with_member(quantifier, member, env, body, |env| self.prove(body, env))?
                    else {
                        return Ok(false);
                    };
                    instances.insert(member.clone(), proof);
                }
                (None, Status::Touched) if !body.is_flat() => {
                    return self.with_member(quantifier, member, env, body, |env| {
                        self.reprove(body, env, &mut Proof::Nothing)
                    });
                }
                (None, _) => return self.settle(quantifier, member, env, body, true),
            }
            Ok(true)
        };
        match self.unseen_elements(quantifier, env)? {
            Some(positions) => positions
                .into_iter()
                .flatten()
                .try_fold(true, |all, at| Ok(all && visit(&Value::from(at + 1), Status::New)?)),
            None => self.with_work(quantifier, std::slice::from_ref(body), env, |work| {
                Ok((body.stateless && self.is_settled(quantifier, work))
                    || self.each_of(quantifier, work, env, &mut visit)?)
            }),
        }
    }

    /// The positions in a queue whose elements it may not have had before, if nothing else that the body reads changed.
    fn unseen_elements(&self, quantifier: &Quantifier, env: &Env) -> Result<Option<SmallVec<[Range<usize>; 2]>>> {
        let Some(queue) = quantifier.queue.as_ref().filter(|queue| !self.is_touched(&queue.others)) else {
            return Ok(None);
        };
        let (old_spare, new_spare) = (Spare::default(), Spare::default());
        let (Value::Seq(old), Value::Seq(new)) =
            (self.old.view(queue.sequence, env, &old_spare)?, self.new.view(queue.sequence, env, &new_spare)?)
        else {
            return Ok(None);
        };
        Ok(match new.starts_with(old).then_some(old.len()).or_else(|| kept_by_shift(old, new)) {
            Some(kept) => Some(std::iter::once(kept..new.len()).collect()),
            // An edit in place is left to the changed paths, which tell which part of the element it is in.
            None if old.get(0) == new.get(0) || old.len() == new.len() && old.get(1) == new.get(1) => None,
            // The search has jumped, and the queue has moved by any amount.
            None => Some(unshared_runs(old, new).into()),
        })
    }

    /// A witness, found as a plain evaluation would find it.
    pub(super) fn prove_exists(&self, quantifier: &Quantifier, env: &Env) -> Result<Option<Proof>> {
        let (mut examined, mut found) = (0, None);
        let witness = find_member(self.new.lazy_view(quantifier.set, env, &Spare::default())?, |member| {
            match self.try_witness(quantifier, member, env)? {
                Ok(proof) => found = Some(Box::new(proof)),
                Err(index) => examined = examined.max(index + 1),
            }
            Ok(found.is_some())
        })?;
        Ok(witness.zip(found).map(|(member, proof)| Proof::Witness { member, examined, proof }))
    }

    /// The proof of an `\E`'s body for one member, or the index of its first false conjunct.
    #[inline]
    fn try_witness(
        &self,
        quantifier: &Quantifier,
        member: &Value,
        env: &Env,
    ) -> Result<std::result::Result<Proof, usize>> {
        let body = &quantifier.body;

        if self.jump.is_some() && self.settle(quantifier, member, env, &body.conjuncts()[0], false)? {
            return Ok(Err(0));
        }
        self.with_member(quantifier, member, env, body, |env| match &body.shape {
            Shape::And(parts) => self.prove_parts(parts, body.stateless, env),
            _ => Ok(self.prove(body, env)?.ok_or(0)),
        })
    }

    pub(super) fn renew_exists(&self, quantifier: &Quantifier, env: &Env, proof: &mut Proof) -> Result<bool> {
        let Proof::Witness { member: witness, examined, proof } = proof else { return Ok(false) };
        let (body, conjuncts) = (&quantifier.body, quantifier.body.conjuncts());
        // A plain evaluation would meet the lesser members first, and fail if it could not evaluate one.
        let lesser_in_order = self.with_work(quantifier, &conjuncts[..*examined], env, |work| {
            if work.all {
                return Ok(false);
            } else if *examined > 0
                && self.is_settled(quantifier, work)
                && work.members.iter().all(|(member, _)| member != witness)
            {
                return Ok(true);
            }
            self.each_of(quantifier, work, env, &mut |member, status| match member.cmp(witness) {
                std::cmp::Ordering::Less if status != Status::Gone => {
                    let reached =
                        self.try_witness(quantifier, member, env)?.err().map_or(conjuncts.len(), |index| index + 1);
                    *examined = reached.max(*examined);
                    Ok(true)
                }
                std::cmp::Ordering::Equal => Ok(status != Status::Gone),
                _ => Ok(true),
            })
        })?;
        if !lesser_in_order {
            return Ok(false);
        }
        self.with_member(quantifier, witness, env, body, |env| {
            let renew = |index: usize, proof: &mut Proof| {
                !self.touches_witness(quantifier, index, witness) || self.renew_touched(&conjuncts[index], env, proof)
            };
            Ok(match (&body.shape, &mut **proof) {
                (Shape::And(_), Proof::Parts(proofs)) => {
                    proofs.iter_mut().enumerate().all(|(index, proof)| renew(index, proof))
                }
                (_, proof) => (0..conjuncts.len()).all(|index| renew(index, proof)),
            })
        })
    }

    pub(super) fn work(&self, quantifier: &Quantifier, parts: &[Plan], env: &Env) -> Result<Work> {
        let (mut in_body, mut in_set) = (Touched::default(), Touched::default());
        parts.iter().for_each(|part| part.reads.touch(self.changes, &self.bound.borrow(), &mut in_body));
        quantifier.set_reads.touch(self.changes, &self.bound.borrow(), &mut in_set);
        let mut work = Work { all: in_body.all, ..Work::default() };
        if in_set.all {
            let (old, new) = (self.old.lazy_value(quantifier.set, env)?, self.new.lazy_value(quantifier.set, env)?);
            changed(&old, &new, |member, added| {
                work.members.push((member, if added { Status::New } else { Status::Gone }))
            })?;
        }
        if let Some(from) = in_body.from {
            match self.new.lazy_view(quantifier.set, env, &Spare::default())?.as_range() {
                Some((low, high)) => {
                    work.members.extend((low.max(from)..=high).map(|index| (Value::Int(index), Status::Touched)))
                }
                None => work.all = true,
            }
        }
        for (keys, status) in [(in_set.keys, Status::New), (in_body.keys, Status::Touched)] {
            for key in keys {
                let present = self.new.contains(quantifier.set, &key, env)?;
                work.members.push((key, if present { status } else { Status::Gone }));
            }
        }
        work.members.sort();
        work.members.dedup_by(|later, first| later.0 == first.0);
        Ok(work)
    }

    /// Whether `visit` is true of every member that has work to do.
    #[inline]
    fn each_of(
        &self,
        quantifier: &Quantifier,
        work: &Work,
        env: &Env,
        visit: &mut impl FnMut(&Value, Status) -> Result<bool>,
    ) -> Result<bool> {
        for (member, status) in &work.members {
            if !visit(member, *status)? {
                return Ok(false);
            }
        }
        if !work.all {
            return Ok(true);
        }
        let broken = find_member(self.new.lazy_view(quantifier.set, env, &Spare::default())?, |member| {
            Ok(work.members.binary_search_by(|(listed, _)| listed.cmp(member)).is_err()
                && !visit(member, Status::Touched)?)
        })?;
        Ok(broken.is_none())
    }
}

/// Lists the members that one set has and the other lacks.
fn changed(old: &Value, new: &Value, mut note: impl FnMut(Value, bool)) -> Result<()> {
    match old.as_range().zip(new.as_range()) {
        Some(((low, old_high), (new_low, new_high))) if low == new_low && old_high.abs_diff(new_high) < 1 << 16 => {
            let differing = (old_high.min(new_high).saturating_add(1).max(low))..=old_high.max(new_high);
            differing.for_each(|member| note(Value::Int(member), new_high > old_high));
        }
        _ => changed_members(old.as_set()?, new.as_set()?, |member, added| note(member.clone(), added)),
    }
    Ok(())
}
