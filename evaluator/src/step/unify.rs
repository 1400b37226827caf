//! Works back from what is known of an expression's value to the bound variable inside it.

use smallvec::SmallVec;

use super::lookahead::Lookahead;
use super::picks::{Candidates, OTHER, Picks, all_of, any_of};
use super::seen::Seen;
use crate::eval::{Env, Eval, Source};
use crate::ir::{Expr, Kind, Locals, Update};
use crate::library::{Builtin, Role};
use crate::limits::with_stack;
use crate::pattern::Reading;
use crate::value::{Set, Value, changed_members};

/// An update of an `EXCEPT`, with as many keys of its path as can be evaluated.
struct Write {
    update: &'static Update,
    keys: SmallVec<[Value; 2]>,
}

impl Write {
    /// Whether it may change anything at, above or below this path.
    fn may_overlap(&self, path: &[Value]) -> bool {
        self.keys.iter().zip(path).all(|(own, other)| own == other)
    }
}

impl Lookahead<'_> {
    fn reading(&self) -> &Reading {
        self.eval.model.reading()
    }

    /// The members for which `expr` can have a value that fits what is seen.
    pub(super) fn unify(&self, expr: Expr, env: &Env, seen: &Seen) -> Candidates {
        let (expr, env) = env.project(expr);
        if seen.is_nothing() {
            return None;
        } else if let Some(variable) = Self::tag_of(expr, env) {
            return self.picks(variable, seen);
        }
        self.spend()?;
        let part = |key: &Value, position, part: Expr| {
            let seen = seen.below(key, position, self.reading());
            let differs = || {
                !seen.is_nothing() && self.known(part, env).is_some_and(|value| seen.excludes(&value, self.reading()))
            };
            self.unify(part, env, &seen).or_else(|| differs().then(Picks::new))
        };
        with_stack(|| match &expr.kind {
            Kind::Record(Value::Set(fields), values) => {
                all_of(fields.iter().zip(values).map(|(key, value)| part(key, None, value)))
            }
            Kind::Tuple(items) => {
                all_of(items.iter().enumerate().map(|(at, item)| part(&Value::from(at + 1), Some(at), item)))
            }
            Kind::Set(members) => self.added(&Set::from_iter([]).into(), members, env, seen),
            Kind::Except(base, updates) => self.except(&self.known(base, env)?, updates, env, seen),
            Kind::If(..) | Kind::Case(..) => self.unify(self.eval.arm(expr, env).ok()?, env, seen),
            Kind::Builtin(builtin, args) if args.len() == 2 => {
                self.operation(&builtin.role, args[0], args[1], env, seen)
            }
            _ if Eval::can_unfold(expr, env) => {
                self.eval.unfold(expr, env, |body, env| self.unify(body, env, seen)).ok()?
            }
            _ => None,
        })
    }

    fn operation(&self, role: &Role, left: Expr, right: Expr, env: &Env, seen: &Seen) -> Candidates {
        let mut either_way = [(left, right), (right, left)].into_iter();
        match (role, seen) {
            (Role::Append, _) => {
                let last = self.known(left, env)?.as_seq().ok()?.len();
                self.unify(right, env, &seen.below(&Value::from(last + 1), Some(last), self.reading()))
            }
            (Role::Union, _) => either_way.find_map(|(base, more)| {
                let (more, scope) = env.resolve(more);
                let Kind::Set(members) = &more.kind else { return None };
                self.added(&self.known(base, env)?, members, scope, seen)
            }),
            (Role::Difference, Seen::Exactly(Value::Set(new))) => {
                let Kind::Set(members) = &right.kind else { return None };
                let (Value::Set(old), [only]) = (self.known(left, env)?, &members[..]) else { return None };
                let mut removed = None;
                changed_members(&old, new, |member, added| {
                    removed = removed.take().or((!added).then(|| member.clone()))
                });
                self.unify(only, env, &Seen::Exactly(&removed?))
            }
            (Role::Plus | Role::Minus, Seen::Exactly(Value::Int(result))) => {
                let operand = |expr| self.known(expr, env)?.as_int().ok();
                let (unknown, value) = match (role, operand(left), operand(right)) {
                    (Role::Plus, Some(left), None) => (right, result.checked_sub(left)?),
                    (Role::Plus, None, Some(right)) => (left, result.checked_sub(right)?),
                    (_, Some(left), None) => (right, left.checked_sub(*result)?),
                    (_, None, Some(right)) => (left, result.checked_add(right)?),
                    _ => return None,
                };
                self.unify(unknown, env, &Seen::Exactly(&Value::Int(value)))
            }
            (Role::BagAdd | Role::BagSubtract, _) => {
                either_way.take(1 + usize::from(*role == Role::BagAdd)).find_map(|(bag, more)| {
                    let (more, scope) = env.resolve(more);
                    let Kind::Builtin(Builtin { role: Role::SetToBag, .. }, args) = &more.kind else { return None };
                    let Kind::Set(members) = &args[0].kind else { return None };
                    let ([only], old) = (&members[..], self.known(bag, env)?) else { return None };
                    let keys = seen.written_key(old.values().map(|_| &old)?, self.reading())?;
                    self.unify_key(only, scope, &keys)
                })
            }
            (Role::MapsTo, _) => self.unify(right, env, &seen.below(&self.known(left, env)?, None, self.reading())),
            (Role::Merge, _) => either_way.find_map(|(base, entry)| {
                let Kind::Builtin(builtin, args) = &entry.kind else { return None };
                if !matches!(builtin.role, Role::MapsTo) {
                    return None;
                }
                let old = self.known(base, env).filter(|old| old.values().is_some())?;
                match self.known(args[0], env) {
                    Some(key) if std::ptr::eq(entry, left) || old.get(&key).is_none() => self.unify(entry, env, seen),
                    Some(_) => None,
                    None => self.unify_key(args[0], env, &seen.written_key(&old, self.reading())?),
                }
            }),
            _ => None,
        }
    }

    /// The members for which `expr` is one of a key's readings. The key `7` may also be a string, which a set of
    /// integers would refuse to be asked about.
    fn unify_key(&self, expr: Expr, env: &Env, readings: &[Value]) -> Candidates {
        let (expr, env) = env.project(expr);
        let is_ambiguous = readings.len() > 1 && Self::is_sought(expr, env);
        let possible = readings.iter().filter(|key| !(is_ambiguous && matches!(self.set.has(key), Ok(false))));
        any_of(possible.map(|key| self.unify(expr, env, &Seen::Exactly(key))))
    }

    /// `old \cup {members}`. If each member that has no value yet is needed for a new one, each is a new one.
    fn added(&self, old: &Value, members: &[Expr], env: &Env, seen: &Seen) -> Candidates {
        let values: Vec<_> = members.iter().map(|member| self.known(member, env)).collect();
        let open: Vec<_> =
            members.iter().zip(&values).filter(|(_, value)| value.is_none()).map(|(member, _)| *member).collect();
        if open.is_empty() {
            return None;
        }
        let mut new = self.hints.new_members(seen, old, self.reading());
        new.retain(|member| values.iter().flatten().all(|value| member.excludes(value, self.reading())));
        if new.len() < open.len() {
            return None;
        }
        all_of(open.iter().map(|member| any_of(new.iter().map(|new| self.unify(member, env, new)))))
    }

    fn except(&self, old: &Value, updates: &'static [Update], env: &Env, seen: &Seen) -> Candidates {
        let writes: SmallVec<[_; 2]> = updates
            .iter()
            .map(|update| Write { update, keys: update.path.iter().map_while(|key| self.known(key, env)).collect() })
            .collect();
        all_of(writes.iter().enumerate().map(|(index, write)| {
            let (mut old, mut seen) = (old, seen.clone());
            for key in &write.keys {
                (old, seen) = (old.get(key)?, seen.below(key, old.position(key), self.reading()));
            }
            let others = |writes: &[Write]| writes.iter().any(|other| other.may_overlap(&write.keys));
            let earlier = &writes[..index];
            match write.update.path.get(write.keys.len()) {
                Some(key) => self.written_key(key, &write.keys, &writes, old, env, &seen),
                // An earlier write above this one could take its key away.
                None if others(&writes[index + 1..]) || (write.keys.len() > 1 && others(earlier)) => None,
                None => match write.update.old {
                    None => self.unify(write.update.value, env, &seen),
                    Some(first) if others(earlier) => {
                        let at = env.with_source(Locals { first, count: 1 }, Source::Unknown(OTHER));
                        self.unify(write.update.value, &at, &seen)
                    }
                    Some(first) => {
                        self.unify(write.update.value, &env.with_values(first, &[old.clone().into()]), &seen)
                    }
                },
            }
        }))
    }

    /// The key after `path` in some write. If each key that has no value yet is needed for a change that no other
    /// write explains, this key is at one of those changes. Otherwise one of those keys is at the first.
    fn written_key(
        &self,
        key: Expr,
        path: &[Value],
        writes: &[Write],
        old: &Value,
        env: &Env,
        seen: &Seen,
    ) -> Candidates {
        let mut changed = self.hints.changed_keys(seen, old, self.reading());
        let mut open = SmallVec::<[Expr; 4]>::new();
        for write in writes.iter().filter(|write| write.may_overlap(path)) {
            if write.keys.len() < path.len() {
                return None;
            } else if let Some(written) = write.keys.get(path.len()) {
                changed.retain(|key| key != written);
            } else {
                let key = write.update.path.get(path.len())?;
                let same =
                    |other: &Expr| matches!((&other.kind, &key.kind), (Kind::Local(a), Kind::Local(b)) if a == b);
                if !open.iter().any(same) {
                    open.push(key);
                }
            }
        }
        if changed.len() < open.len() {
            let first = Seen::Exactly(changed.first()?);
            return any_of(open.iter().map(|key| self.unify(key, env, &first)));
        }
        any_of(changed.iter().map(|changed| self.unify(key, env, &Seen::Exactly(changed))))
    }
}
