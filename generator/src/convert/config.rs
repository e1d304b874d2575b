//! The declarations of a configuration, across its files.

use std::collections::HashMap;

use super::note::{Note, Place};
use super::read::{File, bare};
use super::syntax::{Attribute, Block, Body, Entry, Expr, Form};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Settings,
    Variable,
    Provider,
    Local,
    Resource,
    Data,
    Ephemeral,
    Action,
    Module,
    Check,
    Import,
    Moved,
    Removed,
    Output,
}

/// Each keyword with its kind, its number of labels, and what its addresses start with if it has any.
const KEYWORDS: &[(&str, Kind, usize, Option<&str>)] = &[
    ("terraform", Kind::Settings, 0, None),
    ("variable", Kind::Variable, 1, Some("var.")),
    ("provider", Kind::Provider, 1, Some("provider.")),
    ("locals", Kind::Local, 0, Some("local.")),
    ("resource", Kind::Resource, 2, Some("")),
    ("data", Kind::Data, 2, Some("data.")),
    ("ephemeral", Kind::Ephemeral, 2, Some("ephemeral.")),
    ("action", Kind::Action, 2, Some("action.")),
    ("module", Kind::Module, 1, Some("module.")),
    ("check", Kind::Check, 1, Some("check.")),
    ("import", Kind::Import, 0, None),
    ("moved", Kind::Moved, 0, None),
    ("removed", Kind::Removed, 0, None),
    ("output", Kind::Output, 1, Some("output.")),
];

/// A top-level block, or one local, whose body is then its `value`.
#[derive(Clone)]
pub struct Item {
    pub kind: Kind,
    pub address: Option<String>,
    pub block: Block,
}

impl Item {
    pub fn name(&self) -> &str {
        self.block.labels.last().map_or("", String::as_str)
    }

    /// The provider's type, for the kinds that have one.
    pub fn type_name(&self) -> Option<&str> {
        matches!(self.kind, Kind::Resource | Kind::Data | Kind::Ephemeral | Kind::Action)
            .then(|| &*self.block.labels[0])
    }

    /// The local name of the provider that it belongs to.
    pub fn provider_name(&self) -> Option<String> {
        if self.kind == Kind::Provider {
            return Some(self.name().to_owned());
        }
        let implied = self.type_name()?.split('_').next();
        let chosen = self.block.body.get("provider").and_then(provider_path);
        chosen.as_deref().map_or(implied, |path| path.split('.').next()).map(str::to_owned)
    }
}

/// The `NAME` or `NAME.ALIAS` that a `provider` argument gives, without any instance key.
pub fn provider_path(value: &Expr) -> Option<String> {
    let value = bare(value).ok()?;
    value.dotted().or_else(|| value.parent()?.dotted())
}

/// An entry of `required_providers`.
#[derive(Clone)]
pub struct Requirement {
    pub name: String,
    pub source: String,
    pub version: Option<String>,
    pub place: Place,
}

#[derive(Default)]
pub struct Config {
    pub items: Vec<Item>,
    pub requirements: Vec<Requirement>,
    by_address: HashMap<String, usize>,
    problems: Vec<Note>,
}

impl Config {
    pub fn gather(mut files: Vec<File>) -> Result<Self, Vec<Note>> {
        let mut config = Self::default();
        files.sort_by_key(|file| file.is_override);
        for File { body, is_override } in files {
            for entry in body.0 {
                match entry {
                    Entry::Block(block) => config.add_block(block, is_override),
                    Entry::Attribute(it) => config.problems.push(it.place.note(unknown_block(&it.name))),
                }
            }
        }
        if config.problems.is_empty() { Ok(config) } else { Err(config.problems) }
    }

    /// The index of the item that has this address.
    pub fn find(&self, address: &str) -> Option<usize> {
        self.by_address.get(address.strip_prefix("resource.").unwrap_or(address)).copied()
    }

    /// The item that an expression names, whole.
    pub fn named_by(&self, expr: &Expr) -> Option<usize> {
        let is_value = |index: &usize| !matches!(self.items[*index].kind, Kind::Provider | Kind::Check | Kind::Output);
        self.find(&expr.dotted()?).filter(is_value)
    }

    pub fn addresses(&self) -> impl Iterator<Item = &str> {
        self.by_address.keys().map(String::as_str)
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.items.iter().flat_map(|item| item.block.body.expressions())
    }

    fn add_block(&mut self, mut block: Block, is_override: bool) {
        let Some(&(keyword, kind, labels, prefix)) = KEYWORDS.iter().find(|it| it.0 == block.keyword) else {
            return self.problems.push(block.place.note(unknown_block(&block.keyword)));
        };
        if block.labels.len() != labels {
            return self.problems.push(block.place.note(format_args!("a `{keyword}` block takes {labels} labels")));
        }
        if let Err(problem) = unquote(kind, &mut block.body) {
            return self.problems.push(problem);
        }
        let mut address = prefix.map(|prefix| prefix.to_owned() + &block.labels.join("."));
        match kind {
            Kind::Local => return self.add_locals(block, is_override),
            Kind::Settings => self.add_requirements(&mut block.body),
            Kind::Provider => {
                let alias = block.body.get("alias").and_then(Expr::text);
                address = address.map(|address| alias.map_or(address.clone(), |alias| format!("{address}.{alias}")));
                let version = block.body.take("version");
                version.iter().for_each(|version| self.require(&block.labels[0], version));
            }
            Kind::Check => {
                for source in block.body.take_blocks("data") {
                    let value = Expr::path(&format!("data.{}", source.labels.join(".")), &source.place);
                    block.body.set("data", value);
                    self.add_block(source, is_override);
                }
            }
            _ => {}
        }
        self.add(Item { kind, address, block }, is_override);
    }

    fn add_locals(&mut self, locals: Block, is_override: bool) {
        let mut first_line = Some(locals.place.line);
        for entry in locals.body.0 {
            let Entry::Attribute(Attribute { name, value, place, .. }) = entry else {
                self.problems.push(entry.place().note("`locals` holds no blocks. Is a `=` missing?"));
                continue;
            };
            // The first local takes the comments of the whole block.
            let (place, last_line) =
                (Place { line: first_line.take().unwrap_or(place.line), ..place }, value.last_line);
            let (address, body) = (Some(format!("local.{name}")), Body::with("value", value));
            let block = Block { keyword: locals.keyword.clone(), labels: vec![name], body, place, last_line };
            self.add(Item { kind: Kind::Local, address, block }, is_override);
        }
    }

    fn add(&mut self, item: Item, is_override: bool) {
        let earlier = item.address.as_ref().and_then(|address| self.find(address));
        match (earlier, &item.address) {
            (Some(earlier), _) if is_override => override_body(&mut self.items[earlier].block.body, item.block.body),
            (Some(earlier), Some(address)) => {
                let first = &self.items[earlier].block.place;
                self.problems.push(item.block.place.note(format_args!("`{address}` is already declared at {first}")));
            }
            (None, Some(address)) if is_override && item.kind != Kind::Provider => {
                self.problems.push(item.block.place.note(format_args!("there is no `{address}` to override")));
            }
            _ => {
                self.by_address.extend(item.address.clone().map(|address| (address, self.items.len())));
                self.items.push(item);
            }
        }
    }

    fn add_requirements(&mut self, settings: &mut Body) {
        for entry in settings.take_blocks("required_providers").into_iter().flat_map(|block| block.body.0) {
            match entry {
                Entry::Attribute(attribute) => self.require(&attribute.name, &attribute.value),
                Entry::Block(block) => self.problems.push(block.place.note("this is no block. Is a `=` missing?")),
            }
        }
    }

    /// `value` is a version constraint, or an object with `source` and `version`.
    fn require(&mut self, name: &str, value: &Expr) {
        let mut settings = Body::of_object(value, false).unwrap_or_else(|| Body::with("version", value.clone()));
        let [source, version] = ["source", "version"].map(|name| {
            let value = settings.take(name)?;
            self.problems
                .extend(value.text().is_none().then(|| value.place.note(format!("`{name}` must be a string"))));
            value.text().map(str::to_owned)
        });
        let unsupported = |entry: &Entry| entry.place().note(format!("`{}` cannot be converted", entry.name()));
        self.problems.extend(settings.0.iter().map(unsupported));

        let earlier = self.requirements.extract_if(.., |it| it.name == name).next();
        let (earlier_source, earlier_version) = earlier.map(|it| (it.source, it.version)).unzip();
        self.requirements.push(Requirement {
            name: name.to_owned(),
            source: source.or(earlier_source).unwrap_or_else(|| implied_source(name)),
            version: version.or(earlier_version.flatten()),
            place: value.place.clone(),
        });
    }
}

pub fn implied_source(name: &str) -> String {
    if name == "terraform" { "terraform.io/builtin/terraform".to_owned() } else { format!("hashicorp/{name}") }
}

fn unknown_block(keyword: &str) -> String {
    format!("`{keyword}` is no top-level block{}", super::note::suggestion(keyword, KEYWORDS.iter().map(|it| it.0)))
}

/// Reads the addresses, keywords and types that JSON, and HCL before Terraform 0.12, write as strings.
fn unquote(kind: Kind, body: &mut Body) -> Result<(), Note> {
    let names: &[_] = match kind {
        Kind::Local | Kind::Provider | Kind::Settings | Kind::Check => &[],
        Kind::Variable => &["type"],
        Kind::Import | Kind::Moved | Kind::Removed => &["from", "to", "provider"],
        Kind::Module | Kind::Output => &["depends_on"],
        Kind::Resource | Kind::Data | Kind::Ephemeral | Kind::Action => &["depends_on", "provider"],
    };
    unquote_attributes(names, body)
}

fn unquote_attributes(names: &[&str], body: &mut Body) -> Result<(), Note> {
    body.0.iter_mut().try_for_each(|entry| match entry {
        Entry::Attribute(it) if names.contains(&it.name.as_str()) => match &mut it.value.form {
            Form::List(items) => items.iter_mut().try_for_each(|item| bare(item).map(|bare| *item = bare)),
            _ => bare(&it.value).map(|bare| it.value = bare),
        },
        Entry::Attribute(_) => Ok(()),
        Entry::Block(block) => match block.keyword.as_str() {
            "lifecycle" => unquote_attributes(&["ignore_changes", "replace_triggered_by"], &mut block.body),
            "action_trigger" => unquote_attributes(&["events", "actions"], &mut block.body),
            "provisioner" => unquote_attributes(&["when", "on_failure"], &mut block.body),
            _ => Ok(()),
        },
    })
}

/// What an override file sets replaces all of that name, except that `lifecycle` is merged.
fn override_body(body: &mut Body, mut changes: Body) {
    let mut lifecycles = body.take_blocks("lifecycle").into_iter().chain(changes.take_blocks("lifecycle"));
    let lifecycle = lifecycles.next().map(|mut first| {
        lifecycles.for_each(|later| override_body(&mut first.body, later.body));
        Entry::Block(first)
    });
    body.0.retain(|entry| changes.0.iter().all(|change| change.target() != entry.target()));
    body.0.extend(changes.0.into_iter().chain(lifecycle));
}
