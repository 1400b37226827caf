//! Compiling what gives a variable its next value.

use super::Compiler;
use crate::eval::{Env, Eval};
use crate::ir::{Expr, Kind, VarId};
use crate::limits::with_stack;
use crate::machine::{Coder, Op, Register};
use crate::state::Slot;
use crate::step::question::Question;
use crate::step::walk::{Flow, Then};

impl Compiler<'_> {
    pub(super) fn assign(&self, variable: VarId, value: Register, then: &Then) -> Flow {
        self.require(Question::Assigned { variable, value });
        self.assigned(&[(variable, value)], then)
    }

    fn assigned(&self, values: &[(VarId, Register)], then: &Then) -> Flow {
        let outer = self.coder.borrow_mut().assign(values);
        values.iter().for_each(|&(variable, _)| self.walk.draft.put(variable, Slot::Same));
        let flow = (then.run)();
        values.iter().for_each(|&(variable, _)| self.walk.draft.put(variable, Slot::Open));
        self.coder.borrow_mut().unassign(values, outer);
        flow
    }

    pub(super) fn keep(&self, variables: &[VarId], then: &Then) -> Flow {
        let (mut kept, mut is_kept) = (Vec::new(), vec![false; self.steps.model.spec.variables.len()]);
        for &variable in variables {
            let (old, mut coder) = (Register::of_variable(variable), self.coder.borrow_mut());
            match coder.next()[variable.0 as usize] {
                Some(new) => coder.test(Op::Equal(new, old), false, self.fail.get()),
                None => {
                    kept.push((variable, old));
                    is_kept[variable.0 as usize] = true;
                }
            }
        }
        self.require(Question::Kept(is_kept.into()));
        self.assigned(&kept, then)
    }

    /// `UNCHANGED` of things that may turn out to be variables only here, such as parameters.
    pub(super) fn unchanged(&self, items: &[Expr], env: &Env, then: &Then) -> Flow {
        let [first, rest @ ..] = items else { return (then.run)() };
        self.code(Coder::visit)?;
        let then = &Then { run: &|| self.unchanged(rest, env, then), ..*then };
        with_stack(|| match &first.kind {
            Kind::Variable(variable) => self.keep(&[*variable], then),
            Kind::Tuple(items) => self.unchanged(items, env, then),
            Kind::Substitute(_, inner) => self.unchanged(&[inner], env, then),
            _ if Eval::can_unfold(first, env) => {
                self.unfold(first, env, |body, env| self.unchanged(&[body], env, then))
            }
            _ => {
                let is_unchanged = self.code(|coder| coder.is_unchanged(first, env))?;
                self.coder.borrow_mut().test(is_unchanged, false, self.fail.get());
                (then.run)()
            }
        })
    }
}
