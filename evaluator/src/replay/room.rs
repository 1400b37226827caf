//! The bound on a cache.

/// A full cache is emptied once it has turned away this many times as many entries as it holds.
const PATIENCE: usize = 32;

/// How much a cache may hold. A full one keeps what it has, since what came first is mostly what comes most often.
/// It starts afresh so seldom that filling it again costs little.
pub struct Room {
    limit: usize,
    used: usize,
    entries: usize,
    refused: usize,
}

impl Room {
    pub fn new(bytes: usize) -> Room {
        Room { limit: bytes, used: 0, entries: 0, refused: 0 }
    }

    /// Whether there is room for another entry. `clear` is called if the cache is to be emptied.
    pub fn admits(&mut self, clear: impl FnOnce()) -> bool {
        if self.used < self.limit {
            self.entries += 1;
            return true;
        }
        self.refused += 1;
        if self.refused > PATIENCE * self.entries {
            *self = Room::new(self.limit);
            clear();
        }
        false
    }

    pub fn take(&mut self, bytes: usize) {
        self.used += bytes;
    }
}
