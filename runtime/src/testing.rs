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

use serde_json::Value;

use crate::{Element, ElementView, IntoValue, Kind, List, Map, Result, Stack};

/// Panics unless the element at `address` has all that `expected` has. A `null` there means unset or null.
#[track_caller]
pub fn assert_element(stack: &Stack, address: &str, expected: impl IntoValue) {
    let (synthesized, elements) = (Synthesized::new(stack, expected), stack.elements());
    let Some(element) = elements.iter().find(|element| element.address() == address) else {
        panic!("{} has no {address}. It has:{}", stack.subject(), listed(elements.iter().map(ElementView::address)));
    };
    let differences = synthesized.differences(element);
    let text = || stack.element_to_hcl(&element.token()).unwrap_or_default();
    assert!(differences.is_empty(), "{address} is not as expected:{}\n\n{}", listed(differences), text());
}

/// Panics unless some element of the type `E` has all that `expected` has.
#[track_caller]
pub fn assert_some<E: Element>(stack: &Stack, expected: impl IntoValue) {
    let synthesized = Synthesized::new(stack, expected);
    let differences: Vec<_> = of_type::<E>(stack).iter().map(|element| synthesized.differences(element)).collect();
    assert!(!differences.is_empty(), "{} has no {}", stack.subject(), E::TYPE);
    assert!(differences.iter().any(Vec::is_empty), "no {} is as expected:{}", E::TYPE, listed(differences.concat()));
}

/// Panics unless the stack synthesizes, and has `expected` blocks of the type `E`.
#[track_caller]
pub fn assert_count<E: Element>(stack: &Stack, expected: usize) {
    synthesized(stack.to_json());
    let found: Vec<_> = of_type::<E>(stack).iter().map(ElementView::address).collect();
    assert!(found.len() == expected, "expected {expected} of {}, found {}:{}", E::TYPE, found.len(), listed(found));
}

fn of_type<E: Element>(stack: &Stack) -> Vec<ElementView> {
    let handles = [TypeId::of::<E>(), TypeId::of::<List<E>>(), TypeId::of::<Map<E>>()].map(Some);
    let indexes = (0..stack.declarations.len()).filter(|index| handles.contains(&stack.declarations[*index].handle));
    indexes.map(|index| stack.view(index)).collect()
}

struct Synthesized {
    document: Value,
    expected: Value,
}

impl Synthesized {
    #[track_caller]
    fn new(stack: &Stack, expected: impl IntoValue) -> Self {
        Self { document: synthesized(stack.to_json()), expected: synthesized(stack.value_to_json(&expected.node())) }
    }

    fn differences(&self, element: &ElementView) -> Vec<String> {
        let (kind, name) = (element.kind(), element.name());
        let section = &self.document[if kind == Kind::Local { "locals" } else { kind.keyword() }];
        let actual = match (element.type_name(), element.provider_source()) {
            (Some(type_name), _) => &section[type_name][&name],
            (None, Some(source)) => {
                let configurations =
                    section[source.rsplit('/').next().unwrap_or(source)].as_array().into_iter().flatten();
                configurations
                    .into_iter()
                    .find(|it| it["alias"].as_str().unwrap_or_default() == name)
                    .unwrap_or(&Value::Null)
            }
            (None, None) => &section[&name],
        };
        let mut differences = Vec::new();
        compare(&element.address(), &self.expected, actual, &mut differences);
        differences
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
fn synthesized(json: Result<String>) -> Value {
    match json.map(|json| serde_json::from_str(&json)) {
        Ok(Ok(value)) => value,
        Ok(Err(error)) => panic!("the output is too deep to compare: {error}"),
        Err(error) => panic!("the stack does not synthesize: {error}"),
    }
}

fn listed(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("\n  {line}")).collect()
}
