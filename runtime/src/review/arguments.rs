//! One walk over every argument of a stack, for the checks that judge a value by the name that it is given under.

use std::fmt::Display;

use terrabind_untyped::StackData;
use terrabind_untyped::stack::declaration::{Declaration, Repetition};
use terrabind_untyped::tree::body::{Body, Entry, Site};
use terrabind_untyped::tree::layers::Collection;
use terrabind_untyped::tree::member::Nesting;
use terrabind_untyped::tree::node::{Form, Node};

use super::kinds::Kinds;
use super::sources::Sources;
use super::{pasted, secrets};
use crate::{Finding, Kind, WarningKind};

/// Finds the references of the wrong kind from `readers` into other stacks. It needs the stacks from before linking,
/// which replaces those references with outputs of a state.
pub fn between<'a>(readers: impl Iterator<Item = &'a StackData>, all: &'a [StackData]) -> Vec<Finding> {
    let Some(first) = all.first() else { return Vec::new() };
    let mut walk = Arguments { is_between_stacks: true, ..Arguments::new(first, all) };
    let is_plain = |it: &&Declaration| it.overrides.is_empty() && it.body.values().all(|it| it.check_limits().is_ok());
    for reader in readers {
        walk.stack = reader;
        for element in reader.declarations.iter().filter(is_plain) {
            walk.element(element, &element.body);
        }
    }
    walk.warnings
}

pub struct Arguments<'a> {
    stack: &'a StackData,
    is_between_stacks: bool,
    sources: Sources<'a>,
    kinds: Kinds<'a>,
    path: Vec<&'a str>,
    warnings: Vec<Finding>,
}

impl<'a> Arguments<'a> {
    pub fn of(stack: &'a StackData) -> Self {
        Self::new(stack, std::slice::from_ref(stack))
    }

    pub fn warnings(&mut self, element: &'a Declaration, body: &'a Body) -> Vec<Finding> {
        self.element(element, body);
        std::mem::take(&mut self.warnings)
    }

    /// Reviews the locals. They need a pass of their own, since they all share one block that belongs to no element.
    pub fn in_locals(mut self) -> Vec<Finding> {
        let locals = self.stack.declarations.iter().filter(|it| it.kind == Kind::Local && it.overrides.is_empty());
        for local in locals {
            self.element(local, &local.body);
        }
        self.warnings
    }

    fn new(stack: &'a StackData, all: &'a [StackData]) -> Self {
        let (sources, kinds) = (Sources::new(all), Kinds::new(all));
        Self { stack, is_between_stacks: false, sources, kinds, path: Vec::new(), warnings: Vec::new() }
    }

    fn element(&mut self, element: &'a Declaration, body: &'a Body) {
        if let (Repetition::ForEach { key, value }, Some(items)) = (&element.repetition, body.meta("for_each")) {
            self.sources.bind(value, items);
            if items.layers().outer() == Some(Collection::Set) {
                self.sources.bind(key, items);
            }
        }
        match element.kind {
            Kind::Variable | Kind::Check => {}
            Kind::Local | Kind::Output => {
                if let Some(entry) = body.find("value") {
                    self.within(element, &entry.value, entry.site);
                }
            }
            _ => self.body(element, body),
        }
    }

    fn body(&mut self, element: &'a Declaration, body: &'a Body) {
        for entry @ Entry { key, value, site, .. } in body.entries() {
            self.path.push(key.name());
            if !self.is_between_stacks && secrets::is_in_argument(element, body, entry, &self.sources) {
                self.warn(WarningKind::LiteralSecret, element, secrets::ADVICE, site);
            }
            // The name of a map, such as `parameters`, says nothing of its values.
            let is_plain = key.member.nesting == Nesting::Plain && key.member.layers.outer() != Some(Collection::Map);
            if value.form().is_some() && is_plain && !key.member.is_meta() {
                self.references(element, body, entry);
            }
            self.within(element, value, site);
            self.path.pop();
        }
    }

    fn references(&mut self, element: &'a Declaration, body: &'a Body, entry: &'a Entry) {
        let mut sources = self.sources.of(&entry.value).into_iter().flatten();
        let mistake = sources.find_map(|source| {
            let is_new = !self.is_between_stacks || source.stack.name() != self.stack.name();
            if is_new { self.kinds.mistake(element, body, &entry.key, source) } else { None }
        });
        if let Some(message) = mistake {
            self.warn(WarningKind::WrongReference, element, message, entry.site);
        }
    }

    /// Walks `value`, and reviews the bodies, maps and texts in it.
    fn within(&mut self, element: &'a Declaration, value: &'a Node, site: Site) {
        match (value, value.form(), value.parts()) {
            (Node::Body(body), ..) => self.body(element, body),
            (Node::Text(text), ..) if !self.is_between_stacks => {
                if secrets::has_login(text) {
                    self.warn(WarningKind::LiteralSecret, element, secrets::ADVICE, site);
                }
                if let Some(advice) = pasted::advice(self.stack, text) {
                    self.warn(WarningKind::PastedReference, element, advice, site);
                }
            }
            (_, None | Some(Form::Member(_) | Form::Attribute(_) | Form::Unchecked), _) => {}
            (_, Some(Form::For { .. }), [_, item, collection, _, value, _]) => {
                self.sources.bind(item, collection);
                self.within(element, collection, site);
                self.within(element, value, site);
            }
            (_, Some(Form::Object), parts) => {
                for [key, item] in parts.as_chunks().0 {
                    self.path.push(key.as_text().unwrap_or("*"));
                    if !self.is_between_stacks && secrets::is_in_map(value, key, item, &self.sources) {
                        self.warn(WarningKind::LiteralSecret, element, secrets::ADVICE, site);
                    }
                    self.within(element, item, site);
                    self.path.pop();
                }
            }
            (.., parts) => parts.iter().for_each(|part| self.within(element, part, site)),
        }
    }

    fn warn(&mut self, kind: WarningKind, element: &Declaration, message: impl Display, site: Site) {
        let address = self.path.iter().fold(element.address(), |address, name| address + "." + name);
        let warning = self.stack.warning(kind, &address, message, site);
        // A setter in a loop makes the same mistake in each block.
        self.warnings.extend(warning.filter(|warning| self.warnings.last() != Some(warning)));
    }
}
