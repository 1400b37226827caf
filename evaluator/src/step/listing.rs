//! All the successors of a state, as a model checker needs them, from the recordings of each branch of `Next`.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;
use std::rc::Rc;

use super::recorder::Recordings;
use super::stepper::{Purpose, Stepper};
use super::successor::Successor;
use crate::limits;
use crate::state::State;

/// A state with more successors than this has them interpreted, so that they need not be held at once.
const MAX_HELD: usize = 1 << 12;
/// How many bytes of recorded branches are kept.
const RECORDINGS: usize = 64 << 20;

/// A successor of a state.
pub enum Listed {
    Built(State),
    /// It may be known to the caller without being built.
    Recorded(Rc<Successor>),
}

impl Listed {
    /// None if the interpreter has to be asked after all.
    pub fn state(&self, from: &State) -> Option<State> {
        match self {
            Listed::Built(state) => Some(state.clone()),
            Listed::Recorded(successor) => successor.after(from),
        }
    }
}

pub(super) struct Listings {
    /// By the number of a branch.
    pub book: RefCell<Recordings>,
    /// How many there are, once that is known.
    pub branches: Cell<Option<u32>>,
    /// Those that may be enabled. It is kept for its storage.
    shortlist: RefCell<Vec<u32>>,
}

impl Listings {
    pub fn new() -> Self {
        Listings {
            book: RefCell::new(Recordings::new(RECORDINGS)),
            branches: Cell::new(None),
            shortlist: RefCell::default(),
        }
    }
}

impl Stepper<'_> {
    /// Puts every successor of a state in `found`, as [`Steps::all`](super::Steps::all) would give them. False if it has to be asked instead.
    pub fn list(&self, from: &State, found: &mut Vec<Listed>) -> bool {
        found.clear();
        let Some(next) = self.steps.model.spec.next.filter(|_| limits::poll().is_ok()) else { return false };
        let Listings { book, branches, shortlist } = &self.listings;
        let (mut book, mut keys) = (book.borrow_mut(), shortlist.borrow_mut());
        book.turn();
        let mut first_missing = branches.get().is_none().then_some(0);
        if let Some(count) = branches.get() {
            book.shortlist(count, from, |successors| successors.is_empty(), &mut keys);
        }
        for key in keys.iter().map(|&key| key.into()) {
            match book.find(key, from) {
                Some(successors) => found.extend(successors.iter().cloned().map(Listed::Recorded)),
                None => {
                    first_missing = Some(key);
                    break;
                }
            }
        }
        drop(book);
        let mut hold = |state, _: &[_]| {
            found.push(Listed::Built(state));
            if found.len() < MAX_HELD { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        first_missing.is_none_or(|key| self.run(next, from, Purpose::Listing(key), &[], &mut hold).is_some())
            && found.len() < MAX_HELD
    }
}
