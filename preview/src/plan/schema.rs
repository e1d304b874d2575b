//! What a provider makes of the configuration of an instance: it converts each argument, and sets the rest itself.

use std::collections::BTreeMap;
use std::sync::Arc;

use terrabind::__preview::tree::document;
use terrabind::__preview::tree::layers::{Collection, Layers};
use terrabind::__preview::tree::member::{Member, Members, Nesting, Presence, Primitive};
use terrabind_hcl::value::{Data, Key, Marks, Part, Pending, Stop, Type, Unknown, Value};

use crate::nodes::{part, unconverted};

pub struct Conformer<'a> {
    address: &'a Arc<str>,
    /// Set if a plan will not know the attributes that only the provider sets.
    pending: Option<Pending>,
    path: Vec<Step>,
    /// The mistakes found so far, each with its path. A number in a path is a position in a list.
    pub mistakes: Vec<(Vec<String>, String)>,
}

enum Step {
    Name(&'static str),
    Position(usize),
}

impl<'a> Conformer<'a> {
    pub fn new(address: &'a Arc<str>, pending: Option<Pending>) -> Self {
        Self { address, pending, path: Vec::new(), mistakes: Vec::new() }
    }

    /// The value of an instance whose type has the table `members`.
    pub fn instance(&mut self, configured: &Value, members: Members) -> Value {
        if !document::is_document(members) {
            return self.object(configured, members, true);
        }
        // The server fills in a document, but keeps what is set.
        let mut attributes = given_entries(configured);
        let object = attributes.get(document::MANIFEST).map(open_ended);
        attributes.extend(object.map(|object| ("object".into(), object)));
        self.partly(attributes)
    }

    /// The value of an instance whose type has no table here. Any of its arguments may be sensitive.
    pub fn untyped_instance(&self, configured: &Value) -> Value {
        let mut attributes = given_entries(configured);
        attributes.values_mut().for_each(|value| *value = value.converted_blindly());
        let id = || Unknown::attribute(Type::Open, self.address, self.pending).into();
        attributes.entry("id".into()).or_insert_with(id);
        self.partly(attributes).marked(Marks::HIDDEN)
    }

    fn refuse(&mut self, message: String) {
        let path = self.path.iter().map(|step| match step {
            Step::Name(name) => (*name).to_owned(),
            Step::Position(position) => position.to_string(),
        });
        self.mistakes.push((path.collect(), message));
    }

    fn partly(&self, attributes: BTreeMap<Key, Value>) -> Value {
        let mut instance = Unknown::partly(Type::Open, Part::Attributes(attributes));
        instance.origin = Some(self.address.clone());
        instance.into()
    }

    fn object(&mut self, configured: &Value, members: Members, checks_presence: bool) -> Value {
        let given = |name: &str| match &configured.data {
            Data::Entries(entries) => entries.get(name).cloned(),
            _ => configured.unmarked().attribute(&name.into()).ok(),
        };
        // An override can set an argument that the table lacks, so all that is configured is kept.
        let mut all = configured.as_entries().map(|entries| BTreeMap::clone(entries)).unwrap_or_default();
        for row in members.iter() {
            self.path.push(Step::Name(row.name));
            let given = given(row.name);
            if checks_presence && row.presence == Presence::Required && given.as_ref().is_some_and(Value::is_null) {
                self.refuse("this argument is required, but it is null".to_owned());
            }
            let value = match given.filter(|given| !given.is_null()) {
                Some(given) => self.member(&given, row),
                None => self.left_out(row),
            };
            all.insert(row.name.into(), value.marked(if row.sensitive { Marks::SENSITIVE } else { Marks::NONE }));
            self.path.pop();
        }
        Value::object(all).marked(configured.marks)
    }

    fn left_out(&self, row: &Member) -> Value {
        let ty = type_of(row, row.layers);
        if row.presence != Presence::Computed && !row.is_defaulted {
            return Unknown::unset(ty).into();
        }
        // Only a plain top-level attribute is taken to be unknown until apply. Providers do know many flags,
        // collections and defaults in the plan, such as the records that a certificate needs.
        let is_plain = self.path.len() == 1 && row.layers == Layers::NONE && row.nesting == Nesting::Plain;
        let is_pending =
            is_plain && row.primitive != Primitive::Bool && (row.presence == Presence::Computed || row.name == "id");
        Unknown::attribute(ty, self.address, if is_pending { self.pending } else { None }).into()
    }

    fn member(&mut self, given: &Value, row: &Member) -> Value {
        if row.nesting != Nesting::Block {
            let value = self.nested(given, row, row.layers);
            // A write-only argument is null to whatever reads it.
            let is_write_only = row.name.ends_with("_wo") && row.nesting == Nesting::Plain;
            return if is_write_only { Value::unknown(value.ty()).marked(value.marks) } else { value };
        }
        let Some(blocks) = given.as_items() else {
            // In JSON, one block is an object.
            let is_one =
                given.as_entries().is_some() && matches!(row.layers.outer(), Some(Collection::List | Collection::Set));
            return self.nested(&if is_one { Value::tuple([given.clone()]) } else { given.clone() }, row, row.layers);
        };
        let most = if row.layers == Layers::NONE { 1 } else { row.max_items as usize };
        let is_counted = matches!(row.layers.outer(), None | Some(Collection::List));
        if (is_counted && most > 0 && blocks.len() > most) || (blocks.len() as u64) < row.min_items {
            let bound = if blocks.len() > most && most > 0 {
                format!("at most {most}")
            } else {
                format!("at least {}", row.min_items)
            };
            self.refuse(format!("it takes {bound} of these blocks"));
        }
        match blocks.first() {
            None => self.left_out(row),
            Some(only) if row.layers == Layers::NONE => self.nested(&only.clone().marked(given.marks), row, row.layers),
            _ => self.nested(given, row, row.layers),
        }
    }

    /// Converts a member's value, or a part of it. `layers` are the collections that are still around the member's
    /// innermost values.
    fn nested(&mut self, given: &Value, row: &Member, layers: Layers) -> Value {
        let ty = type_of(row, layers);
        if matches!(row.nesting, Nesting::Plain | Nesting::Tuple) {
            return match given.convert(&wanted_type(row, layers)) {
                Ok(converted) => converted,
                Err(stop) => {
                    if let Stop::Invalid(message) = stop {
                        self.refuse(message);
                    }
                    Value::unknown(ty).marked(given.all_marks())
                }
            };
        }
        let value = if layers.outer() == Some(Collection::Set) { unconverted(given) } else { given.clone() };
        let conformed = match (&value.data, layers.outer()) {
            (Data::Null(_), _) => Value::null(ty),
            (Data::Entries(_), None) => self.object(&value, row.members(), row.nesting == Nesting::Block),
            (Data::Unknown(_), None) if matches!(part(&value), Some(Part::Attributes(_))) => {
                self.object(&value, row.members(), false)
            }
            (Data::Entries(entries), Some(Collection::Map)) => Value::map(
                Type::Open,
                entries.iter().map(|(key, item)| (key.clone(), self.nested(item, row, layers.inner()))),
            ),
            (Data::Items(items), Some(Collection::List)) => Value::list(Type::Open, self.items(items, row, layers)),
            (Data::Items(items), Some(Collection::Set)) => {
                Value::set(Type::Open, self.items(items, row, layers)).unwrap_or(Value::unknown(ty))
            }
            (Data::Bool(_) | Data::Number(_) | Data::Text(_), outer) => {
                let wanted = if outer.is_some() { "a collection" } else { "an object" };
                self.refuse(format!("{wanted} is needed, but this is {}", value.ty().noun()));
                Value::unknown(ty)
            }
            _ => Value::unknown(ty).marked(value.all_marks()),
        };
        conformed.marked(value.marks)
    }

    fn items(&mut self, items: &[Value], row: &Member, layers: Layers) -> Vec<Value> {
        let mut conformed = Vec::new();
        for (position, item) in items.iter().enumerate() {
            self.path.push(Step::Position(position));
            conformed.push(self.nested(item, row, layers.inner()));
            self.path.pop();
        }
        conformed
    }
}

fn given_entries(configured: &Value) -> BTreeMap<Key, Value> {
    let entries = configured.as_entries().into_iter().flat_map(|entries| entries.iter());
    entries.filter(|(_, value)| !value.is_null()).map(|(name, value)| (name.clone(), value.clone())).collect()
}

/// The value with each object in it made partly unknown, so that it may have further keys.
fn open_ended(value: &Value) -> Value {
    let Some(entries) = value.as_entries() else {
        return value
            .as_items()
            .map_or(value.clone(), |items| Value::tuple(items.iter().map(open_ended)).marked(value.marks));
    };
    let attributes = entries.iter().map(|(key, value)| (key.clone(), open_ended(value)));
    Value::from(Unknown::partly(Type::Open, Part::Attributes(attributes.collect()))).marked(value.marks)
}

fn wanted_type(row: &Member, layers: Layers) -> Type {
    match (layers.outer(), row.primitive) {
        (Some(Collection::List), _) => Type::list(wanted_type(row, layers.inner())),
        (Some(Collection::Set), _) => Type::set(wanted_type(row, layers.inner())),
        (Some(Collection::Map), _) => Type::map(wanted_type(row, layers.inner())),
        _ if row.nesting != Nesting::Plain => Type::Open,
        (None, Primitive::String) => Type::String,
        (None, Primitive::Number) => Type::Number,
        (None, Primitive::Bool) => Type::Bool,
        (None, Primitive::Dynamic) => Type::Dynamic,
    }
}

/// What is certain of the type of a member's value.
fn type_of(row: &Member, layers: Layers) -> Type {
    wanted_type(row, layers).opened()
}
