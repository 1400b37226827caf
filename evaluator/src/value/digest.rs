//! Hashes of values. Equal values have equal digests however they were built; the converse is never relied on.

use super::node::Rope;
use super::{MAX_LISTED, MAX_SETTLED, Value};
use crate::limits::with_stack;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::atomic::Ordering::Relaxed;

const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

/// `BASE` to each power of two.
const SQUARES: [u64; 64] = {
    let mut squares = [BASE; 64];
    let mut bit = 1;
    while bit < 64 {
        squares[bit] = squares[bit - 1].wrapping_mul(squares[bit - 1]);
        bit += 1;
    }
    squares
};

/// `digest` times `BASE` to the power `places`.
fn shifted(mut digest: u64, mut places: usize) -> u64 {
    while places != 0 {
        digest = digest.wrapping_mul(SQUARES[places.trailing_zeros() as usize]);
        places &= places - 1;
    }
    digest
}

/// Scrambles a word, differently for each salt.
#[inline]
fn mix(salt: u64, word: u64) -> u64 {
    let word = word.wrapping_add(salt.wrapping_mul(BASE));
    let word = (word ^ word >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    let word = (word ^ word >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    word ^ word >> 32
}

pub(super) fn of_bytes(bytes: &[u8]) -> u64 {
    mix(1, rustc_hash::FxBuildHasher.hash_one(bytes))
}

impl Rope {
    /// Zero if nobody has asked for the digest yet.
    #[inline]
    pub fn known_digest(&self) -> u64 {
        self.header().map_or(0, |header| header.digest.load(Relaxed))
    }

    /// The polynomial in `BASE` whose coefficients are the items' digests, which the tree's shape cannot affect.
    #[inline]
    fn digest(&self) -> u64 {
        match self.known_digest() {
            0 => self.compute_digest(),
            digest => digest,
        }
    }

    #[inline(never)]
    fn compute_digest(&self) -> u64 {
        let Some(header) = self.header() else { return 0 };
        let digest = if self.height() == 0 {
            with_stack(|| self.slots().iter().fold(0, |sum, item| BASE.wrapping_mul(sum).wrapping_add(item.digest())))
        } else {
            let children = (0..self.width()).map(|child| self.child(child));
            children.fold(0, |sum, child| shifted(sum, child.len()).wrapping_add(child.digest()))
        };
        header.digest.store(digest, Relaxed);
        digest
    }
}

impl Value {
    /// A hash that is computed on demand and kept in each node, so that after an edit only new nodes are read.
    #[inline]
    pub fn digest(&self) -> u64 {
        match self {
            Value::False => mix(2, 0),
            Value::True => mix(2, 1),
            Value::Int(number) => mix(3, *number as u64),
            Value::Short(word) => mix(4, *word),
            Value::Name(name) => name.digest(),
            Value::Model(name) => name.digest().rotate_left(29),
            _ => self.digest_slowly(),
        }
    }

    fn digest_slowly(&self) -> u64 {
        match self {
            Value::Big(number) => mix(5, rustc_hash::FxBuildHasher.hash_one(&**number)),
            Value::Text(text) => of_bytes(text.bytes()),
            Value::Seq(seq) => mix(6, seq.0.digest()),
            Value::Map(map) => mix(mix(7, map.domain().0.digest()), map.values().0.digest()),
            Value::Set(set) if set.len() as u64 <= MAX_SETTLED => mix(8, set.0.digest()),
            // A set this large may be listed or lazy, and must hash alike in both forms without being listed for it.
            _ if let Some(size) = self.size()
                && size > MAX_SETTLED
                && (size <= MAX_LISTED || self.shape().is_none()) =>
            {
                mix(9, size)
            }
            _ => match (self.listed_if_possible(), self) {
                (Some(listed), _) => listed.digest(),
                (None, Value::Lazy(lazy)) => mix(10, lazy.digest_of_shape()),
                (None, _) => unreachable!("only a lazy value may have no listing"),
            },
        }
    }
}

impl Hash for Value {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.digest());
    }
}
