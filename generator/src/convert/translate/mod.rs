//! Items to statements, with every value typed as the compiler will type it.

mod body;
mod call;
mod dynamic;
mod element;
mod expression;
mod lifecycle;
mod loops;
mod operators;
mod outline;
mod path;
mod provisioner;
mod refactor;
mod settings;
mod value;
mod variable;

use std::collections::HashMap;

use self::outline::Outline;
use self::value::Value;
use super::Converted;
use super::config::{Config, Item, Kind};
use super::crates::Crates;
use super::names::Names;
use super::note::{Note, Place};
use super::read::Comments;
use super::rust::program::{ObjectType, Program, Statement};
use super::rust::{Code, Link};
use super::syntax::{Block, Body, Expr, Form};
use super::types::Ty;
use crate::builtins::signature::Signature;
use crate::builtins::signatures;

/// What a name of the configuration stands for within a loop or a block.
enum Bound {
    Value(Value),
    /// Such as `each`, with its `key` and `value`.
    Parts(Vec<(&'static str, Value)>),
    /// An iterator whose `value` is an object that is written out, by the keys of that object.
    Members(Vec<(String, Value)>),
}

/// An attribute of a type from `object!`.
struct Getter {
    wire_name: String,
    method: String,
    ty: Ty,
}

/// After a problem it goes on with a stand-in, so that one run reports them all.
struct Translator<'a> {
    config: &'a Config,
    crates: &'a Crates,
    functions: HashMap<String, Signature>,
    names: Names,
    comments: Comments,
    /// By the index of the item, what the program has declared so far.
    declared: Vec<Option<Value>>,
    scope: Vec<(String, Bound)>,
    outline: Option<Outline>,
    objects: Vec<ObjectType>,
    getters: HashMap<String, Vec<Getter>>,
    /// Within `try` and `can`, where an attribute need not exist.
    is_tolerant: bool,
    uses_deprecated: bool,
    outcome: &'a mut Converted,
    problems: Vec<Note>,
}

pub fn translate(
    config: &Config,
    order: &[usize],
    crates: &Crates,
    comments: Comments,
    outcome: &mut Converted,
) -> Result<Program, Vec<Note>> {
    let mut translator = Translator {
        config,
        crates,
        functions: signatures().map(|signature| (signature.name.clone(), signature)).collect(),
        names: Names::new(config),
        comments,
        declared: vec![None; config.items.len()],
        scope: Vec::new(),
        outline: None,
        objects: Vec::new(),
        getters: HashMap::new(),
        is_tolerant: false,
        uses_deprecated: false,
        outcome,
        problems: Vec::new(),
    };
    translator.import_handles();
    let mut statements = translator.settings();
    statements.extend(order.iter().filter_map(|&index| translator.statement(index)));

    let Translator { names, mut comments, objects, uses_deprecated, problems, .. } = translator;
    let (imports, closing_comments) = (names.imports, comments.take_rest());
    let program = Program { statements, objects, imports, closing_comments, uses_deprecated };
    if problems.is_empty() { Ok(program) } else { Err(problems) }
}

impl Translator<'_> {
    fn statement(&mut self, index: usize) -> Option<Statement> {
        let Item { kind, mut block, .. } = self.config.items[index].clone();
        let mut comments = self.comments.take(&block.place);
        let untyped = |code| Value::new(code, Ty::Dynamic);
        let Value { mut code, ty } = match kind {
            Kind::Settings => self.backend(&mut block, &mut comments).map(untyped)?,
            Kind::Variable => self.variable(index, &mut block),
            Kind::Local => self.local(&mut block),
            Kind::Provider | Kind::Resource | Kind::Data | Kind::Ephemeral | Kind::Action | Kind::Module => {
                self.element(index, &mut block)
            }
            Kind::Check => untyped(self.check(&mut block)),
            Kind::Import => untyped(self.import(&mut block)),
            Kind::Moved => untyped(self.moved(&mut block)),
            Kind::Removed => untyped(self.removed(&mut block)),
            Kind::Output => untyped(self.output(&mut block)),
        };
        self.refuse_rest(&block);
        comments.extend(self.comments.take_range(&block.place, block.last_line));

        let name = Some(self.names.items[index].clone()).filter(|name| !name.is_empty());
        self.declared[index] = name.clone().map(|name| Value::new(Code::Name(name), ty.clone()));
        let annotation = ty.annotation().filter(|_| kind == Kind::Local && code.is_loose());
        if kind == Kind::Local && annotation.is_none() {
            code = code.pinned();
        }
        Some(Statement { kind, comments, name, annotation, code })
    }

    fn local(&mut self, block: &mut Block) -> Value {
        let value = self.required(block, "value");
        let Value { code, ty } = self.expression(&value, &Ty::Dynamic);
        Value::new(Code::call("stack.local", [Code::text(&block.labels[0]), code.borrowed()]), ty)
    }

    fn output(&mut self, block: &mut Block) -> Code {
        let value = self.required(block, "value");
        let value = self.argument(&value, &Ty::Dynamic);
        let mut links = self.literal_settings(&mut block.body, &["description", "sensitive", "ephemeral"]);
        for precondition in block.body.take_blocks("precondition") {
            let comments = self.comments.take(&precondition.place);
            let arguments = self.condition(precondition).map(Code::borrowed);
            links.push(Link { comments, ..Link::new("precondition", arguments) });
        }
        links.extend(self.depends_on(&mut block.body));
        stack_call("output", [Code::text(&block.labels[0]), value]).chain(links)
    }

    fn check(&mut self, block: &mut Block) -> Code {
        let mut links = Vec::new();
        for assertion in block.body.take_blocks("assert") {
            links.push(Link::new("assert", self.condition(assertion).map(Code::borrowed)));
        }
        match links.first_mut() {
            Some(first) => {
                first.method = "check".to_owned();
                first.arguments.insert(0, Code::text(&block.labels[0]));
            }
            None => self.problem(&block.place, "a check needs an `assert` block"),
        }
        if let Some(source) = block.body.take("data") {
            links.push(Link::new("data", [self.expression(&source, &Ty::Dynamic).code.reference()]));
        }
        Code::word("stack").chain(links)
    }

    /// The `condition` and the `error_message` of a block.
    fn condition(&mut self, mut block: Block) -> [Code; 2] {
        let parts = [("condition", Ty::Bool), ("error_message", Ty::String)].map(|(name, ty)| {
            let value = self.required(&mut block, name);
            self.operand(&value, &ty).code.settled()
        });
        self.refuse_rest(&block);
        parts
    }

    /// The setters for attributes that the engine does not evaluate. All but `description` are flags.
    fn literal_settings(&mut self, body: &mut Body, names: &[&str]) -> Vec<Link> {
        let present: Vec<_> = names.iter().filter_map(|name| Some((*name, body.take(name)?))).collect();
        let link = |(name, value): (&str, Expr)| {
            let code = match (name, value.text()) {
                ("description", Some(text)) => Code::text(text),
                ("description", None) => self.refused(&value.place, "a description must be plain text").code,
                _ => Code::Bool(self.flag(&value)),
            };
            self.link(&value.place, name, [code])
        };
        present.into_iter().filter(|(_, value)| !value.is_null()).map(link).collect()
    }

    fn flag(&mut self, value: &Expr) -> bool {
        let flag =
            if let Form::Bool(flag) = value.form { Some(flag) } else { value.text().and_then(|it| it.parse().ok()) };
        flag.unwrap_or_else(|| {
            self.problem(&value.place, "this must be `true` or `false`");
            false
        })
    }

    /// A method call, below the comments of its line.
    fn link(&mut self, place: &Place, method: &str, arguments: impl Into<Vec<Code>>) -> Link {
        Link { comments: self.comments.take(place), ..Link::new(method, arguments) }
    }

    fn required(&mut self, block: &mut Block, name: &str) -> Expr {
        block.body.take(name).unwrap_or_else(|| {
            self.problem(&block.place, format_args!("`{}` needs the argument `{name}`", block.keyword));
            Form::Null.at(&block.place)
        })
    }

    /// Reports whatever the translation of a block has left in it.
    fn refuse_rest(&mut self, block: &Block) {
        for entry in &block.body.0 {
            let message = format!("`{}` in `{}` is unknown, or cannot be converted", entry.name(), block.keyword);
            self.problem(entry.place(), message);
        }
    }

    /// Runs `translate` with more names in scope.
    fn within<T>(&mut self, bindings: Vec<(String, Bound)>, translate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        self.scope.extend(bindings);
        let translated = translate(self);
        self.scope.truncate(outer);
        translated
    }

    /// A name for a closure's parameter that hides nothing which `body` uses, and is none of its `siblings`.
    fn parameter(&self, wish: &str, siblings: &[String], body: &[&Expr]) -> String {
        let is_read =
            |index| body.iter().flat_map(|it| it.descendants()).any(|it| self.config.named_by(it) == Some(index));
        self.names.first_free(&[wish.to_owned()], |name| {
            siblings.iter().any(|sibling| sibling == name)
                || self.is_in_scope(name)
                || self.names.item(name).is_some_and(is_read)
        })
    }

    /// A builder is named by the first letters of what it builds.
    fn builder_name(&self, of: &str) -> String {
        let letters: String = of.chars().filter(char::is_ascii_lowercase).collect();
        let starts = (1..=letters.len().min(3)).map(|length| letters[..length].to_owned());
        let wishes: Vec<_> = starts.chain(["builder".to_owned()]).collect();
        self.names.first_free(&wishes, |name| self.is_in_scope(name) || self.names.item(name).is_some())
    }

    fn is_in_scope(&self, name: &str) -> bool {
        let uses = |value: &Value| value.code.free_names().contains(name);
        self.outline.as_ref().is_some_and(|outline| outline.binds(name))
            || self.scope.iter().any(|(_, bound)| match bound {
                Bound::Value(value) => uses(value),
                Bound::Parts(parts) => parts.iter().any(|(_, value)| uses(value)),
                Bound::Members(members) => members.iter().any(|(_, value)| uses(value)),
            })
    }

    fn problem(&mut self, place: &Place, message: impl ToString) {
        self.problems.push(place.note(message));
    }

    fn refused(&mut self, place: &Place, message: impl ToString) -> Value {
        self.problem(place, message);
        Value::new(Code::word("_"), Ty::Dynamic)
    }

    fn note(&mut self, place: &Place, message: impl ToString) {
        self.outcome.notes.push(place.note(message));
    }

    /// HCL that is passed on as it is.
    fn raw(&mut self, place: &Place, source: &str, ty: &Ty, reason: &str) -> Value {
        self.outcome.raw.push(place.note(format_args!("`{source}`: {reason}")));
        Value::new(Code::call(format!("terrabind::raw_hcl::<{}>", ty.name()), [Code::text(source)]), ty.nameable())
    }
}

fn stack_call(method: &str, arguments: impl Into<Vec<Code>>) -> Code {
    Code::word("stack").method(method, arguments)
}
