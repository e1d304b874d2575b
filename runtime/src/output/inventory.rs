//! What the command needs to know about a stack's blocks. It is collected from each block as it is printed, so it
//! includes the effect of overrides.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Map, Value, json};
use terrabind_untyped::print::expression;
use terrabind_untyped::synth::document::{Block, Item};
use terrabind_untyped::tree::node::Node;

use super::Format;
use crate::expr::token::Scalar;

/// A backend's setting stays out of the manifest if its name ends in one of these.
const CREDENTIALS: [&str; 10] =
    ["password", "secret", "secret_id", "token", "credentials", "certificate", "_key", "_pem", "headers", "auth"];

#[derive(Default)]
pub struct Inventory {
    /// The address of each block that an argument or a state can name, with further facts about the block.
    pub blocks: Vec<(String, Map<String, Value>)>,
    pub moves: Vec<Value>,
    pub removals: Vec<Value>,
    /// Whether a secret may be written out in a block.
    pub holds_secret: bool,
    /// The `terraform` block, as JSON.
    settings: Value,
    /// What makes `init` install a provider or a module.
    requirements: BTreeSet<String>,
    has_computed_source: bool,
}

impl Inventory {
    pub fn add(&mut self, block: &Block) {
        let (keyword, name) = (&*block.name, block.labels.join("."));
        let text_of = |argument| attribute(block, argument).map(text);
        let in_lifecycle = |argument| inner(block, "lifecycle").and_then(|lifecycle| attribute(lifecycle, argument));
        let mut traits = Map::new();
        let address = match keyword {
            "resource" | "data" | "ephemeral" | "action" | "list" => {
                let provider = text_of("provider").unwrap_or_else(|| name.clone());
                self.requirements.extend(provider.split(['.', '_']).next().map(str::to_owned));
                match in_lifecycle("prevent_destroy").map(bool::read) {
                    Some(Some(true)) => _ = traits.insert("guard".into(), "always".into()),
                    Some(None) => _ = traits.insert("guard".into(), "computed".into()),
                    Some(Some(false)) | None => {}
                }
                // `destroy = false` counts as a guard too: like `prevent_destroy`, it stops protecting once the block
                // is deleted.
                if in_lifecycle("destroy").and_then(bool::read) == Some(false) {
                    traits.insert("guard".into(), "always".into());
                }
                if keyword == "resource" { name } else { format!("{keyword}.{name}") }
            }
            "module" => {
                let call = Vec::from_iter(["source", "version"].into_iter().filter_map(|it| attribute(block, it)));
                self.has_computed_source |= call.iter().any(|value| value.as_text().is_none());
                self.requirements.extend(call.iter().map(|value| format!("module {name} {}", text(value))));
                if let Some(source) = text_of("source") {
                    traits.insert("source".into(), source.into());
                }
                format!("module.{name}")
            }
            "variable" => {
                if attribute(block, "default").is_some() {
                    traits.insert("has_default".into(), true.into());
                }
                if attribute(block, "ephemeral").and_then(bool::read) == Some(true) {
                    traits.insert("is_ephemeral".into(), true.into());
                }
                format!("var.{name}")
            }
            "output" => format!("output.{name}"),
            "moved" => return self.moves.push(json!({ "from": text_of("from"), "to": text_of("to") })),
            "removed" => {
                let destroys = in_lifecycle("destroy").and_then(bool::read) == Some(true);
                return self.removals.push(json!({ "from": text_of("from"), "destroys": destroys }));
            }
            "provider" => return self.requirements.extend([name].into_iter().chain(text_of("version"))),
            "check" => {
                if let Some(source) = inner(block, "data") {
                    self.add(source);
                }
                return;
            }
            "terraform" => {
                let document: Value =
                    serde_json::from_str(&Format::Json.print_alone(block.clone())).unwrap_or_default();
                self.settings = document["terraform"].clone();
                return;
            }
            _ => return,
        };
        self.blocks.push((address, traits));
    }

    pub fn append(&mut self, mut later: Self) {
        self.blocks.append(&mut later.blocks);
        self.moves.append(&mut later.moves);
        self.removals.append(&mut later.removals);
        self.requirements.extend(later.requirements);
        self.holds_secret |= later.holds_secret;
        self.has_computed_source |= later.has_computed_source;
        if self.settings.is_null() {
            self.settings = later.settings;
        }
    }

    /// The kind of the backend, and its settings without the credentials. A nested setting has a name with dots.
    pub fn backend(&self) -> Option<Value> {
        let (kind, block) = match self.settings.get("cloud") {
            Some(block) => ("cloud", block),
            None => self.settings["backend"].as_object()?.iter().next().map(|(kind, block)| (kind.as_str(), block))?,
        };
        let mut settings = BTreeMap::new();
        flatten("", block, &mut settings);
        Some(json!({ "kind": kind, "settings": settings }))
    }

    /// The local name and the source of each required provider.
    pub fn providers(&self) -> impl Iterator<Item = (&str, &str)> {
        let required = self.settings["required_providers"].as_object().into_iter().flatten();
        required.filter_map(|(name, provider)| Some((name.as_str(), provider["source"].as_str()?)))
    }

    /// The inputs of `init`, for the manifest. One of the two digests changes whenever `init` has to run again.
    pub fn init(&self) -> Value {
        let required = &self.settings["required_providers"];
        let settings = self.settings.to_string();
        json!({
            "providers": Vec::from_iter(self.providers().map(|(_, source)| source)),
            "requirements": digest((required.to_string(), &self.requirements)),
            "settings": digest(&settings),
            "reads_variables": self.has_computed_source || settings.contains("${"),
            "is_encrypted": self.settings.get("encryption").is_some(),
        })
    }
}

fn attribute<'a>(block: &'a Block, name: &str) -> Option<&'a Node> {
    block.items.iter().find_map(|item| match item {
        Item::Attribute(attribute) if attribute.name == name => Some(&attribute.value),
        _ => None,
    })
}

fn inner<'a>(block: &'a Block, name: &str) -> Option<&'a Block> {
    block.items.iter().find_map(|item| match item {
        Item::Block(inner) if inner.name == name => Some(inner),
        _ => None,
    })
}

fn text(value: &Node) -> String {
    value.as_text().map_or_else(|| expression::to_string(value), str::to_owned)
}

fn flatten(name: &str, value: &Value, settings: &mut BTreeMap<String, String>) {
    match value {
        _ if CREDENTIALS.iter().any(|ending| name.ends_with(ending)) => {}
        Value::Null => {}
        Value::Object(members) => {
            let prefix = if name.is_empty() { String::new() } else { format!("{name}.") };
            for (key, value) in members {
                flatten(&format!("{prefix}{key}"), value, settings);
            }
        }
        Value::Array(blocks) if blocks.iter().all(Value::is_object) => {
            for block in blocks {
                flatten(name, block, settings);
            }
        }
        Value::String(text) => _ = settings.insert(name.to_owned(), text.clone()),
        other => _ = settings.insert(name.to_owned(), other.to_string()),
    }
}

/// Hashes `content`. Another version of Rust may give another digest, which only causes one needless `init`.
fn digest(content: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
