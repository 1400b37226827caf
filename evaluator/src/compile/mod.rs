//! Modules and a cfg to a [`Spec`].
//!
//! The files are loaded, names are resolved into a draft, and its levels are checked as the modules are written. Then
//! the cfg's overrides go in, levels are worked out again, and what the root can reach is rebuilt in its final form.

mod draft;
mod entries;
mod facts;
mod finish;
mod inputs;
mod levels;
mod load;
mod overrides;
mod ranks;
mod resolve;
mod split;
mod syntax;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tlatrace_parser::{Diagnostic, Sources, parse_config, parse_module};

use self::draft::{Draft, LevelCheck};
use self::entries::Entries;
use self::finish::Finisher;
use self::inputs::Settings;
use self::levels::Levels;
use self::load::{Files, read_required};
use self::overrides::Overrides;
use self::resolve::{Env, Resolver};
use crate::ir::{DefId, Expr, Level};
use crate::spec::{Constant, Formula, Property, Spec, SpecError, SpecOptions};
use crate::value::Names;

type Result<T> = std::result::Result<T, Diagnostic>;

/// Runs `step` with room on the stack, since trees and chains of definitions may be deep.
fn grow<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 * 1024, 2 * 1024 * 1024, step)
}

/// Compiles the model that `options` describe.
pub fn compile(options: &SpecOptions) -> std::result::Result<&'static Spec, Box<SpecError>> {
    let (mut sources, mut in_config) = (Sources::default(), false);
    match build(options, &mut sources, &mut in_config) {
        Ok(spec) => Ok(Box::leak(Box::new(Spec { sources, ..spec }))),
        Err(diagnostic) => Err(Box::new(SpecError { diagnostic, sources, in_config })),
    }
}

/// Checks the syntax of a module or a `.cfg`, and unless `syntax_only`, a module's imports, names and levels.
pub fn check_file(path: &Path, libs: &[PathBuf], syntax_only: bool) -> std::result::Result<(), Box<SpecError>> {
    let options = SpecOptions { path: Some(path.to_path_buf()), libs: libs.to_vec(), ..SpecOptions::default() };
    let in_config = path.extension().is_some_and(|extension| extension == "cfg");
    let mut sources = Sources::default();
    let checked = if in_config || syntax_only {
        read_required(path, &options, &mut sources).and_then(|file| match in_config {
            true => parse_config(file, sources.text(file)).map(drop),
            false => parse_module(file, sources.text(file)).map(drop),
        })
    } else {
        let settings = Settings::default();
        Files::load(&options, &mut sources)
            .and_then(|files| Levels::check(&resolve_modules(&files, &settings, &sources)?.0.draft))
    };
    checked.map_err(|diagnostic| Box::new(SpecError { diagnostic, sources, in_config }))
}

fn resolve_modules<'a>(files: &'a Files, settings: &'a Settings, sources: &'a Sources) -> Result<(Resolver<'a>, Env)> {
    let mut resolver =
        Resolver::new(Draft::new(ranks::ranked_names(settings, files)), files, sources, settings.overridden());
    let root = resolver.resolve_modules()?;
    Ok((resolver, root))
}

/// Keeps `in_config` up to date with whom an error would be blamed on. The spec's `sources` are left empty.
fn build(options: &SpecOptions, sources: &mut Sources, in_config: &mut bool) -> Result<Spec> {
    let files = Files::load(options, sources)?;
    *in_config = true;
    let settings = Settings::parse(options, sources)?;

    *in_config = false;
    let (mut resolver, root) = resolve_modules(&files, &settings, sources)?;
    let operators = resolver.operators(root)?;
    let assumptions = resolver.assumptions(root)?;

    *in_config = true;
    let mut checks = Vec::new();
    let overrides = Overrides::resolve(&settings, &mut resolver, root)?;
    let mut entries = Entries::resolve(&settings, sources, &mut resolver, root, &mut checks)?;
    resolver.drain()?;

    *in_config = false;
    Levels::check(&resolver.draft)?;

    *in_config = true;
    if settings.expression.is_none() {
        overrides.refuse_unset_operators(&resolver)?;
    }
    overrides.apply(&mut resolver)?;
    if entries.nulls.is_empty() {
        entries.nulls.extend(overrides.default_null());
    }
    let mut draft = resolver.draft;
    let names = Box::leak(Box::new(std::mem::take(&mut draft.names)));
    checks.extend(draft.constants.iter().filter_map(|Constant { name, value, .. }| {
        value.map(|expr| LevelCheck { expr, limit: Level::Constant, what: format!("the value of `{}`", name.text()) })
    }));
    let mut levels = Levels::of_model(&draft);
    entries.settle(&checks, options.whole_specification, &draft, &mut levels)?;
    let model = Model { files: &files, settings: &settings, entries, operators, assumptions };
    Ok(Spec { replacements: overrides.replacements, ..model.finish(&draft, names, Finisher::new(&draft, levels)) })
}

/// The parts of a spec, as nodes of its draft.
struct Model<'a> {
    files: &'a Files,
    settings: &'a Settings,
    entries: Entries,
    operators: BTreeMap<String, DefId>,
    assumptions: Vec<Formula>,
}

impl Model<'_> {
    fn finish(self, draft: &Draft, names: &'static Names, mut finisher: Finisher) -> Spec {
        let Self { files, settings, entries, mut operators, assumptions } = self;
        operators.values_mut().for_each(|id| *id = finisher.reach(*id));
        let [init, next] = [entries.init, entries.next].map(|expr| expr.map(|expr| finisher.unfolded(expr)));
        let mut finish = |expr: Expr| finisher.expression(expr);
        let mut formulas =
            |all: Vec<Formula>| all.into_iter().map(|one| Formula { expr: finish(one.expr), ..one }).collect();
        Spec {
            name: files.all[0].module.name.text.clone(),
            sources: Sources::default(),
            names,
            variables: draft.variables.clone(),
            locals: draft.locals.clone(),
            init,
            next,
            default_behaviour: entries.default_behaviour,
            check_deadlock: settings.config.check_deadlock.unwrap_or(true),
            operators,
            modules: files.all.iter().filter(|file| !file.builtin).map(|file| file.module.span).collect(),
            replacements: Vec::new(),
            builtin_files: files.all.iter().filter(|file| file.builtin).map(|file| file.module.span.file).collect(),
            assumptions: formulas(assumptions),
            invariants: formulas(entries.invariants),
            constraints: formulas(entries.constraints),
            action_constraints: formulas(entries.action_constraints),
            postconditions: formulas(entries.postconditions),
            constants: draft
                .constants
                .iter()
                .map(|one| Constant { value: one.value.map(&mut finish), ..*one })
                .collect(),
            properties: entries.properties.into_iter().map(|one| Property { expr: finish(one.expr), ..one }).collect(),
            fairness: entries.fairness.into_iter().map(&mut finish).collect(),
            nulls: entries.nulls.into_iter().map(&mut finish).collect(),
            view: entries.view.map(&mut finish),
            symmetry: entries.symmetry.map(&mut finish),
            alias: entries.alias.map(&mut finish),
            expression: entries.expression.map(&mut finish),
            // These come last, since finishing an expression reaches more definitions and makes more nodes.
            definitions: finisher.definitions(),
            node_count: finisher.node_count,
            once_count: finisher.once_count,
        }
    }
}
