//! SVG and GraphViz.

use std::f64::consts::TAU;
use std::fmt::Write;
use std::slice::from_ref;

use super::arguments::{record, text};
use super::builtin::refused;
use super::sequences::check_length;
use super::{Builtin, Call};
use crate::error::Result;
use crate::limits;
use crate::value::Value;

pub(super) static SVG: &[Builtin] = &[
    Builtin::general("SVGElemToString", &[0], element_to_string),
    Builtin::general("NodeOfRingNetwork", &[0, 0, 0, 0, 0], node_of_ring),
    Builtin::general("PointOnLine", &[0, 0, 0], point_on_line),
    refused!("NodesOfDirectedMultiGraph", &[0, 0, 0], "its result is that of a Java library's graph layouts"),
];

pub(super) static GRAPH_VIZ: &[Builtin] = &[Builtin::general("DotDiGraph", &[0, 1, 1], dot_digraph)];

/// The string is a value that a spec can compare, so it is escaped exactly as TLC escapes it, and no further.
fn element_to_string(call: &dyn Call) -> Result<Value> {
    const NAME: &str = "SVGElemToString";
    enum Pending {
        Open(Value),
        Close(String),
    }
    let mut svg = String::new();
    let mut pending = vec![Pending::Open(call.value(0)?)];
    while let Some(next) = pending.pop() {
        limits::poll()?;
        check_length(NAME, svg.len())?;
        let element = match next {
            Pending::Open(element) => element,
            Pending::Close(name) => {
                svg.extend(["</", &name, ">"]);
                continue;
            }
        };
        let field = |name| element.apply(&call.string(name));
        let name = text(NAME, &field("name")?)?;
        svg.extend(["<", &name]);
        for (key, value) in field("attrs")?.entries()? {
            svg.extend([" ", &text(NAME, &key)?.replace('_', "-"), "='", &text(NAME, value)?, "'"]);
        }
        svg.extend([">", &text(NAME, &field("innerText")?)?.replace("<<", "&lt;&lt;").replace(">>", "&gt;&gt;")]);
        pending.push(Pending::Close(name));
        let first_child = pending.len();
        pending.extend(field("children")?.entries()?.map(|(_, child)| Pending::Open(child.clone())));
        pending[first_child..].reverse();
    }
    Ok(call.string(&svg))
}

fn point(call: &dyn Call, x: f64, y: f64) -> Value {
    record(call.names(), [("x", Value::Int(x as i64)), ("y", Value::Int(y as i64))])
}

fn node_of_ring(call: &dyn Call) -> Result<Value> {
    let number = |index| call.value(index)?.as_int().map(|n| n as f64);
    let (radius, angle) = (number(2)?, TAU / number(4)? * number(3)?);
    Ok(point(call, number(0)? + radius * angle.cos(), number(1)? + radius * angle.sin()))
}

fn point_on_line(call: &dyn Call) -> Result<Value> {
    let (from, to, parts) = (call.value(0)?, call.value(1)?, call.value(2)?.as_int()? as f64);
    let along = |axis| -> Result<f64> {
        let at = |end: &Value| end.apply(&call.string(axis))?.as_int().map(|n| n as f64);
        Ok(at(&from)? + (at(&to)? - at(&from)?) / parts)
    };
    Ok(point(call, along("x")?, along("y")?))
}

fn dot_digraph(call: &dyn Call) -> Result<Value> {
    let graph = call.value(0)?;
    let id = |node: &Value| node.digest() as i64;
    let mut dot = String::from("digraph MyGraph {");
    for node in graph.apply(&call.string("node"))?.as_set()?.iter() {
        _ = write!(dot, "{}[label={}];", id(node), call.map(1, from_ref(node))?);
    }
    for edge in graph.apply(&call.string("edge"))?.as_set()?.iter() {
        let (from, to) = (edge.apply(&Value::Int(1))?, edge.apply(&Value::Int(2))?);
        _ = write!(dot, "{}->{}[label={}];", id(&from), id(&to), call.map(2, from_ref(edge))?);
    }
    Ok(call.string(&(dot + "}")))
}
