//! What a stack's configuration says of the addresses that its state may hold.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use serde_json::Value;

use super::attributes;
use crate::Folder;

/// The address without its instances' keys, which may hold any text.
fn without_keys(address: &str) -> String {
    let (mut is_in_key, mut is_quoted, mut is_escaped) = (false, false, false);
    let counts = |c: &char| {
        let was_in_key = is_in_key;
        is_quoted ^= *c == '"' && !is_escaped;
        is_escaped = *c == '\\' && !is_escaped;
        is_in_key = *c == '[' || (is_in_key && (is_quoted || *c != ']'));
        !is_in_key && !was_in_key
    };
    address.chars().filter(counts).collect()
}

/// The resource, or the call of a module, in the stack itself that an address leads into.
pub fn block(address: &str) -> String {
    Vec::from_iter(address.split(['.', '[']).take(2)).join(".")
}

/// The type and name of the resource, in whatever module. None for a data source.
pub fn resource(address: &str) -> Option<String> {
    let address = without_keys(address);
    let mut parts = &Vec::from_iter(address.split('.'))[..];
    while let ["module", _, inner @ ..] = parts {
        parts = inner;
    }
    (parts.len() == 2).then(|| parts.join("."))
}

/// A block's type, which is `module` for a call, and its name.
pub fn kind_and_name(block: &str) -> (&str, &str) {
    block.split_once('.').unwrap_or_default()
}

/// Whether an address from the configuration is of something that a state holds.
pub fn is_managed(address: &str) -> bool {
    let (kind, name) = kind_and_name(address);
    !name.contains('.') && !["var", "local", "output", "check", "provider"].contains(&kind)
}

/// The resources with `prevent_destroy` in the module in `folder`.
pub fn guarded_resources(folder: &Path) -> BTreeSet<String> {
    let mut guarded = BTreeSet::new();
    for attribute in attributes::in_folder(folder, &["resource"], &["prevent_destroy"]) {
        if let [_, kind, name, "lifecycle", "prevent_destroy"] = attribute.path()[..] {
            match attribute.value.as_deref() {
                Some("true") => guarded.insert(format!("{kind}.{name}")),
                _ => guarded.remove(&format!("{kind}.{name}")),
            };
        }
    }
    guarded
}

/// By block of the stack, the guarded resources: itself, or those in a module that `init` has installed.
pub fn guarded_blocks(folder: &Folder) -> BTreeMap<String, BTreeSet<String>> {
    let own = guarded_resources(folder.path()).into_iter().map(|address| (address.clone(), BTreeSet::from([address])));
    let (mut guarded, mut read) = (BTreeMap::from_iter(own), HashMap::new());
    let record: Option<Value> = fs::read(folder.module_record()).ok().and_then(|it| serde_json::from_slice(&it).ok());
    for module in record.iter().filter_map(|it| it["Modules"].as_array()).flatten() {
        if let (Some(key), Some(place)) = (module["Key"].as_str().filter(|key| !key.is_empty()), module["Dir"].as_str())
        {
            let inner = read.entry(place).or_insert_with(|| guarded_resources(&folder.path().join(place)));
            guarded.entry(block(&format!("module.{key}"))).or_default().extend(inner.iter().cloned());
        }
    }
    guarded.retain(|_, resources| !resources.is_empty());
    guarded
}

/// The blocks that a statement with one of these `keywords`, such as `removed`, takes something from.
pub fn let_go(folder: &Path, keywords: &[&str]) -> BTreeSet<String> {
    named(folder, keywords, "from")
}

/// The blocks that such statements name in this `argument`.
pub fn named(folder: &Path, keywords: &[&str], argument: &str) -> BTreeSet<String> {
    let statements = attributes::in_folder(folder, keywords, keywords).into_iter();
    statements.filter(|it| it.path()[1..] == [argument]).filter_map(|it| Some(block(&it.value?))).collect()
}
