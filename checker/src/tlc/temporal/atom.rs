//! The state predicates and actions inside temporal formulas, and their truth on the steps of the state graph.

use smallvec::{SmallVec, smallvec};
use tlatrace_evaluator::error::Result;
use tlatrace_evaluator::eval::{Env, Eval};
use tlatrace_evaluator::ir::{Binder, Expr, Kind};
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::value::Value;

/// A bit for each atom: whether it is true.
pub type Letter = SmallVec<[u64; 2]>;

pub fn has(letter: &Letter, atom: usize) -> bool {
    letter[atom / 64] >> (atom % 64) & 1 == 1
}

/// One step from a whole formula towards a part of it. Frames live on the stack, so they are made again each time.
#[derive(Clone)]
pub enum Descent {
    Unfold(Expr),
    Bind(&'static Binder, Value),
}

/// When an atom is evaluated.
#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    /// Once in each state, when its successors have been queued.
    Departure,
    /// On each step.
    Step,
    /// In the state that each step leads to, when that step and its siblings have been queued. It is when TLC
    /// evaluates the predicates of a tableau, which matters only to those that read `TLCGet("queue")` and the like.
    Arrival,
}

/// A formula with no temporal operator.
pub struct Atom {
    pub scope: Vec<Descent>,
    pub expr: Expr,
    pub moment: Moment,
    pub impure: bool,
}

/// All the atoms of a model.
#[derive(Default)]
pub struct Atoms(pub Vec<Atom>);

impl Atoms {
    /// Notes that a tableau reads an atom.
    pub fn follow(&mut self, atom: usize) {
        let atom = &mut self.0[atom];
        if atom.impure && atom.moment == Moment::Departure {
            atom.moment = Moment::Arrival;
        }
    }

    pub fn any_at(&self, moment: Moment) -> bool {
        self.0.iter().any(|atom| atom.moment == moment)
    }

    /// The letter in which no atom is true.
    pub fn blank(&self) -> Letter {
        smallvec![0; self.0.len().div_ceil(64)]
    }

    /// Adds to `letter` the atoms of one moment that are true.
    pub fn read(
        &self,
        moment: Moment,
        model: &Model,
        now: &State,
        next: Option<&State>,
        mut letter: Letter,
    ) -> Result<Letter> {
        let eval = Eval::new(model, Some(now), next.map(|next| &**next));
        let stutters = next.is_some_and(|next| now.iter().zip(next.iter()).all(|(old, new)| old.is(new)));
        for (index, atom) in self.0.iter().enumerate().filter(|(_, atom)| atom.moment == moment) {
            let impossible = stutters && matches!(atom.expr.kind, Kind::RealStep(..));
            if !impossible && truth(&eval, &atom.scope, atom.expr, &Env::ROOT)? {
                letter[index / 64] |= 1 << (index % 64);
            }
        }
        Ok(letter)
    }
}

fn truth(eval: &Eval, scope: &[Descent], expr: Expr, env: &Env) -> Result<bool> {
    match scope {
        [] => eval.truth(expr, env),
        [Descent::Unfold(outer), rest @ ..] => eval.unfold(outer, env, |_, env| truth(eval, rest, expr, env))?,
        [Descent::Bind(binder, member), rest @ ..] => {
            Eval::bind(binder, member.clone(), env, |env| truth(eval, rest, expr, env))?
        }
    }
}
