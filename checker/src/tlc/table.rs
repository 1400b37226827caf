//! A set of rows that threads share. Each row gets a small number, and rows with equal hashes are compared.

use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use tlatrace_evaluator::error::{Error, ErrorKind, Result};
use tlatrace_evaluator::limits::Limit;

const SHARD_BITS: u32 = 6;
const SHARDS: usize = 1 << SHARD_BITS;

/// The number of a row. Shards fill evenly, so the numbers are nearly consecutive and can index a vector.
pub type Id = u32;

/// No row has this number.
pub const NONE: Id = Id::MAX;

/// Rows of one width, each found by its first cells.
pub struct Table<T> {
    width: usize,
    shards: Box<[Padded<Mutex<Shard<T>>>]>,
}

/// Keeps what different threads write out of one cache line.
#[derive(Default)]
#[repr(align(128))]
pub struct Padded<T>(pub T);

struct Shard<T> {
    /// Each row's hash and position. With the hash at hand, growing reads no row.
    index: HashTable<(u32, u32)>,
    cells: Vec<T>,
}

impl<T: Clone + Eq> Table<T> {
    pub fn new(width: usize) -> Self {
        let shard = |_| Padded(Mutex::new(Shard { index: HashTable::new(), cells: Vec::new() }));
        Table { width, shards: (0..SHARDS).map(shard).collect() }
    }

    /// The row that starts with `key`, and whether it is new. `complete` adds the other cells of a new row.
    #[inline]
    pub fn insert(&self, hash: u64, key: &[T], complete: impl FnOnce(&mut Vec<T>)) -> Result<(Id, bool)> {
        let (number, hash) = ((hash >> (64 - SHARD_BITS)) as u32, (hash >> 24) as u32);
        let Shard { index, cells } = &mut *lock(&self.shards[number as usize].0);
        let position = index.len() as u32;
        let same = |&(other, row): &(u32, u32)| {
            other == hash && cells[row as usize * self.width..].iter().zip(key).all(|(cell, own)| cell == own)
        };
        match index.entry(spread(hash), same, |&(hash, _)| spread(hash)) {
            Entry::Occupied(entry) => Ok((entry.get().1 << SHARD_BITS | number, false)),
            Entry::Vacant(_) if position == NONE >> SHARD_BITS => {
                Err(Error::of(ErrorKind::Limit(Limit::States), "the limit of four billion states was reached"))
            }
            Entry::Vacant(entry) => {
                entry.insert((hash, position));
                cells.extend_from_slice(key);
                complete(cells);
                Ok((position << SHARD_BITS | number, true))
            }
        }
    }

    /// Runs `read` on a row.
    #[inline]
    pub fn read<R>(&self, id: Id, read: impl FnOnce(&[T]) -> R) -> R {
        let shard = lock(&self.shards[id as usize % SHARDS].0);
        read(&shard.cells[(id >> SHARD_BITS) as usize * self.width..][..self.width])
    }
}

/// The index uses both ends of a 64-bit hash.
#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Locks a mutex. A thread that panics ends the run anyway, so poison needs no handling.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
