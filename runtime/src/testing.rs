//! Assertions on what a stack synthesizes, for unit tests. They need no engine.
//!
//! An expected value needs to match only a part of the element's JSON: an expected object may leave keys out. A token
//! in it matches the same token in the element.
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

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use crate::output::value_to_json;
use crate::{Element, ElementView, IntoValue, Kind, Result, Stack};

/// Panics unless the element at `address` has every value that `expected` has. A `null` in `expected` matches an
/// argument that is unset or null.
#[track_caller]
pub fn assert_element(stack: &Stack, address: &str, expected: impl IntoValue) {
    let (written, expected) = (Written::of(stack), or_panic(parsed(value_to_json(&stack.data, &expected.node()))));
    let Some((element, actual)) = written.positions.get(address).map(|at| &written.elements[*at]) else {
        panic!("{} has no {address}. It has:{}", stack.data.subject(), addresses(&written.elements));
    };
    let mut differences = Vec::new();
    compare(address, &expected, actual, &mut differences);
    let text = || stack.element_to_hcl(&element.token()).unwrap_or_default();
    assert!(differences.is_empty(), "{address} is not as expected:{}\n\n{}", listed(differences), text());
}

/// Panics unless some element of the type `E` has every value that `expected` has.
#[track_caller]
pub fn assert_some<E: Element>(stack: &Stack, expected: impl IntoValue) {
    let (written, expected) = (Written::of(stack), or_panic(parsed(value_to_json(&stack.data, &expected.node()))));
    let elements = written.of_type::<E>();
    assert!(!elements.is_empty(), "{} has no {}", stack.data.subject(), E::TYPE);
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
    let written = Written::of(stack);
    let found = written.of_type::<E>();
    assert!(found.len() == expected, "expected {expected} of {}, found {}:{}", E::TYPE, found.len(), addresses(found));
}

/// Each element that the output has, with the JSON of its body or, for a local, of its value.
struct Written {
    elements: Vec<(ElementView, Value)>,
    /// For each address, the index in `elements` of the first element that has it.
    positions: HashMap<String, usize>,
}

impl Written {
    #[track_caller]
    fn of(stack: &Stack) -> Arc<Self> {
        let known = stack.data.remembered(|| Self::new(stack).map(Arc::new));
        or_panic(Outcome::clone(&known))
    }

    fn new(stack: &Stack) -> Outcome<Self> {
        let mut locals = parsed(stack.to_json())?["locals"].take();
        let (mut texts, mut elements) = (HashMap::<_, _>::from_iter(synthesized(stack.element_texts())?), Vec::new());
        for (index, element) in stack.data.declarations.iter().enumerate() {
            let body = match texts.remove(&index) {
                Some(text) => Some(only_body(parsed(Ok(text))?, if element.type_name.is_some() { 3 } else { 2 })),
                None if element.kind == Kind::Local => locals.get_mut(element.name()).map(Value::take),
                None => None,
            };
            elements.extend(body.map(|body| (stack.view(index), body)));
        }
        let positions = elements.iter().enumerate().rev().map(|(at, (element, _))| (element.address(), at)).collect();
        Ok(Self { elements, positions })
    }

    fn of_type<E: Element>(&self) -> Vec<&(ElementView, Value)> {
        self.elements.iter().filter(|(element, _)| element.downcast::<E>().is_some()).collect()
    }
}

/// The body of the only block in `document`. `keys` is the number of keys above the body: the keyword and the labels.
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

/// A value, or what to panic with.
type Outcome<T> = std::result::Result<T, String>;

#[track_caller]
fn or_panic<T>(outcome: Outcome<T>) -> T {
    match outcome {
        Ok(value) => value,
        Err(message) => panic!("{message}"),
    }
}

fn synthesized<T>(result: Result<T>) -> Outcome<T> {
    result.map_err(|error| format!("the stack does not synthesize: {error}"))
}

fn parsed(json: Result<String>) -> Outcome<Value> {
    serde_json::from_str(&synthesized(json)?).map_err(|error| format!("the output is too deep to compare: {error}"))
}

fn addresses<'a>(elements: impl IntoIterator<Item = &'a (ElementView, Value)>) -> String {
    listed(elements.into_iter().map(|(element, _)| element.address()))
}

fn listed(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("\n  {line}")).collect()
}
