//! The keywords of JSON Schema, drafts 4 to 2020-12, and those that Kubernetes adds.

use std::collections::BTreeSet;

use serde_json::Value;

use super::references::{Base, Lookup, References, id_of};
use super::resolved::{Bounds, JsonType, Others, ResolvedSchema};

/// With every reference written out. A few lines that refer to each other can stand for billions.
const MAX_SCHEMAS: usize = 500_000;

const MAX_DEPTH: usize = 256;

pub struct Reader<'a> {
    references: References<'a>,
    /// The schemas that are being read, outermost first.
    trail: Vec<&'a Value>,
    count: usize,
    /// The references that were not followed.
    pub notes: BTreeSet<String>,
}

type Result<T> = std::result::Result<T, String>;

impl<'a> Reader<'a> {
    pub fn new(references: References<'a>) -> Self {
        Self { references, trail: Vec::new(), count: 0, notes: BTreeSet::new() }
    }

    pub fn read_top(&mut self, top: &'a Value) -> Result<ResolvedSchema> {
        self.read(top, Base { file: "", top, resource: top })
    }

    fn read(&mut self, schema: &'a Value, mut base: Base<'a>) -> Result<ResolvedSchema> {
        self.count += 1;
        if self.count > MAX_SCHEMAS {
            return Err(format!("with its references written out, it has more than {MAX_SCHEMAS} parts, the limit"));
        } else if self.trail.len() == MAX_DEPTH {
            return Err(format!("with its references written out, it is more than {MAX_DEPTH} levels deep, the limit"));
        } else if *schema == false {
            return Ok(ResolvedSchema { types: Some(BTreeSet::new()), is_refused: true, ..ResolvedSchema::default() });
        } else if self.trail.iter().any(|outer| std::ptr::eq(*outer, schema)) {
            return Ok(ResolvedSchema::default());
        }
        if id_of(schema).is_some_and(|id| !id.starts_with('#')) {
            base.resource = schema;
        }
        self.trail.push(schema);
        let resolved = self.combined(schema, base);
        self.trail.pop();
        resolved
    }

    fn combined(&mut self, schema: &'a Value, base: Base<'a>) -> Result<ResolvedSchema> {
        let mut resolved = annotations(schema);
        if let Some(reference) = schema["$ref"].as_str() {
            resolved = resolved.and(self.follow(reference, base)?);
            // Before 2019, nothing beside a reference counts.
            if base.top["$schema"].as_str().is_some_and(|draft| draft.contains("draft-0")) {
                return Ok(resolved);
            }
        }
        resolved = resolved.and(self.own(schema, base)?);
        for part in list(&schema["allOf"]) {
            resolved = resolved.and(self.read(part, base)?);
        }
        for keyword in ["anyOf", "oneOf"] {
            let branches = list(&schema[keyword]).map(|branch| self.read(branch, base)).collect::<Result<Vec<_>>>()?;
            resolved = branches.into_iter().reduce(ResolvedSchema::or).into_iter().fold(resolved, ResolvedSchema::and);
        }
        // What holds only on a condition still tells which keys there are.
        let dependent = ["dependentSchemas", "dependencies"].iter().flat_map(|keyword| entries(&schema[keyword]));
        for part in [&schema["then"], &schema["else"]]
            .into_iter()
            .chain(dependent.map(|(_, it)| it))
            .filter(|it| it.is_object())
        {
            for (name, property) in self.read(part, base)?.properties {
                match resolved.properties.remove(&name) {
                    Some(known) if known.is_tentative => {
                        resolved.properties.insert(name, known.or(property).tentative())
                    }
                    known => resolved.properties.insert(name, known.unwrap_or_else(|| property.tentative())),
                };
            }
        }
        Ok(resolved)
    }

    fn follow(&mut self, reference: &str, base: Base<'a>) -> Result<ResolvedSchema> {
        let note = match self.references.find(reference, base) {
            Lookup::Found(schema, base) => return self.read(schema, base),
            Lookup::NoFile(file) => {
                return Err(format!("it refers to {file:?}, which is not beside it. Put it there."));
            }
            Lookup::Remote => format!("{:?} is not fetched", reference.split('#').next().unwrap_or_default()),
            Lookup::Dangling => format!("{reference:?} leads nowhere"),
        };
        self.notes.insert(format!("The reference {note}, so any value fits there."));
        Ok(ResolvedSchema::default())
    }

    fn own(&mut self, schema: &'a Value, base: Base<'a>) -> Result<ResolvedSchema> {
        let bounds = |least: &str, most: &str| Bounds { least: schema[least].as_f64(), most: schema[most].as_f64() };
        let is_tuple = schema["items"].is_array() || schema.get("prefixItems").is_some();
        let items = schema
            .get("items")
            .map(|items| if is_tuple { Ok(ResolvedSchema::default()) } else { self.read(items, base) });
        let properties = entries(&schema["properties"]).map(|(name, it)| Ok((name.clone(), self.read(it, base)?)));
        let properties = properties.collect::<Result<_>>()?;
        Ok(ResolvedSchema {
            types: types(schema),
            values: schema.get("const").map(|only| vec![only.clone()]).or_else(|| schema["enum"].as_array().cloned()),
            range: range(schema),
            length: bounds("minLength", "maxLength"),
            item_count: bounds("minItems", "maxItems"),
            pattern: schema["pattern"].as_str().map(str::to_owned),
            items: items.transpose()?.map(Box::new),
            properties,
            required: list(&schema["required"]).filter_map(Value::as_str).map(str::to_owned).collect(),
            others: self.others(schema, base)?,
            is_embedded_resource: schema["x-kubernetes-embedded-resource"] == true,
            ..ResolvedSchema::default()
        })
    }

    fn others(&mut self, schema: &'a Value, base: Base<'a>) -> Result<Others> {
        let additional = schema.get("additionalProperties").or(schema.get("unevaluatedProperties"));
        let patterned = entries(&schema["patternProperties"]).map(|(_, it)| self.read(it, base));
        let mut allowed = patterned.collect::<Result<Vec<_>>>()?;
        match additional {
            Some(Value::Bool(false)) if allowed.is_empty() => return Ok(Others::Refused),
            Some(Value::Bool(false)) => {}
            Some(schema) => allowed.push(self.read(schema, base)?),
            None if schema["x-kubernetes-preserve-unknown-fields"] == true => allowed.push(ResolvedSchema::default()),
            // A key that matches no pattern is held to nothing.
            None => {
                allowed =
                    allowed.into_iter().map(|it| ResolvedSchema { is_tentative: false, ..it.tentative() }).collect()
            }
        }
        Ok(allowed
            .into_iter()
            .reduce(ResolvedSchema::or)
            .map_or(Others::Unstated, |item| Others::Allowed(Box::new(item))))
    }
}

fn annotations(schema: &Value) -> ResolvedSchema {
    ResolvedSchema {
        description: schema["description"].as_str().or(schema["title"].as_str()).unwrap_or_default().to_owned(),
        default: schema.get("default").cloned(),
        is_deprecated: schema["deprecated"] == true,
        ..ResolvedSchema::default()
    }
}

fn types(schema: &Value) -> Option<BTreeSet<JsonType>> {
    if schema["x-kubernetes-int-or-string"] == true || schema["format"] == "int-or-string" {
        return Some([JsonType::Number, JsonType::String].into());
    }
    let named = |name: &Value| match name.as_str()? {
        "null" => Some(JsonType::Null),
        "boolean" => Some(JsonType::Bool),
        "integer" | "number" => Some(JsonType::Number),
        "string" => Some(JsonType::String),
        "array" => Some(JsonType::Array),
        "object" => Some(JsonType::Object),
        _ => None,
    };
    let stated = schema.get("type")?;
    let stated = stated.as_array().map_or(std::slice::from_ref(stated), Vec::as_slice).iter().map(named);
    stated.chain((schema["nullable"] == true).then_some(Some(JsonType::Null))).collect()
}

/// An exclusive bound of a number that may have a fraction counts as inclusive.
fn range(schema: &Value) -> Bounds {
    let step = if schema["type"] == "integer" { 1.0 } else { 0.0 };
    let bound = |inclusive: &str, exclusive: &str, step: f64| {
        let past = |bound: f64| if bound.fract() == 0.0 { bound + step } else { bound };
        match &schema[exclusive] {
            Value::Bool(true) => schema[inclusive].as_f64().map(past),
            number => number.as_f64().map(past).or(schema[inclusive].as_f64()),
        }
    };
    Bounds { least: bound("minimum", "exclusiveMinimum", step), most: bound("maximum", "exclusiveMaximum", -step) }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
