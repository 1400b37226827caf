//! An index of a large set of records, for a loop that begins by testing their fields.
//!
//! `\E m \in msgs : m.type = "2a" /\ m.bal >= b` would otherwise cost the size of `msgs` at every event. The index follows
//! the set by its differences. It gives the members that may pass the tests, and one of each group that cannot: the tests
//! fail on that one if they would on any of the group.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::ops::{Range, RangeInclusive};

use super::registers::{Register, Registers};
use crate::error::Result;
use crate::limits;
use crate::value::{Kind, Name, Set, Value, changed_members};

/// A smaller set is quicker to go through.
pub(super) const MIN_INDEXED: usize = 48;
/// With more members or groups than this, a loop that ends early may be quicker.
const MAX_FOUND: usize = 256;
const MAX_GROUPS: usize = 64;
/// Indexing a member takes as long as testing this many.
const INDEXING_COST: i64 = 16;

/// The field that a test reads, and if it is a comparison, with what.
pub(super) type Column = (Name, Option<(Register, Passing)>);

/// How a field may compare with the other side for the test to be true.
pub(super) type Passing = RangeInclusive<Ordering>;
pub(super) const EQUAL: Passing = Ordering::Equal..=Ordering::Equal;

pub(crate) struct Index {
    columns: Box<[Column]>,
    contents: RefCell<Contents>,
}

#[derive(Default)]
struct Contents {
    set: Set,
    /// For each member a tuple: for each column whether the member lacks it, and its value; then the member.
    rows: Set,
    /// Tests of members that were spared, less the cost of indexing.
    balance: i64,
}

impl Index {
    pub(super) fn new(columns: Vec<Column>) -> Index {
        Index { columns: columns.into(), contents: RefCell::default() }
    }

    /// None if the loop had better go through the whole set.
    #[inline(never)]
    pub(super) fn narrow(&self, set: &Value, at: &Registers) -> Result<Option<Value>> {
        let (Value::Set(set), contents) = (set, &mut *self.contents.borrow_mut()) else { return Ok(None) };
        let size = set.len() as i64;
        // Sets that are too unlike each other are indexed seldom enough to cost a sixteenth of their loops.
        if contents.balance < -2 * INDEXING_COST * size {
            contents.balance += size / 16;
            return Ok(None);
        }
        self.follow(set, contents)?;
        let wanted = self
            .columns
            .iter()
            .map(|(_, wanted)| wanted.as_ref().map(|(other, passing)| Ok((at.settled(*other)?, passing))).transpose());
        let wanted = wanted.collect::<Result<Vec<_>>>()?;
        let mut search = Search { rows: &contents.rows, wanted: &wanted, found: Vec::new(), groups: 0 };
        let found = search.within(0..set.len(), &mut Vec::new()).map(|()| Set::from_iter(search.found).into());
        let gain = if found.is_some() { size } else { -(MAX_FOUND as i64) };
        contents.balance = (contents.balance + gain).min(INDEXING_COST * size);
        Ok(found)
    }

    fn follow(&self, set: &Set, contents: &mut Contents) -> Result<()> {
        let mut changes = Vec::new();
        changed_members(&contents.set, set, |member, added| changes.push((member, added)));
        contents.balance -= INDEXING_COST * changes.len() as i64;
        let mut rows = contents.rows.clone();
        for (member, added) in changes {
            limits::poll()?;
            let cells = self.columns.iter().flat_map(|&(field, _)| match member.get(&Value::Name(field)) {
                Some(value) => [Value::False, value.clone()],
                None => [Value::True, Value::False],
            });
            let row = Value::tuple(cells.chain([member.clone()]));
            rows = if added { rows.with(row) } else { rows.without(&row) };
        }
        (contents.set, contents.rows) = (set.clone(), rows);
        Ok(())
    }
}

struct Search<'a> {
    rows: &'a Set,
    wanted: &'a [Option<(&'a Value, &'a Passing)>],
    found: Vec<Value>,
    groups: usize,
}

impl<'a> Search<'a> {
    /// Goes through the rows that begin with `prefix`. None if that finds too much.
    fn within(&mut self, mut rows: Range<usize>, prefix: &mut Vec<&'a Value>) -> Option<()> {
        let Some(&wanted) = self.wanted.get(prefix.len() / 2) else { return self.take(rows) };
        let ((_, least), (lacks, greatest)) = (self.key(rows.start, prefix)?, self.key(rows.end - 1, prefix)?);
        // No comparison of integers can fail, nor any equality of strings. A missing field would be the greatest.
        if let Some((other, passing)) = wanted
            && (other.kind() == Kind::Integer || other.kind() == Kind::String && *passing == EQUAL)
            && [least.kind(), greatest.kind()] == [other.kind(); 2]
        {
            self.take(rows.start..rows.start + 1)?;
            rows = self.run(prefix, (lacks, other), passing);
        }
        while !rows.is_empty() {
            self.groups += 1;
            (self.groups <= MAX_GROUPS).then_some(())?;
            let (lacks, value) = self.key(rows.start, prefix)?;
            let group = self.run(prefix, (lacks, value), &EQUAL);
            rows.start = group.end;
            let differs = |(other, passing): (&Value, &Passing)| {
                *passing == EQUAL && other != value && (other.is_inline() || value.is_inline())
            };
            if *lacks == Value::True {
                self.take(group)?;
            } else if wanted.is_some_and(differs) {
                self.take(group.start..group.start + 1)?;
            } else {
                prefix.extend([lacks, value]);
                self.within(group, prefix)?;
                prefix.truncate(prefix.len() - 2);
            }
        }
        Some(())
    }

    /// The rows that begin with `prefix`, and go on with a key that compares with this one as `passing` says.
    fn run(&self, prefix: &[&Value], (lacks, value): (&Value, &Value), passing: &Passing) -> Range<usize> {
        self.rows.run_where(|row| {
            let mut cells = row.values().into_iter().flatten();
            let mut orders = prefix.iter().copied().chain([lacks]).zip(&mut cells).map(|(known, cell)| cell.cmp(known));
            orders.find(|order| order.is_ne()).unwrap_or_else(|| match cells.next().map(|cell| cell.cmp(value)) {
                Some(order) if order < *passing.start() => Ordering::Less,
                Some(order) if order > *passing.end() => Ordering::Greater,
                _ => Ordering::Equal,
            })
        })
    }

    fn key(&self, row: usize, prefix: &[&Value]) -> Option<(&'a Value, &'a Value)> {
        let cells = self.rows.get(row)?.values()?;
        cells.get(prefix.len()).zip(cells.get(prefix.len() + 1))
    }

    fn take(&mut self, rows: Range<usize>) -> Option<()> {
        (self.found.len() + rows.len() <= MAX_FOUND).then_some(())?;
        for row in rows {
            self.found.push(self.rows.get(row)?.values()?.get(2 * self.wanted.len())?.clone());
        }
        Some(())
    }
}
