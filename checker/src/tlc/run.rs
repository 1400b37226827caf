//! A whole run: the cfg, the assumptions, the search, the postconditions and the summary.

use std::sync::{Arc, Mutex};
use std::thread;

use tlatrace_evaluator::ir::{ConstId, Kind};
use tlatrace_evaluator::library::Host;
use tlatrace_evaluator::limits;
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::spec::{Formula, Part, Spec, SpecOptions, compile};
use tlatrace_evaluator::step::{Routes, Steps};

use super::actions::Action;
use super::finding::{Checked, Finding, Status};
use super::host::{Session, muted};
use super::search::Search;
use super::store::Store;
use super::table::lock;
use super::temporal::{Graph, Properties};
use super::{Console, Counts, TlcOptions, reflection, symmetry};
use crate::explain;
use crate::files::write_atomically;
use crate::outcome::Problem;

/// Checks a model, printing what TLC would.
pub fn run(model: &SpecOptions, options: &TlcOptions, console: Arc<dyn Console>) -> (Status, Counts) {
    let spec = match load(model) {
        Ok(spec) => spec,
        Err((status, problem)) => {
            console.problem(&problem);
            return (status, Counts::default());
        }
    };
    let _limits = limits::enforce(options.limits());
    let run = Run { spec, routes: Routes::new(spec), options, console: &console };
    let (mut status, mut counts) = run.pass(Pass::First);
    let temporal = spec.properties.iter().any(|property| property.part == Part::Temporal);
    if status == Status::Success && temporal && spec.symmetry.is_some() {
        console.line("Exploring again without SYMMETRY, which can hide the violation of a temporal property.");
        let again = run.pass(Pass::WithoutSymmetry);
        if again.0 != Status::Success {
            (status, counts) = again;
        }
    }
    if status == Status::Success {
        console.line("Model checking completed. No error has been found.");
    }
    console.line(&format!("{counts}\nThe depth of the complete state graph search is {}.", counts.depth));
    (status, counts)
}

fn load(model: &SpecOptions) -> Result<&'static Spec, (Status, Problem)> {
    let spec = compile(model)
        .map_err(|error| (if error.in_config { Status::Config } else { Status::Spec }, Problem::from(error)))?;
    let has_claims = !(spec.invariants.is_empty() && spec.properties.is_empty());
    let missing = match (spec.init, spec.next) {
        (Some(_), Some(_)) if !spec.default_behaviour => return Ok(spec),
        (Some(_), None) if !spec.default_behaviour && !has_claims => return Ok(spec),
        (Some(_), None) if !spec.default_behaviour => "next-state action",
        _ if spec.variables.is_empty() && !has_claims => return Ok(spec),
        _ => "initial predicate",
    };
    let help = "give a cfg that has SPECIFICATION, or INIT and NEXT; or use --init and --next";
    Err((Status::Config, Problem::new(format!("the model names no {missing}")).with_help(help)))
}

/// A model with both `SYMMETRY` and temporal properties is explored twice: for the rest, and then for those.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    First,
    WithoutSymmetry,
}

struct Run<'a> {
    spec: &'static Spec,
    routes: Routes,
    options: &'a TlcOptions,
    console: &'a Arc<dyn Console>,
}

impl Run<'_> {
    fn pass(&self, pass: Pass) -> (Status, Counts) {
        let Run { spec, options, console, .. } = *self;
        let symmetric = pass == Pass::First && spec.symmetry.is_some();
        let printing = (pass == Pass::First).then(|| console.clone());
        let session = Arc::new(Session::new(spec, options, Store::new(spec, symmetric), printing));
        let model = match Model::new(spec, Vec::new(), session.clone()) {
            Ok(model) => model,
            Err(error) => {
                console.problem(&explain::problem(spec, &error));
                return (Status::Config, Counts::default());
            }
        };
        let search = Search {
            steps: Steps { model: &model, routes: &self.routes, plain: false },
            session: &session,
            options,
            console: &**console,
            group: None,
            graph: None,
            status: Mutex::new(Status::Success),
        };
        let status = self.explore(search, symmetric, pass);
        let counts = session.counts();
        // Freeing millions of values takes time that nobody need wait for.
        let _ = thread::Builder::new().spawn(move || drop((model, session)));
        (status, counts)
    }

    fn explore(&self, search: Search, symmetric: bool, pass: Pass) -> Status {
        let (spec, model) = (self.spec, search.steps.model);
        let prepare = || -> Checked<_> {
            self.assume(&search)?;
            let generators = spec.symmetry.filter(|_| symmetric);
            let group = generators.map(|set| symmetry::group(&model.constant_value(set)?).map_err(|e| e.at(set.span)));
            let group = group.transpose().map_err(|error| Finding::failure(Status::Config, "SYMMETRY", error))?;
            Ok((group, Properties::new(model)?.filter(|_| !symmetric)))
        };
        let (group, properties) = match prepare() {
            Ok(prepared) => prepared,
            Err(finding) => {
                search.note(&finding);
                return *lock(&search.status);
            }
        };
        let graph = properties.as_ref().map(|properties| Graph::new(properties, model, &search.session.store));
        let search = Search { group: group.as_deref(), graph: graph.as_ref(), ..search };
        let checked = spec.init.filter(|_| !spec.default_behaviour).map_or(Ok(()), |init| search.run(init, spec.next));
        let has_verdict = checked.as_ref().err().is_none_or(|finding| finding.is_violation());
        checked.unwrap_or_else(|finding| search.note(&finding));
        if has_verdict && pass == Pass::First {
            require(model, "Postcondition", &spec.postconditions).unwrap_or_else(|finding| search.note(&finding));
        }
        self.dump(search.session).unwrap_or_else(|finding| search.note(&finding));
        *lock(&search.status)
    }

    /// Binds the constants and checks the assumptions.
    fn assume(&self, search: &Search) -> Checked {
        let (Spec { names, constants, assumptions, .. }, model) = (self.spec, search.steps.model);
        for (name, value) in &self.options.properties {
            search.session.set(&names.string(&format!("-D{name}")), names.string(value))?;
        }
        if let Some(unset) = constants.iter().position(|constant| constant.value.is_none())
            && let Err(error) = model.constant(ConstId(unset as u32))
        {
            return Err(Finding::failure(Status::Config, "the constants", error));
        }
        // Listing the actions evaluates their quantifiers, so it is done only for a spec that may ask for them.
        if names.get("spec").is_some() {
            let description = muted(0, || reflection::description(model));
            search.session.description.get_or_init(|| description);
        }
        require(model, "Assumption", assumptions)?;
        refuse_false_constants(model)?;
        model.require_constants().map_err(|error| Finding::failure(Status::Evaluation, "the constants", error))
    }

    fn dump(&self, session: &Session) -> Checked {
        let Some(counterexample) = session.counterexample.get().filter(|found| !found.is_empty()) else {
            return Ok(());
        };
        for path in &self.options.dumps {
            write_atomically(path, counterexample.json(self.spec)?.as_bytes()).map_err(|error| {
                Finding::new(Status::Evaluation, format!("{} cannot be written: {error}.", path.display()))
            })?;
            self.console.line(&format!("CounterExample written: {}", path.display()));
        }
        Ok(())
    }
}

/// A named constant that is false, among the conjuncts of a `SPECIFICATION`, would leave no state to check.
fn refuse_false_constants(model: &Model) -> Checked {
    let Some(Kind::And(conjuncts)) = model.spec.init.map(|init| &init.kind) else { return Ok(()) };
    for conjunct in conjuncts {
        let is_named = match conjunct.kind {
            Kind::Once(_, inner) => matches!(&inner.kind, Kind::Call(_, arguments) if arguments.is_empty()),
            _ => matches!(conjunct.kind, Kind::Constant(_)),
        };
        if is_named && matches!(model.constant_value(conjunct).and_then(|value| value.as_bool()), Ok(false)) {
            let name = model.spec.sources.snippet(conjunct.span);
            return Err(Finding::new(Status::Config, format!("The spec has no behaviour, because {name} is FALSE.")));
        }
    }
    Ok(())
}

/// Checks assumptions or postconditions.
fn require(model: &Model, kind: &str, formulas: &[Formula]) -> Checked {
    for Formula { name, expr } in formulas {
        let holds = model.constant_value(expr).and_then(|value| value.as_bool().map_err(|error| error.at(expr.span)));
        let failed = |error| Finding::failure(Status::Assumption, &format!("{} {name}", kind.to_lowercase()), error);
        if !holds.map_err(failed)? {
            let place = Action::named(model.spec, name, expr).location(model.spec);
            return Err(Finding::new(Status::Assumption, format!("{kind} {name} at {place} is false.")));
        }
    }
    Ok(())
}
