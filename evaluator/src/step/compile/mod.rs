//! Compiles the walk through an action, for events of one shape.
//!
//! It follows `walk.rs`, and gives up where it cannot. What follows a choice is compiled again for each alternative, so at
//! every instruction it is known which variables are assigned, how far the route has got, and where a failure resumes.

mod assignments;
mod branches;
mod choices;

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashSet;

use super::Steps;
use super::goal::{Goal, Phase};
use super::question::Question;
use super::walk::{Flow, Halt, Then, Walk};
use crate::demand::Demand;
use crate::error::Result;
use crate::eval::{Env, Eval};
use crate::ir::{DefId, Expr, Kind, Level};
use crate::limits::with_stack;
use crate::machine::{Coder, Label, Op, Program, Register, give_up};
use crate::monitor::Guard;
use crate::state::Draft;
use crate::step::hints::Hints;
use crate::value::Value;

/// A route that goes through one operator more often than this is most likely a recursion.
const MAX_REPEATED_CALLS: usize = 8;

impl Steps<'_> {
    /// The program for the steps of a formula that meet demands like this one. None if it has too many nodes.
    pub(super) fn compile(
        &self,
        formula: Expr,
        demand: &Demand,
        counts_repeats: bool,
        budget: u32,
    ) -> Option<Program<Question>> {
        // How deep choices nest is known only once the outer ones have been compiled.
        let crowded = RefCell::default();
        let compile = || self.compile_knowing(formula, demand, counts_repeats, budget, &crowded);
        let program = compile()?;
        if crowded.borrow().is_empty() { Some(program) } else { compile() }
    }

    fn compile_knowing(
        &self,
        formula: Expr,
        demand: &Demand,
        counts_repeats: bool,
        budget: u32,
        crowded: &RefCell<FxHashSet<u32>>,
    ) -> Option<Program<Question>> {
        let variables = self.model.spec.variables.len();
        let (eval, draft) = (Eval::new(self.model, None, None), Draft::new(variables, &[]));
        let goal = Goal::new(self.routes, demand);
        let hints = Hints::new(self.routes, &[], &[]);
        let mut coder = Coder::for_action(eval, budget);
        let end = coder.label();
        let compiler = Compiler {
            walk: Walk { goal: goal.as_ref(), hints: Some(&hints), ..Walk::unguided(eval, &draft, Level::Action) },
            steps: *self,
            demand,
            counts_repeats,
            coder: RefCell::new(coder),
            end,
            fail: Cell::new(end),
            calls: RefCell::default(),
            read: RefCell::default(),
            choices: RefCell::default(),
            crowded,
            branches: Cell::new(counts_repeats.then_some(1)),
        };
        compiler.walk(formula, &Env::ROOT, &Then::finally(&|| compiler.finish())).ok()?;
        let mut coder = compiler.coder.into_inner();
        coder.place(end);
        coder.effect(Op::End(true));
        Some(coder.finish())
    }
}

/// The code that each method adds ends in a jump, and never runs on into what is added next.
struct Compiler<'a> {
    /// Knows the goal and the open variables. The values that its goal notes are the numbers of registers.
    walk: Walk<'a>,
    steps: Steps<'a>,
    demand: &'a Demand,
    /// Each state must be found exactly as often as the walk finds it.
    counts_repeats: bool,
    coder: RefCell<Coder<'a, Question>>,
    end: Label,
    /// Where the innermost choice goes on with its next candidate.
    fail: Cell<Label>,
    calls: RefCell<Vec<DefId>>,
    /// The registers that hold a reading of an argument, which need not be compared with it again.
    read: RefCell<Vec<(Register, usize)>>,
    /// The ids of the `\E`s on the route that no argument tells of.
    choices: RefCell<Vec<u32>>,
    /// Those that are on a route with too many of them.
    crowded: &'a RefCell<FxHashSet<u32>>,
    /// In a listing, until the route has read the state: how many times it gets here.
    branches: Cell<Option<u64>>,
}

impl<'a> Compiler<'a> {
    fn code<R>(&self, add: impl FnOnce(&mut Coder<'a, Question>) -> Result<R>) -> std::result::Result<R, Halt> {
        add(&mut self.coder.borrow_mut()).map_err(Halt::Error)
    }

    /// Fails unless the caller answers yes.
    fn require(&self, question: Question) {
        self.coder.borrow_mut().test(Op::Ask(question), false, self.fail.get());
    }

    fn dead_end(&self) -> Flow {
        self.coder.borrow_mut().jump(self.fail.get());
        Ok(())
    }

    fn give_up(&self) -> Flow {
        self.coder.borrow_mut().effect(Op::GiveUp);
        Ok(())
    }

    fn failing_to(&self, label: Label, compile: impl FnOnce() -> Flow) -> Flow {
        let outer = self.fail.replace(label);
        let flow = compile();
        self.fail.set(outer);
        flow
    }

    /// Compiles an alternative after which there is another: the code that is added next.
    fn alternative(&self, compile: impl FnOnce() -> Flow) -> Flow {
        let next = self.coder.borrow_mut().label();
        self.failing_to(next, compile)?;
        self.coder.borrow_mut().place(next);
        Ok(())
    }

    fn finish(&self) -> Flow {
        if self.walk.goal.is_some_and(|goal| !goal.is_met()) {
            return self.dead_end();
        }
        let mut coder = self.coder.borrow_mut();
        match coder.next().iter().copied().collect() {
            Some(next) => {
                coder.test(Op::Ask(Question::Reached(next, self.calls.borrow().clone())), true, self.fail.get())
            }
            None => coder.effect(Op::GiveUp),
        }
        coder.jump(self.end);
        Ok(())
    }

    fn construct(&self, expr: Expr, env: &Env, then: &Then) -> Flow {
        self.code(Coder::visit)?;
        with_stack(|| match &expr.kind {
            _ if self.walk.is_guard(expr, env) => self.guard(expr, env, then),
            // Only its arguments could make it an action. The walk may know that they do not, and pass it only once.
            Kind::Or(_) | Kind::Exists(..) if self.counts_repeats && expr.level < Level::Action => self.give_up(),
            Kind::And(parts) => self.conjunction(parts, env, then),
            Kind::Or(parts) => self.disjunction(parts, env, then),
            Kind::StepOrStutter(action, unchanged) => self.disjunction(&[action, unchanged], env, then),
            Kind::Exists(binder, body) => self.exists(expr, binder, body, env, then),
            Kind::Call(..) | Kind::CallLocal(..) => self.call(expr, env, then),
            Kind::Let(..) | Kind::Local(_) if Eval::can_unfold(expr, env) => {
                self.unfold(expr, env, |body, env| self.walk(body, env, then))
            }
            Kind::If(..) | Kind::Case(..) | Kind::Implies(..) => self.conditional(expr, env, then),
            Kind::Equal(left, right) if let Some(variable) = self.walk.open_variable(left, env) => {
                self.assign(variable, self.code(|coder| coder.value(right, env))?, then)
            }
            Kind::In(left, set) if let Some(variable) = self.walk.open_variable(left, env) => {
                let set = self.code(|coder| coder.value(set, env))?;
                let into = self.coder.borrow_mut().register();
                self.require(Question::Values { variable, set, into });
                self.each(into, |member| self.assign(variable, member, then))
            }
            Kind::SubsetEq(left, _) if self.walk.open_variable(left, env).is_some() => self.give_up(),
            Kind::Forall(..) if self.may_be_tested(expr) => self.test(expr, env, true, then),
            Kind::Forall(..) | Kind::Compose(..) => self.give_up(),
            Kind::Keep(variables) => self.keep(variables, then),
            Kind::Unchanged(inner) => self.unchanged(&[inner], env, then),
            Kind::RealStep(action, unchanged) => {
                self.walk(action, env, &Then { run: &|| self.test(unchanged, env, false, then), ..*then })
            }
            _ => self.test(expr, env, true, then),
        })
    }

    /// Whether the truth of an action is all that matters of it. A test gives up if it would assign, but it finds a
    /// state only once, and notes neither the calls nor the choices in it.
    fn may_be_tested(&self, action: Expr) -> bool {
        !self.counts_repeats
            && self.walk.goal.is_none_or(|goal| goal.is_indifferent_to(action))
            && !self.steps.routes.has_action(action)
    }

    /// The states of a log follow each other, so a guard that is the same at each event can be kept track of.
    fn guard(&self, formula: Expr, env: &Env, then: &Then) -> Flow {
        let is_free = |local| env.alias(local).is_some() || env.tag_of(local).is_some();
        let is_closed = || !formula.impure && !self.steps.model.spec.may_use(formula, &is_free, &mut |_| false);
        match (!self.counts_repeats && is_closed()).then(|| Guard::new(self.steps.model, formula)).flatten() {
            Some(guard) => {
                self.require(Question::Holds(Box::new(RefCell::new(guard))));
                (then.run)()
            }
            None => self.test(formula, env, true, then),
        }
    }

    fn test(&self, formula: Expr, env: &Env, wanted: bool, then: &Then) -> Flow {
        self.code(|coder| coder.branch(formula, env, !wanted, self.fail.get()))?;
        (then.run)()
    }

    fn unfold(&self, expr: Expr, env: &Env, compile: impl FnOnce(Expr, &Env) -> Flow) -> Flow {
        let inside = |body, inner: &Env| {
            let outer = self.coder.borrow_mut().enter(expr, env, inner);
            let flow = compile(body, inner);
            self.coder.borrow_mut().leave(outer);
            flow
        };
        self.walk.eval.unfold(expr, env, inside).map_err(Halt::Error)?
    }

    fn conjunction(&self, parts: &'static [Expr], env: &Env, then: &Then) -> Flow {
        let [first, rest @ ..] = parts else { return (then.run)() };
        self.walk(first, env, &self.walk.before(rest, &|| self.conjunction(rest, env, then), then))
    }

    fn disjunction(&self, parts: &[Expr], env: &Env, then: &Then) -> Flow {
        let parts: Vec<Expr> = parts.iter().copied().filter(|part| !self.walk.is_hopeless(part, then)).collect();
        for &part in &parts {
            self.alternative(|| {
                if parts.len() > 1 && self.steps.routes.effects(part) != 0 {
                    self.require(Question::MayChange(part));
                }
                self.walk(part, env, then)
            })?;
        }
        self.dead_end()
    }

    fn conditional(&self, expr: Expr, env: &Env, then: &Then) -> Flow {
        let (guarded, other) = expr.kind.arms().ok_or_else(|| Halt::Error(give_up()))?;
        for (test, arm) in guarded {
            let otherwise = self.coder.borrow_mut().label();
            self.code(|coder| coder.branch(test, env, false, otherwise))?;
            self.walk(arm, env, then)?;
            self.coder.borrow_mut().place(otherwise);
        }
        match (other, &expr.kind) {
            (Some(arm), _) => self.walk(arm, env, then),
            (None, Kind::Implies(..)) => (then.run)(),
            (None, _) => self.give_up(),
        }
    }

    fn call(&self, expr: Expr, env: &Env, then: &Then) -> Flow {
        let (called, _) = Eval::callee(expr, env).ok_or_else(|| Halt::Error(give_up()))?;
        if self.calls.borrow().iter().filter(|&&earlier| earlier == called).count() == MAX_REPEATED_CALLS {
            return Err(Halt::Error(give_up()));
        }
        self.calls.borrow_mut().push(called);
        let flow = self.unfold(expr, env, |body, env| match self.walk.goal.filter(|goal| goal.awaits(Some(called))) {
            Some(goal) if !then.may_claim && !goal.may_claim_in(body) => self.claim(goal, body, env, then),
            Some(goal) => {
                self.alternative(|| self.claim(goal, body, env, then))?;
                self.walk(body, env, then)
            }
            None => self.walk(body, env, then),
        });
        self.calls.borrow_mut().pop();
        flow
    }

    /// Compiles the body of a call as the one that the event names.
    fn claim(&self, goal: &Goal, body: Expr, env: &Env, then: &Then) -> Flow {
        let arguments = || goal.args.iter().map(|argument| argument.name).enumerate();
        for (argument, name) in arguments() {
            if let Some(parameter) = goal.parameter_local(&self.walk.eval, name) {
                self.compare(self.code(|coder| coder.local(parameter, env))?, argument);
            }
        }
        let leave = || {
            for (argument, name) in arguments().filter(|(_, name)| goal.parameter(*name).is_none()) {
                let Some(Value::Int(register)) = goal.innermost(name) else { return self.dead_end() };
                self.compare(Register(register as u32), argument);
            }
            goal.during(Phase::After, then.run)
        };
        let phase = if goal.judged_late { Phase::Inside } else { Phase::After };
        goal.during(phase, || self.walk(body, env, &Then::finally(&leave)))
    }

    fn compare(&self, value: Register, argument: usize) {
        if !self.read.borrow().contains(&(value, argument)) {
            self.require(Question::Matches { argument, value });
        }
    }
}
