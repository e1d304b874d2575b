//! Real configurations, with one literal changed or dropped.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::schema::{Leaf, Members, Schema};
use super::{Setting, Trial};
use crate::workspace;

/// A manifest may have thousands, and each change is a copy of the whole.
const MAX_LITERALS: usize = 40;

/// One for each different resource or data source of the provider under `folder`.
pub fn trials(schema: &Schema, folder: &Path, rng: &mut Rng) -> Result<Vec<Trial>> {
    let (mut trials, mut seen) = (Vec::new(), HashSet::new());
    for file in workspace::files(folder, "**/*.tf.json")? {
        let json: Value = serde_json::from_slice(&fs::read(&file)?).with_context(|| file.display().to_string())?;
        for (section, prefix) in [("resource", ""), ("data", "data.")] {
            for (name, elements) in json[section].as_object().into_iter().flatten() {
                let r#type = format!("{prefix}{name}");
                let Some(members) = schema.get(&r#type) else { continue };
                for element in elements.as_object().into_iter().flat_map(Map::values) {
                    let values = arguments(members, element);
                    if seen.insert(format!("{type} {values}")) {
                        trials.push(trial(Setting { r#type: r#type.clone(), values }, rng));
                    }
                }
            }
        }
    }
    Ok(trials)
}

/// Without meta-arguments and `dynamic` blocks, and with each block in the form that Rust has for it.
fn arguments(members: &Members, written: &Value) -> Value {
    let Some(entries) = written.as_object() else { return written.clone() };
    let argument = |(name, value): (&String, &Value)| {
        let member = members.get(name)?;
        let value = match (&member.leaf, &member.layers[..], value) {
            (Leaf::Object(inner), [], Value::Array(items)) => arguments(inner, items.first()?),
            (Leaf::Object(inner), [], _) => arguments(inner, value),
            (Leaf::Object(inner), [_], Value::Array(items)) => items.iter().map(|it| arguments(inner, it)).collect(),
            // A typed program cannot give text for a number.
            (Leaf::Scalar(scalar), [], Value::String(text)) if scalar == "number" || scalar == "bool" => {
                serde_json::from_str(text).unwrap_or_else(|_| value.clone())
            }
            _ => value.clone(),
        };
        Some((name.clone(), value))
    };
    entries.iter().filter_map(argument).collect()
}

fn trial(base: Setting, rng: &mut Rng) -> Trial {
    let mut variants = Vec::new();
    for (pointer, literal) in rng.choose_multiple(literals(&base.values, ""), MAX_LITERALS) {
        let (mut changed, mut dropped, other) = (base.clone(), base.clone(), mistake(literal, rng));
        let change = format!("{pointer} = {other}");
        changed.values.pointer_mut(&pointer).into_iter().for_each(|value| *value = other.clone());
        variants.push((change, changed));
        let (parent, name) = pointer.rsplit_once('/').unwrap_or_default();
        if dropped.values.pointer_mut(parent).and_then(|it| it.as_object_mut()?.remove(name)).is_some() {
            variants.push((format!("without {pointer}"), dropped));
        }
    }
    Trial { base, variants }
}

/// Each with its JSON pointer.
fn literals<'a>(value: &'a Value, pointer: &str) -> Vec<(String, &'a Value)> {
    let within = |key: &str, item| literals(item, &format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")));
    match value {
        Value::Array(items) => items.iter().enumerate().flat_map(|(at, item)| within(&at.to_string(), item)).collect(),
        Value::Object(entries) => entries.iter().flat_map(|(key, item)| within(key, item)).collect(),
        Value::String(text) if text.contains("${") => Vec::new(),
        Value::Null => Vec::new(),
        _ => vec![(pointer.to_owned(), value)],
    }
}

/// What a slip of the hand or of the mind makes of a literal.
fn mistake(literal: &Value, rng: &mut Rng) -> Value {
    match literal {
        Value::Bool(flag) => json!(!flag),
        Value::String(text) => {
            let mut letters = Vec::from_iter(text.chars());
            let at = rng.usize(..letters.len().max(1));
            match rng.u8(..6) {
                0 if !letters.is_empty() => drop(letters.remove(at)),
                1 if text.contains(char::is_lowercase) => return json!(text.to_uppercase()),
                1 => return json!(text.to_lowercase()),
                2 => letters.insert(at, [' ', '_', '-', '.'][rng.usize(..4)]),
                3 => return json!("example value"),
                4 => return json!(""),
                _ => letters.push('s'),
            }
            json!(String::from_iter(letters))
        }
        _ => {
            let number = literal.as_i64().unwrap_or(1);
            json!([0, -1, number.saturating_add(1), number.saturating_mul(1000)][rng.usize(..4)])
        }
    }
}
