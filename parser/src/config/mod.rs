//! The tree of a TLC `.cfg` file.

pub(crate) mod grammar;

use crate::Span;
use crate::ast::Name;
use crate::lexer::distinct;

/// A whole cfg. A keyword and its plural fill the same list, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    /// `CONSTANT`.
    pub constants: Vec<Constant>,
    /// `INIT`.
    pub init: Option<Name>,
    /// `NEXT`.
    pub next: Option<Name>,
    /// `SPECIFICATION`.
    pub specification: Option<Name>,
    /// `VIEW`.
    pub view: Option<Name>,
    /// `SYMMETRY`.
    pub symmetry: Option<Name>,
    /// `ALIAS`.
    pub alias: Option<Name>,
    /// `_PERIODIC`.
    pub periodic: Option<Name>,
    /// `_RL_REWARD`.
    pub rl_reward: Option<Name>,
    /// `INVARIANT`.
    pub invariants: Vec<Name>,
    /// `PROPERTY`.
    pub properties: Vec<Name>,
    /// `CONSTRAINT`.
    pub constraints: Vec<Name>,
    /// `ACTION_CONSTRAINT`.
    pub action_constraints: Vec<Name>,
    /// `POSTCONDITION`.
    pub postconditions: Vec<Name>,
    /// `_POSSIBLE`.
    pub possible: Vec<Name>,
    /// `CHECK_DEADLOCK`.
    pub check_deadlock: Option<bool>,
}

/// One entry under `CONSTANT`.
#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    /// What is set. `I!Op` is one name with that text, and an operator symbol has its canonical name.
    pub name: Name,
    /// The `[Module]` after `=` or `<-`.
    pub module: Option<Name>,
    /// What it is set to.
    pub setting: Setting,
    /// The whole entry.
    pub span: Span,
}

/// The two ways to set a constant.
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    /// `C = value`, or `Op(args) = value`.
    Value { args: Vec<Value>, value: Value },
    /// `C <- Op`.
    Replace(Name),
}

/// A value in a cfg.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    /// Its form.
    pub kind: ValueKind,
    /// Where it is written.
    pub span: Span,
}

/// The forms of a value in a cfg.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueKind {
    /// An integer of any size: decimal digits, after a `-` if it is negative.
    Integer(String),
    /// A string, without its quotes. As in TLC, its escapes are not decoded.
    String(String),
    /// `TRUE` or `FALSE`.
    Boolean(bool),
    /// Any other word.
    ModelValue(String),
    /// `{a, b}`.
    Set(Vec<Value>),
}

impl Config {
    /// The strings and model values, in order. TLC interns these as it reads a cfg, and no other word of it.
    pub(crate) fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        for constant in &self.constants {
            if let Setting::Value { args, value } = &constant.setting {
                args.iter().chain([value]).for_each(|value| value.push_words(&mut words));
            }
        }
        distinct(words.into_iter().map(Into::into))
    }
}

impl Value {
    fn push_words<'a>(&'a self, words: &mut Vec<&'a str>) {
        match &self.kind {
            ValueKind::String(word) | ValueKind::ModelValue(word) => words.push(word),
            ValueKind::Set(values) => values.iter().for_each(|value| value.push_words(words)),
            ValueKind::Integer(_) | ValueKind::Boolean(_) => {}
        }
    }
}
