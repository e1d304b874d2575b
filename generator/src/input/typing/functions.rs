//! The types of functions' results.

use std::rc::Rc;

use super::value_type::{AttributeType, Attributes, OTHERS, ValueType};
use terrabind_hcl::functions::signature;
use terrabind_hcl::functions::signature::Type;
use terrabind_hcl::tree::{Call, Term};

/// `types` are those of the arguments.
pub fn result(call: &Call, mut types: Vec<ValueType>) -> ValueType {
    types.last_mut().filter(|_| call.expands).into_iter().for_each(|last| *last = last.item());
    match (call.name.as_str(), &types[..]) {
        ("merge", _) => merged(call, &types),
        ("lookup", [map, _, default @ ..]) => {
            let key = call.arguments[1].text();
            match key.and_then(|key| map.attribute(key)) {
                Some(attribute) if !attribute.may_be_absent => attribute.ty.clone(),
                _ => ValueType::any_of([map.at(key)].into_iter().chain(default.iter().cloned())),
            }
        }
        ("flatten", [lists]) => ValueType::List(leaf(lists).into()),
        // Its result is a set if any argument is one.
        ("setproduct", _) => {
            let combination = match call.expands {
                true => ValueType::List(ValueType::any_of(types.iter().map(ValueType::item)).into()),
                false => ValueType::Tuple(types.iter().map(ValueType::item).collect()),
            };
            ValueType::Sequence(combination.into())
        }
        (name, _) => signature(name).map_or(ValueType::Any, |signature| {
            let last = signature.parameters.last().into_iter().cycle();
            let parameters = signature.parameters.iter().chain(last).zip(&types);
            let item = ValueType::any_of(parameters.filter_map(|(parameter, ty)| bind(&parameter.ty, ty)));
            instance(&signature.result, &item)
        }),
    }
}

fn merged(call: &Call, types: &[ValueType]) -> ValueType {
    let mut known = Attributes::new();
    for (argument, ty) in call.arguments.iter().zip(types).filter(|(_, ty)| **ty != ValueType::Null) {
        let attributes = match ty {
            ValueType::Object(attributes) => attributes.clone(),
            _ => Rc::new([(OTHERS.to_owned(), ty.item().into())].into()),
        };
        if let Some(others) = attributes.get(OTHERS) {
            known.values_mut().for_each(|attribute| attribute.ty = attribute.ty.or(&others.ty));
        }
        let earlier_others = known.get(OTHERS).cloned();
        for (name, new) in attributes.iter() {
            let attribute = match known.get(name).or(earlier_others.as_ref()) {
                _ if matches!(argument.term, Term::Object(_)) && name != OTHERS => new.ty.clone().into(),
                Some(old) => AttributeType { ty: old.ty.or(&new.ty), ..old.clone() },
                None => AttributeType { may_be_absent: true, ..new.ty.clone().into() },
            };
            known.insert(name.clone(), attribute);
        }
    }
    match known.get(OTHERS) {
        Some(others) if known.len() == 1 => ValueType::Map(others.ty.clone().into()),
        _ => ValueType::Object(Rc::new(known)),
    }
}

fn leaf(ty: &ValueType) -> ValueType {
    match ty {
        ValueType::Tuple(items) => ValueType::any_of(items.iter().map(leaf)),
        _ if ty.is_sequence() => leaf(&ty.item()),
        _ => ty.clone(),
    }
}

/// What `T` is, if `pattern` has one.
fn bind(pattern: &Type, ty: &ValueType) -> Option<ValueType> {
    match pattern.item() {
        Some(inner) => bind(inner, &ty.item()),
        None => matches!(pattern, Type::Item | Type::Keyed).then(|| ty.clone()),
    }
}

/// `pattern` with `item` for its `T`.
pub fn instance(pattern: &Type, item: &ValueType) -> ValueType {
    let inner = |inner| Rc::new(instance(inner, item));
    match pattern {
        Type::String => ValueType::String,
        Type::Number => ValueType::Number,
        Type::Bool => ValueType::Bool,
        Type::Any | Type::Named | Type::Leaf => ValueType::Any,
        Type::Item | Type::Keyed => item.clone(),
        Type::Ordered(it) => ValueType::List(inner(it)),
        Type::List(it) => ValueType::Sequence(inner(it)),
        Type::Set(it) => ValueType::Set(inner(it)),
        Type::Map(it) => ValueType::Map(inner(it)),
    }
}
