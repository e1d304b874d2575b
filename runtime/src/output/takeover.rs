//! A stack that finds the local state of one with another name in its folder. It may be that stack renamed, or another
//! environment of the same program.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use serde_json::Value;

use super::Format;
use super::layout::Layout;
use crate::expr::body::Body;
use crate::expr::call::Function;
use crate::expr::node::Node;
use crate::expr::token::Scalar;
use crate::print::Pieces;
use crate::stack::refactor::block_of;
use crate::storage::{Storage, selected_workspace};
use crate::{Number, Stack, Warning, WarningKind, synth};

/// A workspace whose state another stack wrote last. The manifest remembers it until that state changes.
pub struct Takeover {
    pub workspace: String,
    pub stack: String,
    pub lineage: String,
    pub serial: u64,
    pub is_allowed: bool,
}

/// What `stack` takes over when its configuration `text` goes into the root, and the warning for the selected workspace.
pub fn find(layout: &Layout, stack: &Stack, text: &Pieces) -> (Vec<Takeover>, Option<Warning>) {
    let (root, earlier_name) = (&layout.root, layout.name_in_root().filter(|name| *name != stack.name()));
    if earlier_name.is_none() && layout.takeovers.is_empty() {
        return (Vec::new(), None);
    }
    let earlier_text = Format::ALL.iter().find_map(|it| fs::read_to_string(root.join(it.file_names()[0])).ok());
    let (earlier_text, storage) = (earlier_text.unwrap_or_default(), Storage::of(stack));
    let (mut takeovers, mut warning) = (Vec::new(), None);

    for (workspace, file) in storage.local_states(root) {
        let state: Value = fs::read(file).ok().and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default();
        let (Some(lineage), Some(serial)) = (state["lineage"].as_str(), state["serial"].as_u64()) else { continue };
        let is_this = |it: &&Takeover| (&it.workspace, &*it.lineage, it.serial) == (&workspace, lineage, serial);
        // With the same configuration it is a plain rename, after which the state may never change.
        let setting = storage.text(Storage::local_setting(&workspace).0).unwrap_or_default();
        let just_left =
            earlier_name.filter(|_| !text.equals(earlier_text.as_bytes()) && earlier_text.contains(&setting));
        // Nothing says in which workspace that one ran, but a stack may be named after its own.
        let just_left = just_left.filter(|name| name.contains(&workspace) || !stack.name().contains(&workspace));
        let owner = layout.takeovers.iter().find(is_this).map(|it| it.stack.as_str()).or(just_left);
        let Some(owner) = owner.filter(|owner| *owner != stack.name() && workspace != stack.name()) else { continue };
        if !super::layout::holds_resources(&state) {
            continue;
        }

        let lost = lost_address(&state, stack, root);
        let effect = match &lost {
            Some(address) => format!("and this stack would destroy {address}"),
            None => "and this stack takes it over, so its plan may replace what that one has made".to_owned(),
        };
        let message = format!(
            "the local state in {} is from the stack {owner:?}, {effect}; give each stack a folder, a backend or a \
             workspace of its own, or after a rename say with `moved` where its resources are now",
            root.display()
        );
        let found = stack.warning(WarningKind::TakenOverState, owner, message, stack.settings.site);
        let is_allowed = found.is_none();
        if workspace == selected_workspace(root) {
            warning = found.map(|warning| warning.stopping(lost.is_some()));
        }
        takeovers.push(Takeover {
            workspace,
            stack: owner.to_owned(),
            lineage: lineage.to_owned(),
            serial,
            is_allowed,
        });
    }
    (takeovers, warning)
}

/// The first object in the state that the stack certainly has no place for.
fn lost_address(state: &Value, stack: &Stack, folder: &Path) -> Option<String> {
    let (mut blocks, mut settled) = (HashMap::new(), HashSet::new());
    for top in synth::tops(stack) {
        match (&*top.keyword, top.body.get("from")) {
            ("resource", _) => drop(blocks.insert(top.labels.join("."), top.body)),
            ("module", _) => drop(blocks.insert(top.address(), Body::new(&[], top.body.site).into())),
            ("moved" | "removed", Some(from)) => drop(settled.insert(block_of(&stack.address_text(from)))),
            _ => {}
        }
    }
    let elsewhere = other_configuration(stack, folder);
    state["resources"].as_array()?.iter().filter(|resource| resource["mode"] == "managed").find_map(|resource| {
        let own = format!("{}.{}", resource["type"].as_str()?, resource["name"].as_str()?);
        let address = block_of(resource["module"].as_str().unwrap_or(&own));
        let mut keys = resource["instances"].as_array()?.iter().map(|instance| &instance["index_key"]);
        match blocks.get(&address) {
            _ if settled.contains(&address) || elsewhere.contains(address.rsplit('.').next()?) => None,
            None => keys.next().map(|_| address),
            Some(body) => {
                keys.find(|key| has_instance(body, key) == Some(false)).map(|key| format!("{address}[{key}]"))
            }
        }
    })
}

/// `None` unless the block's `count` or `for_each` is written out.
fn has_instance(body: &Body, key: &Value) -> Option<bool> {
    if let Some(count) = body.meta("count") {
        return Some(!key.is_string() && key.as_u64().unwrap_or(0) < Number::read(count)?.as_u64()?);
    }
    let each = body.meta("for_each")?;
    let keys: Vec<&Node> = match (each.form()?, each.parts()) {
        (form, [list]) if Function::is_plain(form, "toset") => list.items()?.iter().collect(),
        _ => each.entries()?.iter().map(|[key, _]| key).collect(),
    };
    Some(keys.into_iter().map(Node::as_text).collect::<Option<Vec<_>>>()?.contains(&key.as_str().unwrap_or_default()))
}

/// The text of the files beside the stack's own, which may declare anything.
fn other_configuration(stack: &Stack, folder: &Path) -> String {
    let own = Format::ALL.map(|format| format.file_names()[0]);
    let is_other = |file: &Path| own.iter().all(|name| !file.ends_with(name));
    let folders = stack.copied_folders.iter().map(AsRef::as_ref).chain([folder]);
    folders.flat_map(super::files::configuration).filter(|file| is_other(file)).flat_map(fs::read_to_string).collect()
}
