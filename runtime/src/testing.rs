//! Assertions on what a stack synthesizes, for unit tests. They need no engine.
//!
//! An expected value is a part of the element's JSON: an object may leave keys out, and a token is the same token.
//!
//! ```
//! use terrabind::builtin::resource::TerraformData;
//! use terrabind::prelude::*;
//! use terrabind::testing::{assert_count, assert_element, assert_some};
//!
//! let mut stack = Stack::new("example");
//! let tier = stack.variable::<String>("tier", |v| v);
//! TerraformData::new(&mut stack, "settings", |d| d.input(value!({ "tier": tier, "replicas": 2 })));
//!
//! assert_count::<TerraformData>(&stack, 1);
//! assert_some::<TerraformData>(&stack, value!({ "input": { "replicas": 2 } }));
//! assert_element(&stack, "terraform_data.settings", value!({ "input": { "tier": tier } }));
//! ```

use std::any::TypeId;
use std::collections::BTreeMap;

use serde_json::Value;

use crate::output::Format;
use crate::stack::declaration::Declaration;
use crate::{Element, ElementView, IntoValue, Kind, List, Map, Result, Stack};

/// Panics unless the element at `address` has all that `expected` has. A `null` there means unset or null.
#[track_caller]
pub fn assert_element(stack: &Stack, address: &str, expected: impl IntoValue) {
    let (elements, expected) = (written(stack, |_| true), parsed(stack.value_to_json(&expected.node())));
    let Some((element, actual)) = elements.iter().find(|(element, _)| element.address() == address) else {
        panic!("{} has no {address}. It has:{}", stack.subject(), addresses(&elements));
    };
    let mut differences = Vec::new();
    compare(address, &expected, actual, &mut differences);
    let text = || stack.element_to_hcl(&element.token()).unwrap_or_default();
    assert!(differences.is_empty(), "{address} is not as expected:{}\n\n{}", listed(differences), text());
}

/// Panics unless some element of the type `E` has all that `expected` has.
#[track_caller]
pub fn assert_some<E: Element>(stack: &Stack, expected: impl IntoValue) {
    let (elements, expected) = (written(stack, is_of_type::<E>), parsed(stack.value_to_json(&expected.node())));
    assert!(!elements.is_empty(), "{} has no {}", stack.subject(), E::TYPE);
    let mut differences = Vec::new();
    let has_match = elements.iter().any(|(element, actual)| {
        let earlier = differences.len();
        compare(&element.address(), &expected, actual, &mut differences);
        differences.len() == earlier
    });
    assert!(has_match, "no {} is as expected:{}", E::TYPE, listed(differences));
}

/// Panics unless the stack synthesizes, and has `expected` blocks of the type `E`.
#[track_caller]
pub fn assert_count<E: Element>(stack: &Stack, expected: usize) {
    let found = written(stack, is_of_type::<E>);
    assert!(found.len() == expected, "expected {expected} of {}, found {}:{}", E::TYPE, found.len(), addresses(&found));
}

fn is_of_type<E: Element>(element: &Declaration) -> bool {
    [TypeId::of::<E>(), TypeId::of::<List<E>>(), TypeId::of::<Map<E>>()].map(Some).contains(&element.handle)
}

/// Each `wanted` element that the output has, with the JSON of its body or, for a local, of its value.
#[track_caller]
fn written(stack: &Stack, wanted: fn(&Declaration) -> bool) -> Vec<(ElementView, Value)> {
    let mut locals = parsed(stack.to_json())["locals"].take();
    let texts = synthesized(stack.element_texts(|index| wanted(&stack.declarations[index]), Format::Json));
    let (mut texts, mut written) = (BTreeMap::from_iter(texts), Vec::new());
    for (index, element) in stack.declarations.iter().enumerate().filter(|(_, element)| wanted(element)) {
        let body = match texts.remove(&index) {
            Some(text) => Some(only_body(parsed(Ok(text)), if element.type_name.is_some() { 3 } else { 2 })),
            None => locals.get_mut(element.name()).filter(|_| element.kind == Kind::Local).map(Value::take),
        };
        written.extend(body.map(|body| (stack.view(index), body)));
    }
    written
}

/// What a document of one block has under its `keys`: the keyword and the labels.
fn only_body(document: Value, keys: usize) -> Value {
    match document {
        Value::Array(blocks) => only_body(blocks.into_iter().next().unwrap_or_default(), keys),
        Value::Object(one) if keys > 0 => only_body(one.into_values().next().unwrap_or_default(), keys - 1),
        body => body,
    }
}

fn compare(path: &str, expected: &Value, actual: &Value, differences: &mut Vec<String>) {
    match (expected, actual) {
        (Value::Object(wanted), Value::Object(_)) => {
            wanted.iter().for_each(|(key, value)| compare(&format!("{path}.{key}"), value, &actual[key], differences));
        }
        (Value::Array(wanted), Value::Array(items)) if wanted.len() == items.len() => {
            let pairs = wanted.iter().zip(items).enumerate();
            pairs.for_each(|(at, (value, item))| compare(&format!("{path}[{at}]"), value, item, differences));
        }
        _ if expected == actual => {}
        (_, Value::Null) => differences.push(format!("{path}: expected {expected}, but it is not set")),
        _ => differences.push(format!("{path}: expected {expected}, found {actual}")),
    }
}

#[track_caller]
fn synthesized<T>(result: Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("the stack does not synthesize: {error}"),
    }
}

#[track_caller]
fn parsed(json: Result<String>) -> Value {
    match serde_json::from_str(&synthesized(json)) {
        Ok(value) => value,
        Err(error) => panic!("the output is too deep to compare: {error}"),
    }
}

fn addresses(elements: &[(ElementView, Value)]) -> String {
    listed(elements.iter().map(|(element, _)| element.address()))
}

fn listed(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("\n  {line}")).collect()
}
