//! Steps by compiled code, for the shapes of event that keep coming.

use std::cell::RefCell;
use std::rc::Rc;

use smallvec::SmallVec;

use super::hints::Hints;
use super::listing::Listings;
use super::question::{Form, Oracle, Question};
use super::recorder::{Recorder, Recordings};
use super::successor::{Successor, replay};
use super::{Emit, Steps, Trouble};
use crate::demand::{Demand, Observation, Route};
use crate::error::Result;
use crate::eval::{Eval, Recall};
use crate::ir::Expr;
use crate::limits;
use crate::machine::Program;
use crate::state::State;
use crate::value::Name;

/// After how many interpreted steps compiling is tried, and for how many nodes, which take about as long. Each
/// count is a multiple of `LISTING_WEIGHT`.
const ATTEMPTS: [(u32, u32); 3] = [(4, 2_000), (100, 20_000), (2_000, 200_000)];
/// Listing every successor counts as this many steps.
const LISTING_WEIGHT: u32 = 4;
/// How many ways to give one action's arguments are compiled.
const MAX_SHAPES: usize = 16;

/// How many bytes of recorded events are kept.
const RECORDINGS: usize = 1 << 20;

/// What a run is for.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'d> {
    /// With the key to record it under, if any.
    Event(&'d Demand, Option<u64>),
    /// With how many branches have been replayed.
    Listing(u64),
}

/// How the steps for an event are given.
pub enum Found {
    /// There is just this one, and nothing has been emitted.
    Recorded(Rc<Successor>),
    Emitted(Trouble),
}

/// The code for events that name the same action and the same arguments.
struct Specialised {
    /// Each argument's name and form.
    shape: SmallVec<[(Name, Form); 4]>,
    interpreted: u32,
    program: Option<Program<Question>>,
}

/// Finds steps as [`Steps`] does, and more quickly the more often it is asked. Each thread needs its own.
pub struct Stepper<'a> {
    pub(super) steps: Steps<'a>,
    /// By the definition that is named, then for no name, and last, for `list`.
    routes: RefCell<Vec<Vec<Specialised>>>,
    attempts: &'static [(u32, u32)],
    anything: Demand,
    /// By the number of a demand.
    events: RefCell<Recordings>,
    pub(super) listings: Listings,
}

impl<'a> Stepper<'a> {
    pub fn new(steps: Steps<'a>) -> Self {
        let routes = (0..steps.model.spec.definitions.len() + 2).map(|_| Vec::new()).collect();
        Stepper {
            steps,
            routes: RefCell::new(routes),
            attempts: &ATTEMPTS,
            anything: Demand::default(),
            events: RefCell::new(Recordings::new(RECORDINGS)),
            listings: Listings::new(),
        }
    }

    /// The same stepper, compiling at first sight, so that tests of single steps cover that.
    pub fn eager(self) -> Self {
        Stepper { attempts: &[(0, 50_000)], ..self }
    }

    /// Like [`Steps::successors`], but a state may be given twice.
    #[inline]
    pub fn successors(&self, from: &State, first: &State, demand: &Demand, emit: &mut Emit) -> Result<Trouble> {
        // Compiled code polls only in its loops.
        limits::poll()?;
        self.steps.successors_by(from, first, demand, emit, |next, observed, emit| {
            self.run(next, from, Purpose::Event(demand, None), observed, emit).is_some()
        })
    }

    /// The same, for a demand that keeps coming. Its steps are recorded under its `number`, which no other may ever have.
    #[inline]
    pub fn numbered_successors(
        &self,
        from: &State,
        first: &State,
        (number, demand): (u64, &Demand),
        emit: &mut Emit,
    ) -> Result<Found> {
        limits::poll()?;
        let mut book = self.events.borrow_mut();
        book.turn();
        let recorded = match book.find(number, from).map(|successors| &successors[..]) {
            Some([only]) if only.is_alone => return Ok(Found::Recorded(only.clone())),
            recorded => recorded.map(|successors| successors.iter().cloned().collect::<SmallVec<[_; 2]>>()),
        };
        drop(book);
        let shortcut = |next, observed: &[Observation], emit: &mut Emit| {
            recorded.is_some_and(|successors| replay(&successors, from, emit)) || {
                let key = (demand.rare.is_none() && self.events.borrow_mut().wants(number)).then_some(number);
                self.run(next, from, Purpose::Event(demand, key), observed, emit).is_some()
            }
        };
        self.steps.successors_by(from, first, demand, emit, shortcut).map(Found::Emitted)
    }

    /// None if the interpreter has to find the steps.
    #[inline(never)]
    pub(super) fn run(
        &self,
        next: Expr,
        from: &State,
        purpose: Purpose,
        observed: &[Observation],
        emit: &mut Emit,
    ) -> Option<bool> {
        let event = if let Purpose::Event(demand, _) = purpose { Some(demand) } else { None };
        let demand = event.unwrap_or(&self.anything);
        if self.steps.plain || from.is_empty() || demand.rare.as_ref().is_some_and(|rare| !rare.derived_args.is_empty())
        {
            return None;
        }
        let mut routes = self.routes.borrow_mut();
        let shapes = match demand.route {
            Route::Through(definition) => &mut routes[definition.0 as usize],
            Route::Any if demand.args.is_empty() => routes.iter_mut().nth_back(usize::from(event.is_some()))?,
            _ => return None,
        };
        let shape = || demand.args.iter().map(|argument| (argument.name, Form::of(argument)));
        let fits = |known: &Specialised| {
            known.shape.len() == demand.args.len()
                && known.shape.iter().zip(shape()).all(|(known, given)| *known == given)
        };
        let index = shapes.iter().position(fits).or_else(|| {
            (shapes.len() < MAX_SHAPES).then(|| {
                shapes.push(Specialised { shape: shape().collect(), interpreted: 0, program: None });
                shapes.len() - 1
            })
        })?;
        let specialised = &mut shapes[index];
        if specialised.program.is_none() {
            if let Some(&(_, budget)) = self.attempts.iter().find(|(after, _)| *after == specialised.interpreted) {
                specialised.program = self.steps.compile(next, demand, event.is_none(), budget);
            }
            specialised.interpreted =
                specialised.interpreted.saturating_add(if event.is_some() { 1 } else { LISTING_WEIGHT });
        }
        let program = specialised.program.as_mut()?;
        let recall = Recall::new(from, from);
        let eval = &Eval::new(self.steps.model, Some(from), None).recalling(&recall);
        let hints = Hints::new(self.steps.routes, observed, from);
        let mut oracle =
            Oracle { steps: self.steps, eval, from, demand, args: &demand.args, hints, emit, is_stopped: false };
        let (mut book, replayed) = match purpose {
            Purpose::Event(_, None) => return program.run(eval, &mut oracle),
            Purpose::Event(..) => (self.events.borrow_mut(), 0),
            Purpose::Listing(replayed) => (self.listings.book.borrow_mut(), replayed),
        };
        let mut recorder = Recorder::new(oracle, &mut book, replayed);
        if let Purpose::Event(_, Some(key)) = purpose {
            recorder.begin(key);
        }
        let outcome = program.run(eval, &mut recorder);
        recorder.end(outcome.is_some());
        // One that was stopped has not begun them all.
        if event.is_none() && outcome.is_some() && !recorder.was_stopped() {
            self.listings.branches.set(recorder.branches.try_into().ok());
        }
        outcome
    }
}
