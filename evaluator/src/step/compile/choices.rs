//! Compiling an `\E`.

use super::Compiler;
use crate::eval::Env;
use crate::ir::{Binder, Expr, LocalId};
use crate::machine::{Absence, Op, Register, give_up};
use crate::step::goal::Phase;
use crate::step::question::{Choice, Form, Question};
use crate::step::walk::{Flow, Halt, Then};
use crate::value::Value;

/// Small sets are tried whole only this many deep, since their sizes multiply.
const MAX_NESTED_CHOICES: usize = 3;

impl Compiler<'_> {
    pub(super) fn exists(&self, expr: Expr, binder: &'static Binder, body: Expr, env: &Env, then: &Then) -> Flow {
        let mut arguments = Vec::new();
        if !binder.tuple {
            self.walk.each_naming(
                binder.locals.first,
                |target| target.pin(expr),
                body,
                then,
                |index| arguments.push(index),
            );
        }
        let chosen = |member| self.chosen(binder, member, body, env, then);
        if let (&[argument], Some(set)) = (&arguments[..], binder.set)
            && let form @ (Form::Plain | Form::Twofold) = Form::of(&self.demand.args[argument])
        {
            let into = self.coder.borrow_mut().register();
            self.read.borrow_mut().push((into, argument));
            let try_reading = || {
                self.code(|coder| coder.membership(into, set, env, Absence::OfAnyKind, false, self.fail.get()))?;
                chosen(into)
            };
            if form == Form::Plain {
                self.require(Question::Read { argument, into });
                return try_reading();
            }
            self.require(Question::ReadAsModelValue { argument, into });
            let again = self.coder.borrow_mut().here();
            self.alternative(try_reading)?;
            self.coder.borrow_mut().test(Op::Ask(Question::ReadAsString { into }), true, again);
            return self.dead_end();
        }
        let set = self.code(|coder| coder.range_of(binder, env))?;
        let (is_blind, is_crowded) = (arguments.is_empty(), self.crowded.borrow().contains(&expr.id));
        let is_narrow = self.coder.borrow().constant_in(set).map(Choice::is_narrow);
        let chosen = |member| {
            if is_blind {
                self.among_choices(expr, is_narrow == Some(false), || chosen(member))
            } else {
                chosen(member)
            }
        };
        if self.branches.get().is_some() || (is_blind && !is_crowded && is_narrow == Some(true)) {
            return self.each(set, chosen);
        }

        let is_named = arguments.iter().any(|&index| self.demand.args[index].path.is_empty());
        let set = if is_named { set } else { self.code(|coder| coder.sieved(binder, set, body, env))? };
        let (scope, into) = self.code(|coder| Ok((coder.scope(expr, env), coder.register())))?;
        let must_claim = self.walk.goal.is_some_and(|goal| goal.phase.get() == Phase::Before && !then.may_claim);
        let choice = Choice { binder, body, scope, arguments, must_claim, is_crowded, set, into };
        self.require(Question::Candidates(Box::new(choice)));
        self.each(into, chosen)
    }

    /// Compiles what follows the choice of an `\E`, and notes if the route now has too many. One from a wide set
    /// is too many at any depth, since it would be looked into for each combination of the others.
    fn among_choices(&self, exists: Expr, is_wide: bool, compile: impl FnOnce() -> Flow) -> Flow {
        self.choices.borrow_mut().push(exists.id);
        if (is_wide || self.choices.borrow().len() > MAX_NESTED_CHOICES) && !self.counts_repeats {
            self.crowded.borrow_mut().extend(self.choices.borrow().iter());
        }
        let flow = compile();
        self.choices.borrow_mut().pop();
        flow
    }

    pub(super) fn each(&self, set: Register, compile: impl FnOnce(Register) -> Flow) -> Flow {
        let (member, again) = self.coder.borrow_mut().each(set, self.fail.get());
        self.failing_to(again, || compile(member))
    }

    fn chosen(&self, binder: &Binder, member: Register, body: Expr, env: &Env, then: &Then) -> Flow {
        let env = self.coder.borrow_mut().bind(binder, member, env);
        let Some(goal) = self.walk.goal else { return self.walk(body, &env, then) };
        let register = |local: LocalId| env.tag_of(local).map(|tag| Value::Int(tag.into())).ok_or_else(give_up);
        goal.noting(self.steps.model.spec, binder, register, then, |then| self.walk(body, &env, then))
            .map_err(Halt::Error)?
    }
}
