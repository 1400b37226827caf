//! The `updates` kind: a variable's name, and a list of `{"op", "path", "args"}`.

use serde::de::{MapAccess, SeqAccess};
use serde_json::value::RawValue;
use tlatrace_evaluator::demand::Demand;
use tlatrace_evaluator::pattern::{Edit, EditOp};
use tlatrace_evaluator::spec::Spec;
use tlatrace_evaluator::suggest::nearest;

use super::lexicon::is_near;
use super::pattern::{AnyValue, List};
use crate::log::error::{Problem, excerpt};
use crate::log::json::{self, Parser, Reader, SeenKeys, Text};

/// The keys that the library adds to a line.
const BOOKKEEPING: [&str; 3] = ["clock", "sender", "desc"];

/// Reads the value of a key that is not one of the format's own. False if it is not a variable's updates.
pub fn read<'de, A: MapAccess<'de>>(
    key: &str,
    spec: &'static Spec,
    demand: &mut Demand,
    parser: &Parser,
    input: &mut A,
) -> Result<bool, A::Error> {
    let (variable, reader) = (spec.variable(key), Updates(AnyValue(spec.names)));
    let edits = if variable.is_some() && !BOOKKEEPING.contains(&key) {
        input.next_value_seed(parser.seed(reader))?
    } else {
        let value = input.next_value::<&RawValue>()?.get();
        if !value.starts_with(['[', '{']) {
            return Ok(false);
        } else if variable.is_none() {
            return parser.lift(check_is_not_a_variable(key, value, spec)).map(|()| false);
        }
        let inner = Parser::default();
        parser.lift(inner.read(value, |input| serde::de::DeserializeSeed::deserialize(inner.seed(reader), input)))?
    };
    if let Some(variable) = variable.filter(|_| !edits.is_empty()) {
        demand.rare.get_or_insert_default().edits.push((variable, edits));
    }
    Ok(true)
}

fn check_is_not_a_variable(key: &str, value: &str, spec: &Spec) -> Result<(), Problem> {
    let variables = || spec.variables.iter().map(|variable| variable.name.text());
    let is_update = |item: &&str| json::members(item).is_ok_and(|keys| json::member(&keys, "op").is_some());
    let is_suspect = match json::items(value) {
        Some(items) => items.iter().any(is_update) || variables().any(|variable| is_near(key, variable)),
        None => is_update(&value),
    };
    let name = || excerpt(key);
    let problem = || Problem::new(format!("{} has no variable `{}`", spec.name, name()));
    if is_suspect { Err(problem().suggest(nearest(&name(), variables())).at(key)) } else { Ok(()) }
}

#[derive(Clone, Copy)]
struct Updates(AnyValue);

impl<'de> Reader<'de> for Updates {
    type Output = Vec<Edit>;
    const WANTED: &'static str = "a variable must have an array of updates";

    fn array<A: SeqAccess<'de>>(self, parser: &Parser, mut input: A) -> Result<Vec<Edit>, A::Error> {
        std::iter::from_fn(|| input.next_element_seed(parser.seed(Update(self.0))).transpose()).collect()
    }
}

struct Update(AnyValue);

impl<'de> Reader<'de> for Update {
    type Output = Edit;
    const WANTED: &'static str = "an update must be an object with `op`, `path` and `args`";

    fn object<A: MapAccess<'de>>(self, parser: &Parser, mut input: A) -> Result<Edit, A::Error> {
        let (mut name, mut path, mut args, mut seen) = (None, None, None, SeenKeys::default());
        while let Some(key) = input.next_key::<Text>()? {
            parser.lift(seen.add(&key))?;
            match &*key.0 {
                "op" => name = json::string(input.next_value::<&RawValue>()?.get()),
                "path" => path = Some(input.next_value_seed(parser.seed(List(self.0)))?),
                "args" => args = Some(input.next_value_seed(parser.seed(List(self.0)))?),
                other => return Err(parser.fail(Problem::new(format!("{}, and no more", Self::WANTED)).at(other))),
            }
        }
        let (Some(name), Some(path), Some(mut args)) = (name, path, args) else {
            return Err(parser.fail(Problem::new(Self::WANTED)));
        };
        let Some(op) = EditOp::named(&name) else {
            let shown = excerpt(&name);
            let problem = Problem::new(format!("there is no op `{shown}`")).at(&*name);
            return Err(parser.fail(problem.suggest(nearest(&shown, EditOp::NAMES.iter().copied()))));
        };
        // The library's operators look only at the arguments that they need.
        args.truncate(op.arity());
        parser.lift(super::action::check_arity(&name, op.arity(), args.len()).map_err(|problem| problem.at(&*name)))?;
        Ok(Edit { op, path: path.into(), args: args.into() })
    }
}
