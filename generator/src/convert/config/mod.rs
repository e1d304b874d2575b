//! The declarations of a configuration, across its files.

mod item;
mod overrides;
mod requirements;
mod unquote;

use std::collections::HashMap;

pub use self::item::{Item, Kind, provider_path};
use self::overrides::{drop_overridden_settings, override_body};
use self::requirements::Requirements;
use self::unquote::unquote;
use super::read::File;
use super::syntax::{Attribute, Block, Body, Call, Entry, Expr, Form};
use crate::support::note::{Note, Place, suggestion};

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

#[derive(Default)]
pub struct Config {
    pub items: Vec<Item>,
    pub requirements: Requirements,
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

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.expressions().filter_map(|expr| if let Form::Call(call) = &expr.form { Some(call) } else { None })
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
            Kind::Settings => {
                self.requirements.add_all(&mut block.body, is_override, &mut self.problems);
                for earlier in self.items.iter_mut().filter(|item| is_override && item.kind == Kind::Settings) {
                    drop_overridden_settings(&mut earlier.block.body, &block.body);
                }
            }
            Kind::Provider => {
                let alias = block.body.get("alias").and_then(Expr::text);
                address = address.map(|address| alias.map_or(address.clone(), |alias| format!("{address}.{alias}")));
                if let Some(version) = block.body.take("version") {
                    self.requirements.add(&block.labels[0], &version, is_override, &mut self.problems);
                }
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
}

fn unknown_block(keyword: &str) -> String {
    format!("`{keyword}` is no top-level block{}", suggestion(keyword, KEYWORDS.iter().map(|it| it.0)))
}
