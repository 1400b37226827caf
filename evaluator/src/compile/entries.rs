//! The formulas that the cfg and the flags name.

use tlatrace_parser::ast::{self, Name};
use tlatrace_parser::{Diagnostic, Sources};

use super::Result;
use super::draft::{Draft, LevelCheck};
use super::inputs::Settings;
use super::levels::{Levels, too_high};
use super::resolve::{Env, Fallback, Resolver, Symbol};
use super::split::{self, is_liveness, split};
use crate::ir::{Expr, Kind, Level};
use crate::spec::{Formula, Part, Property};

/// The formulas of a model, as nodes of the draft.
#[derive(Default)]
pub struct Entries {
    pub init: Option<Expr>,
    pub next: Option<Expr>,
    pub default_behaviour: bool,
    pub fairness: Vec<Expr>,
    pub invariants: Vec<Formula>,
    pub properties: Vec<Property>,
    pub constraints: Vec<Formula>,
    pub action_constraints: Vec<Formula>,
    pub postconditions: Vec<Formula>,
    pub view: Option<Expr>,
    pub symmetry: Option<Expr>,
    pub alias: Option<Expr>,
    pub nulls: Vec<Expr>,
    pub expression: Option<Expr>,
    specification: Option<Formula>,
    whole_properties: Vec<Formula>,
    /// `Init` and `Next`, if the spec has them.
    defaults: [Option<Expr>; 2],
}

/// Resolves entries, and notes the level that each may have once the overrides are in place.
struct Reader<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    root: Env,
    checks: &'r mut Vec<LevelCheck>,
}

impl<'a> Reader<'_, 'a> {
    fn named(&mut self, name: &Name, keyword: &str, limit: Level) -> Result<Formula> {
        let symbol = self.resolver.qualified(name, self.root)?;
        let expr = self.resolver.by_name(symbol, name, 0)?;
        self.checks.push(LevelCheck { expr, limit, what: format!("the {keyword} `{}`", name.text) });
        Ok(Formula { name: name.text.clone(), expr })
    }

    fn one(&mut self, name: &Option<Name>, keyword: &str, limit: Level) -> Result<Option<Expr>> {
        name.as_ref().map(|name| Ok(self.named(name, keyword, limit)?.expr)).transpose()
    }

    fn all(&mut self, names: &[Name], keyword: &str, limit: Level) -> Result<Vec<Formula>> {
        names.iter().map(|name| self.named(name, keyword, limit)).collect()
    }

    fn flag(&mut self, syntax: &'a ast::Expr, what: &str, limit: Level) -> Result<Expr> {
        let expr = self.resolver.flag(syntax, self.root, Fallback::Known)?;
        self.resolver.draft.checks.push(LevelCheck { expr, limit, what: what.to_string() });
        self.checks.push(LevelCheck { expr, limit, what: what.to_string() });
        Ok(expr)
    }

    /// The flag if it is given, else the cfg's entry.
    fn either(
        &mut self,
        flag: &'a Option<ast::Expr>,
        name: &Option<Name>,
        keyword: &str,
        limit: Level,
    ) -> Result<Option<Expr>> {
        match flag {
            Some(syntax) => self.flag(syntax, &format!("--{}", keyword.to_lowercase()), limit).map(Some),
            None => self.one(name, keyword, limit),
        }
    }

    fn default(&mut self, name: &str) -> Option<Expr> {
        let symbol @ Symbol::Definition(id) = self.resolver.find(name, self.root)? else { return None };
        let span = self.resolver.draft.definition(id).source.0;
        self.resolver.arities(symbol).is_empty().then(|| self.resolver.apply(symbol, Vec::new(), span))
    }
}

/// The conjuncts of a property.
fn conjuncts<'d>(name: &str, expr: Expr, draft: &'d Draft, levels: &mut Levels<'d>) -> Result<Vec<Property>> {
    let property = |(part, expr)| {
        let is_liveness = part == Part::Temporal && is_liveness(expr, draft, &mut 200);
        Property { name: name.to_owned(), part, is_liveness, expr }
    };
    Ok(split(expr, split::Formula::Property, draft, levels)?.into_iter().map(property).collect())
}

impl Entries {
    /// Resolves every name, and adds to `checks` the level that each formula may have.
    pub fn resolve<'a>(
        settings: &'a Settings,
        sources: &Sources,
        resolver: &mut Resolver<'a>,
        root: Env,
        checks: &mut Vec<LevelCheck>,
    ) -> Result<Self> {
        let config = &settings.config;
        if let (Some(_), Some(name)) = (&config.specification, config.init.as_ref().or(config.next.as_ref())) {
            return Err(Diagnostic::at(name.span, "a cfg may have SPECIFICATION, or INIT and NEXT, but not both"));
        }
        for (keyword, name) in [("_POSSIBLE", config.possible.first()), ("_PERIODIC", config.periodic.as_ref())] {
            if let Some(name) = name {
                return Err(Diagnostic::at(name.span, format!("{keyword} is not supported")));
            }
        }
        let mut reader = Reader { resolver, root, checks };
        let mut entries = Self {
            specification: reader.all(config.specification.as_slice(), "SPECIFICATION", Level::Temporal)?.pop(),
            init: reader.either(&settings.init, &config.init, "INIT", Level::State)?,
            next: reader.either(&settings.next, &config.next, "NEXT", Level::Action)?,
            defaults: ["Init", "Next"].map(|name| reader.default(name)),
            invariants: reader.all(&config.invariants, "INVARIANT", Level::State)?,
            whole_properties: reader.all(&config.properties, "PROPERTY", Level::Temporal)?,
            constraints: reader.all(&config.constraints, "CONSTRAINT", Level::State)?,
            action_constraints: reader.all(&config.action_constraints, "ACTION_CONSTRAINT", Level::Action)?,
            postconditions: reader.all(&config.postconditions, "POSTCONDITION", Level::State)?,
            view: reader.one(&config.view, "VIEW", Level::State)?,
            symmetry: reader.one(&config.symmetry, "SYMMETRY", Level::Constant)?,
            alias: reader.one(&config.alias, "ALIAS", Level::Action)?,
            nulls: settings
                .nulls
                .iter()
                .map(|null| reader.flag(null, "--null", Level::Constant))
                .collect::<Result<_>>()?,
            expression: settings
                .expression
                .as_ref()
                .map(|syntax| reader.flag(syntax, "the expression", Level::Constant))
                .transpose()?,
            ..Self::default()
        };
        for syntax in &settings.invariants {
            let expr = reader.flag(syntax, "--invariant", Level::State)?;
            entries.invariants.push(Formula { name: sources.snippet(syntax.span).to_string(), expr });
        }
        entries.default_behaviour = entries.specification.is_none() && entries.init.or(entries.next).is_none();
        Ok(entries)
    }

    /// Checks the levels, and takes `SPECIFICATION` and each `PROPERTY` apart.
    pub fn settle<'d>(
        &mut self,
        checks: &[LevelCheck],
        whole_specification: bool,
        draft: &'d Draft,
        levels: &mut Levels<'d>,
    ) -> Result<()> {
        for LevelCheck { expr, limit, what } in checks {
            let level = levels.of(expr).level;
            if level > *limit {
                return Err(too_high(what, level, *limit, expr.span));
            }
        }
        for Formula { name, expr } in &self.whole_properties {
            self.properties.extend(conjuncts(name, expr, draft, levels)?);
        }
        let [init, next] = match self.specification.take() {
            Some(Formula { name, expr }) => {
                let behaviour = self.split_specification(expr, draft, levels)?;
                for conjunct in self.fairness.iter().filter(|_| whole_specification) {
                    let parts = conjuncts(&name, conjunct, draft, levels)?;
                    self.properties.extend(parts.into_iter().filter(|part| !part.is_liveness));
                }
                behaviour
            }
            None => [(0, Level::State), (1, Level::Action)]
                .map(|(index, limit)| self.defaults[index].filter(|expr| levels.of(expr).level <= limit)),
        };
        (self.init, self.next) = (self.init.or(init), self.next.or(next));
        Ok(())
    }

    fn split_specification<'d>(
        &mut self,
        specification: Expr,
        draft: &'d Draft,
        levels: &mut Levels<'d>,
    ) -> Result<[Option<Expr>; 2]> {
        let (mut initial, mut next) = (Vec::new(), None);
        for (part, expr) in split(specification, split::Formula::Specification, draft, levels)? {
            match part {
                Part::Initial => initial.push(expr),
                Part::Step if next.is_none() || self.next.is_some() => next = Some(expr),
                Part::Step => {
                    return Err(Diagnostic::at(
                        expr.span,
                        "the SPECIFICATION has more than one conjunct of the form [][Next]_vars",
                    )
                    .with_help("join their actions into one"));
                }
                Part::Always | Part::Temporal => self.fairness.push(expr),
            }
        }
        let init = match initial[..] {
            [] => None,
            [only] => Some(only),
            _ => Some(draft.node(Kind::And(initial.into()), specification.span)),
        };
        Ok([init, next])
    }
}
