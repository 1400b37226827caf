//! Modules and cfgs, compiled and shown as text.

mod errors;
mod models;
mod names;

use std::fmt::Write;

use tlatrace_evaluator::ir::{Expr, Kind};
use tlatrace_evaluator::spec::{Spec, SpecError, SpecOptions, compile};

/// The files of a case, separated by ` ## `. The first is the body of the root module `M`; another is the body of a
/// module, as `Name: ..`, the cfg, as `cfg: ..`, or a flag, as `--const ..`. A `;` is a new line.
fn options(case: &str) -> SpecOptions {
    let mut options = SpecOptions { path: Some("M.tla".into()), ..SpecOptions::default() };
    for part in format!("M: {case}").replace("; ", "\n").split(" ## ") {
        let (kind, text) = part.split_once(' ').expect("a part starts with its kind");
        let (name, text) = (kind.trim_end_matches(':'), text.to_string());
        match name {
            "--const" => options.constants.push(text),
            "--null" => options.nulls.push(text),
            "--invariant" => options.invariants.push(text),
            "--init" => options.init = Some(text),
            "--next" => options.next = Some(text),
            "cfg" => options.files.push(("M.cfg".into(), text)),
            _ => options.files.push((format!("{name}.tla").into(), format!("---- MODULE {name} ----\n{text}\n===="))),
        }
    }
    options
}

/// The place, as the text that is there, then the message and the help.
fn show_error(error: &SpecError) -> String {
    let place = error.diagnostic.span.map_or("", |span| error.sources.snippet(span));
    let help = error.diagnostic.help.as_ref().map(|help| format!(" | {help}")).unwrap_or_default();
    format!("{}{place} | {}{help}", if error.in_config { "cfg: " } else { "" }, error.diagnostic.message)
}

/// Compiles each case, and compares what `view` shows of it. The text of an error need only start as expected.
#[track_caller]
fn check(view: impl Fn(&Spec) -> String, cases: &[(&str, &str)]) {
    let mut failures = String::new();
    for (case, expected) in cases {
        let (shown, fits) = match compile(&options(case)) {
            Ok(spec) => (view(spec), view(spec) == *expected),
            Err(error) => (show_error(&error), expected.contains(" | ") && show_error(&error).starts_with(expected)),
        };
        if !fits {
            writeln!(failures, "{case:.300}\n  expected {expected}\n     found {shown}").unwrap();
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
}

/// `expr` in prefix form. A call of a definition whose name starts with a small letter is followed by its body.
fn show(spec: &Spec, expr: Expr) -> String {
    let local = |local: tlatrace_evaluator::ir::LocalId| spec.locals[local.0 as usize].name.to_string();
    let head = match &expr.kind {
        Kind::Literal(value) => value.to_string(),
        Kind::Substitute(_, inner) => return show(spec, inner),
        Kind::Constant(id) => spec.constants[id.0 as usize].name.to_string(),
        Kind::Variable(id) => spec.variables[id.0 as usize].name.to_string(),
        Kind::Local(id) | Kind::CallLocal(id, _) => local(*id),
        Kind::Builtin(native, _) => native.name.to_string(),
        Kind::Call(id, _) | Kind::Operator(id) => {
            let definition = spec.definition(*id);
            let outer = definition.outer.map(|outer| format!("^{}", local(outer))).unwrap_or_default();
            match definition
                .name
                .rsplit('!')
                .next()
                .is_some_and(|name| name.starts_with(char::is_uppercase) && name != "LAMBDA")
            {
                true => format!("{}{outer}", definition.name),
                false => format!("{}{outer}{{{}}}", definition.name, show(spec, definition.body)),
            }
        }
        Kind::Let(locals, ..) => format!("Let[{}]", locals.iter().map(local).collect::<Vec<_>>().join(" ")),
        Kind::Keep(ids) => format!(
            "Keep[{}]",
            ids.iter().map(|id| spec.variables[id.0 as usize].name.text()).collect::<Vec<_>>().join(" ")
        ),
        Kind::Record(fields, _) => format!("Record{fields}"),
        Kind::Function { this: Some(this), .. } => format!("Function[{}]", local(*this)),
        Kind::Except(_, updates) if updates[0].old.is_some() => "Except[@]".to_string(),
        other => format!("{other:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
    };
    let mut children = Vec::new();
    expr.kind.for_each_child(|child| children.push(show(spec, child)));
    if children.is_empty() { head } else { format!("{head}({})", children.join(", ")) }
}

/// The body of the definition `T`.
fn body(spec: &Spec) -> Expr {
    spec.definition(spec.operator("T").unwrap()).body
}

fn show_body(spec: &Spec) -> String {
    show(spec, body(spec))
}
