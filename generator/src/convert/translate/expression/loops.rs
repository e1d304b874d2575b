//! `for` expressions and splats.

use super::conversion::operand;
use super::{expression, last_name};
use crate::convert::names::singular;
use crate::convert::rust::Code;
use crate::convert::translate::context::Context;
use crate::convert::translate::scope::Bound;
use crate::convert::translate::value::Value;
use crate::convert::types::{Object, Ty};
use crate::hcl::tree::{Expr, For, SPLAT_ITEM, Term};

/// A collection, ready to be looped over.
pub struct Iteration {
    pub code: Code,
    /// What a closure gets: the value, or the key and the value.
    pub parameters: Vec<String>,
    pub key: Value,
    pub value: Value,
}

/// `key` is the name that the key would like, and whether `body` reads it.
pub fn iteration(cx: &mut Context, collection: Value, key: (&str, bool), value: &str, body: &[&Expr]) -> Iteration {
    let (ty, (key, reads_key)) = (collection.ty.clone(), key);
    let (code, key_ty, item) = match ty {
        Ty::List(item) if reads_key => (collection.receiver().method("enumerate", []), Some(Ty::Number), *item),
        Ty::List(item) | Ty::Set(item) => (collection.receiver(), None, *item),
        Ty::Map(item) => (collection.receiver(), Some(Ty::String), *item),
        _ => (collection.dynamic().receiver().method("entries", []), Some(Ty::Dynamic), Ty::Dynamic),
    };
    let mut parameters = vec![cx.parameter(value, &[], body)];
    let value = Value::named(&parameters[0], item);
    let key = key_ty.map_or(value.clone(), |ty| {
        parameters.insert(0, cx.parameter(key, &parameters, body));
        Value::named(&parameters[0], ty)
    });
    Iteration { code, parameters, key, value }
}

pub fn for_expression(cx: &mut Context, each: &For, hint: &Ty) -> Value {
    let collection = expression(cx, &each.collection, &Ty::Dynamic);
    let is_of_instances = matches!(collection.ty.list_item(), Some(Ty::Object(Object::Root(..))));
    let is_map = collection.ty.map_item().is_some();
    let body: Vec<_> = each.key.iter().chain([&each.value]).chain(&each.condition).collect();
    let is_key = |expr: &Expr| matches!(&expr.term, Term::Name(name) if Some(name) == each.key_name.as_ref());
    let reads_key = body.iter().flat_map(|it| it.descendants()).any(is_key);
    let key = (each.key_name.as_deref().unwrap_or("key"), reads_key);
    let Iteration { mut code, parameters, key, value } = iteration(cx, collection, key, &each.value_name, &body);

    let is_item = |expr: &Expr| matches!(&expr.term, Term::Name(name) if *name == each.value_name);
    let keeps_shape = each.key.as_ref().map_or(parameters.len() == 1, |key| is_map && is_key(key));
    let only_filters = each.condition.is_some() && keeps_shape && is_item(&each.value) && !each.is_grouped;
    let mut bindings = Vec::from_iter(each.key_name.clone().map(|name| (name, Bound::Value(key))));
    bindings.push((each.value_name.clone(), Bound::Value(value)));

    cx.within(bindings, |cx| {
        if let Some(condition) = &each.condition {
            let keep = operand(cx, condition, &Ty::Bool).code.settled();
            code = code.method("filter", [Code::returning(&parameters, vec![keep])]);
        }
        let key = each.key.as_ref().map(|key| operand(cx, key, &Ty::String).code.settled());
        let item = if key.is_some() { hint.map_item() } else { hint.list_item() };
        let item = item.and_then(|item| if each.is_grouped { item.list_item() } else { Some(item) });
        let Value { code: value, ty: item_ty } = expression(cx, &each.value, item.unwrap_or(&Ty::Dynamic));
        let ty = match key {
            Some(_) if each.is_grouped => item_ty.list().map(),
            Some(_) => item_ty.map(),
            None => item_ty.list(),
        };
        // `map` makes a splat of a plain path. That gives a list where this gave a tuple, which a plan would show.
        let is_path = std::iter::successors(each.value.parent(), |it| it.parent()).last().is_some_and(is_item);
        let must_stay_tuple = is_path && each.condition.is_none() && item.is_none() && !is_of_instances;
        let (method, parameters, results) = match key {
            _ if only_filters => return Value::new(code, ty),
            Some(key) if each.is_grouped => ("group_by", parameters, vec![key, value]),
            Some(_) if keeps_shape => ("map", parameters, vec![value]),
            Some(key) => ("to_map", parameters, vec![key, value]),
            None if !keeps_shape => ("to_list", parameters, vec![value]),
            None if must_stay_tuple => {
                code = code.method("enumerate", []);
                ("to_list", [vec!["_".to_owned()], parameters].concat(), vec![value])
            }
            None => ("map", parameters, vec![value]),
        };
        Value::new(code.method(method, [Code::returning(&parameters, results)]), ty)
    })
}

pub fn splat(cx: &mut Context, source: &Expr, path: &Expr, hint: &Ty) -> Value {
    let mut list = expression(cx, source, &Ty::Dynamic);
    let is_bare = path.parent().is_none();
    // A bare `[*]` is there to make a list of null, and only the dynamic form keeps it.
    if list.ty.list_item().is_none() || is_bare {
        list = Value::new(list.dynamic().receiver().method("splat", []), Ty::Dynamic.list());
    }
    if is_bare {
        return list;
    }
    let wish = last_name(source).filter(|name| !["this", SPLAT_ITEM].contains(name)).map_or("item".into(), singular);
    let Iteration { code, parameters, value, .. } = iteration(cx, list, ("", false), &wish, &[path]);
    let Value { code: path, ty } = cx.within(vec![(SPLAT_ITEM.to_owned(), Bound::Value(value))], |cx| {
        expression(cx, path, hint.list_item().unwrap_or(&Ty::Dynamic))
    });
    Value::new(code.method("map", [Code::returning(&parameters, vec![path])]), ty.list())
}
