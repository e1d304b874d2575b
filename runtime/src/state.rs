//! Typed reads of what was deployed.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use serde_json::Value;
use terrabind_untyped::stack::declaration::{Declaration, Repetition};
use terrabind_untyped::tree::node::{ElementId, Node, StackId};

use crate::expr::evaluate;
use crate::expr::token::is_long_integer;
use crate::{Error, IntoValue, Kind, Reference, Result, Stack, Type};

/// The deployed values of a stack, read through the same getters that configure it.
///
/// No value ever appears in an error or in `Debug`, since state holds secrets in clear text.
///
/// ```
/// use terrabind::prelude::*;
///
/// let mut stack = Stack::new("example");
/// stack.output("port", 8080);
///
/// // What `terraform show -json` prints after an apply.
/// let shown = r#"{"format_version": "1.0", "values": {"outputs": {"port": {"value": 8080}}}}"#;
/// let state = State::from_json(&stack, shown)?;
/// assert_eq!(state.output::<Number>("port")?, Some(8080.into()));
/// # terrabind::Result::Ok(())
/// ```
#[derive(Clone)]
pub struct State {
    stack: Arc<StackId>,
    elements: Vec<Known>,
    addresses: Vec<String>,
    outputs: HashMap<String, Node>,
}

/// A value, or why the state has none.
type Known = std::result::Result<Node, String>;

const REMEDY: &str = "pass what `terraform show -json` or `tofu show -json` prints for the state";

impl State {
    /// Reads what `terraform show -json` or `tofu show -json` printed for the state of `stack`.
    #[track_caller]
    pub fn from_json(stack: &Stack, show_json: impl AsRef<str>) -> Result<Self> {
        let shown = match parse(show_json.as_ref().trim_start_matches('\u{feff}')) {
            Ok(shown) => shown,
            Err(message) => return Err(Error::here(stack.data.subject(), format_args!("{message}; {REMEDY}"))),
        };
        let mut instances: HashMap<_, Vec<_>> = HashMap::new();
        let resources = shown["values"]["root_module"]["resources"].as_array().into_iter().flatten();
        for resource in resources.filter(|resource| resource.get("deposed_key").is_none()) {
            instances.entry(["mode", "type", "name"].map(|key| resource[key].as_str())).or_default().push(resource);
        }
        let outputs = shown["values"]["outputs"].as_object().into_iter().flatten();
        let mut state = Self {
            stack: stack.data.id.clone(),
            elements: stack.data.declarations.iter().map(|declaration| deployed(declaration, &instances)).collect(),
            addresses: stack.data.declarations.iter().map(Declaration::address).collect(),
            outputs: outputs.map(|(name, output)| (name.clone(), exact(&output["value"]))).collect(),
        };
        for (index, local) in stack.data.declarations.iter().enumerate().filter(|(_, it)| it.kind == Kind::Local) {
            state.elements[index] =
                evaluate::evaluate(local.body.get("value").unwrap_or(&Node::Unset), &|id| state.element(id));
        }
        Ok(state)
    }

    /// The deployed value of a getter's result, of a whole element, or of a `map` or `template!` that is built from
    /// those.
    ///
    /// The result is `None` if the value is null, or if the element or item does not exist. An object is read as JSON.
    #[track_caller]
    pub fn get<R: Reference>(&self, reference: &R) -> Result<Option<R::Value>> {
        let node = reference.node();
        let own = node.origin().filter(|id| Arc::ptr_eq(&id.stack, &self.stack));
        let subject = own.and_then(|id| self.addresses.get(id.index)).unwrap_or(&self.stack.name);
        self.read::<R>(&node, subject)
    }

    /// The value of the output `name`, as the type that `T` names. It is `None` if it is null or not in the state.
    #[track_caller]
    pub fn output<T: Type>(&self, name: &str) -> Result<Option<<T::Reference as Reference>::Value>> {
        self.read::<T::Reference>(self.outputs.get(name).unwrap_or(&Node::Null), &format!("output.{name}"))
    }

    #[track_caller]
    fn read<R: Reference>(&self, node: &Node, subject: &str) -> Result<Option<R::Value>> {
        match evaluate::read::<R>(node, &|id| self.element(id)) {
            Ok(value) => Ok(value),
            Err(message) => Err(Error::here(subject, message)),
        }
    }

    fn element(&self, id: &ElementId) -> Known {
        if !Arc::ptr_eq(&id.stack, &self.stack) {
            return Err(format!("this token belongs to another stack, {:?}", id.stack.name));
        }
        self.elements.get(id.index).cloned().unwrap_or_else(|| Err("it was declared after the state was read".into()))
    }
}

/// The prefix of a string that stands for a long integer, which `serde_json` would round if it parsed it as a number.
const INTEGER: &str = "\0terrabind integer ";

fn with_integers_as_text(json: &str) -> String {
    let (mut out, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(start) = rest.find(|c: char| c == '"' || c == '-' || c.is_ascii_digit()) {
        let (before, from) = rest.split_at(start);
        let mut is_escaped = true;
        let length = if from.starts_with('"') {
            let closes = |c| {
                let closes = c == '"' && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
                closes
            };
            from.find(closes).map(|at| at + 1)
        } else {
            from.find(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c))
        };
        let (token, after) = from.split_at(length.unwrap_or(from.len()));
        out.push_str(before);
        if is_long_integer(token) {
            out += &Value::from(format!("{INTEGER}{token}")).to_string()
        } else {
            out += token
        }
        rest = after;
    }
    out + rest
}

fn exact(value: &Value) -> Node {
    match value {
        Value::String(text) => text.strip_prefix(INTEGER).map_or_else(|| text.node(), Node::integer),
        Value::Array(items) => Node::list(items.iter().map(exact)),
        Value::Object(entries) => Node::object(entries.iter().map(|(key, value)| (key.node(), exact(value)))),
        other => other.node(),
    }
}

fn parse(text: &str) -> std::result::Result<Value, String> {
    let shown: Value =
        serde_json::from_str(&with_integers_as_text(text)).map_err(|error| format!("this is not JSON: {error}"))?;
    let has = |key| shown.get(key).is_some();
    match shown["format_version"].as_str().and_then(|version| version.split('.').next()) {
        None if has("lineage") => Err("this is a state file".into()),
        None => Err("this JSON has no `format_version`".into()),
        Some(_) if has("planned_values") => Err("this is a plan".into()),
        Some(_) if has("provider_schemas") => Err("this is a provider schema".into()),
        Some("0" | "1") => Ok(shown),
        Some(major) => Err(format!("format {major} is newer than this release of terrabind")),
    }
}

fn deployed(element: &Declaration, instances: &HashMap<[Option<&str>; 3], Vec<&Value>>) -> Known {
    let mode = match element.kind {
        Kind::Resource => "managed",
        Kind::Data => "data",
        _ => return Err(format!("the state does not hold {}", element.address())),
    };
    let name = element.name();
    let instances = instances.get(&[Some(mode), element.type_name, Some(name)]).map_or(&[][..], Vec::as_slice);
    let values = |instance: &&Value| exact(&instance["values"]);
    Ok(match element.repetition {
        Repetition::Once => instances.iter().find(|instance| instance["index"].is_null()).map_or(Node::Null, values),
        Repetition::Count { .. } => {
            let numbered = instances.iter().filter_map(|instance| Some((instance["index"].as_u64()?, instance)));
            let by_index: HashMap<_, _> = numbered.collect();
            // A partial apply leaves gaps. The bound keeps a damaged index from taking all memory.
            let length = by_index.keys().filter(|index| **index < 1 << 20).max().map_or(0, |last| last + 1);
            Node::list((0..length).map(|index| by_index.get(&index).copied().map_or(Node::Null, values)))
        }
        Repetition::ForEach { .. } => Node::object(
            instances.iter().filter_map(|instance| Some((Node::text(instance["index"].as_str()?), values(instance)))),
        ),
    })
}

impl fmt::Debug for State {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("State").field("stack", &self.stack.name).finish_non_exhaustive()
    }
}
