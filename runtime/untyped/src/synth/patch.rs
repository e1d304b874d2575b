//! Writes a patch of a Kubernetes object as a `terraform_data`, whose provisioner runs `terrabind apply-patch`.
//!
//! This way the state holds nothing that any provider could delete. A data source beside the `terraform_data` finds the
//! object. The command names its field manager `MANAGER#REVISION#FIELDS`, where `FIELDS` is the number of fields that
//! the manager owns. The revision is the patch's trigger, and stays the same while the manager still owns that many
//! fields. Once the manager has lost a field, the object's `resourceVersion` becomes the next revision, so the patch
//! runs again.

use std::sync::Arc;

use super::outline::Top;
use crate::stack::declaration::{Placement, Repetition};
use crate::stack::grammar;
use crate::tree::body::{Body, Key};
use crate::tree::document::{constant, is_document};
use crate::tree::layers::Layers;
use crate::tree::member::{self, Member, Members, Nesting, Section, optional};
use crate::tree::node::{Form, Node};
use crate::tree::operators::{is_null, not};
use crate::tree::repeat::Loop;
use crate::{Finding, Kind, StackData};

/// The version of the format in which `terrabind apply-patch` gets its input.
const FORMAT: &str = "--format=1";

/// A field manager's name has at most 128 bytes, of which the command's revision and count take up to 30.
const MAX_STACK_NAME: usize = 26;
const MAX_ID: usize = 40;

/// A `terraform_data` whose random id is in each manager's name. Without it, the patches of two states that were made
/// from one program would share a manager, and each would remove the other's fields.
const STATE_MARK: &str = "terrabind_patches";

const TRIGGERS: Members = &[
    optional("manager"),
    optional("revision"),
    optional("force"),
    optional("has_secret"),
    optional("object").holding(Nesting::Nested, &[]),
];
const ARGUMENT: &Member = &optional("triggers_replace").holding(Nesting::Nested, TRIGGERS);

/// A temporary member that holds the manager and the revision until the body is lowered. It is a meta-argument so that
/// the review skips it.
const IDENTITY: &Member = &optional("patch").within(Section::Trailing);

pub fn is_patch(top: &Top) -> bool {
    is_document(top.body.members) && top.labels.first().is_some_and(|type_name| type_name == "terraform_data")
}

/// Adds a provisioner to each patch among `tops`, and a data source that reads its object.
pub fn complete<'a>(tops: &mut Vec<Top<'a>>, stack: &StackData, problems: &mut Vec<Finding>) {
    let patches = Vec::from_iter((0..tops.len()).filter(|index| is_patch(&tops[*index])));
    for &index in &patches {
        let top = &tops[index];
        let Some(settings) = provider_settings(top, tops, stack).filter(|_| !stack.is_module) else {
            let message = "a module cannot hold a patch, which needs the settings of its provider. Declare the patch \
                           in the stack that calls the module.";
            problems.push(Finding::new(top.address(), message, top.body.site));
            continue;
        };
        let of_its_kind = patches.iter().map(|other| &tops[*other]).filter(|it| kind(&it.body) == kind(&top.body));
        let siblings = Node::list(of_its_kind.map(|other| Node::text(&shortened(&other.labels[1], MAX_ID))));
        let (body, source) = completed(top, stack, settings, siblings);
        tops[index].body = Arc::new(body);
        tops.extend(source);
    }
    if let Some(&first) = patches.first() {
        let labels = vec!["terraform_data".to_owned(), STATE_MARK.to_owned()];
        tops.push(Top::new(Kind::Resource.keyword(), labels, Arc::new(Body::new(&[], tops[first].body.site))));
    }
}

/// The body of the `terraform_data`, given the patch's own arguments and its `object`.
pub fn enclosed(mut outer: Body, object: Body, has_secret: bool) -> Body {
    let (site, identity) = (outer.site, outer.meta(IDENTITY.name).cloned().unwrap_or_default());
    let mut triggers = Body::spread(TRIGGERS, identity, site);
    outer.remove(&IDENTITY.into());
    if let Some(force) = outer.entries().iter().find(|entry| !entry.key.member.is_meta()).cloned() {
        triggers.set(Key::of(TRIGGERS, "force"), force.value, force.site);
        outer.remove(&force.key);
    }
    if has_secret {
        triggers.set(Key::of(TRIGGERS, "has_secret"), Node::Bool(true), site);
    }
    triggers.set(Key::of(TRIGGERS, "object"), object.into_node(), site);
    outer.set(ARGUMENT.into(), triggers.into_node(), site);
    outer
}

fn completed<'a>(top: &Top<'a>, stack: &StackData, settings: Node, siblings: Node) -> (Body, Option<Top<'a>>) {
    let (mut body, id, site) = (Body::clone(&top.body), &top.labels[1], top.body.site);
    let instance = match top.repetition {
        Repetition::Once => "",
        Repetition::Count { .. } => "[count.index]",
        Repetition::ForEach { .. } => "[each.key]",
    };
    let (short_stack, short_id) = (shortened(stack.name(), MAX_STACK_NAME), shortened(id, MAX_ID));
    let key = if instance.is_empty() { String::new() } else { format!(", {instance}") };
    let whole_name = format!("[\"{id}\"{key}]");
    let [state, own] = [format!("terraform_data.{STATE_MARK}.id"), format!("sha256(jsonencode({whole_name}))")]
        .map(|text| format!("${{substr({text}, 0, 8)}}"));
    let manager = format!("terrabind/{short_stack}/{short_id}/{state}-{own}");

    // A data source would copy all of a Secret into the state.
    let source = (!body.members.iter().any(|member| member.sensitive)).then(|| source(top));
    let (mut revision, mut uid) = (Node::Unset, Node::Unset);
    if let Some(source) = &source {
        let objects = format!("nonsensitive(sensitive({}{instance}.objects))", source.address());
        let metadata = format!("{objects}[0].metadata");
        uid = raw(format!("try({metadata}.uid, null)"));
        let fields = "length(regexall(\"{}\", jsonencode(entry.fieldsV1)))";
        let is_intact =
            format!("startswith(entry.manager, \"{manager}#\") && endswith(entry.manager, \"#${{{fields}}}\")");
        let recorded =
            format!("[for entry in {metadata}.managedFields : split(\"#\", entry.manager)[1] if {is_intact}][0]");
        let current = raw(format!("try({recorded}, {metadata}.resourceVersion, null)"));
        revision = match sets_a_field(&body) {
            Node::Bool(true) => current,
            Node::Bool(false) => Node::Unset,
            condition => Node::conditional(condition, current, Node::Null),
        };
        let mut lifecycle = Body::new(grammar::LIFECYCLE, site);
        lifecycle.append(Key::of(grammar::LIFECYCLE, "precondition"), Node::list([existence(&body, &objects)]), site);
        body.append(Key::of(grammar::RESOURCE_META, "lifecycle"), lifecycle.into_node(), site);
    }
    let identity = object([("manager", raw(format!("\"{manager}\""))), ("revision", revision)]);
    body.set(IDENTITY.into(), identity, site);
    body.remove(&Key::of(grammar::RESOURCE_META, "provider"));

    // The settings are passed only through the environment, which no plan or state records.
    let context = object([("provider", settings), ("uid", uid), ("siblings", siblings)]);
    let environment = object([
        ("TERRABIND_PATCH", raw("jsonencode(self.triggers_replace)".to_owned())),
        ("TERRABIND_PATCH_CONTEXT", Node::call("jsonencode", [context])),
    ]);
    let arguments = [
        ("interpreter", Node::list(["terrabind", "apply-patch", FORMAT].map(Node::text))),
        ("command", Node::text(&top.address())),
        ("environment", environment),
        ("quiet", Node::Bool(true)),
    ];
    let mut command = Body::new(grammar::PROVISIONER, site);
    for (name, value) in arguments {
        command.set(Key::of(&[], name), value, site);
    }
    // The program's own provisioners run after the patch.
    let key = Key::of(grammar::RESOURCE_META, "provisioner");
    let own = body.meta("provisioner").cloned();
    body.set(key.clone(), Node::list([object([("local-exec", command.into_node())])]), site);
    if let Some(own) = own {
        body.append(key, own, site);
    }
    (body, source)
}

/// The data source that finds the patched object. It lists objects by name with `kubernetes_resources`, since
/// `kubernetes_resource` has no clear error for a missing object.
fn source<'a>(patch: &Top<'a>) -> Top<'a> {
    let (mut body, site) = (Body::new(&[], patch.body.site), patch.body.site);
    for name in ["count", "for_each", "provider", "depends_on"] {
        body.set(Key::of(grammar::RESOURCE_META, name), patch.body.meta(name).cloned().unwrap_or_default(), site);
    }
    let selector = Node::of(Form::Template, [Node::text("metadata.name="), name(&patch.body)]);
    let arguments = [
        ("api_version", fixed(&patch.body, "apiVersion")),
        ("kind", fixed(&patch.body, "kind")),
        ("namespace", in_metadata(&patch.body, "namespace")),
        ("field_selector", selector),
        // Mark the result sensitive. The object may hold secrets, including those of the patch, which `show` would
        // print.
        ("objects", Node::call("sensitive", [Node::Null])),
    ];
    for (name, value) in arguments {
        body.set(Key::of(&[], name), value, site);
    }
    let labels = vec!["kubernetes_resources".to_owned(), format!("patched_by_{}", patch.labels[1])];
    Top { repetition: patch.repetition, ..Top::new(Kind::Data.keyword(), labels, Arc::new(body)) }
}

fn existence(patch: &Body, objects: &str) -> Node {
    let message = [
        Node::text(&format!("The {} \"", kind(patch))),
        name(patch),
        Node::text(
            "\" does not exist, and a patch creates nothing. Check its name and namespace. If this stack creates it, give the patch a `depends_on`.",
        ),
    ];
    let condition = raw(format!("length({objects}) > 0"));
    let arguments = object([("condition", condition), ("error_message", Node::of(Form::Template, message))]);
    Body::spread(grammar::CONDITION, arguments, patch.site).into_node()
}

/// The arguments of the provider's configuration that the patch uses. `None` if a module's caller passes it in.
fn provider_settings(patch: &Top, tops: &[Top], stack: &StackData) -> Option<Node> {
    let chosen = patch.body.meta("provider").cloned().unwrap_or_default();
    let named = chosen.origin().and_then(|id| stack.declaration(id));
    if named.is_some_and(|provider| provider.placement == Placement::Nowhere) {
        return None;
    }
    let alias = match named {
        Some(provider) => provider.name(),
        None => chosen.as_text().and_then(|address| address.split_once('.')).map_or("", |(_, alias)| alias),
    };
    let source = patch.element.and_then(|(_, element)| element.provider).map(|info| info.source);
    let is_meant = |top: &&Top| {
        top.element.is_some_and(|(_, it)| {
            it.kind == Kind::Provider && it.provider.map(|info| info.source) == source && it.name() == alias
        })
    };
    let Some(provider) = tops.iter().find(is_meant) else { return Some(Node::object([])) };
    let arguments = provider.body.entries().iter().filter(|entry| !entry.key.member.is_meta());
    let settings = Node::object(arguments.map(|entry| (Node::text(entry.key.name()), entry.value.clone())));
    let (Repetition::ForEach { key, value }, [_, instance]) = (provider.repetition, chosen.parts()) else {
        return Some(settings);
    };
    let each = Loop {
        key_variable: key.clone(),
        value_variable: value.clone(),
        collection: provider.body.meta("for_each").cloned().unwrap_or_default(),
        key: key.clone(),
        value: settings,
        ..Loop::default()
    };
    Some(each.into_node().key(instance.clone()))
}

/// An expression for whether the patch sets more than its object's name and namespace. If not, the patch owns no field
/// that it could lose.
fn sets_a_field(patch: &Body) -> Node {
    let mut values = Vec::new();
    for entry in patch.entries().iter().filter(|entry| entry.key.member.is_in_document) {
        match &entry.value {
            Node::Body(metadata) if entry.key.name() == "metadata" => {
                let others = metadata.entries().iter().filter(|it| !["name", "namespace"].contains(&it.key.name()));
                values.extend(others.map(|it| &it.value));
            }
            value => values.push(value),
        }
    }
    let mut conditions = Vec::from_iter(values.into_iter().map(is_given));
    conditions.retain(|condition| !matches!(condition, Node::Bool(false)));
    if conditions.is_empty() || conditions.iter().any(|condition| matches!(condition, Node::Bool(true))) {
        return Node::Bool(!conditions.is_empty());
    }
    Node::call("anytrue", [Node::list(conditions)])
}

fn is_given(value: &Node) -> Node {
    match (value.form(), value.parts()) {
        (None | Some(Form::List | Form::Object | Form::Template), _) => Node::Bool(!value.is_absent()),
        (Some(Form::Conditional), [condition, then, otherwise]) => {
            Node::conditional(condition.clone(), is_given(then), is_given(otherwise))
        }
        _ => not(is_null(value.clone())),
    }
}

/// The name of the patched object, or an empty text if it has none. The review reports a missing name.
fn name(patch: &Body) -> Node {
    Some(in_metadata(patch, "name")).filter(|name| !name.is_absent()).unwrap_or(Node::text(""))
}

fn in_metadata(patch: &Body, name: &str) -> Node {
    match patch.get("metadata") {
        Some(Node::Body(metadata)) => metadata.get(name).cloned().unwrap_or_default(),
        Some(metadata) => Node::call("try", [metadata.clone().attribute(name, Layers::NONE), Node::Null]),
        None => Node::Unset,
    }
}

fn fixed(patch: &Body, name: &str) -> Node {
    patch.get(name).cloned().or_else(|| constant(member::find(patch.members, name)?)).unwrap_or_default()
}

fn kind(patch: &Body) -> String {
    fixed(patch, "kind").as_text().unwrap_or_default().to_owned()
}

/// The start of `name`, with only characters that mean nothing in a template or in a manager's name.
fn shortened(name: &str, length: usize) -> String {
    name.chars().take(length).map(|c| if c.is_ascii_alphanumeric() || "-.".contains(c) { c } else { '_' }).collect()
}

fn object<const N: usize>(entries: [(&str, Node); N]) -> Node {
    Node::object(entries.map(|(name, value)| (Node::text(name), value)))
}

fn raw(expression: String) -> Node {
    Node::of(Form::Raw(expression.into()), [])
}
