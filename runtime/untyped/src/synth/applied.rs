//! Writes an object as the API server will give it back.
//!
//! `kubernetes_manifest` fails if the server's answer differs from what it sent, and plans a change for ever if it sent
//! a null. So nulls and the zero values that the server drops are left out, and quantities get the server's spelling.

use super::lower::Lowering;
use crate::Kind;
use crate::tree::body::{Body, Entry, Key};
use crate::tree::document::constant;
use crate::tree::layers::{Collection, Layers};
use crate::tree::member::{self, Member, Presence, Primitive};
use crate::tree::node::{Form, Node};
use crate::tree::operators::{equals, is_null, not};
use crate::tree::quantity::Quantity;
use crate::tree::repeat::Loop;
use crate::tree::rule::{Format, Rule};

/// How many locals a value is followed through.
const MAX_LOCALS: u8 = 8;

/// The functions whose result may be null.
const MAY_GIVE_NULL: [&str; 11] =
    ["tostring", "tonumber", "tobool", "tolist", "tomap", "toset", "try", "lookup", "one", "element", "sensitive"];

/// Moves a Secret's `stringData` into its `data`, as the server does, and marks the data sensitive.
pub fn conceal_secrets(object: &mut Body) {
    let is_secret = |name| object.members.iter().any(|member| member.name == name && member.sensitive);
    if !is_secret("data") {
        return;
    }
    let (encoded, plain) = (Key::of(object.members, "data"), Key::of(object.members, "stringData"));
    let is_given = |value: &&Node| !value.is_absent() && value.entries().is_none_or(|entries| !entries.is_empty());
    let mut maps = Vec::from_iter(object.get("data").filter(is_given).cloned());
    if let Some(texts) = object.get("stringData").filter(is_given) {
        let each = Loop::over_entries(Node::call("merge", [Node::object([]), texts.clone()]));
        let (key, text) = (each.key_variable.clone(), each.value_variable.clone());
        let condition = not(is_null(text.clone()));
        maps.push(Loop { key, value: Node::call("base64encode", [text]), condition, ..each }.into_node());
    }
    object.remove(&plain);
    object.remove(&encoded);
    if !maps.is_empty() {
        object.set(encoded, Node::call("sensitive", [Node::call("merge", maps)]), object.site);
    }
}

/// The `computed_fields` for a kind of object in which the server adds to more than the object's own labels and
/// annotations. Unset for any other kind.
pub fn computed_fields(object: &Body) -> Node {
    let fixed = |name| member::find(object.members, name).and_then(constant).unwrap_or_default();
    if (fixed("apiVersion").as_text(), fixed("kind").as_text()) != (Some("batch/v1"), Some("Job")) {
        return Node::Unset;
    }
    Node::list(["metadata.annotations", "metadata.labels", "spec.template.metadata.labels"].map(Node::text))
}

impl Lowering<'_> {
    /// The entry's value, which is unset wherever the server would not give it back.
    pub(super) fn as_stored(&mut self, entry: &Entry) -> Node {
        let member = entry.key.member;
        let value = if member.format() == Some(Format::Quantity) { respelt(&entry.value) } else { entry.value.clone() };
        self.without_absent(member, value)
    }

    fn without_absent(&mut self, member: &Member, value: Node) -> Node {
        let zero = member.rules.iter().any(|rule| matches!(rule, Rule::OmitsZero)).then(|| match member.primitive {
            Primitive::Number => Node::integer(0),
            Primitive::Bool => Node::Bool(false),
            _ => Node::text(""),
        });
        let layer = member.value_layers().outer();
        match (&value, value.form(), value.parts()) {
            _ if value.is_absent() => Node::Unset,
            _ if member.presence == Presence::Required => value,
            (Node::Bool(false), ..) if zero.is_some() => Node::Unset,
            (Node::Number(digits), ..) if zero.is_some() && &**digits == "0" => Node::Unset,
            (Node::Text(text), ..) if zero.is_some() && text.is_empty() => Node::Unset,
            (_, Some(Form::List | Form::Object), []) if zero.is_some() => Node::Unset,
            (_, Some(Form::Object), _) if layer == Some(Collection::Map) => self.without_null_values(member, value),
            (_, None | Some(Form::List | Form::Object | Form::Template), _) => value,
            (_, Some(Form::Conditional), [condition, then, otherwise])
                if !then.is_set() || !otherwise.is_set() || self.is_known_in_plan(condition) =>
            {
                let [then, otherwise] = [then, otherwise].map(|it| self.without_absent(member, it.clone()));
                Node::conditional(condition.clone(), then, otherwise)
            }
            _ => self.unless_absent(value, zero, layer.is_some()),
        }
    }

    /// Has the engine leave out a token that turns out to be null, or to be `zero`.
    fn unless_absent(&mut self, value: Node, zero: Option<Node>, is_collection: bool) -> Node {
        // A loop is as long as its collection, which may be known though its items are not.
        let judged = match Loop::of(&value) {
            Some(each) if !each.condition.is_set() => each.collection,
            _ => value.clone(),
        };
        if zero.is_none() && !may_be_null(&value) || !self.is_known_in_plan(&judged) {
            return value;
        }
        let is_sensitive = self.sensitivity.of(&judged);
        let mut is_absent = match zero {
            None => is_null(judged),
            Some(_) if is_collection => {
                equals(Node::call("try", [Node::call("length", [judged]), Node::integer(0)]), Node::integer(0))
            }
            Some(zero) => Node::conditional(is_null(judged.clone()), Node::Bool(true), equals(judged, zero)),
        };
        if is_sensitive {
            // Remove the condition's sensitive mark, which would otherwise spread to the whole object around the value.
            is_absent = Node::call("nonsensitive", [Node::call("sensitive", [is_absent])]);
        }
        Node::conditional(is_absent, Node::Unset, value)
    }

    fn without_null_values(&mut self, member: &Member, map: Node) -> Node {
        let entries = map.entries().unwrap_or_default().iter().filter(|[_, value]| !value.is_absent());
        let kept = Node::object(entries.map(|[key, value]| (key.clone(), value.clone())));
        if kept.parts().is_empty() && !map.parts().is_empty() {
            return self.without_absent(member, kept);
        }
        let is_of_scalars = member.value_layers().inner() == Layers::NONE && member.members().is_empty();
        if !is_of_scalars || !kept.parts().iter().any(may_be_null) || !self.is_known_in_plan(&kept) {
            return kept;
        }
        let each = Loop::over_entries(kept);
        let (key, condition) = (each.key_variable.clone(), not(is_null(each.value_variable.clone())));
        self.without_absent(member, Loop { key, condition, ..each }.into_node())
    }

    /// Whether the value depends only on variables, and so is known during the plan. A condition on any other value
    /// could make the object around it unknown during the plan, and an unknown name makes the engine replace the
    /// object.
    fn is_known_in_plan(&self, value: &Node) -> bool {
        if !self.needs_only_variables(value, 0) {
            return false;
        }
        if !Node::descendants([value]).any(|node| matches!(node.form(), Some(Form::Variable(_)))) {
            return true;
        }
        let Some(body) = self.element.map(|index| &self.stack.declarations[index].body) else { return false };
        let in_loops = Node::descendants(body.values()).filter_map(Loop::of).map(|each| each.collection);
        in_loops.chain(body.meta("for_each").cloned()).all(|collection| self.needs_only_variables(&collection, 0))
    }

    fn needs_only_variables(&self, value: &Node, locals: u8) -> bool {
        Node::descendants([value]).all(|node| match node.form() {
            Some(Form::Raw(_)) => false,
            Some(Form::Call(function)) => !["timestamp", "uuid", "bcrypt"].contains(&&*function.name),
            Some(Form::Element(id)) => self.stack.declaration(id).is_some_and(|element| match element.kind {
                Kind::Variable => true,
                Kind::Local if locals < MAX_LOCALS && element.overrides.is_empty() => {
                    element.body.values().all(|value| self.needs_only_variables(value, locals + 1))
                }
                _ => false,
            }),
            _ => true,
        })
    }
}

fn may_be_null(value: &Node) -> bool {
    match value.form() {
        Some(Form::Call(function)) => MAY_GIVE_NULL.contains(&&*function.name),
        None
        | Some(Form::List | Form::Object | Form::Template | Form::For { .. } | Form::Binary(_) | Form::Unary(_)) => {
            false
        }
        Some(_) => true,
    }
}

/// Rewrites the literal quantities in `value` in the spelling that the server gives back.
fn respelt(value: &Node) -> Node {
    match (value, value.form(), value.parts()) {
        (Node::Text(text), ..) => match Quantity::parse(text).and_then(|quantity| quantity.canonical()) {
            Some(canonical) => Node::text(&canonical),
            None => value.clone(),
        },
        (_, Some(Form::List), items) => Node::list(items.iter().map(respelt)),
        (_, Some(Form::Object), parts) => {
            Node::object(parts.as_chunks().0.iter().map(|[key, item]| (key.clone(), respelt(item))))
        }
        (_, Some(Form::Conditional), [condition, then, otherwise]) => {
            Node::conditional(condition.clone(), respelt(then), respelt(otherwise))
        }
        _ => value.clone(),
    }
}
