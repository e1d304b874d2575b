//! Judges a whole document by its JSON Schema, as the generator's `whole.rs` has flattened it.
//!
//! A token may be anything, so a schema can hold, fail, or be in doubt. Only a certain failure is reported.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;
use terrabind_untyped::tree::body::Body;
use terrabind_untyped::tree::member::{self, Presence};
use terrabind_untyped::tree::node::{Form, Node};
use terrabind_untyped::tree::pattern::Pattern;
use terrabind_untyped::tree::rule::Rule;

use super::collection;
use super::value::{admits, description};

/// References may go round in a circle, or multiply. Past these limits the rest is in doubt.
const MAX_DEPTH: usize = 48;
const MAX_STEPS: usize = 1_000_000;

/// From this magnitude on, two different integers may round to the same `f64`.
const MAX_EXACT: f64 = 9e15;

/// Why a value fails.
pub struct Failure {
    /// The keys and positions that lead to it, innermost first.
    pub path: Vec<String>,
    pub message: String,
}

/// `Ok(true)` if the schema certainly holds, `Ok(false)` if that is in doubt, and `Err` if it certainly fails.
type Verdict = Result<bool, Failure>;

/// The keys that some schema has evaluated or may have evaluated, for `unevaluatedProperties`.
#[derive(Default)]
struct Evaluated<'a> {
    keys: HashSet<&'a str>,
    are_all: bool,
}

struct Judge<'s> {
    schemas: &'s [Value],
    patterns: &'s [Option<Pattern>],
    depth: usize,
    steps: usize,
}

/// The schemas that have been parsed, by the address of their text.
#[derive(Default)]
pub struct Schemas(HashMap<usize, Vec<Value>>);

impl Schemas {
    pub fn failure(&mut self, schema: &'static str, patterns: &[Option<Pattern>], document: &Body) -> Option<Failure> {
        let parse = || serde_json::from_str(schema).unwrap_or_default();
        let schemas = self.0.entry(schema.as_ptr().addr()).or_insert_with(parse);
        Judge { schemas, patterns, depth: 0, steps: 0 }.value(&0.into(), &document.clone().into_node()).err()
    }
}

fn fail(message: impl Into<String>) -> Verdict {
    Err(Failure { path: Vec::new(), message: message.into() })
}

impl Judge<'_> {
    fn value(&mut self, index: &Value, value: &Node) -> Verdict {
        self.in_place(index, value, &mut Evaluated::default())
    }

    fn part(&mut self, index: &Value, step: impl ToString, value: &Node) -> Verdict {
        self.value(index, value).map_err(|mut failure| {
            failure.path.push(step.to_string());
            failure
        })
    }

    /// Judges `value` by the schema at `index`. Unless the schema fails, the keys that it evaluated are added to
    /// `outer`.
    fn in_place<'a>(&mut self, index: &Value, value: &'a Node, outer: &mut Evaluated<'a>) -> Verdict {
        let Some(schema) = index.as_u64().and_then(|index| self.schemas.get(index as usize)) else { return Ok(true) };
        self.steps += 1;
        if self.depth == MAX_DEPTH || self.steps > MAX_STEPS || json_type(value).is_none() {
            outer.are_all = true;
            return Ok(false);
        }
        self.depth += 1;
        let mut evaluated = Evaluated { are_all: schema["unjudged"] == true, ..Evaluated::default() };
        let verdict = self.keywords(schema, value, &mut evaluated);
        self.depth -= 1;
        // To Helm a null deletes a value, whatever its type.
        if verdict.is_err() && value.is_absent() {
            return Ok(false);
        }
        if verdict.is_ok() {
            outer.keys.extend(evaluated.keys);
            outer.are_all |= evaluated.are_all;
        }
        verdict
    }

    fn keywords<'a>(&mut self, schema: &Value, value: &'a Node, evaluated: &mut Evaluated<'a>) -> Verdict {
        if schema["never"] == true {
            return fail("the schema allows nothing here");
        }
        let mut is_certain = schema["unjudged"] != true;
        is_certain &= self.scalar(schema, value)?;
        is_certain &= self.combinations(schema, value, evaluated)?;
        if let Some(items) = value.items() {
            is_certain &= self.items(schema, value, items)?;
        }
        if json_type(value) == Some("object") {
            let Some(entries) = entries(value) else { return Ok(false) };
            is_certain &= self.object(schema, value, &entries, evaluated)?;
            if let Some(rest) = schema.get("unevaluatedProperties") {
                for (key, item) in
                    entries.iter().filter(|(key, _)| !evaluated.are_all && !evaluated.keys.contains(*key))
                {
                    self.part(rest, key, item)?;
                }
                // Keys count as evaluated even where that is in doubt.
                (evaluated.are_all, is_certain) = (true, false);
            }
        }
        Ok(is_certain)
    }

    fn scalar(&self, schema: &Value, value: &Node) -> Verdict {
        let number = if let Node::Number(digits) = value { digits.parse::<f64>().ok() } else { None };
        let is_own = |name: &Value| {
            name.as_str() == json_type(value) || *name == "integer" && number.is_some_and(|it| it.fract() == 0.0)
        };
        if schema["type"].as_array().is_some_and(|types| !types.iter().any(is_own)) {
            return fail(format!("the schema takes the types {} here", schema["type"]));
        }
        let mut is_certain = true;
        if let Some(allowed) = schema["enum"].as_array() {
            let answers = Vec::from_iter(allowed.iter().map(|it| equals(value, it)));
            if answers.iter().all(|answer| *answer == Some(false)) {
                return fail("it is none of the values that the schema lists");
            }
            is_certain = answers.contains(&Some(true));
        }
        if let Some(number) = number {
            if number.abs() >= MAX_EXACT {
                return Ok(false);
            }
            let bound = |keyword: &str| schema[keyword].as_f64();
            let rules = [
                bound("minimum").map(|least| Rule::Range(least, f64::INFINITY)),
                bound("maximum").map(|most| Rule::Range(f64::NEG_INFINITY, most)),
                bound("exclusiveMinimum").map(Rule::Above),
                bound("exclusiveMaximum").map(Rule::Below),
                bound("multipleOf").map(Rule::MultipleOf),
            ];
            for rule in rules.into_iter().flatten() {
                if !admits(&rule, &number.to_string()) {
                    return fail(format!("the schema takes {}", description(&rule)));
                }
            }
        }
        if let Node::Text(text) = value {
            // The engine composes accents with their letters, which may shorten a text.
            let length = text.chars().count();
            is_certain &= text.is_ascii();
            within(schema, ["minLength", "maxLength"], if text.is_ascii() { length } else { 0 }, length, "characters")?;
            match schema.get("pattern").map(|index| self.matches(index, text)) {
                Some(Some(false)) => return fail("it does not match the schema's pattern"),
                answer => is_certain &= answer != Some(None),
            }
        }
        Ok(is_certain)
    }

    fn matches(&self, index: &Value, text: &str) -> Option<bool> {
        self.patterns.get(index.as_u64()? as usize)?.as_ref()?.matches(text)
    }

    fn combinations<'a>(&mut self, schema: &Value, value: &'a Node, evaluated: &mut Evaluated<'a>) -> Verdict {
        let mut is_certain = true;
        for part in schema.get("$ref").into_iter().chain(list(&schema["allOf"])) {
            is_certain &= self.in_place(part, value, evaluated)?;
        }
        for keyword in ["anyOf", "oneOf"].into_iter().filter(|keyword| schema.get(keyword).is_some()) {
            let verdicts = Vec::from_iter(list(&schema[keyword]).map(|part| self.in_place(part, value, evaluated)));
            let possible = verdicts.iter().flatten().count();
            let certain = verdicts.iter().flatten().filter(|is_certain| **is_certain).count();
            if possible == 0 {
                let reasons = verdicts.into_iter().filter_map(Result::err).take(3).map(|failure| failure.to_string());
                return fail(format!(
                    "it fits no alternative of the schema's `{keyword}`: {}",
                    Vec::from_iter(reasons).join("; ")
                ));
            }
            if keyword == "oneOf" && certain > 1 {
                return fail(format!("it fits {certain} alternatives of the schema's `oneOf`, and may fit only one"));
            }
            is_certain &= certain > 0 && (keyword == "anyOf" || possible == 1);
        }
        match schema.get("not").map(|forbidden| self.value(forbidden, value)) {
            Some(Ok(true)) => return fail("it is what the schema's `not` forbids"),
            Some(Ok(false)) => is_certain = false,
            _ => {}
        }
        match schema.get("if").map(|condition| self.in_place(condition, value, evaluated)) {
            Some(Ok(true)) => is_certain &= self.in_place(&schema["then"], value, evaluated)?,
            Some(Err(_)) => is_certain &= self.in_place(&schema["else"], value, evaluated)?,
            Some(Ok(false)) => (evaluated.are_all, is_certain) = (true, false),
            None => {}
        }
        Ok(is_certain)
    }

    fn items(&mut self, schema: &Value, whole: &Node, items: &[Node]) -> Verdict {
        within(schema, ["minItems", "maxItems"], items.len(), items.len(), "items")?;
        let mut is_certain = schema["uniqueItems"] != true;
        if !is_certain && let Some(message) = collection::refusal(&Rule::Unique(&[]), whole) {
            return fail(message);
        }
        for (position, item) in items.iter().enumerate() {
            is_certain &= self.part(schema["prefixItems"].get(position).unwrap_or(&schema["items"]), position, item)?;
        }
        if let Some(wanted) = schema.get("contains") {
            let verdicts = Vec::from_iter(items.iter().filter_map(|item| self.value(wanted, item).ok()));
            let certain = verdicts.iter().filter(|is_certain| **is_certain).count();
            if verdicts.is_empty() && schema.get("minContains").is_none() {
                return fail("no item is what the schema's `contains` asks for");
            }
            within(schema, ["minContains", "maxContains"], certain, verdicts.len(), "items that fit `contains`")?;
            is_certain &= certain == verdicts.len();
        }
        Ok(is_certain)
    }

    fn object<'a>(
        &mut self,
        schema: &Value,
        whole: &'a Node,
        entries: &BTreeMap<&'a str, &'a Node>,
        evaluated: &mut Evaluated<'a>,
    ) -> Verdict {
        let set = entries.values().filter(|item| !item.is_absent()).count();
        within(schema, ["minProperties", "maxProperties"], set, entries.len(), "keys")?;
        let mut is_certain = set == entries.len();
        is_certain &= has_all(&schema["required"], whole, entries)?;
        for (key, item) in entries {
            match schema["dependentSchemas"].get(key) {
                Some(names @ Value::Array(_)) => is_certain &= has_all(names, &Node::Null, entries)?,
                Some(dependent) => is_certain &= self.in_place(dependent, whole, evaluated)?,
                None => {}
            }
            is_certain &= self.part(&schema["propertyNames"], key, &Node::text(key))?;
            let (mut schemas, mut may_match) = (Vec::from_iter(schema["properties"].get(key)), false);
            for patterned in list(&schema["patternProperties"]) {
                match self.matches(&patterned[0], key) {
                    Some(true) => schemas.push(&patterned[1]),
                    Some(false) => {}
                    None => (may_match, is_certain) = (true, false),
                }
            }
            if schemas.is_empty() && !may_match {
                schemas.extend(schema.get("additionalProperties"));
            }
            if may_match || !schemas.is_empty() {
                evaluated.keys.insert(key);
            }
            for index in schemas {
                is_certain &= self.part(index, key, item)?;
            }
        }
        Ok(is_certain)
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if !self.path.is_empty() {
            write!(formatter, "at {:?}, ", Vec::from_iter(self.path.iter().rev().map(String::as_str)).join("."))?;
        }
        formatter.write_str(&self.message)
    }
}

/// Whether `entries` has each of `names`. A member that has a default may be left out, since its reader may fill it in.
fn has_all(names: &Value, whole: &Node, entries: &BTreeMap<&str, &Node>) -> Verdict {
    let members = if let Node::Body(body) = whole { body.members } else { &[] };
    let mut is_certain = true;
    for name in list(names).filter_map(Value::as_str).filter(|name| !entries.contains_key(name)) {
        let may_be_left_out =
            member::find(members, name).is_some_and(|it| it.presence != Presence::Required && it.is_nullable());
        if !may_be_left_out {
            return fail(format!("the schema needs the key {name:?}"));
        }
        is_certain = false;
    }
    Ok(is_certain)
}

/// Fails if a count, which lies between `fewest` and `most`, is outside the bounds under these two keywords.
fn within(schema: &Value, keywords: [&str; 2], fewest: usize, most: usize, what: &str) -> Verdict {
    match keywords.map(|keyword| schema[keyword].as_f64()) {
        [Some(least), _] if (most as f64) < least => fail(format!("the schema takes at least {least} {what}")),
        [_, Some(limit)] if fewest as f64 > limit => fail(format!("the schema takes at most {limit} {what}")),
        _ => Ok(true),
    }
}

/// The JSON type of `value`, or `None` for a token.
fn json_type(value: &Node) -> Option<&'static str> {
    match (value, value.form()) {
        (Node::Null, _) => Some("null"),
        (Node::Bool(_), _) => Some("boolean"),
        (Node::Number(_), _) => Some("number"),
        (Node::Text(_), _) => Some("string"),
        (_, Some(Form::List)) => Some("array"),
        (Node::Body(_), _) | (_, Some(Form::Object)) => Some("object"),
        _ => None,
    }
}

/// The entries of an object, unless a token decides which keys it has.
fn entries(object: &Node) -> Option<BTreeMap<&str, &Node>> {
    let mut entries = BTreeMap::new();
    let Node::Body(body) = object else {
        for [key, item] in object.entries()? {
            entries.insert(key.as_text()?, item);
        }
        return Some(entries);
    };
    // A document's constant members are not among its entries, so such a document has keys that cannot be listed here.
    let has_constants = body.members.iter().any(|member| terrabind_untyped::tree::document::constant(member).is_some());
    let is_chosen = |item: &Node| !item.is_set() || matches!(item.form(), Some(Form::Conditional));
    if has_constants || !terrabind_untyped::tree::document::is_document(body.members) || body.values().any(is_chosen) {
        return None;
    }
    entries.extend(body.entries().iter().map(|entry| (entry.key.name(), &entry.value)));
    Some(entries)
}

/// Whether `value` equals `other`. `None` if that is in doubt.
fn equals(value: &Node, other: &Value) -> Option<bool> {
    let all = |answers: Vec<Option<bool>>| {
        if answers.contains(&Some(false)) { Some(false) } else { answers.into_iter().try_fold(true, |_, it| it) }
    };
    match (value, other) {
        (Node::Null, Value::Null) => Some(true),
        (Node::Bool(own), Value::Bool(flag)) => Some(own == flag),
        (Node::Number(digits), Value::Number(number)) => Some(digits.parse().ok() == number.as_f64()),
        (Node::Text(own), Value::String(text)) => Some(**own == **text),
        (_, Value::Array(others)) if json_type(value) == Some("array") => {
            let items = value.items()?;
            all(items
                .iter()
                .zip(others)
                .map(|(a, b)| equals(a, b))
                .chain([Some(items.len() == others.len())])
                .collect())
        }
        (_, Value::Object(others)) if json_type(value) == Some("object") => {
            let entries = entries(value)?;
            let answers = entries.iter().map(|(key, item)| others.get(*key).map_or(Some(false), |it| equals(item, it)));
            all(answers.chain([Some(entries.len() == others.len())]).collect())
        }
        _ => json_type(value).map(|_| false),
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
