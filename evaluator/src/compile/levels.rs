//! Working out the facts of each node, and finding level errors on the way.

use tlatrace_parser::{Diagnostic, Span};

use super::draft::Draft;
use super::facts::{Facts, Feed, Passed, Use};
use super::{Result, grow};
use crate::ir::{DefId, Expr, Kind, Level, LocalId, Locals};
use crate::library::Effect;

/// How far one round has got with a definition.
#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Waiting,
    Open,
    /// It is open, and a recursive call has taken the facts of the round before.
    Guessed,
    Done,
}

/// Which levels are wanted.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// The language's own, in which an argument that is never used does not count.
    Checking,
    /// Safe ones, by which no expression that mentions a variable is a constant.
    Running,
}

/// The facts of a draft's nodes and definitions.
pub struct Levels<'d> {
    draft: &'d Draft,
    purpose: Purpose,
    nodes: Vec<Option<Facts>>,
    /// The facts of each body, in which the parameters are free.
    definitions: Vec<(Progress, Facts)>,
    guessed_wrong: bool,
    error: Option<Diagnostic>,
}

fn describe(level: Level) -> &'static str {
    match level {
        Level::Constant => "a constant expression",
        Level::State => "a state-level expression",
        Level::Action => "an action",
        Level::Temporal => "a temporal formula",
    }
}

/// The error for something of `level` in a place that allows at most `limit`.
pub fn too_high(what: &str, level: Level, limit: Level, span: Span) -> Diagnostic {
    let rule = match limit {
        Level::Constant => "must be constant",
        Level::State => "cannot look past one state",
        Level::Action | Level::Temporal => "cannot look past one step",
    };
    Diagnostic::at(span, format!("level error: {what} {rule}, but this is {}", describe(level)))
}

impl<'d> Levels<'d> {
    /// Holds the modules, as they are written, to the rules of levels.
    pub fn check(draft: &'d Draft) -> Result<()> {
        let mut levels = Self::settle(draft, Purpose::Checking);
        for check in &draft.checks {
            levels.limited(check.expr, check.limit, &check.what);
            if let Kind::Operator(id) = check.expr.kind
                && levels.primes_a_parameter(id)
            {
                return Err(Diagnostic::at(
                    check.expr.span,
                    format!("level error: {} cannot prime its arguments", check.what),
                ));
            }
        }
        if let Some(&id) =
            draft.recursive.iter().find(|&&id| draft.definition(id).body.is_some() && levels.primes_a_parameter(id))
        {
            let message = "level error: a RECURSIVE operator cannot prime its arguments";
            levels.error.get_or_insert(Diagnostic::at(draft.definition(id).source.0, message));
        }
        levels.error.map_or_else(|| draft.check_applications(), Err)
    }

    fn primes_a_parameter(&mut self, id: DefId) -> bool {
        let (body, parameters) = (self.body(id), self.draft.definition(id).parameters);
        parameters.iter().filter_map(|parameter| body.use_of(parameter)).any(|usage| usage.limit == Level::State)
    }

    /// The facts of a draft whose overrides are in place.
    pub fn of_model(draft: &'d Draft) -> Self {
        Self::settle(draft, Purpose::Running)
    }

    /// Facts only grow from round to round, so recursion reaches a fixed point.
    fn settle(draft: &'d Draft, purpose: Purpose) -> Self {
        let definitions = vec![(Progress::Waiting, Facts::at(Level::Constant)); draft.definitions.len()];
        let mut levels = Self { draft, purpose, nodes: Vec::new(), definitions, guessed_wrong: true, error: None };
        while std::mem::take(&mut levels.guessed_wrong) {
            levels.nodes.clear();
            levels.error = None;
            levels.definitions.iter_mut().for_each(|(progress, _)| *progress = Progress::Waiting);
            for (index, _) in draft.definitions.iter().enumerate().filter(|(_, definition)| definition.body.is_some()) {
                levels.body(DefId(index as u32));
            }
        }
        levels
    }

    fn body(&mut self, id: DefId) -> Facts {
        let index = id.0 as usize;
        match self.definitions[index].0 {
            Progress::Waiting => {
                self.definitions[index].0 = Progress::Open;
                let mut facts = self.of(self.draft.body(id));
                let (progress, before) = &self.definitions[index];
                // The earlier feeds come first, so that their order settles too.
                let feeds = std::mem::replace(&mut facts.feeds, before.feeds.clone());
                feeds.into_iter().for_each(|feed| facts.add_feed(feed));
                facts.include(before);
                self.guessed_wrong |= *progress == Progress::Guessed && *before != facts;
                self.definitions[index] = (Progress::Done, facts);
            }
            Progress::Open => self.definitions[index].0 = Progress::Guessed,
            Progress::Guessed | Progress::Done => {}
        }
        let mut facts = self.definitions[index].1.clone();
        // A constant definition is evaluated once, so its effects are over by the time that it is used.
        facts.effectful &= !(facts.is_closed_constant() && self.draft.definition(id).parameters.count == 0);
        facts
    }

    /// The facts of a definition, apart from its arguments.
    pub fn of_definition(&mut self, id: DefId) -> Facts {
        let mut facts = self.body(id);
        facts.bind(self.draft.definition(id).parameters);
        facts
    }

    pub fn of(&mut self, expr: Expr) -> Facts {
        let index = expr.id as usize;
        if index >= self.nodes.len() {
            self.nodes.resize(self.draft.node_count(), None);
        }
        if let Some(facts) = &self.nodes[index] {
            return facts.clone();
        }
        let facts = grow(|| self.work_out(expr));
        if self.purpose == Purpose::Checking {
            self.check_temporal(expr);
        }
        self.nodes[index] = Some(facts.clone());
        facts
    }

    fn limited(&mut self, expr: Expr, limit: Level, what: &str) -> Facts {
        let mut facts = self.of(expr);
        if facts.level > limit {
            self.error.get_or_insert_with(|| too_high(what, facts.level, limit, expr.span));
        }
        facts.restrict(limit);
        facts
    }

    fn operands(&mut self, expr: Expr, limit: Level, what: &str) -> Facts {
        let mut facts = Facts::at(Level::Constant);
        expr.kind.for_each_child(|child| facts.include(&self.limited(child, limit, what)));
        facts
    }

    fn local(&mut self, local: LocalId) -> Facts {
        let mut facts = self.draft.values.get(&local).map_or(Facts::at(Level::Constant), |value| self.of(value));
        facts.add_use(Use { local, carries: true, limit: Level::Temporal });
        facts
    }

    /// What `arguments` add to a body that knows them as `parameters`.
    fn arguments(&mut self, body: &Facts, parameters: Locals, arguments: &[Expr]) -> Facts {
        let mut facts = Facts::at(Level::Constant);
        for (parameter, argument) in parameters.iter().zip(arguments) {
            let usage = body.use_of(parameter);
            let limit = usage.map_or(Level::Temporal, |usage| usage.limit);
            let what = if limit == Level::State { "an argument that gets primed" } else { "this argument" };
            let mut given = self.limited(argument, limit, what);
            if !usage.is_some_and(|usage| usage.carries) {
                let most = if self.purpose == Purpose::Running { Level::State } else { Level::Constant };
                given.fix_level(given.level.min(most));
            }
            facts.include(&given);
        }
        let given = |local| arguments.get(parameters.position(local)?).copied();
        for &Feed { operator, position, passed } in &body.feeds {
            let passed: Vec<_> = match passed {
                Passed::Local(local) if let Some(argument) = given(local) => self.of(argument).passed().collect(),
                _ => vec![passed],
            };
            for passed in passed {
                match given(operator).map(|argument| (&argument.kind, argument.span)) {
                    None => facts.add_feed(Feed { operator, position, passed }),
                    Some((&Kind::Local(operator), _)) => facts.add_feed(Feed { operator, position, passed }),
                    Some((&Kind::Operator(id), span)) => self.feed(id, position, passed, span, &mut facts),
                    Some(_) => {}
                }
            }
        }
        facts
    }

    /// Holds what is passed to an operator argument to the level that the operator allows there.
    fn feed(&mut self, operator: DefId, position: usize, passed: Passed, span: Span, facts: &mut Facts) {
        let parameter = self.draft.definition(operator).parameters.iter().nth(position);
        let usage = parameter.and_then(|parameter| self.body(operator).use_of(parameter));
        let Some(Use { limit, .. }) = usage else { return };
        match passed {
            Passed::Local(local) => facts.add_use(Use { local, carries: false, limit }),
            Passed::Level(level) if level > limit => {
                let (limit, level) = (describe(limit), describe(level));
                let message = format!("level error: this operator takes at most {limit}, but it is given {level}");
                self.error.get_or_insert(Diagnostic::at(span, message));
            }
            Passed::Level(_) => {}
        }
    }

    fn work_out(&mut self, expr: Expr) -> Facts {
        let fixed = |mut facts: Facts, level| {
            facts.fix_level(level);
            facts
        };
        let mut facts = match &expr.kind {
            Kind::Variable(_) => Facts::at(Level::State),
            Kind::Unsupported(_) if self.draft.temporal.contains(&expr.id) => Facts::at(Level::Temporal),
            Kind::Local(local) => self.local(*local),
            Kind::Operator(id) => self.of_definition(*id),
            Kind::Call(id, arguments) => {
                let (mut facts, parameters) = (self.body(*id), self.draft.definition(*id).parameters);
                let given = self.arguments(&facts, parameters, arguments);
                facts.bind(parameters);
                facts.include(&given);
                facts
            }
            Kind::Let(locals, values, body) => {
                let mut facts = self.of(body);
                facts.include(&self.arguments(&facts, *locals, values));
                facts
            }
            Kind::CallLocal(local, arguments) => {
                let mut facts = self.operands(expr, Level::Temporal, "");
                facts.include(&self.local(*local));
                if self.purpose == Purpose::Checking {
                    for (position, argument) in arguments.iter().enumerate() {
                        let feed = |passed| Feed { operator: *local, position, passed };
                        self.of(argument).passed().for_each(|passed| facts.add_feed(feed(passed)));
                    }
                }
                facts
            }
            Kind::Builtin(native, _) => {
                let mut facts = self.operands(expr, Level::Temporal, "");
                facts.effectful |= matches!(native.effect, Effect::Once);
                facts.volatile |= matches!(native.effect, Effect::Always);
                facts
            }
            Kind::Prime(_) => fixed(self.operands(expr, Level::State, "what is primed"), Level::Action),
            Kind::Unchanged(_) => {
                fixed(self.operands(expr, Level::State, "a subscript, or what is UNCHANGED,"), Level::Action)
            }
            Kind::Substitute(..) => self.operands(expr, Level::Temporal, ""),
            Kind::Enabled(..) => fixed(self.operands(expr, Level::Action, "the operand of ENABLED"), Level::State),
            Kind::Compose(..) | Kind::StepOrStutter(..) | Kind::RealStep(..) => {
                fixed(self.operands(expr, Level::Action, "an action"), Level::Action)
            }
            Kind::Always(_) | Kind::Eventually(_) | Kind::LeadsTo(..) | Kind::Fair { .. } => {
                fixed(self.operands(expr, Level::Temporal, ""), Level::Temporal)
            }
            Kind::Not(_)
            | Kind::And(_)
            | Kind::Or(_)
            | Kind::Implies(..)
            | Kind::If(..)
            | Kind::Case(..)
            | Kind::Function { .. }
            | Kind::Record(..)
            | Kind::Forall(..)
            | Kind::Exists(..) => self.operands(expr, Level::Temporal, ""),
            _ => self.operands(expr, Level::Action, "a value"),
        };
        let one = |first| Locals { first, count: 1 };
        match &expr.kind {
            Kind::Let(locals, ..) => facts.bind(*locals),
            Kind::Forall(binder, _) | Kind::Exists(binder, _) | Kind::Choose(binder, _) | Kind::Filter(binder, _) => {
                facts.bind(binder.locals)
            }
            Kind::Image(binders, _) => binders.iter().for_each(|binder| facts.bind(binder.locals)),
            Kind::Function { binders, this, .. } => {
                binders.iter().map(|binder| binder.locals).chain(this.map(one)).for_each(|locals| facts.bind(locals))
            }
            Kind::Except(_, updates) => {
                updates.iter().filter_map(|update| update.old).for_each(|old| facts.bind(one(old)))
            }
            _ => {}
        }
        facts
    }

    /// The rules that keep a temporal formula from depending on stuttering steps.
    fn check_temporal(&mut self, expr: Expr) {
        let (mut action, mut temporal) = (None, false);
        expr.kind.for_each_child(|child| match self.nodes[child.id as usize].as_ref().map(|facts| facts.level) {
            Some(Level::Action) => action = action.or(Some(child)),
            Some(Level::Temporal) => temporal = true,
            _ => {}
        });
        if let Kind::Forall(binder, _) | Kind::Exists(binder, _) = &expr.kind
            && let Some(set) = binder.set
        {
            self.limited(set, if temporal { Level::State } else { Level::Action }, "the set of this quantifier");
        }
        let Some(action) = action else { return };
        let message = match (&expr.kind, &action.kind) {
            (Kind::Always(_), Kind::StepOrStutter(..) | Kind::Let(..))
            | (Kind::Eventually(_), Kind::RealStep(..) | Kind::Let(..)) => return,
            (Kind::Always(_), _) => "an action after `[]` must have the form [A]_v",
            (Kind::Eventually(_), _) => "an action after `<>` must have the form <<A>>_v",
            (Kind::LeadsTo(..), _) => "an action cannot be an operand of `~>` or `-+->`",
            (Kind::And(_) | Kind::Or(_) | Kind::Implies(..), _) if temporal => {
                "an action cannot be joined with a temporal formula"
            }
            (Kind::Builtin(native, _), _) if temporal && native.name == "<=>" => {
                "an action cannot be joined with a temporal formula"
            }
            _ => return,
        };
        self.error.get_or_insert_with(|| Diagnostic::at(action.span, format!("level error: {message}")));
    }
}
