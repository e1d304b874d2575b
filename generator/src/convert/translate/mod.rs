//! Items to statements, with every value typed as the compiler will type it.

mod arguments;
mod body;
mod call;
mod declaration;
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
mod scope;
mod settings;
mod value;
mod variable;

use std::collections::HashMap;

use self::outline::Outline;
use self::scope::Bound;
use self::value::Value;
use super::comments::Comments;
use super::crates::Crates;
use super::names::Names;
use super::outcome::Converted;
use super::rust::Code;
use super::rust::program::{ObjectType, Program, Statement};
use super::types::Ty;
use crate::builtins::signature::Signature;
use crate::builtins::signatures;
use crate::hcl::Span;
use crate::hcl::{Configuration, Evaluator, Item, Role};
use crate::support::note::Note;

/// An attribute of a type from `object!`.
struct Getter {
    wire_name: String,
    method: String,
    ty: Ty,
}

/// After a problem it goes on with a stand-in, so that one run reports them all.
struct Translator<'a> {
    config: &'a Configuration,
    crates: &'a Crates,
    functions: HashMap<String, Signature>,
    names: Names,
    comments: Comments,
    evaluator: Evaluator,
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
    config: &Configuration,
    order: &[usize],
    crates: &Crates,
    outcome: &mut Converted,
) -> Result<Program, Vec<Note>> {
    let mut translator = Translator {
        config,
        crates,
        functions: signatures().map(|signature| (signature.name.clone(), signature)).collect(),
        names: Names::new(config),
        comments: Comments::new(&config.comments),
        evaluator: Evaluator::default(),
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
    let mut statements = translator.version_constraints();
    statements.extend(order.iter().filter_map(|&index| translator.statement(index)));

    let Translator { names, comments, objects, uses_deprecated, problems, .. } = translator;
    let (imports, closing_comments) = (names.imports, comments.into_rest());
    let program = Program { statements, objects, imports, closing_comments, uses_deprecated };
    if problems.is_empty() { Ok(program) } else { Err(problems) }
}

impl Translator<'_> {
    fn statement(&mut self, index: usize) -> Option<Statement> {
        let Item { role, mut block, .. } = self.config.items[index].clone();
        let mut comments = self.comments.take(&block.span);
        let untyped = |code| Value::new(code, Ty::Dynamic);
        let Value { mut code, ty } = match role {
            Role::Settings => self.backend(&mut block, &mut comments).map(untyped)?,
            Role::Variable => self.variable(index, &mut block),
            Role::Local => self.local(&mut block),
            Role::Provider | Role::Resource | Role::Data | Role::Ephemeral | Role::Action | Role::Module => {
                self.element(index, &mut block)
            }
            Role::Check => untyped(self.check(&mut block)),
            Role::Import => untyped(self.import(&mut block)),
            Role::Moved => untyped(self.moved(&mut block)),
            Role::Removed => untyped(self.removed(&mut block)),
            Role::Output => untyped(self.output(&mut block)),
        };
        self.refuse_rest(&block);
        comments.extend(self.comments.take_through(&block.span, block.span.last_line()));

        let name = Some(self.names.items[index].clone()).filter(|name| !name.is_empty());
        self.declared[index] = name.clone().map(|name| Value::new(Code::Name(name), ty.clone()));
        let annotation = ty.annotation().filter(|_| role == Role::Local && code.is_loose());
        if role == Role::Local && annotation.is_none() {
            code = code.pinned();
        }
        Some(Statement { role, comments, name, annotation, code })
    }

    fn problem(&mut self, span: &Span, message: impl ToString) {
        self.problems.push(span.note(message));
    }

    fn refused(&mut self, span: &Span, message: impl ToString) -> Value {
        self.problem(span, message);
        Value::new(Code::word("_"), Ty::Dynamic)
    }

    fn note(&mut self, span: &Span, message: impl ToString) {
        self.outcome.notes.push(span.note(message));
    }

    /// HCL that is passed on as it is.
    fn raw(&mut self, span: &Span, source: &str, ty: &Ty, reason: &str) -> Value {
        self.outcome.raw.push(span.note(format_args!("`{source}`: {reason}")));
        Value::new(Code::call(format!("terrabind::raw_hcl::<{}>", ty.name()), [Code::text(source)]), ty.nameable())
    }
}

fn stack_call(method: &str, arguments: impl Into<Vec<Code>>) -> Code {
    Code::word("stack").method(method, arguments)
}
