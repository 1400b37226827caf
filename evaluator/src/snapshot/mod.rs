//! The state that one event describes in full, for a log that starts mid-run.
//!
//! No formula computes this state, so the JSON has to be read in some shape. The invariants' `\in` and `\subseteq`
//! conjuncts come first, since any other reading would break them. What they leave open is read like an initial state.

mod read;
mod types;

use read::{Doubt, Guide, Reader, Unread};

use crate::demand::Demand;
use crate::error::{Error, ErrorKind, Result};
use crate::eval::{Eval, Variables};
use crate::ir::VarId;
use crate::pattern::Pattern;
use crate::state::{Draft, Slot, State};
use crate::step::{Dice, Steps};
use crate::value::Value;

/// How many initial states serve as examples, and how many choices may be tried in finding each.
const EXAMPLES: usize = 8;
const CHOICES: u64 = 20_000;

/// The state that a demand gives. It is not checked against the invariants.
pub fn read(steps: Steps, demand: &Demand) -> Result<State> {
    let model = steps.model;
    let patterns = whole_values(steps, demand)?;
    let (reader, draft) = (Reader::new(model), Draft::new(patterns.len(), &[]));
    let eval = Eval::new(model, None, None).over(Variables::Open(&draft), Variables::Absent);
    let mut initial: Option<Vec<State>> = None;
    // One variable's type may depend on another's value, so each round can settle more.
    let state = loop {
        if let Ok(state) = draft.finish() {
            break state;
        }
        let (types, mut progress, mut first_doubt) = (types::types(eval), false, None);
        for (index, pattern) in patterns.iter().enumerate() {
            let variable = VarId(index as u32);
            if !draft.is_open(variable) || initial.is_none() && types[index].sets.is_empty() {
                continue;
            }
            let examples: Vec<Value> = initial.iter().flatten().map(|state| state[index].clone()).collect();
            match reader.read(pattern, Guide { declared: Some(&types[index]), examples: &examples, is_broken: false }) {
                Ok(value) => {
                    draft.put(variable, Slot::Set(value));
                    progress = true;
                }
                Err(Unread::Doubt(doubt)) => first_doubt = first_doubt.or(Some((index, doubt))),
                Err(Unread::Error(error)) => return Err(error),
            }
        }
        match first_doubt {
            _ if progress => {}
            Some((index, doubt)) if initial.is_some() => return Err(ambiguous(steps, index, doubt)),
            _ => initial = Some(initial_states(steps)?),
        }
    };
    match steps.shows(&state, &demand.state, demand)? {
        true => Ok(state),
        false => Err(Error::new("the snapshot contradicts itself: two keys disagree, or a set has a member twice")),
    }
}

/// By variable.
fn whole_values<'d>(steps: Steps, demand: &'d Demand) -> Result<Vec<&'d Pattern>> {
    if let Some(reason) = demand.rare.as_ref().and_then(|rare| rare.impossible.as_ref()) {
        return Err(Error::new(format!("the first event is no snapshot: {reason}")));
    }
    let (mut patterns, mut missing) = (Vec::new(), Vec::new());
    for (id, variable) in (0..).map(VarId).zip(&steps.model.spec.variables) {
        match demand.state.iter().find(|observed| observed.variable == id && observed.path.is_empty()) {
            Some(observed) => patterns.push(&observed.pattern),
            None => missing.push(variable.name.text()),
        }
    }
    if missing.is_empty() {
        return Ok(patterns);
    }
    let missing = missing.join(", ");
    Err(Error::new(format!("a snapshot gives the whole value of every variable, and this one lacks {missing}")))
}

/// A few initial states, the same in every run. There are none if `Init` is false or cannot be evaluated.
fn initial_states(steps: Steps) -> Result<Vec<State>> {
    let (mut dice, mut states) = (Dice::new(0), Vec::new());
    for _ in 0..EXAMPLES {
        let found = steps.sample(None, None, CHOICES, &mut dice, &mut |step| {
            states.push(step.state);
            Ok(true)
        });
        match found {
            Err(error) if matches!(error.kind(), ErrorKind::Limit(_)) => return Err(error),
            _ if states.is_empty() => break,
            _ => {}
        }
    }
    Ok(states)
}

fn ambiguous(steps: Steps, index: usize, Doubt { path, choices, can_be_tagged }: Doubt) -> Error {
    let variable = &steps.model.spec.variables[index];
    let name = variable.name.text();
    let tag = if can_be_tagged { r##"tag it as {"#set": [..]} or {"#tup": [..]}, or "## } else { "" };
    let fix = format!("{tag}give {name} a type that tells them apart, as in --invariant '{name} \\in ...'");
    Error::new(format!("the snapshot of {name}{path} is ambiguous: {choices}; {fix}")).at(variable.span)
}
