//! `\A` over a range of integers whose variable is only compared: one evaluation stands for every value up to the
//! nearest that it was compared with. The cost follows those values, not the size of the range.

use std::cell::Cell;

use super::memo;
use super::plan::Quantifier;
use super::proof::{Jump, Proof, Prover};
use crate::error::Result;
use crate::eval::{Env, Source, Spare, Watch};
use crate::limits;
use crate::value::Value;

impl Prover<'_> {
    pub(super) fn prove_range(&self, quantifier: &Quantifier, range: (i64, i64), env: &Env) -> Result<Option<Proof>> {
        self.cover(quantifier, range, Vec::new(), i64::MIN, env)
    }

    pub(super) fn renew_range(
        &self,
        quantifier: &Quantifier,
        range: (i64, i64),
        env: &Env,
        proof: &mut Proof,
    ) -> Result<bool> {
        let old = match self.is_touched(&quantifier.set_reads) {
            true => self.old.lazy_view(quantifier.set, env, &Spare::default())?.as_range(),
            false => Some(range),
        };
        let Some((low, high)) = old.filter(|(low, _)| *low == range.0) else { return Ok(false) };
        let segments = match std::mem::take(proof) {
            Proof::Segments(segments) => segments,
            _ if quantifier.body.stateless => vec![(low, Proof::Nothing)],
            _ => return Ok(false),
        };
        Ok(self
            .cover(quantifier, range, segments, high.saturating_add(1), env)?
            .map(|renewed| *proof = renewed)
            .is_some())
    }

    /// Shows the body true over a whole range. `old` has the segments that held before, which end at `old_end`.
    fn cover(
        &self,
        quantifier: &Quantifier,
        (low, high): (i64, i64),
        old: Vec<(i64, Proof)>,
        old_end: i64,
        env: &Env,
    ) -> Result<Option<Proof>> {
        // Inside another quantifier this one runs once for each member, and what one run found is no use to the next.
        memo::forget(&quantifier.body, (!old.is_empty() && quantifier.depth == 0).then_some(self.changes));
        let jump = Jump { at: Cell::new(low), horizon: Cell::new(0), inner_reads: Cell::new(0) };
        let prover = Prover { new: self.new.watching(), old: self.old.watching(), jump: Some(&jump), ..*self };
        let body = &quantifier.body;
        let touched = !old.is_empty() && self.is_touched(&body.reads);
        let mut segments = Vec::with_capacity(if body.stateless { 0 } else { old.len() + 2 });
        let mut old = old.into_iter();
        let start_of = |old: &[(i64, Proof)], index: usize| old.get(index).map_or(old_end, |(start, _)| *start);
        let mut at = low;
        while at <= high {
            limits::poll()?;
            let mut held = None;
            while old.as_slice().first().is_some_and(|(start, _)| *start <= at) {
                held = old.next().map(|(_, proof)| proof);
            }
            // Without detail to use up, what held at the start of the segment serves for all of it.
            let mut held = held.or_else(|| body.stateless.then(Proof::default)).filter(|_| at < old_end);
            jump.at.set(at);
            jump.horizon.set(i64::MAX);
            let inner_reads = jump.inner_reads.get();
            let own_reads = Cell::new(0);
            let watch = Watch::new(Value::Int(at), &own_reads, Some(&jump.horizon));
            let env = env.with_source(quantifier.binder.locals, Source::Watched(&watch));
            self.bound.borrow_mut().push(Value::Int(at));
            let renewed = held.as_mut().is_some_and(|proof| !touched || prover.renew_touched(body, &env, proof));
            let proof = if renewed {
                Ok(held)
            } else {
                jump.horizon.set(i64::MAX);
                prover.prove(body, &env)
            };
            self.bound.borrow_mut().pop();
            let Some(proof) = proof? else { return Ok(None) };
            let is_general = renewed && touched && jump.inner_reads.get() == inner_reads;
            let concerned = is_general.then(|| prover.concerned(body, &proof)).flatten();
            let examined = if let Proof::Witness { examined, .. } = proof { examined } else { 0 };
            if !body.stateless {
                segments.push((at, proof));
            }
            // Most segments have a witness that nothing has happened to.
            while let Some(concerned) = &concerned
                && let Some((start, Proof::Witness { member, examined: theirs, .. })) = old.as_slice().first()
                && *start <= high
                && start_of(old.as_slice(), 1) <= jump.horizon.get()
                && *theirs == examined
                && !concerned.contains(member)
            {
                segments.extend(old.next());
            }
            if at == i64::MAX {
                break;
            }
            at = if renewed { jump.horizon.get().min(start_of(old.as_slice(), 0)) } else { jump.horizon.get() };
        }
        Ok(Some(if body.stateless { Proof::Nothing } else { Proof::Segments(segments) }))
    }
}
