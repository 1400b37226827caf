//! What the program of an action asks about the event, and the answers.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::goal::Goal;
use super::hints::Hints;
use super::lookahead::Lookahead;
use super::{Emit, Steps};
use crate::demand::{Argument, Demand};
use crate::error::Result;
use crate::eval::Eval;
use crate::ir::{Binder, DefId, Expr, Level, VarId};
use crate::machine::{Caller, Register, Registers, Scope, give_up};
use crate::monitor::Guard;
use crate::pattern::{self, Clue, Pattern};
use crate::state::State;
use crate::value::{Set, Value};

/// A program tries this many members sooner than a look ahead would rule them out.
const FEW: u64 = 6;

/// Where a look ahead cannot be made or recorded, a set of at most this many is tried whole.
pub(super) const MAX_TRIED: u64 = 64;

/// The interpreter goes through more candidates than this without listing them.
const MAX_CANDIDATES: usize = 1024;

/// How an event gives an argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// As a scalar with one reading.
    Plain,
    /// As a string that is also the name of a model value.
    Twofold,
    Other,
}

impl Form {
    #[inline(always)]
    pub fn of(argument: &Argument) -> Form {
        match argument.clue().scalar() {
            Some((_, None)) => Form::Plain,
            Some((_, Some(_))) => Form::Twofold,
            None => Form::Other,
        }
    }
}

/// An `argument` is an index into the demand's `args`.
#[repr(u8)]
pub(super) enum Question {
    /// Gives a scalar as it is logged.
    Read {
        argument: usize,
        into: Register,
    },
    /// Gives the model value of that name.
    ReadAsModelValue {
        argument: usize,
        into: Register,
    },
    /// Gives the string, if the last reading was the model value.
    ReadAsString {
        into: Register,
    },
    Matches {
        argument: usize,
        value: Register,
    },
    /// Gives the members that an `\E` need try.
    Candidates(Box<Choice>),
    /// Gives the members of a set that the event allows as a variable's value.
    Values {
        variable: VarId,
        set: Register,
        into: Register,
    },
    /// Whether the event allows this value, which is then listed.
    Assigned {
        variable: VarId,
        value: Register,
    },
    /// Whether the event allows the variables that are marked to stay as they are.
    Kept(Box<[bool]>),
    /// Whether the event allows what a formula is sure to do to the variables.
    MayChange(Expr),
    Holds(Box<RefCell<Guard>>),
    /// Begins one of the branches that a listing goes through in every state. No means that it need not run.
    Branch,
    /// Hands over a state and the operators that led to it. No means that no more are wanted.
    Reached(Box<[Register]>, Vec<DefId>),
}

/// An `\E` whose set may be worth narrowing.
pub(super) struct Choice {
    pub binder: &'static Binder,
    pub body: Expr,
    /// None if it cannot be looked into.
    pub scope: Option<Scope>,
    /// Those that tell of its variable.
    pub arguments: Vec<usize>,
    /// The call that the event names has to be in its body.
    pub must_claim: bool,
    /// It is one of so many nested choices that even a small set is worth narrowing.
    pub is_crowded: bool,
    pub set: Register,
    pub into: Register,
}

impl Choice {
    pub fn is_narrow(set: &Value) -> bool {
        set.size().is_some_and(|size| size <= FEW)
    }
}

/// One run of an action's program.
pub(super) struct Oracle<'a, 'e> {
    pub steps: Steps<'a>,
    pub eval: &'a Eval<'a>,
    pub from: &'a State,
    pub demand: &'a Demand,
    pub args: &'a [Argument],
    pub hints: Hints<'a>,
    pub emit: &'a mut Emit<'e>,
    /// No more states were wanted.
    pub is_stopped: bool,
}

impl Caller<Question> for Oracle<'_, '_> {
    #[inline(always)]
    fn answer(&mut self, question: &Question, at: &mut Registers) -> Result<bool> {
        match question {
            Question::Read { argument, into } => {
                at.put(*into, self.scalar(*argument)?.clone());
                Ok(true)
            }
            Question::ReadAsModelValue { argument, into } => {
                at.put(*into, pattern::namesake(self.scalar(*argument)?).ok_or_else(give_up)?);
                Ok(true)
            }
            Question::ReadAsString { into } => {
                let Value::Model(name) = at[*into] else { return Ok(false) };
                at.put(*into, Value::Name(name));
                Ok(true)
            }
            Question::Matches { argument, value } => {
                self.args[*argument].clue().holds(at.settled(*value)?, self.steps.model.reading())
            }
            Question::Candidates(choice) => {
                let candidates = self.candidates(choice, at)?;
                at.put(choice.into, candidates);
                Ok(true)
            }
            Question::Values { variable, set, into } => {
                let values = self.narrowed(&at[*set], &self.hints.clues(*variable))?;
                at.put(*into, values);
                Ok(true)
            }
            Question::Assigned { variable, value } => {
                if let Value::Lazy(_) = at[*value] {
                    let listed = Some(at.settled(*value)?.clone()).filter(|listed| listed.shape().is_none());
                    at.put(*value, listed.filter(|_| !value.is_variable()).ok_or_else(give_up)?);
                }
                self.allows(|observed| (observed == *variable).then(|| &at[*value]))
            }
            Question::Kept(marks) => {
                self.allows(|observed| marks[observed.0 as usize].then(|| &self.hints.before[observed.0 as usize]))
            }
            Question::MayChange(formula) => Ok(!self.hints.rules_out(formula, self.steps.model)),
            Question::Holds(guard) => guard.borrow_mut().holds(self.steps.model, self.from),
            Question::Branch => Ok(true),
            Question::Reached(next, calls) => self.reach(next, calls, at),
        }
    }
}

impl Oracle<'_, '_> {
    #[inline(always)]
    fn scalar(&self, argument: usize) -> Result<&Value> {
        match &self.args[argument].pattern {
            Pattern::Exact(value) | Pattern::Text(value) => Ok(value),
            _ => Err(give_up()),
        }
    }

    /// Whether the variables that have a value show what the event says of them.
    #[inline(always)]
    fn allows<'v>(&self, value_of: impl Fn(VarId) -> Option<&'v Value>) -> Result<bool> {
        for observation in self.hints.observed {
            if let Some(value) = value_of(observation.variable)
                && !self.hints.shows(observation, value, self.steps.model.reading())?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline(never)]
    fn reach(&mut self, next: &[Register], calls: &[DefId], at: &Registers) -> Result<bool> {
        let state: State = next.iter().map(|&register| at[register].clone()).collect();
        self.is_stopped = self.steps.shows(&state, &[], self.demand)? && (self.emit)(state, calls).is_break();
        Ok(!self.is_stopped)
    }

    pub fn is_uninformed(&self) -> bool {
        self.hints.observed.is_empty() && self.args.is_empty()
    }

    fn is_few(&self, choice: &Choice, set: &Value) -> bool {
        Choice::is_narrow(set) && (self.is_uninformed() || !choice.is_crowded)
    }

    /// Whether finding the candidates reads more than the set.
    pub fn looks_ahead(&self, choice: &Choice, set: &Value) -> bool {
        choice.scope.is_some()
            && !self.is_few(choice, set)
            && choice.arguments.iter().all(|&index| !self.args[index].path.is_empty())
    }

    #[inline(never)]
    fn candidates(&self, choice: &Choice, at: &Registers) -> Result<Value> {
        let set = &at[choice.set];
        let clues: SmallVec<[Clue; 2]> = choice.arguments.iter().map(|&index| self.args[index].clue()).collect();
        let is_product = choice.binder.tuple && set.shape().is_some() && !self.is_uninformed();
        let is_blind = choice.scope.is_none() && clues.is_empty() && set.size().is_none_or(|size| size > MAX_TRIED);
        if is_blind || (is_product && !self.is_few(choice, set)) {
            // Only the interpreter can narrow it.
            return Err(give_up());
        } else if let Some(scope) = choice.scope.as_ref().filter(|_| self.looks_ahead(choice, set)) {
            set.expect_set()?;
            let goal = Goal::new(self.steps.routes, self.demand).filter(|_| choice.must_claim);
            let members = scope.enter(self.eval, at, &|eval, env| {
                let lookahead = Lookahead::new(eval, &self.hints, set, Level::Action, true);
                lookahead.candidates(choice.binder, choice.body, env, goal.as_ref())
            });
            if let Some(members) = members {
                return Ok(Set::from_sorted(members).into());
            }
        }
        self.narrowed(set, &clues)
    }

    fn narrowed(&self, set: &Value, clues: &[Clue]) -> Result<Value> {
        set.expect_set()?;
        if clues.is_empty() {
            return Ok(set.clone());
        }
        let members = pattern::narrow(set, clues, self.steps.model.reading())?;
        let members: Vec<Value> = members.take(MAX_CANDIDATES).collect::<Result<_>>()?;
        if members.len() < MAX_CANDIDATES { Ok(members.into_iter().collect::<Set>().into()) } else { Err(give_up()) }
    }
}
