//! Random members of a set, which may be far too large to list.

use crate::error::Result;
use crate::limits::{self, with_stack};
use crate::value::{Names, Set, Shape, Value};

/// The most items in a random sequence, and in a random subset of a large set.
const FEW: usize = 4;
/// A set of at most this size is listed, and each of its subsets can come up.
pub(super) const SMALL: u64 = 64;

/// Random choices that a seed decides.
pub struct Dice(fastrand::Rng);

impl Dice {
    /// The same seed gives the same choices, on every platform.
    pub fn new(seed: u64) -> Self {
        Dice(fastrand::Rng::with_seed(seed))
    }

    /// Puts items in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|index| items.swap(index, self.below(index + 1)));
    }

    /// Other dice, which these decide.
    pub(super) fn fork(&mut self) -> Dice {
        Dice(self.0.fork())
    }

    fn below(&mut self, count: usize) -> usize {
        self.0.u64(..count.max(1) as u64) as usize
    }

    /// A natural number whose count of digits is random, so that small and large ones both come up.
    fn magnitude(&mut self, max_bits: u32) -> u64 {
        let bits = self.0.u32(1..=max_bits);
        self.0.u64(..) >> (64 - bits)
    }

    /// A member, or None if this try missed. Guards often want a value from the state, so half the tries look there.
    pub(crate) fn member(&mut self, set: &Value, state: &[Value], names: &Names) -> Result<Option<Value>> {
        limits::poll()?;
        if set.size().is_none_or(|size| size > SMALL)
            && self.0.bool()
            && let Some(familiar) = self.part_of(state)
            && matches!(set.has(&familiar), Ok(true))
        {
            return Ok(Some(familiar));
        }
        with_stack(|| self.by_shape(set, state, names))
    }

    fn by_shape(&mut self, set: &Value, state: &[Value], names: &Names) -> Result<Option<Value>> {
        let Some(shape) = set.shape() else {
            let members = set.as_set()?;
            return Ok(members.get(self.below(members.len())).cloned());
        };
        let each = |dice: &mut Dice, sets: &mut dyn Iterator<Item = &Value>| -> Result<Option<Vec<Value>>> {
            sets.map(|set| dice.member(set, state, names)).collect()
        };
        Ok(match shape {
            Shape::Range(low, high) if self.0.bool() => Some(self.0.i64(*low..=*high).into()),
            Shape::Range(low, high) => {
                let offset = self.magnitude(40) % low.abs_diff(*high).saturating_add(1);
                Some(low.wrapping_add_unsigned(offset).into())
            }
            Shape::WideRange(low, _) => {
                let number = Value::from(low.to_big()? + self.magnitude(64));
                set.has(&number)?.then_some(number)
            }
            Shape::Integers if self.0.bool() => Some((-(self.magnitude(20) as i64)).into()),
            Shape::Naturals | Shape::Integers | Shape::Any => Some((self.magnitude(20) as i64).into()),
            Shape::Strings => Some(names.string(&format!("s{}", self.magnitude(10)))),
            Shape::PowerSet(base) if base.size_bound().is_some_and(|size| size <= SMALL) => {
                let density = self.0.u8(..);
                Some(base.as_set()?.iter().filter(|_| self.0.u8(..) <= density).cloned().collect::<Set>().into())
            }
            Shape::PowerSet(base) => {
                let count = self.below(FEW + 1);
                each(self, &mut std::iter::repeat_n(base, count))?.map(|members| Set::from_iter(members).into())
            }
            Shape::Sequences(items) => {
                let count = self.below(FEW + 1);
                each(self, &mut std::iter::repeat_n(items, count))?.map(Value::tuple)
            }
            Shape::Functions(domain, range) => {
                let domain = domain.as_set()?;
                each(self, &mut std::iter::repeat_n(range, domain.len()))?.map(|values| Value::function(domain, values))
            }
            Shape::Records(fields, sets) => each(self, &mut sets.iter())?.map(|values| Value::function(fields, values)),
            Shape::Product(sets) => each(self, &mut sets.iter())?.map(Value::tuple),
            Shape::Union(left, right) => {
                let side = if self.0.bool() { left } else { right };
                self.member(side, state, names)?
            }
            Shape::Intersection(base, _) | Shape::Difference(base, _) | Shape::Filter(base, _) => {
                match self.member(base, state, names)? {
                    Some(member) if set.has(&member)? => Some(member),
                    _ => None,
                }
            }
            Shape::Function(_) => return Err(set.expected("a set")),
        })
    }

    /// A value that the state holds at some depth, or an integer next to one.
    fn part_of(&mut self, state: &[Value]) -> Option<Value> {
        let mut part = state.get(self.below(state.len()))?;
        while self.below(4) > 0 {
            part = match (part, part.values()) {
                (Value::Set(members), _) => members.get(self.below(members.len()))?,
                (_, Some(values)) if self.below(4) == 0 => return part.key_at(self.below(values.len())),
                (_, Some(values)) => values.get(self.below(values.len()))?,
                _ => break,
            };
        }
        match part {
            Value::Int(number) => number.checked_add(self.0.i64(-1..=1)).map(Value::Int),
            other => Some(other.clone()),
        }
    }
}
