//! Lowers bodies into the document's blocks and attributes, and checks them against their member tables.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::sync::Arc;

use super::document::{Block, Item, Reading};
use super::mention::Mention;
use super::outline::Top;
use super::providers::Providers;
use super::resolve::Expected;
use super::sensitivity::Sensitivity;
use super::single_calls;
use crate::features::Feature;
use crate::stack::declaration::Repetition;
use crate::stack::grammar::CALLER;
use crate::tree::body::{Body, Entry, Key, Site};
use crate::tree::document::is_document;
use crate::tree::member::{Nesting, Presence, Section, Syntax};
use crate::tree::node::{Form, Node};
use crate::tree::path::is_identifier;
use crate::{Engine, Finding, Kind, StackData};

/// A provider's own arguments of these names go into the escape block `_`.
const RESERVED_IN_RESOURCES: &[&str] =
    &["count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection", "locals"];
const RESERVED_IN_PROVIDERS: &[&str] =
    &["alias", "version", "source", "count", "for_each", "depends_on", "lifecycle", "locals"];

/// Where lowering is within an element. Nested members inherit it.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub site: Site,
    pub syntax: Syntax,
    pub has_self: bool,
}

pub struct Lowering<'a> {
    pub(super) stack: &'a StackData,
    pub(super) providers: &'a Providers,
    pub(super) single_calls: &'a single_calls::Locals,
    pub(super) problems: Vec<Finding>,
    pub mentions: Vec<Mention>,
    /// The documents that are used as ordinary values, each with the address of the argument that holds it.
    pub documents: Vec<(String, Arc<Body>)>,
    pub(super) position: Position,
    /// What each variable in scope is printed as, by its identity.
    pub(super) variables: HashMap<usize, Node>,
    /// The names that a new variable would hide.
    pub(super) taken_names: HashSet<Arc<str>>,
    pub(super) loop_depth: usize,
    /// How many conditionals and calls of `try` or `can` are around the expression. In those, an error may do no harm.
    pub(super) guard_depth: usize,
    pub(super) sensitivity: Sensitivity<'a>,
    /// The index of the element that is being lowered.
    pub(super) element: Option<usize>,
    pub(super) address: String,
    declared: Site,
    pub(super) path: Vec<Key>,
}

/// The words that an address can start with.
pub(super) type RootNames = HashSet<Arc<str>>;

pub(super) fn root_names(stack: &StackData) -> RootNames {
    let roots = [
        "var",
        "local",
        "each",
        "count",
        "data",
        "module",
        "path",
        "self",
        "terraform",
        "ephemeral",
        "resource",
        CALLER,
    ];
    let mut names = RootNames::from_iter(roots.map(Arc::from));
    for type_name in stack.declarations.iter().filter_map(|declaration| declaration.type_name) {
        if !names.contains(type_name) {
            names.insert(type_name.into());
        }
    }
    names
}

impl<'a> Lowering<'a> {
    pub(super) fn new(
        stack: &'a StackData,
        providers: &'a Providers,
        single_calls: &'a single_calls::Locals,
        taken_names: RootNames,
    ) -> Self {
        let site = stack.settings.site;
        Self {
            stack,
            providers,
            single_calls,
            problems: Vec::new(),
            mentions: Vec::new(),
            documents: Vec::new(),
            position: Position { site, syntax: Syntax::Expression, has_self: false },
            variables: HashMap::new(),
            taken_names,
            loop_depth: 0,
            guard_depth: 0,
            sensitivity: Sensitivity::new(std::slice::from_ref(stack)),
            element: None,
            address: stack.subject(),
            declared: site,
            path: Vec::new(),
        }
    }

    /// Takes over the findings, mentions and documents of `later`, which has lowered the blocks that follow.
    pub fn append(&mut self, mut later: Self) {
        self.problems.append(&mut later.problems);
        self.mentions.append(&mut later.mentions);
        self.documents.append(&mut later.documents);
    }

    /// Lowers a value that stands in no block.
    pub fn value(&mut self, value: &Node, site: Site) -> Node {
        (self.position.site, self.declared) = (site, site);
        self.expression(value, None)
    }

    pub fn top(&mut self, top: &Top<'_>) -> Block {
        (self.address, self.declared) = (top.address(), top.element.map_or(top.body.site, |(_, element)| element.site));
        (self.position.site, self.element) = (self.declared, top.element.map(|(index, _)| index));
        self.require_block(top);
        self.variables.clear();
        match top.repetition {
            Repetition::Once => {}
            Repetition::Count { index } => _ = self.variables.insert(index.identity(), Node::word("count.index")),
            Repetition::ForEach { key, value } => {
                self.variables.insert(key.identity(), Node::word("each.key"));
                self.variables.insert(value.identity(), Node::word("each.value"));
            }
        }

        let enclosed = is_document(top.body.members).then(|| self.enclosed(top));
        let mut items = self.items(enclosed.as_ref().unwrap_or(&top.body), top.kind());
        let is_unmarked_output = top.keyword == "output" && top.body.get("sensitive").is_none();
        if is_unmarked_output && top.body.get("value").is_some_and(|value| self.sensitivity.of(value)) {
            let attributes = items.iter().take_while(|item| matches!(item, Item::Attribute(_))).count();
            items.insert(attributes, Item::attribute("sensitive", Node::Bool(true), Reading::Verbatim));
        }
        if top.keyword == "locals" {
            self.attribute_locals(&mut items);
        }
        let (repeats, element) = (top.repeats(), self.element);
        for (at, source) in top.inner.iter().enumerate() {
            items.insert(at, Item::Block(self.top(source)));
        }
        Block { name: top.keyword.clone(), labels: top.labels.clone(), repeats, items, element }
    }

    /// Records in each attribute of the `locals` block the index of the local that it comes from.
    fn attribute_locals(&self, items: &mut [Item]) {
        let locals = self.stack.declarations.iter().enumerate().filter(|(_, it)| it.kind == Kind::Local);
        let indexes: HashMap<_, _> = locals.map(|(index, local)| (local.name(), index)).collect();
        for item in items {
            if let Item::Attribute(attribute) = item {
                attribute.element = indexes.get(&*attribute.name).copied();
            }
        }
    }

    /// The contents of a block: leading meta-arguments, attributes, blocks, trailing meta-arguments.
    pub(super) fn items(&mut self, body: &Body, root_of: Option<Kind>) -> Vec<Item> {
        self.check_members(body);
        let place = |entry: &Entry| {
            let member = entry.key.member;
            (member.section, (member.nesting == Nesting::Block) != (member.section == Section::Trailing))
        };
        let mut entries = Cow::Borrowed(body.entries());
        if !entries.is_sorted_by_key(place) {
            entries.to_mut().sort_by_key(place);
        }
        let (wrapper, reserved) = match root_of {
            Some(Kind::Action | Kind::Query) => ("config", None),
            Some(Kind::Resource | Kind::Data | Kind::Ephemeral) => ("_", Some(RESERVED_IN_RESOURCES)),
            Some(Kind::Provider) => ("_", Some(RESERVED_IN_PROVIDERS)),
            _ => ("", Some(&[][..])),
        };

        let (mut items, mut wrapped) = (Vec::with_capacity(entries.len()), Vec::new());
        let mut section = Section::Arguments;
        for entry in entries.iter() {
            let Entry { key, .. } = entry;
            if !items.is_empty() && key.member.section != section {
                items.push(Item::Gap);
            }
            section = key.member.section;
            let is_wrapped =
                !key.member.is_meta() && reserved.is_none_or(|names| key.is_known() && names.contains(&key.name()));
            let items = if is_wrapped { &mut wrapped } else { &mut items };
            self.within(entry, |this| this.entry(entry, items));
        }
        if !wrapped.is_empty() {
            items.push(Item::Block(Block::new(wrapper, wrapped)));
        }
        items
    }

    fn entry(&mut self, entry: &Entry, items: &mut Vec<Item>) {
        // A local's name was checked with the other ids.
        if !entry.key.is_known() && !is_identifier(entry.key.name()) && self.address != "local" {
            self.report("this is not a valid name for an argument");
        }
        if entry.key.member.nesting == Nesting::Block {
            return self.blocks(entry, items);
        }
        let value = match self.position.syntax {
            Syntax::Address if entry.key.name() == "replace_triggered_by" => self.triggers(&entry.value),
            Syntax::Address if entry.key.name() == "depends_on" => self.dependencies(&entry.value),
            Syntax::Address => self.addresses(&entry.value),
            Syntax::OwnPath if entry.value.parts().iter().any(|path| matches!(path.form(), Some(Form::This))) => {
                Node::word("all")
            }
            Syntax::OwnPath => self.addresses(&entry.value),
            Syntax::Bare if entry.value.as_text().is_some() => self.addresses(&entry.value),
            _ => self.attribute_value(entry),
        };
        let reading = self.reading(&value);
        items.push(Item::attribute(entry.key.label(), value, reading));
    }

    pub(super) fn attribute_value(&mut self, entry: &Entry) -> Node {
        let member = entry.key.member;
        // The only addresses within an object are a provider's `configuration_aliases`.
        if let (Syntax::Address, Some(aliases)) = (member.syntax, entry.value.items()) {
            return Node::list(aliases.iter().map(|alias| self.provider_name(alias)));
        }
        let value = self.expression(&entry.value, Some(Expected { member, layers: member.value_layers() }));
        match value.form() {
            _ if !member.is_wrapped() || value.is_absent() => value,
            Some(Form::Object) => Node::list([value]),
            _ => Node::of(Form::Splat, [value, Node::word("")]),
        }
    }

    fn reading(&mut self, value: &Node) -> Reading {
        let is_literal = || {
            Node::descendants([value])
                .all(|node| matches!(node.form(), None | Some(Form::List | Form::Object | Form::BareKey(_))))
        };
        let has_markers = || {
            let mut texts = Node::descendants([value]).filter_map(Node::as_text);
            texts.any(|text| text.contains("${") || text.contains("%{") || text.contains(['\r', '\u{feff}']))
        };
        match (self.position.syntax, self.stack.engine.map(|target| target.engine)) {
            (Syntax::Expression, _) => Reading::Template,
            (Syntax::Bare | Syntax::Address | Syntax::OwnPath, _) => Reading::Bare,
            (Syntax::Backend, _) if !is_literal() => {
                self.require(Some(Feature::ComputedBackend));
                Reading::Template
            }
            (Syntax::Backend, Some(Engine::OpenTofu)) => Reading::Template,
            (Syntax::Backend, None) if has_markers() => {
                self.report("the engines read this text differently in a backend; choose one with `Stack::target`");
                Reading::Verbatim
            }
            (Syntax::Literal, _) if !is_literal() => {
                self.report("the engine evaluates nothing here, so this must be a literal and not a token");
                Reading::Verbatim
            }
            (Syntax::Literal | Syntax::Backend, _) => Reading::Verbatim,
        }
    }

    /// Checks the required arguments and the numbers of items. The builders' types cannot ensure these, since edits and
    /// an `_each` setter with no items get past them.
    pub(super) fn check_members(&mut self, body: &Body) {
        let outer = std::mem::replace(&mut self.position.site, body.site);
        for member in body.members.iter().filter(|member| member.presence == Presence::Required) {
            if body.get(member.name).is_none_or(|value| value.is_absent() && !member.is_nullable()) {
                self.report(format_args!("missing required argument `{}`", member.name));
            }
        }
        for entry in body.entries().iter().filter(|entry| entry.key.member.value_layers().outer().is_some()) {
            let (member, (least, most)) = (entry.key.member, super::blocks::item_count(&entry.value));
            if most.is_some_and(|most| most < member.min_items) && !entry.value.is_absent() {
                self.within(entry, |this| {
                    this.report(format_args!("needs at least {} items, but has {least}", member.min_items))
                });
            } else if member.max_items > 0 && least > member.max_items {
                self.within(entry, |this| {
                    this.report(format_args!("takes at most {} items, but has {least}", member.max_items))
                });
            }
        }
        self.position.site = outer;
    }

    /// Runs `lower` with problems attributed to `entry`.
    pub(super) fn within<T>(&mut self, entry: &Entry, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (member, outer) = (entry.key.member, self.position);
        let syntax = if member.syntax == Syntax::Expression { outer.syntax } else { member.syntax };
        self.position = Position { site: entry.site, syntax, has_self: outer.has_self || member.binds_self };
        self.path.push(entry.key.clone());
        self.require_entry(entry);
        let lowered = lower(self);
        self.path.pop();
        self.position = outer;
        lowered
    }

    pub(super) fn place(&self) -> String {
        self.path.iter().fold(self.address.clone(), |address, key| address + "." + key.name())
    }

    pub(super) fn report(&mut self, message: impl Display) {
        let problem = Finding::new(self.place(), message, self.position.site).declared_at(self.declared);
        let callers = self.element.map(|index| self.stack.declarations[index].callers());
        let problem = problem.called_from(callers.unwrap_or_default());
        if self.problems.last() != Some(&problem) {
            self.problems.push(problem);
        }
    }
}
