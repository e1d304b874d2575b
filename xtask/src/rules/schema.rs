//! As much of a provider's schema as it takes to write a setting.

use std::collections::BTreeMap;

use serde_json::{Value, json};

/// By `p_thing` or `data.p_thing`.
pub type Schema = BTreeMap<String, Members>;

pub type Members = BTreeMap<String, Member>;

pub struct Member {
    pub is_required: bool,
    /// `list`, `set` or `map`, from the outside in. A list of at most one block has none.
    pub layers: Vec<String>,
    pub leaf: Leaf,
}

pub enum Leaf {
    /// `string`, `number`, `bool` or `dynamic`.
    Scalar(String),
    Object(Members),
}

impl Member {
    /// The member's value with `leaf` as its only item.
    pub fn around(&self, leaf: Value) -> Value {
        self.layers
            .iter()
            .rev()
            .fold(leaf, |item, layer| if layer == "map" { json!({ "k": item }) } else { json!([item]) })
    }
}

/// `values` with some literal of the right type in place of each token.
pub fn without_tokens(members: &Members, values: &Value) -> Value {
    let entry = |(name, value): (&String, &Value)| Some((name.clone(), known(members.get(name)?, 0, value)));
    entries(values).filter_map(entry).collect()
}

/// `value` lies within `depth` of the member's layers.
fn known(member: &Member, depth: usize, value: &Value) -> Value {
    let within = |item| known(member, depth + 1, item);
    match (value, member.layers.get(depth).map(String::as_str), &member.leaf) {
        (Value::Array(items), ..) => items.iter().map(within).collect(),
        (Value::Object(_), None, Leaf::Object(inner)) => without_tokens(inner, value),
        (Value::Object(entries), ..) => entries.iter().map(|(key, item)| (key.clone(), within(item))).collect(),
        (Value::String(text), layer, leaf) if text.contains("${") => match (layer, leaf) {
            (_, Leaf::Object(_)) => Value::Null,
            (Some("map"), _) => json!({ "k": within(value) }),
            (Some(_), _) => json!([within(value)]),
            (None, Leaf::Scalar(scalar)) if scalar == "bool" => json!(true),
            (None, Leaf::Scalar(_)) => json!("1"),
        },
        _ => value.clone(),
    }
}

pub fn read(dump: &Value) -> Schema {
    let provider = entries(&dump["provider_schemas"]).next().map_or(&Value::Null, |(_, provider)| provider);
    let of_kind = |(prefix, section): (&'static str, &str)| {
        entries(&provider[section]).map(move |(name, schema)| (format!("{prefix}{name}"), block(&schema["block"])))
    };
    [("", "resource_schemas"), ("data.", "data_source_schemas")].into_iter().flat_map(of_kind).collect()
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn block(json: &Value) -> Members {
    let attributes = entries(&json["attributes"]).filter(|(_, it)| it["required"] == true || it["optional"] == true);
    let attributes = attributes.map(|(name, it)| match it.get("nested_type") {
        Some(nested) => (name.clone(), nesting(nested, nested, it["required"] == true)),
        None => (name.clone(), typed(&it["type"], it["required"] == true)),
    });
    let blocks = entries(&json["block_types"]);
    attributes
        .chain(blocks.map(|(name, it)| (name.clone(), nesting(it, &it["block"], it["min_items"].as_u64() > Some(0)))))
        .collect()
}

fn nesting(json: &Value, inner: &Value, is_required: bool) -> Member {
    let mode =
        json["nesting_mode"].as_str().filter(|mode| !["single", "group"].contains(mode) && json["max_items"] != 1);
    Member { is_required, layers: mode.map(str::to_owned).into_iter().collect(), leaf: Leaf::Object(block(inner)) }
}

fn typed(json: &Value, is_required: bool) -> Member {
    let leaf = match (json.as_str(), json[0].as_str()) {
        (Some(scalar), _) => Leaf::Scalar(scalar.to_owned()),
        (_, Some("object")) => {
            Leaf::Object(entries(&json[1]).map(|(name, it)| (name.clone(), typed(it, false))).collect())
        }
        (_, Some(layer @ ("list" | "set" | "map"))) => {
            let mut member = typed(&json[1], is_required);
            member.layers.insert(0, layer.to_owned());
            return member;
        }
        _ => Leaf::Scalar("dynamic".to_owned()),
    };
    Member { is_required, layers: Vec::new(), leaf }
}
