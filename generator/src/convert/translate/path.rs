//! References, attributes and indexes.

use super::Translator;
use super::scope::Bound;
use super::value::{Value, group};
use crate::convert::rust::{Code, Part, Style};
use crate::convert::types::{Object, Ty};
use crate::hcl::Span;
use crate::hcl::tree::{Expr, Term};
use crate::model::bindings::Field;
use crate::support::note::suggestion;

impl<'a> Translator<'a> {
    pub(super) fn path(&mut self, expr: &Expr, hint: &Ty) -> Value {
        if let Some(root) = self.root(expr, hint) {
            return root;
        }
        match &expr.term {
            Term::Attribute(parent, name) => {
                let parent = self.expression(parent, &Ty::Dynamic);
                self.attribute(parent, name, &expr.span, hint)
            }
            Term::Index(parent, index) if matches!(&index.term, Term::Number(digits) if digits == "0") => {
                match self.unwrapped(parent) {
                    Ok(only) => only,
                    Err(parent) => self.index(parent, index, hint),
                }
            }
            Term::Index(parent, index) => {
                let parent = self.expression(parent, &Ty::Dynamic);
                self.index(parent, index, hint)
            }
            _ => self.expression(expr, hint),
        }
    }

    /// The only object of a list that Rust sees as that object, or else the value itself as the error.
    pub(super) fn unwrapped(&mut self, expr: &Expr) -> Result<Value, Value> {
        let Term::Attribute(parent, name) = &expr.term else { return Err(self.expression(expr, &Ty::Dynamic)) };
        if let Some(root) = self.root(expr, &Ty::Dynamic) {
            return Err(root);
        }
        let parent = self.expression(parent, &Ty::Dynamic);
        match self.getter(&parent.ty, name).filter(|field| is_wrapped(field)) {
            Some(field) => Ok(self.get(parent, field, &expr.span)),
            None => Err(self.attribute(parent, name, &expr.span, &Ty::Dynamic)),
        }
    }

    /// The value that a path starts at, if `expr` is no more than that.
    fn root(&mut self, expr: &Expr, hint: &Ty) -> Option<Value> {
        let dotted = expr.dotted()?;
        let names: Vec<_> = dotted.split('.').collect();
        if let Some((_, bound)) = self.scope.iter().rev().find(|(name, _)| name == names[0]) {
            return match (bound, &names[1..]) {
                (Bound::Value(value), []) => Some(value.clone()),
                (Bound::Parts(parts), []) => Some(object_of(parts)),
                (Bound::Parts(parts), [name]) => parts.iter().find(|(part, _)| part == name).map(|(_, it)| it.clone()),
                (Bound::Members(members), ["value", key]) => {
                    members.iter().find(|(it, _)| it == key).map(|(_, it)| it.clone())
                }
                _ => None,
            };
        }
        if let Some(index) = self.config.named_by(expr) {
            let reason = "it is used before it can be declared";
            return Some(self.declared[index].clone().unwrap_or_else(|| self.raw(&expr.span, &dotted, hint, reason)));
        }
        let text = |function: String| Value::new(Code::call(function, []), Ty::String);
        Some(match names[..] {
            ["path", name @ ("module" | "root" | "cwd")] => {
                text(format!("{}::{name}", self.names.import("terrabind::path", "")))
            }
            ["terraform" | "tofu", "workspace"] => text("terrabind::workspace".to_owned()),
            ["terraform" | "tofu", "applying"] => self.raw(&expr.span, &dotted, &Ty::Bool, "it has no typed form"),
            ["data" | "ephemeral" | "action" | "resource", _, _] | [_, _] | [_] => {
                let suggestion = suggestion(&dotted, self.config.addresses());
                self.refused(&expr.span, format_args!("`{dotted}` is not declared here{suggestion}"))
            }
            _ => return None,
        })
    }

    pub(super) fn attribute(&mut self, parent: Value, name: &str, span: &Span, hint: &Ty) -> Value {
        let (field, getters) = (self.getter(&parent.ty, name), self.crates.getters(&parent.ty));
        let ty = match (&parent.ty, field) {
            (_, Some(field)) if is_wrapped(field) => Ty::Dynamic.list(),
            (_, Some(field)) => return self.get(parent, field, span),
            (Ty::Map(item), _) => {
                let ty = (**item).clone();
                return Value::new(parent.receiver().method("get", [Code::text(name)]), ty);
            }
            (Ty::Object(Object::Declared(object)), _) => {
                match self.getters[object].iter().find(|getter| getter.wire_name == name) {
                    Some(getter) => return Value::new(parent.receiver().method(&getter.method, []), getter.ty.clone()),
                    None => hint.nameable(),
                }
            }
            (Ty::Object(Object::Root(..) | Object::Shape(..)), _) => {
                let known = getters.iter().map(|field| field.member.wire_name.as_str());
                if !self.is_tolerant && known.clone().all(|known| known != name) {
                    self.problem(span, format_args!("there is no attribute `{name}`{}", suggestion(name, known)));
                }
                hint.nameable()
            }
            _ => hint.nameable(),
        };
        Value::new(self.reference_method(parent, &format!("attribute::<{}>", ty.name()), vec![Code::text(name)]), ty)
    }

    pub(super) fn index(&mut self, parent: Value, index: &Expr, hint: &Ty) -> Value {
        let (key, item) = match (&parent.ty, index.text()) {
            (Ty::List(item) | Ty::Set(item), _) => (Ty::Number, (**item).clone()),
            (Ty::Map(item), _) => (Ty::String, (**item).clone()),
            (Ty::Object(_), Some(name)) => return self.attribute(parent, name, &index.span, hint),
            _ => (Ty::Dynamic, Ty::Dynamic),
        };
        let parent = if key == Ty::Dynamic { parent.dynamic() } else { parent };
        Value::new(parent.receiver().method("get", [self.required_argument(index, &key)]), item)
    }

    fn getter(&self, ty: &Ty, name: &str) -> Option<&'a Field> {
        self.crates.getters(ty).iter().find(|field| field.member.wire_name == name && !field.member.is_write_only)
    }

    fn get(&mut self, parent: Value, field: &Field, span: &Span) -> Value {
        self.check_deprecation(&field.member.wire_name, &field.member.about, span);
        let Ty::Object(Object::Root(krate, _) | Object::Shape(krate, _)) = parent.ty else { return parent };
        Value::new(parent.receiver().method(&field.method, []), Ty::of(&field.member.ty, krate))
    }
}

/// Whether Rust sees the one object of this list or set in its place.
pub fn is_wrapped(field: &Field) -> bool {
    field.member.ty.visible_layers().len() < field.member.ty.layers.len()
}

fn object_of(parts: &[(&str, Value)]) -> Value {
    let part = |(name, value): &(&str, Value)| {
        (Part { key: Some(Code::text(*name)), ..value.code.clone().into() }, Ty::Dynamic)
    };
    group(Style::Map, parts.iter().map(part).collect(), false)
}
