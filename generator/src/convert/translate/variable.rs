//! Variables and their types.

use super::value::Value;
use super::{Getter, Translator};
use crate::convert::names::singular;
use crate::convert::rust::program::{ObjectField, ObjectType};
use crate::convert::rust::{Code, Link};
use crate::convert::types::{Object, Ty};
use crate::hcl::tree::{Block, Expr, Term};
use crate::hcl::{Constraint, Folded, ObjectAttribute, Span};
use crate::model::ident::{Namespace, pascal_case};
use crate::support::note::Note;

/// The runtime names tuples up to this size.
const MAX_TUPLE: usize = 6;

/// Methods that the program may call on an object, and that a getter would hide.
const OWN_METHODS: [&str; 7] = ["attribute", "attribute_or", "cast", "clone", "is_not_null", "is_null", "node"];

impl Translator<'_> {
    pub(super) fn variable(&mut self, index: usize, block: &mut Block) -> Value {
        let constraint = block.body.take("type").map(|expr| (Constraint::of_variable(&expr), expr.span));
        let (is_typed, keeps_types) =
            (constraint.is_some(), !matches!(&constraint, Some((Ok(it), _)) if !it.has_any()));
        let default = block.body.take("default").map(|default| self.constant(&default, keeps_types));
        let (ty, type_name) = match (constraint, default.as_ref().map(|it| &it.term)) {
            (Some((constraint, span)), _) => self.declared_type(constraint, &span, &pascal_case(&block.labels[0])),
            (None, Some(Term::Text(_))) => named(Ty::String),
            (None, Some(Term::Number(_))) => named(Ty::Number),
            (None, Some(Term::Bool(_))) => named(Ty::Bool),
            (None, _) => named(Ty::Dynamic),
        };
        let mut links = Vec::from_iter((!is_typed).then(|| Link::new("untyped", [])));
        links.extend(self.literal_settings(&mut block.body, &["description"]));
        if let Some(default) = default {
            let comments = self.comments.take(&default.span);
            links.push(Link { comments, ..Link::new("default", [self.argument(&default, &ty)]) });
        }
        links.extend(self.literal_settings(&mut block.body, &["sensitive", "nullable", "ephemeral", "deprecated"]));

        let name = self.names.items[index].clone();
        self.declared[index] = Some(Value::named(&name, ty.clone()));
        for validation in block.body.take_blocks("validation") {
            let comments = self.comments.take(&validation.span);
            let check = Code::returning(std::slice::from_ref(&name), self.condition(validation).into());
            links.push(Link { comments, ..Link::new("validation", [check]) });
        }
        let build = Code::builder(&self.builder_name("variable"), None, links);
        Value::new(Code::call(format!("stack.variable::<{type_name}>"), [Code::text(&block.labels[0]), build]), ty)
    }

    /// A default as a literal, which is all that the runtime takes for one.
    fn constant(&mut self, default: &Expr, keeps_types: bool) -> Expr {
        match self.evaluator.fold(default) {
            Ok(Folded { literal, keeps_type }) => {
                if keeps_types && !keeps_type {
                    let message = "a conditional gave this default a type that its literal lacks. Declare its `type`.";
                    self.note(&default.span, message);
                }
                literal
            }
            Err(problem) => {
                self.problems.push(problem);
                Term::Null.at(&default.span)
            }
        }
    }

    /// The type that a constraint stands for, and its name in Rust. An object type is declared as `wish`.
    pub(super) fn declared_type(&mut self, read: Result<Constraint, Note>, span: &Span, wish: &str) -> (Ty, String) {
        let constraint = read.map_err(|problem| self.problems.push(problem)).unwrap_or(Constraint::Any);
        self.rust_type(&constraint, span, wish)
    }

    fn rust_type(&mut self, constraint: &Constraint, span: &Span, wish: &str) -> (Ty, String) {
        let mut item = |item| self.rust_type(item, span, &singular(wish));
        match constraint {
            Constraint::Any => named(Ty::Dynamic),
            Constraint::String => named(Ty::String),
            Constraint::Number => named(Ty::Number),
            Constraint::Bool => named(Ty::Bool),
            Constraint::List(inner) => {
                let (ty, name) = item(inner);
                (ty.list(), format!("Vec<{name}>"))
            }
            Constraint::Set(inner) => {
                let (ty, name) = item(inner);
                (ty.set(), format!("BTreeSet<{name}>"))
            }
            Constraint::Map(inner) => {
                let (ty, name) = item(inner);
                (ty.map(), format!("BTreeMap<String, {name}>"))
            }
            Constraint::Tuple(items) if (1..=MAX_TUPLE).contains(&items.len()) => {
                let names: Vec<_> = items.iter().map(|item| self.rust_type(item, span, wish).1).collect();
                (Ty::Dynamic, format!("({}{})", names.join(", "), if names.len() == 1 { "," } else { "" }))
            }
            Constraint::Tuple(_) => {
                self.problem(span, format_args!("only a tuple type of 1 to {MAX_TUPLE} items can be converted"));
                named(Ty::Dynamic)
            }
            Constraint::Object(attributes) => named(Ty::Object(Object::Declared(self.object_type(attributes, wish)))),
        }
    }

    fn object_type(&mut self, attributes: &[ObjectAttribute], wish: &str) -> String {
        let wish = if wish.starts_with(char::is_alphabetic) { wish.to_owned() } else { format!("Object{wish}") };
        let (name, position) = (self.names.declare_type(&wish), self.objects.len());
        let wire_names: Vec<_> = attributes.iter().map(|attribute| attribute.name.as_str()).collect();
        let methods = Namespace::default().grant_values(&wire_names, |name| OWN_METHODS.contains(&name));

        let (mut fields, mut getters) = (Vec::new(), Vec::new());
        for (attribute, method) in attributes.iter().zip(methods) {
            let ObjectAttribute { name: wire_name, span, constraint, is_optional, default } = attribute;
            let comments = self.comments.take(span);
            let (ty, type_name) = self.rust_type(constraint, span, &format!("{name}{}", pascal_case(wire_name)));
            let renaming = if method == *wire_name { String::new() } else { format!(" as {wire_name:?}") };
            let default = match default {
                Some(default) => Some(self.constant(default, constraint.has_any())),
                None => is_optional.then(|| Term::Null.at(span)),
            };
            let default = default.map(|default| self.argument(&default, &ty));
            fields.push(ObjectField { comments, declaration: format!("{method}{renaming}: {type_name}"), default });
            getters.push(Getter { wire_name: wire_name.clone(), method, ty });
        }
        self.objects.insert(position, ObjectType { name: name.clone(), fields });
        self.getters.insert(name.clone(), getters);
        name
    }
}

fn named(ty: Ty) -> (Ty, String) {
    (ty.clone(), ty.name())
}
