//! Compiling a loop over records so that it uses an index.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::coder::Coder;
use super::index::{EQUAL, Index, Passing};
use super::op::Op;
use super::registers::Register;
use crate::error::Result;
use crate::eval::Env;
use crate::ir::{Binder, Expr, Kind, Level, LocalId};
use crate::library::Role;
use crate::value::{Name, Value};

const MAX_TESTS: usize = 6;

/// A conjunct that reads at most one field of the member.
struct FieldTest {
    formula: Expr,
    field: Option<Name>,
    /// The `e` of `m.field = e`, `m.field < e` and the like.
    other: Option<(Expr, Passing)>,
}

impl<Q> Coder<'_, Q> {
    /// A set that stands for a binder's own, in a loop that passes over each member for which `test` is false.
    pub fn sieved(&mut self, binder: &Binder, set: Register, test: Expr, env: &Env) -> Result<Register> {
        let conjuncts = if let Kind::And(parts) = &test.kind { parts } else { std::slice::from_ref(&test) };
        let about_a_field = |formula: &Expr| {
            let assigns_nothing = formula.level.max(env.level) < Level::Action;
            self.field_test(formula, binder.locals.first).filter(|_| assigns_nothing)
        };
        let mut tests: Vec<_> = conjuncts.iter().take(MAX_TESTS).map_while(about_a_field).collect();
        tests.truncate(tests.iter().rposition(|test| test.other.is_some()).map_or(0, |last| last + 1));
        if binder.tuple || tests.is_empty() {
            return Ok(set);
        }
        let (result, done, sifted) = (self.compute(Op::Copy(set)), self.label(), self.label());
        self.test(Op::IsLarge(set), false, done);
        let mut columns = Vec::new();
        for FieldTest { field, other, .. } in &tests {
            let other = other.clone().map(|(other, passing)| self.value(other, env).map(|other| (other, passing)));
            columns.extend(field.zip(Some(other.transpose()?)));
        }
        let found = self.try_compute(Op::Narrow(set, Box::new(Index::new(columns))), done);
        // All of them are tested, since one that cannot be may stand for a member that comes before the first witness.
        let mark = self.compute(Op::Mark(found, u64::MAX));
        let (member, again) = self.each(found, sifted);
        let inner = self.bind(binder, member, env);
        tests.iter().try_for_each(|test| self.branch(test.formula, &inner, false, again))?;
        self.effect(Op::Gather(member));
        self.jump(again);
        self.place(sifted);
        self.put(result, Op::GatheredSet(mark));
        self.place(done);
        Ok(result)
    }

    fn field_test(&self, formula: Expr, member: LocalId) -> Option<FieldTest> {
        let spec = self.eval.model.spec;
        let field_in = |expr: Expr| match expr.kind {
            Kind::Apply(record, key) if matches!(record.kind, Kind::Local(local) if local == member) => {
                if let Kind::Literal(Value::Name(name)) = key.kind {
                    Some(name)
                } else {
                    None
                }
            }
            _ => None,
        };
        let mut field = None;
        let mut is_own_field = |expr| field_in(expr).is_some_and(|name| *field.get_or_insert(name) == name);
        if formula.impure || spec.may_use(formula, &|local| local == member, &mut is_own_field) {
            return None;
        }
        let is_given = |expr| !spec.may_use(expr, &|local| local == member, &mut |_| false);
        let other = comparison(formula).and_then(|(left, right, passing)| match (field_in(left), field_in(right)) {
            (Some(_), _) if is_given(right) => Some((right, passing)),
            (_, Some(_)) if is_given(left) => Some((left, passing.end().reverse()..=passing.start().reverse())),
            _ => None,
        });
        Some(FieldTest { formula, field, other })
    }
}

fn comparison(formula: Expr) -> Option<(Expr, Expr, Passing)> {
    match &formula.kind {
        Kind::Equal(left, right) => Some((left, right, EQUAL)),
        Kind::Builtin(builtin, args) => {
            let passing = match builtin.role {
                Role::Less => Less..=Less,
                Role::LessOrEqual => Less..=Equal,
                Role::Greater => Greater..=Greater,
                Role::GreaterOrEqual => Equal..=Greater,
                _ => return None,
            };
            Some((args[0], args[1], passing))
        }
        _ => None,
    }
}
