//! Follows a part of a value back to the expression that computed it.

use super::Finding;
use crate::error::Result;
use crate::eval::{Env, Eval};
use crate::ir::{Expr, Kind, Update};
use crate::library::Role;
use crate::limits::with_stack;
use crate::value::Value;

impl Finding {
    /// Moves the finding to the expression that gives `expr` its part at `path`. Tells whether some expression
    /// computes that part, as opposed to its being carried over from a variable.
    pub(crate) fn trace(&mut self, eval: &Eval, expr: Expr, env: &Env, path: &[Value]) -> bool {
        if let Kind::Variable(_) = env.resolve(expr).0.kind
            && !path.is_empty()
        {
            return false;
        }
        self.move_to(eval, expr, env);
        let Some((key, below)) = path.split_first() else { return true };
        with_stack(|| self.trace_part(eval, expr, env, path, key, below)).unwrap_or(true)
    }

    fn trace_part(
        &mut self,
        eval: &Eval,
        expr: Expr,
        env: &Env,
        path: &[Value],
        key: &Value,
        below: &[Value],
    ) -> Result<bool> {
        let position = key.as_int().ok().and_then(|index| usize::try_from(index).ok()?.checked_sub(1));
        let inner = match &expr.kind {
            Kind::Record(Value::Set(fields), values) => fields.position(key).map(|at| (values[at], below)),
            Kind::Tuple(items) => position.and_then(|at| items.get(at)).map(|item| (*item, below)),
            Kind::Once(_, inner) => Some((*inner, path)),
            Kind::If(..) | Kind::Case(..) => Some((eval.arm(expr, env)?, path)),
            Kind::Except(base, updates) => return self.trace_except(eval, base, updates, env, path),
            Kind::Function { binders, body, this: None, .. } if let [binder] = &binders[..] => {
                let defined = eval.range_of(binder, env, &Default::default())?.contains(key)?;
                return Ok(!defined || Eval::bind(binder, key.clone(), env, |env| self.trace(eval, body, env, below))?);
            }
            Kind::Builtin(builtin, args) => match builtin.role {
                Role::Append => match (position, eval.value(args[0], env)?.as_seq()?.len()) {
                    (Some(at), last) if at == last => Some((args[1], below)),
                    (Some(at), last) if at < last => Some((args[0], path)),
                    _ => None,
                },
                Role::MapsTo => Some((args[1], below)),
                Role::Merge => {
                    let has = |side: &&Expr| eval.value(side, env).is_ok_and(|side| side.get(key).is_some());
                    args.iter().find(has).map(|side| (*side, path))
                }
                _ => None,
            },
            _ if Eval::can_unfold(expr, env) => {
                return eval.unfold(expr, env, |body, env| self.trace(eval, body, env, path));
            }
            _ => None,
        };
        Ok(inner.is_none_or(|(inner, path)| self.trace(eval, inner, env, path)))
    }

    fn trace_except(&mut self, eval: &Eval, base: Expr, updates: &[Update], env: &Env, path: &[Value]) -> Result<bool> {
        for update in updates.iter().rev() {
            let keys = update.path.iter().map(|key| eval.value(key, env)).collect::<Result<Vec<_>>>()?;
            if let Some(below) = path.strip_prefix(&keys[..]) {
                let Some(at) = update.old else { return Ok(self.trace(eval, update.value, env, below)) };
                let old = keys.iter().try_fold(eval.value(base, env)?, |old, key| old.apply(key))?;
                return Ok(self.trace(eval, update.value, &env.with_values(at, &[old.into()]), below));
            } else if keys.starts_with(path) {
                return Ok(true);
            }
        }
        Ok(self.trace(eval, base, env, path))
    }
}
