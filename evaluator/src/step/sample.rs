//! One random step. The walk is the usual one, but it takes its choices in a random order, and only some of them.

use std::cell::{Cell, RefCell};

use smallvec::SmallVec;

use super::dice::{Dice, SMALL};
use super::routes::Target;
use super::walk::{Flow, Halt, Progress, Then, Walk};
use super::{Steps, unassigned};
use crate::error::{Error, Result};
use crate::eval::{Env, Spare};
use crate::ir::{Binder, DefId, Expr, Kind, Level, Locals};
use crate::state::{Draft, State};
use crate::value::{Name, Value};

/// How many members of each set the first walk tries. Each further walk tries this many times more.
const WIDTH: u64 = 4;

/// A step or an initial state that was found.
pub struct Sample {
    /// The state after it.
    pub state: State,
    /// The innermost action on its route that a log can name.
    pub action: Option<DefId>,
    /// That call's parameters, without a value where it is an operator or cannot be evaluated.
    pub parameters: Vec<(Name, Option<Value>)>,
    /// The other names that the event's `args` may use, which an `\E` binds around the call or in it.
    pub bound: Vec<(Name, Value)>,
}

/// How a search for one step ended.
pub enum Sampled {
    /// A step was taken.
    Taken,
    /// Every candidate was tried. This is the first that could not be evaluated or listed.
    Exhausted(Option<Error>),
    /// Some candidates were not tried.
    GaveUp,
}

/// What a route has passed.
enum Mark {
    Enter,
    Leave(DefId, Vec<(Name, Option<Value>)>),
    Bind(Vec<(Name, Option<Value>)>),
    Unbind,
}

pub(super) struct Sampler<'a> {
    steps: Steps<'a>,
    dice: RefCell<Dice>,
    target: Option<&'a Target>,
    /// How many members of each set are tried, and how many may yet be tried in all.
    width: Cell<u64>,
    allowance: Cell<u64>,
    is_partial: Cell<bool>,
    marks: RefCell<Vec<Mark>>,
}

impl Steps<'_> {
    /// Offers `take` random steps from a state, or initial states, until it takes one or `choices` have been tried.
    /// With `action`, the alternatives that cannot go through it are left out.
    pub fn sample(
        &self,
        from: Option<&State>,
        action: Option<DefId>,
        choices: u64,
        dice: &mut Dice,
        take: &mut dyn FnMut(Sample) -> Result<bool>,
    ) -> Result<Sampled> {
        let (spec, before) = (self.model.spec, from.map_or(&[][..], |state| state));
        let Some(formula) = (if from.is_some() { spec.next } else { spec.init }) else {
            return Ok(Sampled::Exhausted(None));
        };
        let sampler = Sampler {
            steps: *self,
            dice: RefCell::new(dice.fork()),
            target: action.map(|action| self.routes.target(action)),
            width: Cell::new(WIDTH),
            allowance: Cell::new(choices),
            is_partial: Cell::new(false),
            marks: RefCell::default(),
        };
        let (draft, progress) = (Draft::new(spec.variables.len(), before), Progress::default());
        let (eval, assigning) = self.assigning(from, &draft);
        let walk =
            Walk { sampler: Some(&sampler), progress: Some(&progress), ..Walk::unguided(eval, &draft, assigning) };
        let (take, is_taken) = (RefCell::new(take), Cell::new(false));
        let finish = || match draft.finish() {
            Ok(_) if action.is_some_and(|action| !progress.calls.borrow().contains(&action)) => Ok(()),
            Ok(state) => {
                is_taken.set(take.borrow_mut()(sampler.describe(state)).map_err(Halt::Error)?);
                if is_taken.get() { Err(Halt::Enough) } else { Ok(()) }
            }
            Err(open) => walk.fail(unassigned(self.model, open, &progress.calls.borrow(), formula)),
        };
        loop {
            sampler.is_partial.set(false);
            match walk.walk(formula, &Env::ROOT, &Then::finally(&finish)) {
                Err(Halt::Error(error)) => return Err(error),
                _ if is_taken.get() => return Ok(Sampled::Taken),
                Ok(()) if !sampler.is_partial.get() => {
                    let trouble = progress.trouble.take();
                    return Ok(Sampled::Exhausted(trouble.failure.or(trouble.unlisted)));
                }
                Ok(()) if sampler.width.get() > 1 => sampler.width.set(sampler.width.get() * WIDTH),
                Ok(()) => {}
                Err(Halt::Enough) if sampler.width.get() == 1 => return Ok(Sampled::GaveUp),
                // A wide walk spends everything below its first choices, so single routes get as much again.
                Err(Halt::Enough) => {
                    sampler.width.set(1);
                    sampler.allowance.set(choices);
                }
            }
        }
    }
}

impl Sampler<'_> {
    /// Tries the disjuncts in a random order.
    #[cold]
    pub fn alternatives(&self, walk: &Walk, parts: &[Expr], env: &Env, then: &Then) -> Flow {
        let mut parts: SmallVec<[Expr; 16]> = parts.into();
        if let Some(target) = self.target.filter(|target| parts.iter().any(|part| target.reaches(part)))
            && walk.progress.is_some_and(|progress| !progress.calls.borrow().contains(&target.definition))
        {
            parts.retain(|part| target.reaches(part));
        }
        self.dice.borrow_mut().shuffle(&mut parts);
        parts.into_iter().try_for_each(|part| self.spend().and_then(|()| walk.walk(part, env, then)))
    }

    /// Tries all members of a narrow set in a random order, and some of a wide one.
    #[cold]
    pub fn members(&self, walk: &Walk, set: &Value, expr: Expr, try_member: &dyn Fn(Value) -> Flow) -> Flow {
        let width = self.width.get();
        // The size of a filter is only known once it is listed.
        let listable = if set.size().is_some() { width } else { width.max(SMALL) };
        if set.size_bound().is_some_and(|size| size <= listable) {
            let mut members: Vec<_> = match set.as_set() {
                Ok(all) => all.iter().cloned().collect(),
                Err(error) => return walk.fail(error.at(expr.span)),
            };
            self.dice.borrow_mut().shuffle(&mut members);
            return members.into_iter().try_for_each(|member| self.spend().and_then(|()| try_member(member)));
        }
        self.is_partial.set(true);
        for _ in 0..width {
            self.spend()?;
            let member = self.dice.borrow_mut().member(set, walk.draft.before, self.steps.model.spec.names);
            match member {
                Ok(member) => member.map_or(Ok(()), try_member)?,
                Err(error) => return walk.fail(error.at(expr.span)),
            }
        }
        Ok(())
    }

    /// Runs the body of an `\E`, in its scope.
    #[cold]
    pub fn quantified(&self, walk: &Walk, binder: &Binder, body: Expr, env: &Env, then: &Then) -> Flow {
        let unbind = || self.past(Mark::Unbind, then.run);
        self.past(Mark::Bind(values(walk, binder.locals, env)), &|| walk.walk(body, env, &Then::finally(&unbind)))
    }

    /// Runs the body of a call, in its scope. A parameter may be primed, so its value is taken at the end.
    #[cold]
    pub fn called(&self, walk: &Walk, called: Option<DefId>, body: Expr, env: &Env, then: &Then) -> Flow {
        let Some(action) = called.filter(|&called| self.is_named_in_logs(called)) else {
            return walk.walk(body, env, then);
        };
        let parameters = self.steps.model.spec.definition(action).parameters;
        let leave = || self.past(Mark::Leave(action, values(walk, parameters, env)), then.run);
        self.past(Mark::Enter, &|| walk.walk(body, env, &Then::finally(&leave)))
    }

    fn is_named_in_logs(&self, called: DefId) -> bool {
        let spec = self.steps.model.spec;
        let is_next = spec.next.is_some_and(|next| matches!(next.kind, Kind::Call(root, _) if root == called));
        let definition = spec.definition(called);
        (is_next || self.steps.routes.actions().contains(&called))
            && definition.body.level == Level::Action
            && spec.operators.get(&definition.name) == Some(&called)
    }

    fn past(&self, mark: Mark, rest: &dyn Fn() -> Flow) -> Flow {
        self.marks.borrow_mut().push(mark);
        let flow = rest();
        self.marks.borrow_mut().pop();
        flow
    }

    fn spend(&self) -> Flow {
        self.allowance.set(self.allowance.get().checked_sub(1).ok_or(Halt::Enough)?);
        Ok(())
    }

    fn describe(&self, state: State) -> Sample {
        let marks = self.marks.borrow();
        let mut sample = Sample { state, action: None, parameters: Vec::new(), bound: Vec::new() };
        let Some(start) = marks.iter().rposition(|mark| matches!(mark, Mark::Enter)) else { return sample };
        let mut frames = Vec::new();
        for (index, mark) in marks.iter().enumerate() {
            match mark {
                Mark::Bind(frame) => frames.push((frame, index > start)),
                Mark::Unbind if index < start => drop(frames.pop()),
                Mark::Leave(action, parameters) if index > start => {
                    (sample.action, sample.parameters) = (Some(*action), parameters.clone());
                    break;
                }
                _ => {}
            }
        }
        for (frame, is_inside) in frames {
            for (name, value) in frame {
                sample.bound.retain(|(earlier, _)| earlier != name);
                let is_passed = |(parameter, given): &(Name, _)| parameter == name || !is_inside && given == value;
                if !sample.parameters.iter().any(is_passed) {
                    sample.bound.extend(value.clone().map(|value| (*name, value)));
                }
            }
        }
        sample
    }
}

fn values(walk: &Walk, locals: Locals, env: &Env) -> Vec<(Name, Option<Value>)> {
    let spec = walk.eval.model.spec;
    let value = |local| match env.alias(local) {
        Some((argument, _)) if argument.impure => None,
        _ if spec.is_builtin(spec.locals[local.0 as usize].span) => None,
        _ => walk.eval.local_view(local, env, &Spare::default()).ok().cloned(),
    };
    locals.iter().map(|local| (spec.locals[local.0 as usize].name, value(local))).collect()
}
