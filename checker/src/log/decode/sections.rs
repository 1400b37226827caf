//! The values of a record's own keys.

use std::borrow::Cow;

use serde::de::{MapAccess, SeqAccess};
use smallvec::SmallVec;
use tlatrace_evaluator::demand::{Argument, Demand, Derived, Observation};
use tlatrace_evaluator::ir::ConstId;
use tlatrace_evaluator::pattern::{Key, Pattern};
use tlatrace_evaluator::spec::Spec;
use tlatrace_evaluator::suggest::nearest;
use tlatrace_evaluator::value::Value;

use super::key::{Section, Target};
use super::lexicon::Lexicon;
use super::pattern::AnyValue;
use crate::log::error::{Problem, excerpt};
use crate::log::json::{Parser, Reader, SeenKeys, Text};

pub struct ActionName;

impl<'de> Reader<'de> for ActionName {
    type Output = Cow<'de, str>;
    const WANTED: &'static str = "the action must be a string";

    #[inline]
    fn string(self, name: Cow<'de, str>) -> Result<Cow<'de, str>, Problem> {
        Ok(name)
    }
}

pub struct Repeat;

impl Reader<'_> for Repeat {
    type Output = bool;
    const WANTED: &'static str = "`repeat` must be true or false";

    fn boolean(self, repeat: bool) -> Result<bool, Problem> {
        Ok(repeat)
    }
}

/// Reads `state`, or `args` as an object, into a demand.
pub struct Keys<'a> {
    pub lexicon: &'a mut Lexicon,
    pub demand: &'a mut Demand,
    pub section: Section,
}

impl<'de> Reader<'de> for Keys<'_> {
    type Output = ();
    const WANTED: &'static str = "`state` must be an object";

    #[inline]
    fn object<A: MapAccess<'de>>(self, parser: &Parser, mut input: A) -> Result<(), A::Error> {
        let Keys { lexicon, demand, section } = self;
        let mut seen = SeenKeys::default();
        while let Some(key) = input.next_key::<Text>()? {
            parser.lift(seen.add(&key))?;
            let pattern = input.next_value_seed(parser.seed(AnyValue(lexicon.spec.names)))?;
            parser.lift(lexicon.with_target(&key.0, section, |target| match target {
                Target::Variable(variable, path) => {
                    let path = match &path[..] {
                        // Cloning the vector itself is several times slower.
                        [first] => SmallVec::from_buf_and_len([first.clone(), Key::exact(Value::False)], 1),
                        [first, second] => SmallVec::from_buf([first.clone(), second.clone()]),
                        _ => path.clone(),
                    };
                    demand.state.push(Observation { variable: *variable, path, pattern });
                }
                Target::Argument(name, path) => demand.args.push(Argument { name: *name, path: path.clone(), pattern }),
                Target::Derived(term) => {
                    let rare = demand.rare.get_or_insert_default();
                    let list = if section == Section::Args { &mut rare.derived_args } else { &mut rare.derived_state };
                    list.push(Derived { key: (*key.0).into(), term: term.clone(), pattern });
                }
            }))?;
        }
        Ok(())
    }
}

/// Reads `args`, and says whether they are positional.
pub struct Args<'a> {
    pub keys: Keys<'a>,
    pub positional: &'a mut Vec<Pattern>,
}

impl<'de> Reader<'de> for Args<'_> {
    type Output = bool;
    const WANTED: &'static str = "the arguments must be an array or an object";

    /// Go writes an empty slice this way. It passes only for an action with no parameters.
    fn null(self) -> Result<bool, Problem> {
        Ok(true)
    }

    #[inline]
    fn array<A: SeqAccess<'de>>(self, parser: &Parser, mut input: A) -> Result<bool, A::Error> {
        while let Some(item) = input.next_element_seed(parser.seed(AnyValue(self.keys.lexicon.spec.names)))? {
            self.positional.push(item);
        }
        Ok(true)
    }

    fn object<A: MapAccess<'de>>(self, parser: &Parser, input: A) -> Result<bool, A::Error> {
        self.keys.object(parser, input).map(|()| false)
    }
}

pub struct Constants(pub &'static Spec);

impl<'de> Reader<'de> for Constants {
    type Output = Vec<(ConstId, Pattern)>;
    const WANTED: &'static str = "`constants` must be an object";

    fn object<A: MapAccess<'de>>(self, parser: &Parser, mut input: A) -> Result<Self::Output, A::Error> {
        let (Constants(spec), mut constants, mut seen) = (self, Vec::new(), SeenKeys::default());
        while let Some(key) = input.next_key::<Text>()? {
            parser.lift(seen.add(&key))?;
            let Some(constant) = spec.constant(&key.0) else {
                let (name, known) = (excerpt(&key.0), spec.constants.iter().map(|constant| constant.name.text()));
                let problem = Problem::new(format!("{} has no constant `{name}`", spec.name));
                return Err(parser.fail(problem.suggest(nearest(&name, known)).at(&*key.0)));
            };
            constants.push((constant, input.next_value_seed(parser.seed(AnyValue(spec.names)))?));
        }
        Ok(constants)
    }
}
