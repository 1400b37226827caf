//! What an event asks of a step. Every kind of log ends in this.

use smallvec::SmallVec;

use crate::ir::{DefId, VarId};
use crate::pattern::{Clue, Edit, Key, Pattern};
use crate::value::{Name, Value};

/// What an event asks of a step. The default asks nothing. A typical one owns no allocation.
#[derive(Clone, Debug, Default)]
pub struct Demand {
    /// Which kind of step it is.
    pub route: Route,
    /// What the route's call and the quantifiers on the way to it must bind, in the log's order. Only a route through
    /// an action has any.
    pub args: SmallVec<[Argument; 2]>,
    /// What must hold after the step, in the log's order.
    pub state: SmallVec<[Observation; 1]>,
    /// What few events have.
    pub rare: Option<Box<Rare>>,
}

impl Demand {
    /// What each step of a `repeat` must match.
    pub fn action_only(&self) -> Demand {
        let rare =
            self.rare.clone().map(|rare| Box::new(Rare { derived_state: Vec::new(), edits: Vec::new(), ..*rare }));
        Demand { route: self.route, args: self.args.clone(), state: SmallVec::new(), rare }
    }

    /// What must hold after the last step of a `repeat`.
    pub fn state_only(&self) -> Demand {
        let rare = self.rare.clone().map(|rare| Box::new(Rare { derived_args: Vec::new(), ..*rare }));
        Demand { route: Route::Stutter, args: SmallVec::new(), state: self.state.clone(), rare }
    }
}

/// Which kind of step an event is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Route {
    /// A step of `Next`, or a stuttering one.
    #[default]
    Any,
    /// A step of `Next` that goes through this operator.
    Through(DefId),
    /// A step that changes no variable.
    Stutter,
    /// No step: the initial state.
    Initial,
}

/// The value of a parameter or a bound variable, or of a part of it.
#[derive(Clone, Debug)]
pub struct Argument {
    /// A positional argument has its parameter's name.
    pub name: Name,
    /// The way down to the part.
    pub path: Box<[Key]>,
    /// What is there.
    pub pattern: Pattern,
}

impl Argument {
    #[inline]
    pub(crate) fn clue(&self) -> Clue<'_> {
        Clue { path: &self.path, pattern: &self.pattern }
    }
}

/// The value of a variable after the step, or of a part of it.
#[derive(Clone, Debug)]
pub struct Observation {
    /// The variable.
    pub variable: VarId,
    /// The way down to the part.
    pub path: SmallVec<[Key; 2]>,
    /// What is there.
    pub pattern: Pattern,
}

impl Observation {
    /// The new value of each variable that a step changes.
    pub fn of_changes(from: &[Value], to: &[Value]) -> Vec<Observation> {
        let changed = (0..).map(VarId).zip(from.iter().zip(to)).filter(|(_, (old, new))| old != new);
        let whole = |variable, new: &Value| Observation {
            variable,
            path: SmallVec::new(),
            pattern: Pattern::Exact(new.clone()),
        };
        changed.map(|(variable, (_, new))| whole(variable, new)).collect()
    }
}

/// The parts of a demand that most events do without.
#[derive(Clone, Debug, Default)]
pub struct Rare {
    /// Operators applied to arguments. Their terms hold no `Term::Variable`.
    pub derived_args: Vec<Derived>,
    /// Operators applied to the state after the step. Their terms hold no `Term::Argument`.
    pub derived_state: Vec<Derived>,
    /// Updates that give a variable's whole next value. No list is empty.
    pub edits: Vec<(VarId, Vec<Edit>)>,
    /// Why no step matches, as for an `__exception` event.
    pub impossible: Option<String>,
}

/// The value of a key that applies an operator.
#[derive(Clone, Debug)]
pub struct Derived {
    /// The key, as the log writes it.
    pub key: Box<str>,
    /// What it computes.
    pub term: Term,
    /// What that must be.
    pub pattern: Pattern,
}

/// What a key of `args` or `state` computes.
#[derive(Clone, Debug)]
pub enum Term {
    /// A variable.
    Variable(VarId),
    /// A parameter or a bound variable.
    Argument(Name),
    /// An operand that is written out, such as the `p1` of `Status(p1)`.
    Key(Key),
    /// A pure operator of state level at most, with as many operands as it has parameters.
    Call(DefId, Vec<Term>),
    /// `term[key]` or `term.key`.
    Index(Box<Term>, Key),
}
