//! What is known of an expression without evaluating it.

use smallvec::SmallVec;

use crate::ir::{Level, LocalId, Locals};

/// How an expression uses one of its free locals.
#[derive(Clone, Copy, PartialEq)]
pub struct Use {
    pub local: LocalId,
    /// The level of the local's value adds to the expression's. That is not so under `ENABLED`, for one.
    pub carries: bool,
    /// The highest level that the local's value may have. One that is primed cannot be an action.
    pub limit: Level,
}

/// Something that an expression passes to a free local that is an operator, which may turn out to prime it.
#[derive(Clone, Copy, PartialEq)]
pub struct Feed {
    pub operator: LocalId,
    pub position: usize,
    pub passed: Passed,
}

/// What the level of an argument comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Passed {
    Level(Level),
    Local(LocalId),
}

/// The level, the effects and the free locals of an expression.
#[derive(Clone, PartialEq)]
pub struct Facts {
    /// The level as TLA+ defines it, taking free parameters to be constants.
    pub level: Level,
    /// It calls a native with `Effect::Once`.
    pub effectful: bool,
    /// It calls a native with `Effect::Always`.
    pub volatile: bool,
    /// In order of id.
    pub uses: SmallVec<[Use; 3]>,
    /// Each once. They are gathered only while levels are checked.
    pub feeds: Vec<Feed>,
}

impl Facts {
    pub fn at(level: Level) -> Self {
        Self { level, effectful: false, volatile: false, uses: SmallVec::new(), feeds: Vec::new() }
    }

    pub fn is_impure(&self) -> bool {
        self.effectful || self.volatile
    }

    /// Whether nothing but its own effects could make two evaluations differ.
    pub fn is_closed_constant(&self) -> bool {
        self.level == Level::Constant && !self.volatile && self.uses.is_empty()
    }

    pub fn use_of(&self, local: LocalId) -> Option<Use> {
        self.uses.binary_search_by_key(&local.0, |known| known.local.0).ok().map(|index| self.uses[index])
    }

    pub fn add_use(&mut self, new: Use) {
        match self.uses.binary_search_by_key(&new.local.0, |known| known.local.0) {
            Ok(index) => {
                let known = &mut self.uses[index];
                known.carries |= new.carries;
                known.limit = known.limit.min(new.limit);
            }
            Err(index) => self.uses.insert(index, new),
        }
    }

    /// What the expression's level comes from.
    pub fn passed(&self) -> impl Iterator<Item = Passed> {
        let locals = self.uses.iter().filter(|known| known.carries).map(|known| Passed::Local(known.local));
        locals.chain([Passed::Level(self.level)])
    }

    pub fn add_feed(&mut self, new: Feed) {
        if !self.feeds.contains(&new) {
            self.feeds.push(new);
        }
    }

    pub fn include(&mut self, part: &Facts) {
        self.level = self.level.max(part.level);
        self.effectful |= part.effectful;
        self.volatile |= part.volatile;
        part.uses.iter().for_each(|&new| self.add_use(new));
        part.feeds.iter().for_each(|&new| self.add_feed(new));
    }

    /// Notes that `locals` are bound here.
    pub fn bind(&mut self, locals: Locals) {
        self.uses.retain(|known| locals.position(known.local).is_none());
        self.feeds.retain(|feed| {
            let is_bound = matches!(feed.passed, Passed::Local(local) if locals.position(local).is_some());
            !is_bound && locals.position(feed.operator).is_none()
        });
    }

    /// Notes that the expression is in a place that allows at most `limit`.
    pub fn restrict(&mut self, limit: Level) {
        self.uses.iter_mut().filter(|known| known.carries).for_each(|known| known.limit = known.limit.min(limit));
    }

    /// Sets the level, whatever those of the locals' values are.
    pub fn fix_level(&mut self, level: Level) {
        self.level = level;
        self.uses.iter_mut().for_each(|known| known.carries = false);
    }
}
