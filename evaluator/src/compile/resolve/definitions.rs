//! Definitions, in a module or a `LET`.

use smallvec::{SmallVec, smallvec};
use tlatrace_parser::ast::{self, Bound, Declaration, DefinitionBody, Name, Unit};
use tlatrace_parser::{Diagnostic, Span};

use super::{Env, Resolver, Symbol};
use crate::compile::Result;
use crate::compile::draft::{DraftDefinition, Frame};
use crate::ir::{DefId, Expr, Kind, Locals};
use crate::library::{self, Builtin};

/// The arity of each parameter of an operator.
pub type Arities = SmallVec<[usize; 4]>;

/// The right side of a definition.
#[derive(Clone, Copy)]
pub enum Body<'a> {
    Operator(&'a ast::Expr),
    Function(&'a Name, &'a [Bound], &'a ast::Expr),
    Native(&'static Builtin, Span),
    Unsupported(&'static str),
}

/// A definition as it is written, and where.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub params: &'a [Declaration],
    pub body: Body<'a>,
    pub env: Env,
}

impl<'a> Text<'a> {
    pub fn of(definition: &'a ast::Definition, env: Env) -> Self {
        let body = match &definition.body {
            DefinitionBody::Operator(body) => Body::Operator(body),
            DefinitionBody::Function { bounds, body } => Body::Function(&definition.name, bounds, body),
            DefinitionBody::Instance(_) => Body::Unsupported("an instance has no value"),
        };
        Self { params: &definition.params, body, env }
    }
}

/// What the resolver knows of a definition, beyond the draft.
pub struct Signature<'a> {
    pub arities: Arities,
    pub text: Option<Text<'a>>,
    required: bool,
}

/// The operators that `RECURSIVE` has announced and that are not defined yet, with their arities.
#[derive(Default)]
pub struct Pending<'a>(Vec<(&'a Name, usize, DefId)>);

impl Pending<'_> {
    /// The id under which `definition` was announced, if it was.
    pub fn take(&mut self, definition: &ast::Definition) -> Result<Option<DefId>> {
        let name = &definition.name;
        let Some(index) = self.0.iter().position(|(announced, ..)| announced.text == name.text) else {
            return Ok(None);
        };
        let (_, arity, id) = self.0.remove(index);
        if arity != definition.params.len() {
            let message = format!(
                "`{}` is declared RECURSIVE with {arity} parameters, but defined with {}",
                name.text,
                definition.params.len()
            );
            return Err(Diagnostic::at(name.span, message));
        }
        Ok(Some(id))
    }

    pub fn finish(self) -> Result<()> {
        match self.0.first() {
            Some((name, ..)) => {
                Err(Diagnostic::at(name.span, format!("`{}` is declared RECURSIVE but never defined", name.text)))
            }
            None => Ok(()),
        }
    }
}

fn with_arities(params: &[Declaration]) -> impl Iterator<Item = (&Name, usize)> {
    params.iter().map(|param| (&param.name, param.arity))
}

/// The definitions of a `LET` that are values: the slots of its frame.
fn let_values(units: &[Unit]) -> Vec<&Name> {
    let mut recursive = Vec::new();
    let mut values = Vec::new();
    for unit in units {
        match unit {
            Unit::Recursive(declarations) => recursive.extend(declarations.iter().map(|one| &one.name.text)),
            Unit::Definition(ast::Definition { name, params, body, .. })
                if params.is_empty()
                    && !matches!(body, DefinitionBody::Instance(_))
                    && !recursive.contains(&&name.text) =>
            {
                values.push(name)
            }
            _ => {}
        }
    }
    values
}

impl<'a> Resolver<'a> {
    fn reserve(&mut self, shown: String, name: &str, span: Span, parameters: Locals) -> DefId {
        let source = (span, self.draft.names.intern(name));
        self.draft.definitions.push(DraftDefinition {
            name: shown,
            source,
            parameters,
            body: None,
            exported_copy: false,
        });
        self.signatures.push(Signature {
            arities: smallvec![0; parameters.count as usize],
            text: None,
            required: false,
        });
        DefId(self.signatures.len() as u32 - 1)
    }

    /// Makes room for an operator that `RECURSIVE` declares.
    pub(super) fn announce(&mut self, name: &'a Name, arity: usize, shown: String, pending: &mut Pending<'a>) -> DefId {
        let parameters = self.draft.unnamed_frame(arity, name.span);
        let id = self.reserve(shown, &name.text, name.span, parameters);
        pending.0.push((name, arity, id));
        self.draft.recursive.push(id);
        id
    }

    /// Records a definition, without resolving its body.
    pub(super) fn define(&mut self, name: &Name, shown: String, text: Text<'a>, announced: Option<DefId>) -> DefId {
        let (parameters, arities) = match text.body {
            Body::Native(native, span) => {
                (self.draft.unnamed_frame(native.parameters.len(), span), self.arities(Symbol::Native(native)))
            }
            _ => (
                self.frame(text.params.iter().map(|param| &param.name)),
                text.params.iter().map(|param| param.arity).collect(),
            ),
        };
        let id = announced.unwrap_or_else(|| self.reserve(shown, &name.text, name.span, parameters));
        let definition = self.draft.definition_mut(id);
        (definition.source.0, definition.parameters) = (name.span, parameters);
        let signature = &mut self.signatures[id.0 as usize];
        (signature.arities, signature.text) = (arities, Some(text));
        id
    }

    /// A definition that has no name in the spec.
    pub(super) fn anonymous(&mut self, shown: String, parameters: Locals, body: Expr) -> DefId {
        let id = self.reserve(shown, "LAMBDA", body.span, parameters);
        self.draft.definition_mut(id).body = Some(body);
        id
    }

    /// `CONSTANT F(_)`: a definition whose body the cfg gives.
    pub(super) fn operator_constant(&mut self, name: &Name, arity: usize) -> DefId {
        let parameters = self.draft.unnamed_frame(arity, name.span);
        let body = self.draft.node(Kind::Unsupported("the cfg gives this constant no value"), name.span);
        self.anonymous(name.text.clone(), parameters, body)
    }

    pub(super) fn wrap_native(&mut self, native: &'static Builtin, span: Span, env: Env) -> DefId {
        let name = Name { text: native.name.to_string(), span };
        self.define(&name, name.text.clone(), Text { params: &[], body: Body::Native(native, span), env }, None)
    }

    pub(super) fn exported_copy(&mut self, id: DefId) -> DefId {
        let Some(text) = self.signatures[id.0 as usize].text else { return id };
        let DraftDefinition { name: shown, source: (span, name), .. } = self.draft.definition(id);
        let copy = self.define(&Name { text: name.text().to_string(), span: *span }, shown.clone(), text, None);
        self.draft.definition_mut(copy).exported_copy = true;
        copy
    }

    /// Asks for the body of a definition to be resolved by the next [`Self::drain`].
    pub(super) fn require(&mut self, id: DefId) {
        if !std::mem::replace(&mut self.signatures[id.0 as usize].required, true) {
            self.queue.push_back(id);
        }
    }

    /// Resolves every definition that has been mentioned.
    pub fn drain(&mut self) -> Result<()> {
        while let Some(id) = self.queue.pop_front() {
            let Err(error) = self.resolve_definition(id) else { continue };
            // A user's copy of a built-in module may lack what another built-in one uses. That only matters if it is called.
            let span = self.draft.definition(id).source.0;
            let files = &self.files.all;
            let is_builtin = files.iter().any(|file| file.builtin && file.module.span.file == span.file);
            if !is_builtin || files.iter().all(|file| file.builtin || library::module(&file.module.name.text).is_none())
            {
                return Err(error);
            }
            self.draft.definition_mut(id).body = Some(self.draft.node(Kind::Unsupported(error.message.leak()), span));
        }
        Ok(())
    }

    pub(super) fn resolve_definition(&mut self, id: DefId) -> Result<()> {
        let DraftDefinition { parameters, body, source: (span, _), .. } = *self.draft.definition(id);
        if let (None, Some(text)) = (body, self.signatures[id.0 as usize].text) {
            let env = self.bind_frame(parameters, with_arities(text.params), text.env)?;
            let body = self.body(text.body, parameters, span, env)?;
            self.draft.definition_mut(id).body = Some(body);
        }
        Ok(())
    }

    pub(super) fn bind_parameters(&mut self, params: &'a [Declaration], env: Env) -> Result<(Locals, Env)> {
        let locals = self.frame(params.iter().map(|param| &param.name));
        Ok((locals, self.bind_frame(locals, with_arities(params), env)?))
    }

    pub(super) fn body(&mut self, body: Body<'a>, parameters: Locals, span: Span, env: Env) -> Result<Expr> {
        let (kind, span) = match body {
            Body::Operator(body) => return self.expression(body, env),
            Body::Function(name, bounds, body) => {
                let this = self.frame([name]).first;
                let (binders, mut inner) = self.binders(bounds, env)?;
                // If `RECURSIVE` announced the function, its name is in scope already.
                if self.find(&name.text, inner).is_none() {
                    inner = self.bind(name, Symbol::Local(this, 0), inner)?;
                }
                let span = name.span.to(body.span);
                let body = self.expression(body, inner)?;
                (Kind::Function { binders: binders.into(), body, defined: true, this: Some(this) }, span)
            }
            Body::Native(native, span) => (Kind::Builtin(native, self.draft.uses(parameters, span).into()), span),
            Body::Unsupported(message) => (Kind::Unsupported(message), span),
        };
        Ok(self.draft.node(kind, span))
    }

    /// The frame of a `LET`, and the place after its definitions.
    pub(super) fn let_definitions(&mut self, units: &'a [Unit], mut env: Env) -> Result<(Frame, Env)> {
        let names = let_values(units);
        let locals = self.frame(names.iter().copied());
        let mut slots = locals.iter().zip(names).peekable();
        let mut values = Vec::new();
        let mut pending = Pending::default();
        for unit in units {
            if let Unit::Recursive(declarations) = unit {
                for Declaration { name, arity } in declarations {
                    let id = self.announce(name, *arity, name.text.clone(), &mut pending);
                    env = self.bind(name, Symbol::Definition(id), env)?;
                }
            }
            let Unit::Definition(definition) = unit else { continue };
            let (name, text) = (&definition.name, Text::of(definition, env));
            let symbol = if let DefinitionBody::Instance(instance) = &definition.body {
                self.name_instance(definition, instance, env)?
            } else if let Some((local, _)) = slots.next_if(|(_, slot)| slot.span == name.span) {
                let value = self.body(text.body, locals, name.span, env)?;
                values.push(value);
                self.draft.values.insert(local, value);
                self.value_texts.insert(local, text);
                Symbol::Local(local, 0)
            } else {
                let announced = pending.take(definition)?;
                let id = self.define(name, name.text.clone(), text, announced);
                self.resolve_definition(id)?;
                if announced.is_some() {
                    continue;
                }
                Symbol::Definition(id)
            };
            env = self.bind(name, symbol, env)?;
        }
        pending.finish()?;
        Ok(((locals, values), env))
    }
}
