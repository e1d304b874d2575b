//! Objects that are written out or merged. Where the program reads from one, it gets a type with getters.

use super::constraint::getter_names;
use super::conversion::group;
use super::path::is_wrapped;
use super::{expression, map_parts};
use crate::convert::names::singular;
use crate::convert::rust::program::{ObjectField, ObjectType};
use crate::convert::rust::{Code, Style};
use crate::convert::translate::context::Context;
use crate::convert::translate::imports::type_name;
use crate::convert::translate::objects::{Getter, Record};
use crate::convert::translate::value::Value;
use crate::convert::types::{Object, Ty};
use crate::hcl::Span;
use crate::hcl::tree::{Expr, Term};
use crate::model::ident::pascal_case;

/// What is known of the result of a `merge`, after some of its arguments.
#[derive(Default)]
pub struct Merger {
    record: Record,
    /// The type of the attributes that maps have brought.
    others: Option<Ty>,
    sources: Vec<String>,
}

pub fn object(cx: &mut Context, entries: &[(Expr, Expr)], span: &Span, hint: &Ty) -> Value {
    match written_out(cx, entries, hint) {
        (value, Some(record)) => typed(cx, value, record, span, Vec::new()),
        (value, None) => value,
    }
}

/// With its attributes, if all its keys are written out too.
fn written_out(cx: &mut Context, entries: &[(Expr, Expr)], hint: &Ty) -> (Value, Option<Record>) {
    let item = hint.map_item().unwrap_or(&Ty::Dynamic);
    let parts = map_parts(cx, entries, |cx, it| expression(cx, it, item));
    let attributes = parts.iter().map(|(part, ty)| match &part.key {
        Some(Code::Text { text, .. }) => Some((text.clone(), (ty.asserted(), false))),
        _ => None,
    });
    let record = attributes.collect();
    (group(Style::Map, parts, hint.map_item().is_some()), record)
}

impl Merger {
    pub fn argument(&mut self, cx: &mut Context, argument: &Expr, hint: &Ty) -> Value {
        let (value, literal) = match &argument.term {
            Term::Object(entries) => written_out(cx, entries, hint),
            _ => (expression(cx, argument, hint), None),
        };
        match (literal, &value.ty) {
            (Some(record), _) => self.record.extend(record),
            (_, Ty::Null) => {}
            (_, Ty::Object(Object::Declared(object))) => {
                self.sources.push(object.clone());
                cx.objects.getters(object).iter().for_each(|getter| self.add(&getter.wire_name, &getter.ty));
            }
            (_, Ty::Object(Object::Root(krate, _) | Object::Shape(krate, _))) => {
                for field in cx.crates.getters(&value.ty) {
                    let ty = Ty::of(&field.member.ty, *krate);
                    self.add(&field.member.wire_name, &if is_wrapped(field) { Ty::Dynamic } else { ty });
                }
            }
            (_, ty) => {
                let item = ty.map_item().unwrap_or(&Ty::Dynamic);
                self.record.values_mut().for_each(|(ty, _)| *ty = either(ty, item));
                self.others = Some(either(self.others.as_ref().unwrap_or(&Ty::Null), item));
            }
        }
        value
    }

    /// An attribute of an object that may be null, which `merge` skips.
    fn add(&mut self, name: &str, ty: &Ty) {
        let earlier = (self.others.clone().unwrap_or(Ty::Null), true);
        let (earlier, _) = self.record.entry(name.to_owned()).or_insert(earlier);
        *earlier = either(earlier, ty);
    }

    pub fn finish(self, cx: &mut Context, merged: Value, span: &Span) -> Value {
        typed(cx, merged, self.record, span, self.sources)
    }
}

fn either(first: &Ty, second: &Ty) -> Ty {
    first.unify(second).unwrap_or(Ty::Dynamic)
}

fn typed(cx: &mut Context, value: Value, mut record: Record, span: &Span, sources: Vec<String>) -> Value {
    if value.ty != Ty::Dynamic || record.is_empty() || !cx.objects.wants(span) {
        return value;
    }
    record.values_mut().for_each(|(ty, _)| *ty = ty.asserted());
    let name = cx.objects.records.get(&record).cloned().unwrap_or_else(|| declare(cx, record));
    cx.objects.note_origin(&name, span, sources);
    Value::new(value.receiver().method(format!("cast::<{name}>"), []), Ty::Object(Object::Declared(name)))
}

fn declare(cx: &mut Context, record: Record) -> String {
    let name = cx.names.declare_type(&pascal_case(&singular(&cx.scope.subject)));
    let methods = getter_names(&Vec::from_iter(record.keys().map(String::as_str)));
    let (mut fields, mut getters) = (Vec::new(), Vec::new());
    for ((wire_name, (ty, may_be_absent)), method) in record.clone().into_iter().zip(methods) {
        fields.push(ObjectField::new(&method, &wire_name, &type_name(cx, &ty)));
        getters.push(Getter { wire_name, method, ty, may_be_absent });
    }
    cx.objects.declare(cx.objects.declarations.len(), ObjectType { name: name.clone(), fields }, getters);
    cx.objects.records.insert(record, name.clone());
    name
}
