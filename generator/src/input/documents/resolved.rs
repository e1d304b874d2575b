//! What a schema allows, with its references and combinations worked out. It may allow more than the schema, never less.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum JsonType {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

/// By default it allows anything.
#[derive(Clone, Default)]
pub struct ResolvedSchema {
    pub types: Option<BTreeSet<JsonType>>,
    pub values: Option<Vec<Value>>,
    pub range: Bounds,
    pub length: Bounds,
    pub item_count: Bounds,
    pub pattern: Option<String>,
    pub items: Option<Box<ResolvedSchema>>,
    pub properties: BTreeMap<String, ResolvedSchema>,
    pub required: BTreeSet<String>,
    pub others: Others,
    pub description: String,
    pub default: Option<Value>,
    pub is_deprecated: bool,
    pub is_embedded_resource: bool,
    /// The schema is `false`.
    pub is_refused: bool,
    /// Only one alternative has this property, and another allows anything there.
    pub is_tentative: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub least: Option<f64>,
    pub most: Option<f64>,
}

/// The keys of an object that are not among its properties.
#[derive(Clone, Default)]
pub enum Others {
    #[default]
    Unstated,
    Refused,
    Allowed(Box<ResolvedSchema>),
}

impl JsonType {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(_) => Self::Bool,
            Value::Number(_) => Self::Number,
            Value::String(_) => Self::String,
            Value::Array(_) => Self::Array,
            Value::Object(_) => Self::Object,
        }
    }
}

impl ResolvedSchema {
    /// Those that it states, or else those that its other keywords are about.
    pub fn likely_types(&self) -> Option<BTreeSet<JsonType>> {
        let is_object = self.properties.values().any(|it| !it.is_tentative)
            || matches!(self.others, Others::Allowed(ref it) if it.types.is_some());
        let listed = self.values.as_ref().map(|values| values.iter().map(JsonType::of).collect());
        let implied = is_object.then_some(JsonType::Object).or(self.items.as_ref().map(|_| JsonType::Array));
        self.types.clone().or(listed).or(implied.map(|only| BTreeSet::from([only])))
    }

    /// The only type besides null, if there is just one.
    pub fn single_type(&self) -> Option<JsonType> {
        let mut types = self.likely_types()?.into_iter().filter(|it| *it != JsonType::Null);
        types.next().filter(|_| types.next().is_none())
    }

    /// What both allow. The descriptions of `self` win.
    pub fn and(mut self, other: Self) -> Self {
        if self.is_tentative != other.is_tentative {
            let (firm, tentative) = if self.is_tentative { (other, self) } else { (self, other) };
            // `"a": true` beside the alternatives only says that the key is allowed.
            return if firm.likely_types().is_some() { firm } else { tentative };
        }
        for (name, theirs) in other.properties {
            let both = match self.properties.remove(&name) {
                Some(ours) => ours.and(theirs),
                None => theirs,
            };
            self.properties.insert(name, both);
        }
        Self {
            types: combined(self.types, other.types, |a, b| &a & &b),
            values: combined(self.values, other.values, |a, b| a.into_iter().filter(|it| b.contains(it)).collect()),
            range: self.range.and(other.range),
            length: self.length.and(other.length),
            item_count: self.item_count.and(other.item_count),
            pattern: self.pattern.or(other.pattern),
            items: combined(self.items, other.items, |a, b| Box::new(a.and(*b))),
            required: &self.required | &other.required,
            others: match (self.others, other.others) {
                (Others::Refused, _) | (_, Others::Refused) => Others::Refused,
                (Others::Allowed(a), Others::Allowed(b)) => Others::Allowed(Box::new(a.and(*b))),
                (Others::Unstated, only) | (only, Others::Unstated) => only,
            },
            description: if self.description.is_empty() { other.description } else { self.description },
            default: self.default.or(other.default),
            is_deprecated: self.is_deprecated || other.is_deprecated,
            is_embedded_resource: self.is_embedded_resource || other.is_embedded_resource,
            is_refused: self.is_refused || other.is_refused,
            ..self
        }
    }

    /// What either allows.
    pub fn or(mut self, mut other: Self) -> Self {
        let (ours, theirs) = (self.likely_types(), other.likely_types());
        let is_only_null =
            |types: &Option<BTreeSet<_>>| types.as_ref().is_some_and(|it| it.iter().all(|it| *it == JsonType::Null));
        let types = ours.as_ref().zip(theirs.as_ref()).map(|(a, b)| a | b);
        match (is_only_null(&ours), is_only_null(&theirs)) {
            (true, _) if other.is_refused => return self,
            (true, _) => return Self { types, ..other },
            (_, true) => return Self { types, ..self },
            _ => {}
        }
        let mut properties = BTreeMap::new();
        for name in BTreeSet::from_iter(self.properties.keys().chain(other.properties.keys()).cloned()) {
            let either = match (self.properties.remove(&name), other.properties.remove(&name)) {
                (Some(a), Some(b)) => a.or(b),
                (Some(only), _) if matches!(other.others, Others::Refused) => only,
                (_, Some(only)) if matches!(self.others, Others::Refused) => only,
                (a, b) => a.or(b).unwrap_or_default().tentative(),
            };
            properties.insert(name, either);
        }
        Self {
            types,
            values: self.values.zip(other.values).map(|(a, b)| [a, b].concat()),
            range: self.range.or(other.range),
            length: self.length.or(other.length),
            item_count: self.item_count.or(other.item_count),
            pattern: self.pattern.filter(|pattern| other.pattern.as_ref() == Some(pattern)),
            items: self.items.zip(other.items).map(|(a, b)| Box::new(a.or(*b))),
            properties,
            required: &self.required & &other.required,
            others: match (self.others, other.others) {
                (Others::Refused, only) | (only, Others::Refused) => only,
                (Others::Allowed(a), Others::Allowed(b)) => Others::Allowed(Box::new(a.or(*b))),
                _ => Others::Unstated,
            },
            description: if self.description.is_empty() { other.description } else { self.description },
            default: self.default.or(other.default),
            is_deprecated: self.is_deprecated && other.is_deprecated,
            is_embedded_resource: self.is_embedded_resource && other.is_embedded_resource,
            is_tentative: self.is_tentative || other.is_tentative,
            is_refused: false,
        }
    }

    /// With its types and descriptions, and none of its demands.
    pub fn tentative(self) -> Self {
        Self { is_tentative: true, ..self.loosened() }
    }

    fn loosened(self) -> Self {
        let others = match self.others.clone() {
            Others::Allowed(item) => Others::Allowed(Box::new(item.loosened())),
            others => others,
        };
        Self {
            types: self.likely_types(),
            items: self.items.map(|item| Box::new(item.loosened())),
            properties: self.properties.into_iter().map(|(name, it)| (name, it.loosened())).collect(),
            others,
            description: self.description,
            default: self.default,
            ..Self::default()
        }
    }
}

impl Bounds {
    fn and(self, other: Self) -> Self {
        Self { least: combined(self.least, other.least, f64::max), most: combined(self.most, other.most, f64::min) }
    }

    fn or(self, other: Self) -> Self {
        Self {
            least: self.least.zip(other.least).map(|(a, b)| a.min(b)),
            most: self.most.zip(other.most).map(|(a, b)| a.max(b)),
        }
    }
}

fn combined<T>(a: Option<T>, b: Option<T>, both: impl FnOnce(T, T) -> T) -> Option<T> {
    match (a, b) {
        (Some(a), Some(b)) => Some(both(a, b)),
        (a, b) => a.or(b),
    }
}
