//! Variables and their types.

use super::value::Value;
use super::{Getter, Translator};
use crate::convert::names::singular;
use crate::convert::rust::program::{ObjectField, ObjectType};
use crate::convert::rust::{Code, Link};
use crate::convert::syntax::{Block, Expr, Form};
use crate::convert::types::{Object, Ty};
use crate::model::ident::{Namespace, pascal_case};

/// The runtime names tuples up to this size.
const MAX_TUPLE: usize = 6;

/// Methods that the program may call on an object, and that a getter would hide.
const OWN_METHODS: [&str; 7] = ["attribute", "attribute_or", "cast", "clone", "is_not_null", "is_null", "node"];

impl Translator<'_> {
    pub(super) fn variable(&mut self, index: usize, block: &mut Block) -> Value {
        let (constraint, default) = (block.body.take("type"), block.body.take("default"));
        let (ty, type_name) = match (&constraint, default.as_ref().map(|it| &it.form)) {
            (Some(constraint), _) => self.constraint(constraint, &pascal_case(&block.labels[0])),
            (None, Some(Form::Text(_))) => named(Ty::String),
            (None, Some(Form::Number(_))) => named(Ty::Number),
            (None, Some(Form::Bool(_))) => named(Ty::Bool),
            (None, _) => named(Ty::Dynamic),
        };
        let mut links = Vec::from_iter(constraint.is_none().then(|| Link::new("untyped", [])));
        links.extend(self.literal_settings(&mut block.body, &["description"]));
        if let Some(default) = default {
            let comments = self.comments.take(&default.place);
            links.push(Link { comments, ..Link::new("default", [self.default(&default, &ty)]) });
        }
        links.extend(self.literal_settings(&mut block.body, &["sensitive", "nullable", "ephemeral", "deprecated"]));

        let name = self.names.items[index].clone();
        self.declared[index] = Some(Value::named(&name, ty.clone()));
        for validation in block.body.take_blocks("validation") {
            let comments = self.comments.take(&validation.place);
            let check = Code::returning(std::slice::from_ref(&name), self.condition(validation).into());
            links.push(Link { comments, ..Link::new("validation", [check]) });
        }
        let build = Code::builder(&self.builder_name("variable"), None, links);
        Value::new(Code::call(format!("stack.variable::<{type_name}>"), [Code::text(&block.labels[0]), build]), ty)
    }

    fn default(&mut self, value: &Expr, ty: &Ty) -> Code {
        let is_literal = |it: &Expr| {
            matches!(
                it.form,
                Form::Null | Form::Bool(_) | Form::Number(_) | Form::Text(_) | Form::List(_) | Form::Object(_)
            )
        };
        match value.descendants().find(|it| !is_literal(it)) {
            Some(computed) => self.refused(&computed.place, "a default must be a literal. Write its value here.").code,
            None => self.argument(value, ty),
        }
    }

    /// The type that a constraint stands for, and its name in Rust. An object type is declared as `wish`.
    pub(super) fn constraint(&mut self, constraint: &Expr, wish: &str) -> (Ty, String) {
        let (word, arguments) = match &constraint.form {
            Form::Name(word) => (word.as_str(), &[][..]),
            Form::Call(call) => (call.name.as_str(), &call.arguments[..]),
            _ => ("", &[][..]),
        };
        match (word, arguments) {
            ("string", []) => named(Ty::String),
            ("number", []) => named(Ty::Number),
            ("bool", []) => named(Ty::Bool),
            ("any", []) => named(Ty::Dynamic),
            ("list", []) => named(Ty::Dynamic.list()),
            ("map", []) => named(Ty::Dynamic.map()),
            ("list" | "set" | "map", [item]) => match (word, self.constraint(item, &singular(wish))) {
                ("list", (item, name)) => (item.list(), format!("Vec<{name}>")),
                ("set", (item, name)) => (item.set(), format!("BTreeSet<{name}>")),
                (_, (item, name)) => (item.map(), format!("BTreeMap<String, {name}>")),
            },
            ("tuple", [Expr { form: Form::List(items), .. }]) if (1..=MAX_TUPLE).contains(&items.len()) => {
                let names: Vec<_> = items.iter().map(|item| self.constraint(item, wish).1).collect();
                (Ty::Dynamic, format!("({}{})", names.join(", "), if names.len() == 1 { "," } else { "" }))
            }
            ("object", [Expr { form: Form::Object(fields), .. }])
                if fields.iter().all(|(key, _)| key.text().is_some()) =>
            {
                named(Ty::Object(Object::Declared(self.object_type(fields, wish))))
            }
            _ => {
                self.problem(&constraint.place, format_args!("this is no type, or a tuple of over {MAX_TUPLE} items"));
                named(Ty::Dynamic)
            }
        }
    }

    fn object_type(&mut self, attributes: &[(Expr, Expr)], wish: &str) -> String {
        let wish = if wish.starts_with(char::is_alphabetic) { wish.to_owned() } else { format!("Object{wish}") };
        let (name, position) = (self.names.declare_type(&wish), self.objects.len());
        let wire_names: Vec<_> = attributes.iter().filter_map(|(key, _)| key.text()).collect();
        let methods = Namespace::default().grant_values(&wire_names, |name| OWN_METHODS.contains(&name));

        let (mut fields, mut getters) = (Vec::new(), Vec::new());
        for (((key, value), wire_name), method) in attributes.iter().zip(wire_names).zip(methods) {
            let comments = self.comments.take(&key.place);
            let null = Form::Null.at(&value.place);
            let (constraint, default) = match &value.form {
                Form::Call(call) if call.name == "optional" && !call.arguments.is_empty() => {
                    (&call.arguments[0], Some(call.arguments.get(1).unwrap_or(&null)))
                }
                _ => (value, None),
            };
            let (ty, type_name) = self.constraint(constraint, &format!("{name}{}", pascal_case(wire_name)));
            let renaming = if method == wire_name { String::new() } else { format!(" as {wire_name:?}") };
            let (declaration, default) =
                (format!("{method}{renaming}: {type_name}"), default.map(|it| self.default(it, &ty)));
            fields.push(ObjectField { comments, declaration, default });
            getters.push(Getter { wire_name: wire_name.to_owned(), method, ty });
        }
        self.objects.insert(position, ObjectType { name: name.clone(), fields });
        self.getters.insert(name.clone(), getters);
        name
    }
}

fn named(ty: Ty) -> (Ty, String) {
    (ty.clone(), ty.name())
}
