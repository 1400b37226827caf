//! Applying operators, and passing them as arguments.

use smallvec::smallvec;
use tlatrace_parser::ast::{self, ExprKind, Name};
use tlatrace_parser::{Diagnostic, Span};

use super::definitions::Arities;
use super::{Env, Resolver, Symbol};
use crate::compile::draft::LevelCheck;
use crate::compile::{Result, grow};
use crate::ir::{Expr, Kind, Level};
use crate::value::Value;

const PRIMITIVES: [(&str, usize); 19] = [
    ("=", 2),
    ("'", 1),
    ("\\in", 2),
    ("TRUE", 0),
    ("FALSE", 0),
    ("UNCHANGED", 1),
    ("~", 1),
    ("/=", 2),
    ("=>", 2),
    ("\\notin", 2),
    ("\\subseteq", 2),
    ("/\\", 2),
    ("\\/", 2),
    ("\\X", 2),
    ("\\cdot", 2),
    ("[]", 1),
    ("<>", 1),
    ("~>", 2),
    ("-+->", 2),
];

/// The operator of this name, if it has a kind of node to itself.
pub fn primitive(name: &str) -> Option<Symbol> {
    PRIMITIVES.iter().find(|&&(known, _)| known == name).map(|&(name, arity)| Symbol::Primitive(name, arity))
}

/// `no arguments`, `1 argument` or `2 arguments`.
pub fn count_arguments(count: usize) -> String {
    match count {
        0 => "no arguments".to_string(),
        1 => "1 argument".to_string(),
        _ => format!("{count} arguments"),
    }
}

fn needs_operator(span: Span, arity: usize) -> Diagnostic {
    Diagnostic::at(span, format!("an operator that takes {} is needed here", count_arguments(arity)))
}

impl<'a> Resolver<'a> {
    pub fn arities(&self, symbol: Symbol) -> Arities {
        match symbol {
            Symbol::Primitive(_, arity) | Symbol::Local(_, arity) => smallvec![0; arity],
            Symbol::Enabled(_) => smallvec![0],
            Symbol::Native(native) => native.parameters.iter().map(|&arity| arity.into()).collect(),
            Symbol::Definition(id) => self.signatures[id.0 as usize].arities.clone(),
            Symbol::Instance(index) => {
                self.instances[index].definition.params.iter().map(|param| param.arity).collect()
            }
            Symbol::Variable(_) | Symbol::Constant(_) | Symbol::ModelValue(_) => Arities::new(),
        }
    }

    /// The arguments written after `name`, whose parameters have these arities.
    pub(super) fn arguments(
        &mut self,
        name: &Name,
        arities: &[usize],
        args: &'a [ast::Expr],
        env: Env,
    ) -> Result<Vec<Expr>> {
        check_count(name, arities.len(), args.len())?;
        args.iter().zip(arities).map(|(arg, &arity)| self.argument(arg, arity, env)).collect()
    }

    /// A value, or if `arity` is not 0, an operator.
    pub(super) fn argument(&mut self, arg: &'a ast::Expr, arity: usize, env: Env) -> Result<Expr> {
        let id = match &arg.kind {
            _ if arity == 0 => return self.expression(arg, env),
            ExprKind::Apply { name, args } if args.is_empty() => {
                let symbol = self.lookup(name, true, env)?;
                return self.by_name(symbol, name, arity);
            }
            ExprKind::Lambda { params, body } if params.len() == arity => {
                let (parameters, inner) = self.bind_values(params, env)?;
                let body = self.expression(body, inner)?;
                self.anonymous("LAMBDA".to_string(), parameters, body)
            }
            ExprKind::Path(selectors) => {
                let parameters = self.draft.unnamed_frame(arity, arg.span);
                let mut spare = self.draft.uses(parameters, arg.span);
                let body = grow(|| self.path(selectors, arg.span, &mut spare, env))?;
                if !spare.is_empty() {
                    return Err(needs_operator(arg.span, arity));
                }
                self.anonymous("LAMBDA".to_string(), parameters, body)
            }
            _ => return Err(needs_operator(arg.span, arity)),
        };
        Ok(self.draft.node(Kind::Operator(id), arg.span))
    }

    /// `symbol`, written as `name` with no arguments, where an operator of `arity` is needed.
    pub fn by_name(&mut self, symbol: Symbol, name: &Name, arity: usize) -> Result<Expr> {
        refuse_instance(symbol, name)?;
        let arities = self.arities(symbol);
        if arity == 0 {
            check_count(name, arities.len(), 0)?;
            return Ok(self.apply(symbol, Vec::new(), name.span));
        }
        if arities.len() != arity || arities.iter().any(|&inner| inner > 0) {
            let takes = if arities.len() == arity { "an operator".to_string() } else { count_arguments(arities.len()) };
            return Err(needs_operator(name.span, arity).with_help(format!("`{}` takes {takes}", name.text)));
        }
        let kind = match symbol {
            Symbol::Local(local, _) => Kind::Local(local),
            Symbol::Definition(id) => {
                let id = self.mention(id);
                Kind::Operator(id)
            }
            _ => {
                let parameters = self.draft.unnamed_frame(arity, name.span);
                let body = self.apply(symbol, self.draft.uses(parameters, name.span), name.span);
                Kind::Operator(self.anonymous(name.text.clone(), parameters, body))
            }
        };
        Ok(self.draft.node(kind, name.span))
    }

    /// `symbol` applied to as many arguments as it takes.
    pub fn apply(&mut self, symbol: Symbol, arguments: Vec<Expr>, span: Span) -> Expr {
        let kind = match symbol {
            Symbol::Primitive(name, _) => return self.apply_primitive(name, arguments, span),
            Symbol::Enabled(instance) => Kind::Enabled(arguments[0], instance),
            Symbol::Native(native) => Kind::Builtin(native, arguments.into()),
            Symbol::Definition(id) => {
                let id = self.mention(id);
                Kind::Call(id, arguments.into())
            }
            Symbol::Variable(id) => Kind::Variable(id),
            Symbol::Constant(id) => Kind::Constant(id),
            Symbol::Local(id, 0) => Kind::Local(id),
            Symbol::Local(id, _) => Kind::CallLocal(id, arguments.into()),
            Symbol::ModelValue(name) => Kind::Literal(Value::Model(name)),
            Symbol::Instance(_) => Kind::Unsupported("an instance has no value"),
        };
        self.draft.node(kind, span)
    }

    fn apply_primitive(&mut self, name: &str, arguments: Vec<Expr>, span: Span) -> Expr {
        let kind = match (name, &arguments[..]) {
            (_, []) => Kind::Literal((name == "TRUE").into()),
            ("~", &[only]) => Kind::Not(only),
            ("'", &[only]) => Kind::Prime(only),
            ("UNCHANGED", &[only]) => Kind::Unchanged(only),
            ("[]", &[only]) => Kind::Always(only),
            ("<>", &[only]) => Kind::Eventually(only),
            ("=", &[left, right]) => Kind::Equal(left, right),
            ("/=", &[left, right]) => Kind::Not(self.draft.node(Kind::Equal(left, right), span)),
            ("\\in", &[left, right]) => Kind::In(left, right),
            ("\\notin", &[left, right]) => Kind::Not(self.draft.node(Kind::In(left, right), span)),
            ("\\subseteq", &[left, right]) => Kind::SubsetEq(left, right),
            ("=>", &[left, right]) => Kind::Implies(left, right),
            ("\\cdot", &[left, right]) => Kind::Compose(left, right),
            ("~>", &[left, right]) => Kind::LeadsTo(left, right),
            ("/\\", _) => Kind::And(arguments.into()),
            ("\\/", _) => Kind::Or(arguments.into()),
            ("\\X", _) => Kind::Product(arguments.into()),
            _ => {
                // Its operands obey the same rules as those of `~>`.
                let like = self.apply_primitive("~>", arguments, span);
                return self.unsupported_temporal("`-+->` cannot be evaluated", like, span);
            }
        };
        self.draft.node(kind, span)
    }

    /// A temporal formula that has no value here. The levels of `inner` are checked all the same.
    pub(super) fn unsupported_temporal(&mut self, message: &'static str, inner: Expr, span: Span) -> Expr {
        self.draft.checks.push(LevelCheck { expr: inner, limit: Level::Temporal, what: String::new() });
        let node = self.draft.node(Kind::Unsupported(message), span);
        self.draft.temporal.insert(node.id);
        node
    }
}

fn check_count(name: &Name, wanted: usize, given: usize) -> Result<()> {
    if wanted == given {
        return Ok(());
    }
    let given = if given == 0 { "none".to_string() } else { given.to_string() };
    Err(Diagnostic::at(name.span, format!("`{}` takes {}, but is given {given}", name.text, count_arguments(wanted))))
}

/// An instance is not an operator.
pub fn refuse_instance(symbol: Symbol, name: &Name) -> Result<()> {
    match symbol {
        Symbol::Instance(_) => {
            Err(Diagnostic::at(name.span, format!("`{}` is an instance of a module, and has no value", name.text))
                .with_help(format!("name one of its definitions, as in `{}!Op`", name.text)))
        }
        _ => Ok(()),
    }
}
