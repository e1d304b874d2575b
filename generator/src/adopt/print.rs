//! The objects as HCL, for a plan or for the converter. No secret is part of the text.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;
use terrabind_hcl::Span;
use terrabind_hcl::tree::Expr;

use super::arguments::{Argument, Choices};
use super::naming::first_free;
use super::object::{Object, joined, json_in};
use super::references::{References, Usage, looks_generated};
use super::secrets::{NamedBy, Secrets, is_named_as_secret, label};
use super::surroundings::Surroundings;
use crate::model::ident::snake_case;
use crate::model::{Layer, Leaf, Notation, Scalar};

/// An expression that fits any type, and whose value is unknown during a plan.
const UNKNOWN: &str = "jsondecode(timestamp())";

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Plan,
    Program,
}

const PRINTED_SECRET: &str = "an import's id holds a secret, and the engine prints that id in every plan and apply \
    until the import is done. Apply where the output stays private, not in CI. Afterwards delete the import and its \
    variable";

#[derive(Default)]
pub struct Printed {
    pub text: String,
    /// The object and the argument that each line of `text` belongs to. The variable blocks at the end have no entries.
    pub lines: Vec<Line>,
    pub variables: Vec<Variable>,
    pub notes: BTreeSet<String>,
}

#[derive(Clone, Default)]
pub struct Line {
    pub object: usize,
    pub is_in_probe: bool,
    /// The path of the argument on this line. Empty if the line belongs to no argument.
    pub path: String,
}

pub struct Variable {
    pub name: String,
    pub description: String,
    /// Null if the provider does not read it.
    pub value: Value,
}

pub struct Printer<'a> {
    objects: &'a [Object<'a>],
    secrets: &'a Secrets,
    stack: &'a Surroundings,
    references: References<'a>,
    purpose: Purpose,
    /// A description of each object that a stack manages, by the object's id or ARN.
    managed: HashMap<&'a str, String>,
    current: Line,
    /// The paths that the current probe leaves out, one in each instance.
    probed: BTreeSet<String>,
    /// The blocks of the variables.
    declarations: Vec<String>,
    printed: Printed,
}

/// The address of the resource that [`Printer::probe`] writes.
pub fn probe_address(object: &Object) -> String {
    format!("{}.terrabind_probe_{}", object.wanted.type_name, object.name)
}

impl<'a> Printer<'a> {
    pub fn new(
        objects: &'a [Object<'a>],
        secrets: &'a Secrets,
        stack: &'a Surroundings,
        references: References<'a>,
        purpose: Purpose,
    ) -> Self {
        let mut managed = HashMap::new();
        for holdings in stack.all_holdings().filter(|it| purpose == Purpose::Program && it.other_workspace.is_none()) {
            for object in &holdings.objects {
                let ids = ["id", "arn"].into_iter().filter_map(|name| object.attributes[name].as_str());
                for id in ids.filter(|id| looks_generated(id)) {
                    managed.entry(id).or_insert_with(|| format!("{} of {}", object.address, stack.describe(holdings)));
                }
            }
        }
        let (current, probed, declarations, printed) = Default::default();
        Self { objects, secrets, stack, references, purpose, managed, current, probed, declarations, printed }
    }

    /// Writes an object's resource, with a `meta_argument` if there is one, and its import.
    pub fn resource(&mut self, index: usize, choices: &Choices, meta_argument: Option<&str>) {
        let object = &self.objects[index];
        self.current = Line { object: index, ..Line::default() };
        self.block(&object.address(), meta_argument, choices);
        let key = match &object.wanted.key {
            Value::Object(identity) => object_of(identity.iter().map(|(name, part)| (&**name, self.key(name, part)))),
            id => self.key("id", id),
        };
        let (address, name) = (object.address(), object.wanted.key_argument());
        ["import {", &format!("to = {address}"), &format!("{name} = {key}"), "}"]
            .iter()
            .for_each(|line| self.line("", line));
    }

    /// Writes a probe: a resource with an instance for each optional argument. Each instance would create the object
    /// with that one argument left out.
    ///
    /// An instance's key is not known while the engine validates, so an instance that is refused stops no other
    /// instance.
    pub fn probe(&mut self, index: usize, choices: &Choices) {
        let object = &self.objects[index];
        let arguments = choices.arguments(object);
        let optional =
            Argument::flattened(&arguments).into_iter().filter(|it| it.bodies.is_none() && !it.member.is_required());
        self.probed = optional.map(|argument| argument.path.clone()).collect();
        self.current = Line { object: index, is_in_probe: true, path: String::new() };
        let paths = list_of(self.probed.iter().map(|path| quoted(path)));
        self.block(&probe_address(object), Some(&format!("for_each = toset({paths})")), choices);
        self.probed.clear();
    }

    pub fn finish(mut self) -> Printed {
        self.printed.text += &String::from_iter(self.declarations.drain(..));
        self.printed
    }

    fn block(&mut self, address: &str, meta_argument: Option<&str>, choices: &Choices) {
        let object = &self.objects[self.current.object];
        self.line("", &format!("resource \"{}\" {{", address.replace('.', "\" \"")));
        let provider = object.schema.provider_argument();
        meta_argument.into_iter().chain(provider.as_deref()).for_each(|line| self.line("", line));
        self.body(&choices.arguments(object), choices);
        self.line("", "}");
    }

    fn line(&mut self, path: &str, text: &str) {
        self.printed.text.extend([text, "\n"]);
        self.printed.lines.push(Line { path: path.to_owned(), ..self.current.clone() });
    }

    fn body(&mut self, arguments: &[Argument], choices: &Choices) {
        for argument in arguments {
            let (path, name) = (&argument.path, &argument.member.wire_name);
            let Some(bodies) = argument.bodies.as_ref().filter(|_| argument.member.ty.is_block()) else {
                let value = self.argument(argument, choices);
                self.line(path, &format!("{name} = {value}"));
                continue;
            };
            for (key, body) in bodies {
                self.line(path, &format!("{name} {} {{", key.map(quoted).unwrap_or_default()));
                self.body(body, choices);
                self.line(path, "}");
            }
        }
    }

    fn argument(&mut self, argument: &Argument, choices: &Choices) -> String {
        let (Argument { member, path, parent, .. }, value) = (argument, argument.value());
        let (schema, name) = (self.objects[self.current.object].schema, member.wire_name.as_str());
        let usage = Usage { object: self.current.object, member, path, parent };
        let expression = if let Some(bodies) = &argument.bodies {
            self.nested(argument, bodies, choices)
        } else if schema.is_sensitive(member) || member.is_write_only || value.is_null() {
            let leaf = match member.ty.leaf {
                Leaf::Scalar(scalar) => scalar_type(scalar),
                Leaf::Shape(..) => "any",
            };
            let constraint = member
                .ty
                .layers
                .iter()
                .rev()
                .fold(leaf.to_owned(), |item, layer| format!("{}({item})", layer_type(*layer)));
            self.variable(name, path, value, &constraint, schema.is_sensitive(member) || member.is_write_only)
        } else {
            self.entry(parent, name, NamedBy::Provider, usage, !choices.verbatim.contains(path))
        };
        if self.probed.contains(path) {
            format!("each.key == {} ? null : {expression}", quoted(path))
        } else {
            expression
        }
    }

    /// The value of an attribute that holds objects.
    fn nested(&mut self, argument: &Argument, bodies: &[(Option<&str>, Vec<Argument>)], choices: &Choices) -> String {
        let (ty, schema) = (&argument.member.ty, self.objects[self.current.object].schema);
        // A plain object type needs every key.
        let is_object = matches!(ty.leaf, Leaf::Shape(Notation::Object, _));
        let all_keys = if is_object { schema.fields_of(argument.member).unwrap_or_default() } else { &[] };
        let mut objects = Vec::new();
        for (key, body) in bodies {
            let mut entries = Vec::from_iter(body.iter().map(|it| (&*it.member.wire_name, self.argument(it, choices))));
            let unset = all_keys
                .iter()
                .map(|it| &*it.member.wire_name)
                .filter(|name| body.iter().all(|it| it.member.wire_name != *name));
            entries.extend(unset.map(|name| (name, "null".to_owned())));
            objects.push((key.unwrap_or_default(), object_of(entries.into_iter())));
        }
        match ty.layers[..] {
            [] => objects.pop().map_or("null".to_owned(), |(_, object)| object),
            [Layer::Map] => object_of(objects.into_iter()),
            _ => list_of(objects.into_iter().map(|(_, object)| object)),
        }
    }

    /// The expression for `parent[key]`. With `decodes`, a JSON text is written as a value.
    fn entry(&mut self, parent: &Value, key: &str, named_by: NamedBy, usage: Usage, decodes: bool) -> String {
        let (value, name) = (&parent[key], label(parent, key).unwrap_or(key));
        if !is_named_as_secret(parent, key, named_by) {
            return self.value(value, name, usage, decodes);
        }
        match value.as_str().and_then(|text| self.references.find(text, usage)) {
            Some((reference, "")) => reference,
            _ => {
                let constraint = match value {
                    Value::String(_) => "string",
                    Value::Number(_) => "number",
                    _ => "map(string)",
                };
                self.variable(name, usage.path, value, constraint, true)
            }
        }
    }

    fn value(&mut self, value: &Value, name: &str, usage: Usage, decodes: bool) -> String {
        match value {
            Value::String(text) => match json_in(text).filter(|_| decodes) {
                Some(json) => format!("jsonencode({})", self.value(&json, name, usage, false)),
                None if self.secrets.is_in(text) => self.variable(name, usage.path, value, "string", true),
                None => self.text(text, usage),
            },
            Value::Array(items) => list_of(items.iter().map(|item| self.value(item, name, usage, decodes))),
            Value::Object(entries) => object_of(entries.keys().map(|key| {
                let path = &joined(usage.path, key);
                (key.as_str(), self.entry(value, key, NamedBy::User, Usage { path, parent: value, ..usage }, decodes))
            })),
            _ => literal(value),
        }
    }

    fn text(&mut self, text: &str, usage: Usage) -> String {
        match self.references.find(text, usage) {
            Some((reference, "")) => return reference,
            Some((reference, rest)) => return format!("\"${{{reference}}}{}", &quoted(rest)[1..]),
            None => {}
        }
        if let Some(other) = self.managed.get(text) {
            let (path, address) = (usage.path, self.objects[usage.object].address());
            self.printed
                .notes
                .insert(format!("{path} of {address} names {other}. Use its handle in place of the text"));
        }
        quoted(text)
    }

    /// Returns the expression for an import's id, or for a part of its identity. A secret becomes a variable within
    /// `nonsensitive`, since the engines refuse a sensitive value there.
    fn key(&mut self, name: &str, value: &Value) -> String {
        if value.as_str().is_some_and(|text| self.secrets.is_or_holds_one(text)) {
            let name = format!("import_{name}");
            self.printed.notes.insert(PRINTED_SECRET.to_owned());
            return format!("nonsensitive({})", self.variable(&name, &name.replace('_', " "), value, "string", true));
        }
        literal(value)
    }

    /// Declares a variable for the value that is called `name` and stands at `path`, and returns a reference to it.
    fn variable(&mut self, name: &str, path: &str, value: &Value, constraint: &str, is_sensitive: bool) -> String {
        if value.is_null() && self.purpose == Purpose::Plan {
            return UNKNOWN.to_owned();
        }
        let (object, variables) = (&self.objects[self.current.object], &mut self.printed.variables);
        let name = first_free(&snake_case(&format!("{}_{name}", object.name)), |name| {
            !self.stack.has(&format!("var.{name}")) && variables.iter().all(|other| other.name != name)
        });
        let description = format!("The {path} of {}", object.address());
        let sensitivity = if is_sensitive { "sensitive = true\n" } else { "" };
        self.declarations.push(format!(
            "variable \"{name}\" {{\ntype = {constraint}\ndescription = {}\n{sensitivity}}}\n",
            quoted(&description)
        ));
        variables.push(Variable { name: name.clone(), description, value: value.clone() });
        format!("var.{name}")
    }
}

fn scalar_type(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::String => "string",
        Scalar::Number => "number",
        Scalar::Bool => "bool",
        Scalar::Dynamic => "any",
    }
}

fn layer_type(layer: Layer) -> &'static str {
    match layer {
        Layer::List => "list",
        Layer::Set => "set",
        Layer::Map => "map",
    }
}

/// A value as one line of HCL.
pub fn literal(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(items) => list_of(items.iter().map(literal)),
        Value::Object(entries) => object_of(entries.iter().map(|(key, item)| (key.as_str(), literal(item)))),
        _ => value.to_string(),
    }
}

fn quoted(text: &str) -> String {
    Expr::of_text(text, &Span::of_file(&"".into(), String::new())).to_string()
}

fn list_of(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}

fn object_of<'k>(entries: impl Iterator<Item = (&'k str, String)>) -> String {
    format!("{{ {} }}", Vec::from_iter(entries.map(|(key, value)| format!("{} = {value}", quoted(key)))).join(", "))
}
