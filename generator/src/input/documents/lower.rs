//! Resolved schemas, reduced to shapes and members. What the model cannot hold is dynamic, at that member alone.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::references::References;
use super::resolved::{JsonType, Others, ResolvedSchema};
use super::resource;
use super::schema::Reader;
use crate::model::rule::{Rule, sorted};
use crate::model::{
    About, Head, Kind, Layer, Leaf, MAX_LAYERS, MAX_LEVELS, Member, Notation, Origin, Presence, Provider, Role, Root,
    Scalar, Shapes, Type,
};

/// A longer default is left to the schema.
const MAX_QUOTED_DEFAULT: usize = 80;

/// The setter for the keys that a schema does not name.
const OTHER_KEYS: &str = "extra_key";

pub struct Lowered {
    pub model: Provider,
    pub notes: BTreeSet<String>,
    /// How many members the schemas have, and how many of them are dynamic.
    pub members: usize,
    pub dynamic: usize,
}

pub struct Lowering {
    pub(super) lowered: Lowered,
    is_all_optional: bool,
    /// Kubernetes drops the keys that a schema does not name, where JSON Schema allows them.
    pub(super) prunes: bool,
    level: usize,
}

pub type Result<T> = std::result::Result<T, String>;

impl Lowering {
    pub fn new(is_all_optional: bool) -> Self {
        let model = Provider { origin: Origin::Documents, roots: Vec::new(), shapes: Shapes::default() };
        Self {
            lowered: Lowered { model, notes: BTreeSet::new(), members: 0, dynamic: 0 },
            is_all_optional,
            prunes: false,
            level: 0,
        }
    }

    pub fn finish(mut self) -> Lowered {
        self.lowered.model.roots.sort_by_key(|root| (root.head.kind, root.head.group_version.clone()));
        self.lowered
    }

    /// The root of a JSON Schema.
    pub fn value(&mut self, name: &str, files: &BTreeMap<String, Value>) -> Result<()> {
        let mut resolved = self.resolved(files.get("").unwrap_or(&Value::Null), References::new(files))?;
        let description = resolved.description.clone();
        loop {
            resolved = match (resolved.single_type(), &resolved.items, &resolved.others) {
                (Some(JsonType::Array), Some(item), _) => *item.clone(),
                (Some(JsonType::Object), _, Others::Allowed(item))
                    if resolved.properties.is_empty() && !item.properties.is_empty() =>
                {
                    *item.clone()
                }
                (Some(JsonType::Object) | None, ..) => break,
                _ => {
                    return Err(
                        "it describes no object, so there is nothing to build. Write such a value with `value!`."
                            .into(),
                    );
                }
            };
            self.lowered
                .notes
                .insert("The schema describes a collection, and the builder makes one of its items.".to_owned());
        }
        let members = self.members(resolved)?;
        self.root(
            Head::new(Kind::Value, name.to_owned(), name.to_owned(), About { description, ..About::default() }),
            members,
            None,
        );
        Ok(())
    }

    pub(super) fn resolved<'a>(&mut self, schema: &'a Value, references: References<'a>) -> Result<ResolvedSchema> {
        let mut reader = Reader::new(references);
        let resolved = reader.read_top(schema)?;
        self.lowered.notes.append(&mut reader.notes);
        Ok(resolved)
    }

    pub(super) fn root(&mut self, head: Head, members: Vec<Member>, identity: Option<Member>) {
        let head = Head { has_facts: true, ..head };
        self.lowered.model.roots.push(Root {
            head,
            members: in_order(members),
            identity,
            signature: None,
            outputs: Vec::new(),
        });
    }

    pub(super) fn shape(&mut self, notation: Notation, members: Vec<Member>) -> Leaf {
        Leaf::Shape(notation, self.lowered.model.shapes.push(in_order(members)))
    }

    /// Of an object, with the one that stands for all other keys.
    pub(super) fn members(&mut self, mut object: ResolvedSchema) -> Result<Vec<Member>> {
        if self.level == MAX_LEVELS {
            return Err(format!("its objects are nested deeper than {MAX_LEVELS} levels, the limit"));
        }
        let is_open = self.is_open(&object);
        for name in object.required.iter().filter(|_| is_open) {
            object.properties.entry(name.clone()).or_default();
        }
        object.properties.retain(|_, property| !property.is_refused);
        let mut other_keys = other_keys(is_open);
        while object.properties.contains_key(&other_keys.wire_name) {
            other_keys.wire_name.push_str("_x");
        }
        self.level += 1;
        let member = |(name, property)| self.member(object.required.contains(&name), name, property);
        let members = object.properties.into_iter().map(member).chain([Ok(other_keys)]).collect();
        self.level -= 1;
        members
    }

    fn is_open(&self, object: &ResolvedSchema) -> bool {
        matches!(object.others, Others::Allowed(_)) || matches!(object.others, Others::Unstated) && !self.prunes
    }

    fn member(&mut self, is_listed: bool, name: String, mut resolved: ResolvedSchema) -> Result<Member> {
        // A required setter could not take the null.
        let is_nullable = resolved.likely_types().is_some_and(|types| types.contains(&JsonType::Null));
        let is_required = is_listed && resolved.default.is_none() && !is_nullable && !self.is_all_optional;
        let default = resolved
            .default
            .as_ref()
            .map(Value::to_string)
            .filter(|it| it.len() <= MAX_QUOTED_DEFAULT && !it.contains('`'));
        let default = default.map(|text| format!("The default is `{text}`.")).unwrap_or_default();
        let description = format!("{}\n\n{default}", resolved.description.trim_end()).trim().to_owned();
        let about = About { description, deprecation: resolved.is_deprecated.then(String::new), ..About::default() };
        let count = |bound: Option<f64>| {
            bound.filter(|_| resolved.single_type() == Some(JsonType::Array)).unwrap_or(0.0) as u32
        };
        // A list of at most one would pass for its item, until the bound is raised.
        let (min_items, max_items) =
            (count(resolved.item_count.least), count(resolved.item_count.most.filter(|most| *most > 1.0)));

        let mut layers = Vec::new();
        let leaf = loop {
            let (layer, item) = match (resolved.single_type(), &mut resolved) {
                (Some(JsonType::Array | JsonType::Object), _) if layers.len() == MAX_LAYERS => {
                    break Leaf::Scalar(Scalar::Dynamic);
                }
                (Some(JsonType::Array), array) => (Layer::List, array.items.take().unwrap_or_default()),
                (Some(JsonType::Object), ResolvedSchema { properties, others: Others::Allowed(item), .. })
                    if properties.is_empty() && item.likely_types().is_some() =>
                {
                    (Layer::Map, std::mem::take(item))
                }
                (Some(JsonType::Object), _) => break self.object(std::mem::take(&mut resolved))?,
                (Some(JsonType::String), _) => break Leaf::Scalar(Scalar::String),
                (Some(JsonType::Number), _) => break Leaf::Scalar(Scalar::Number),
                (Some(JsonType::Bool), _) => break Leaf::Scalar(Scalar::Bool),
                _ => break Leaf::Scalar(Scalar::Dynamic),
            };
            layers.push(layer);
            resolved = *item;
        };
        self.lowered.members += 1;
        self.lowered.dynamic += usize::from(leaf == Leaf::Scalar(Scalar::Dynamic));
        let presence = if is_required { Presence::Required } else { Presence::Optional };
        Ok(Member {
            about,
            rules: rules(leaf, &resolved),
            ..Member::new(name, Type { layers, leaf, min_items, max_items }, presence)
        })
    }

    fn object(&mut self, mut object: ResolvedSchema) -> Result<Leaf> {
        if object.properties.is_empty() && (self.is_open(&object) || object.is_embedded_resource) {
            return Ok(Leaf::Scalar(Scalar::Dynamic));
        }
        if object.is_embedded_resource {
            resource::embed(&mut object);
        }
        let members = self.members(object)?;
        Ok(self.shape(Notation::Nested, members))
    }
}

pub fn other_keys(is_open: bool) -> Member {
    let (ty, presence) = (scalar(Scalar::Dynamic), if is_open { Presence::Optional } else { Presence::Computed });
    Member { role: Role::OtherKeys, is_write_only: true, ..Member::new(OTHER_KEYS.to_owned(), ty, presence) }
}

pub fn scalar(scalar: Scalar) -> Type {
    Type::unbounded(Vec::new(), Leaf::Scalar(scalar))
}

fn in_order(mut members: Vec<Member>) -> Vec<Member> {
    members.sort_by(|a, b| a.wire_name.cmp(&b.wire_name));
    members
}

fn rules(leaf: Leaf, ResolvedSchema { values, range, length, pattern, .. }: &ResolvedSchema) -> Vec<Rule> {
    let listed = values.iter().flatten().filter(|value| !value.is_null());
    let rules = match leaf {
        Leaf::Scalar(Scalar::String) => {
            // A bare `1.0` or `true` in YAML has lost its spelling, so such a list says nothing for certain.
            let texts = listed.map(|value| value.as_str().map(str::to_owned)).collect::<Option<Vec<_>>>();
            let texts = texts.filter(|texts| !texts.is_empty()).map(sorted);
            let (least, most) =
                (length.least.unwrap_or(0.0) as u32, length.most.map(|most| most as u32).filter(|it| *it > 0));
            let refuses_empty = least > 0 || texts.as_ref().is_some_and(|texts| !texts.iter().any(String::is_empty));
            let length = (texts.is_none() && (least > 1 || most.is_some())).then_some(Rule::Length(least, most));
            vec![
                texts.map(Rule::Values),
                length,
                pattern.clone().map(Rule::Pattern),
                refuses_empty.then_some(Rule::NotEmpty),
            ]
        }
        Leaf::Scalar(Scalar::Number) => {
            let numbers = listed.map(Value::as_f64).collect::<Option<Vec<_>>>().filter(|numbers| !numbers.is_empty());
            vec![
                numbers.map(sorted).map(Rule::Numbers),
                range.least.or(range.most).map(|_| Rule::Range(range.least, range.most)),
            ]
        }
        _ => Vec::new(),
    };
    rules.into_iter().flatten().collect()
}
