//! Trees as S-expressions.

use tlatrace_parser::ast::*;

/// Prints a part of a tree.
pub trait Show {
    fn show(&self) -> String;
}

macro_rules! list {
    ($($part:expr),*) => {{
        let parts = [$($part.show()),*];
        format!("({})", parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "))
    }};
}

macro_rules! show {
    ($($type:ty: |$this:ident| $body:expr;)*) => {
        $(impl Show for $type {
            fn show(&self) -> String {
                let $this = self;
                $body
            }
        })*
    };
}

impl<T: Show> Show for Vec<T> {
    fn show(&self) -> String {
        self.iter().map(T::show).collect::<Vec<_>>().join(" ")
    }
}

impl<T: Show> Show for Option<T> {
    fn show(&self) -> String {
        self.as_ref().map(T::show).unwrap_or_default()
    }
}

impl<A: Show, B: Show> Show for (A, B) {
    fn show(&self) -> String {
        list!(self.0, self.1)
    }
}

fn call(name: &Name, args: &Vec<Expr>) -> String {
    if args.is_empty() { name.show() } else { list!(name, args) }
}

fn flag(set: bool, word: &str) -> &str {
    if set { word } else { "" }
}

show! {
    str: |text| text.to_owned();
    Name: |name| name.text.clone();
    Box<Expr>: |expr| Expr::show(expr);
    Quantifier: |quantifier| format!("{quantifier:?}").to_lowercase();
    Module: |module| list!("module", module.name, list!(module.extends), module.units);
    Instance: |instance| list!("instance", instance.module, instance.substitutions);
    Bound: |bound| list!(bound.binders, bound.set);
    Update: |update| list!(update.path, update.value);
    Declaration: |declaration| match declaration.arity {
        0 => declaration.name.show(),
        arity => format!("{}/{arity}", declaration.name.text),
    };
    Binder: |binder| match binder {
        Binder::Name(name) => name.show(),
        Binder::Tuple(names) => list!(names),
    };
    Access: |access| match access {
        Access::Field(name) => format!(".{}", name.text),
        Access::Index(args) => format!("[{}]", args.show()),
    };
    Selector: |selector| match selector {
        Selector::Name { name, args } => call(name, args),
        Selector::Operand(index, _) => index.to_string(),
        Selector::Left(_) => "left".show(),
        Selector::Right(_) => "right".show(),
        Selector::Colon(_) => "colon".show(),
        Selector::At(_) => "at".show(),
        Selector::Args(args, _) => list!("args", args),
    };
    DefinitionBody: |body| match body {
        DefinitionBody::Operator(body) => body.show(),
        DefinitionBody::Function { bounds, body } => list!("recursive-function", bounds, body),
        DefinitionBody::Instance(instance) => instance.show(),
    };
    Unit: |unit| match unit {
        Unit::Constants(constants) => list!("constants", constants),
        Unit::Variables(names) => list!("variables", names),
        Unit::Recursive(operators) => list!("recursive", operators),
        Unit::Definition(it) => list!(flag(it.local, "local"), "define", it.name, it.params, it.body),
        Unit::Instance { local, instance } => list!(flag(*local, "local"), instance),
        Unit::Assume { name, body, axiom } => list!(if *axiom { "axiom" } else { "assume" }, name, body),
        Unit::Theorem { name, statement } => list!("theorem", name, statement),
        Unit::Module(module) => module.show(),
    };
    Expr: |expr| match &expr.kind {
        ExprKind::Number { radix: 10, digits } | ExprKind::Decimal(digits) => digits.clone(),
        ExprKind::Number { radix, digits } => format!("{radix}#{digits}"),
        ExprKind::String(text) => format!("{text:?}"),
        ExprKind::Apply { name, args } => call(name, args),
        ExprKind::Path(selectors) => list!("path", selectors),
        ExprKind::And(items) => list!("and", items),
        ExprKind::Or(items) => list!("or", items),
        ExprKind::Product(items) => list!("product", items),
        ExprKind::If { condition, then, otherwise } => list!("if", condition, then, otherwise),
        ExprKind::Case { arms, other } => list!("case", arms, other),
        ExprKind::Let { units, body } => list!("let", units, body),
        ExprKind::Quantified { quantifier, bounds, body } => list!(quantifier, bounds, body),
        ExprKind::Unbounded { quantifier, temporal, names, body } => {
            list!(flag(*temporal, "temporal"), quantifier, names, body)
        }
        ExprKind::Choose { binder, set, body } => list!("choose", binder, set, body),
        ExprKind::Set(items) => list!("set", items),
        ExprKind::Filter { binder, set, predicate } => list!("filter", binder, set, predicate),
        ExprKind::Map { element, bounds } => list!("map", element, bounds),
        ExprKind::Tuple(items) => list!("tuple", items),
        ExprKind::Function { bounds, body } => list!("function", bounds, body),
        ExprKind::FunctionSet { domain, range } => list!("functions", domain, range),
        ExprKind::Index { function, args } => list!("index", function, args),
        ExprKind::Record(fields) => list!("record", fields),
        ExprKind::RecordSet(fields) => list!("records", fields),
        ExprKind::Field { record, field } => list!("field", record, field),
        ExprKind::Except { base, updates } => list!("except", base, updates),
        ExprKind::At => "@".show(),
        ExprKind::BoxAction { action, subscript } => list!("box", action, subscript),
        ExprKind::AngleAction { action, subscript } => list!("angle", action, subscript),
        ExprKind::Fairness { strong, subscript, action } => list!(if *strong { "sf" } else { "wf" }, subscript, action),
        ExprKind::Lambda { params, body } => list!("lambda", params, body),
        ExprKind::Label { name, params, body } => list!("label", name, params, body),
    };
}
