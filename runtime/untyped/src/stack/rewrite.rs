//! Changing what is configured at the end of a path.

use std::panic::Location;
use std::sync::Arc;

use crate::tree::body::{Body, Key, Site, UNKNOWN_ATTRIBUTE, UNKNOWN_BLOCK};
use crate::tree::call::Function;
use crate::tree::document::{self, MANIFEST};
use crate::tree::layers::{Collection, Layers};
use crate::tree::member::{self, Member, Members, Nesting, Presence};
use crate::tree::node::{Form, Node};
use crate::tree::path::{self, Step};
use crate::tree::repeat::Loop;

/// The longest path: two steps for each level of nesting that a schema may have.
const MAX_STEPS: usize = 256;

/// A value that synthesis writes at a path, over whatever is there.
#[derive(Clone)]
pub struct Override {
    pub path: String,
    pub value: Node,
    pub site: Site,
}

impl Override {
    #[track_caller]
    pub fn new(path: &str, value: Node) -> Self {
        Self { path: path.to_owned(), value, site: Location::caller() }
    }

    pub fn steps(&self) -> Result<Vec<Step>, String> {
        path::parse(&self.path)
    }

    /// Writes the value at `steps` in `body`. If `steps` is empty, the value is an object of arguments, and each
    /// argument is written on its own.
    pub fn apply(&self, body: &mut Body, meta: Members, steps: &[Step]) -> Result<(), String> {
        if let ([], Some(entries)) = (steps, self.value.entries()) {
            for [name, value] in entries {
                let name = Step::Key(name.as_text().ok_or("the keys of a block must be literal")?.into());
                Self { value: value.clone(), ..self.clone() }.apply(body, meta, &[name])?;
            }
            return Ok(());
        }
        Rewrite { change: Change::Replace(self.value.clone()), site: self.site, is_override: true }
            .apply(body, meta, steps)
    }
}

pub enum Change {
    /// Replaces the value. An unset node removes it.
    Replace(Node),
    /// Applies setter calls to an object, or to each object of a collection.
    Merge(Body),
}

pub struct Rewrite {
    pub change: Change,
    pub site: Site,
    /// Whether this is an override, which may name a member that no table has, and may set a computed member.
    pub is_override: bool,
}

impl Rewrite {
    /// Makes the change at `steps` in `body`. If the path cannot be followed, `body` stays as it was.
    pub fn apply(&self, body: &mut Body, meta: Members, steps: &[Step]) -> Result<(), String> {
        let (name, rest) = match (steps, &self.change) {
            _ if steps.len() > MAX_STEPS => return Err(format!("the path has over {MAX_STEPS} steps")),
            ([], Change::Merge(later)) => {
                body.merge(later.clone());
                return Ok(());
            }
            ([Step::Name(name) | Step::Key(name), rest @ ..], _) => (name, rest),
            _ => return Err("the path must name a member".into()),
        };
        // A path may start with `manifest`, the argument that the document is written to. The rest of such a path is
        // certainly within the document.
        let is_whole =
            |name: &str| member::find(body.members, name).is_some_and(|it| !it.is_in_document && name == MANIFEST);
        let (name, rest, is_in_document) = match rest {
            _ if !document::is_manifest(body.members) => (name, rest, document::is_document(body.members)),
            [Step::Name(inner) | Step::Key(inner), rest @ ..] if is_whole(name) => (inner, rest, true),
            _ if is_whole(name) => return Err("the document is edited by its members".into()),
            _ => (name, rest, false),
        };
        if body.change(name, self.site, |member, value| self.in_place(value, member, member.value_layers(), rest)) {
            return Ok(());
        }
        let earlier = body.find(name);
        let known = member::find(body.members, name).or_else(|| member::find(meta, name));
        let key = match (earlier, known) {
            (Some(entry), _) => entry.key.clone(),
            (None, Some(member)) if self.is_override || member.presence != Presence::Computed => member.into(),
            (None, Some(_)) => return Err(format!("`{name}` is computed, and cannot be set")),
            (None, None) if !self.is_override => return Err(format!("there is no argument `{name}`")),
            (None, None) if is_in_document => Key::named(name, document::EXTRA),
            (None, None) if matches!(rest, [Step::Name(_), ..]) => Key::named(name, UNKNOWN_BLOCK),
            (None, None) => Key::named(name, UNKNOWN_ATTRIBUTE),
        };
        if !self.is_override && key.member.is_meta() && ["count", "for_each"].contains(&key.name()) {
            return Err(format!("`{name}` is part of the handle's type, and cannot be edited"));
        }
        let earlier = earlier.map(|entry| entry.value.clone()).unwrap_or_default();
        match self.rewritten(earlier, key.member, key.member.value_layers(), rest)? {
            Node::Unset => body.remove(&key),
            value => body.set(key, value, self.site),
        }
        Ok(())
    }

    /// Tries to make the change within `value` without copying it, and returns whether it did. That works only if
    /// `steps` lead straight to the place. Copying a collection for each edit of an item would take quadratic time.
    fn in_place(&self, value: &mut Node, member: &'static Member, layers: Layers, steps: &[Step]) -> bool {
        let (is_large_map, items) = (value.is_large_map(), value.items().map_or(0, <[_]>::len));
        let is_plain = member.nesting == Nesting::Plain;
        // This holds for a local, and for an argument that takes any type.
        let is_untyped = is_plain && layers == Layers::NONE;
        match (value, steps, &self.change) {
            (Node::Tree(map), [Step::Name(name) | Step::Key(name)], Change::Replace(new))
                if is_large_map && is_plain =>
            {
                Arc::make_mut(map).put(name, new.clone());
                true
            }
            (Node::Tree(map), [Step::Name(name) | Step::Key(name), rest @ ..], _)
                if is_large_map && (is_untyped || layers.outer() == Some(Collection::Map)) =>
            {
                let Some(at) = map.place_of(name) else { return false };
                Arc::make_mut(map).change(at, |item| self.in_item(item, member, layers.inner(), rest))
            }
            (Node::Tree(list), [Step::Index(at), rest @ ..], _)
                if *at < items && (is_untyped || layers != Layers::NONE) =>
            {
                Arc::make_mut(list).change(*at, |item| self.in_item(item, member, layers.inner(), rest))
            }
            (value @ Node::Body(_), [Step::Index(0), rest @ ..], _)
                if member.is_wrapped() && layers == Layers::NONE =>
            {
                !matches!(rest, [Step::Index(_) | Step::Key(_), ..]) && self.in_place(value, member, layers, rest)
            }
            (Node::Body(body), [], Change::Merge(later)) if layers == Layers::NONE => {
                Arc::make_mut(body).merge(later.clone());
                true
            }
            (Node::Body(body), [Step::Name(name) | Step::Key(name), rest @ ..], _) => {
                Arc::make_mut(body)
                    .change(name, self.site, |member, value| self.in_place(value, member, member.value_layers(), rest))
            }
            _ => false,
        }
    }

    /// Changes an item of a collection in place, and returns whether it did. It declines a change that would alter the
    /// item's layers or whether it is absent, since the collection's own layers depend on those.
    fn in_item(&self, item: &mut Node, member: &'static Member, layers: Layers, steps: &[Step]) -> bool {
        let earlier = (item.layers(), item.is_absent());
        (item.layers() == Layers::NONE && self.in_place(item, member, layers, steps))
            || match self.rewritten(item.clone(), member, layers, steps) {
                Ok(later) if later.is_set() && (later.layers(), later.is_absent()) == earlier => {
                    *item = later;
                    true
                }
                _ => false,
            }
    }

    fn rewritten(&self, value: Node, member: &'static Member, layers: Layers, steps: &[Step]) -> Result<Node, String> {
        let holds_object = layers == Layers::NONE && member.nesting != Nesting::Plain;
        match (steps, &self.change) {
            ([], Change::Replace(replacement)) => Ok(replacement.clone()),
            ([], Change::Merge(_)) => self.in_objects(value, member, layers, &[]),
            (_, Change::Replace(Node::Unset)) if value.is_absent() => Ok(value),
            // As in the configuration, a path may index a block that can occur only once.
            ([Step::Index(0), rest @ ..], _) if holds_object && member.is_wrapped() => {
                self.rewritten(value, member, layers, rest)
            }
            _ if holds_object || matches!(value, Node::Body(_)) => self.in_objects(value, member, Layers::NONE, steps),
            ([Step::Index(index), rest @ ..], _) => {
                let mut items = if value.is_absent() { Vec::new() } else { value.items().ok_or(UNWRITTEN)?.to_vec() };
                if *index > items.len() || (*index == items.len() && !self.is_override) {
                    return Err(format!("there is no item {index}: {} are configured", items.len()));
                }
                items.resize(items.len().max(index + 1), Node::Unset);
                items[*index] = self.rewritten(items[*index].clone(), member, layers.inner(), rest)?;
                Ok(Node::list(items))
            }
            _ if matches!(layers.outer(), Some(Collection::List | Collection::Set)) => {
                Err("the path must say which item it means, as in `rule[0].host`".into())
            }
            ([Step::Name(name) | Step::Key(name), rest @ ..], _) => {
                let earlier = value.part_named(name).unwrap_or_default();
                let later = self.rewritten(earlier, member, layers.inner(), rest)?;
                with_entry(value, name, later, rest.is_empty())
            }
        }
    }

    /// Applies the change at `steps` to each object in `value`. An object that a condition leaves out stays left out.
    fn in_objects(&self, value: Node, member: &'static Member, layers: Layers, steps: &[Step]) -> Result<Node, String> {
        let item = |item: &Node| self.in_objects(item.clone(), member, layers.inner(), steps);
        let part = |part: &Node| match part {
            Node::Unset | Node::Null => Ok(part.clone()),
            _ => self.in_objects(part.clone(), member, layers, steps),
        };
        // `when_one` makes a list even of a block that occurs once.
        let is_list = member.nesting == Nesting::Block && value.layers().outer() == Some(Collection::List);
        match (value.form(), value.parts()) {
            (Some(Form::Conditional), [condition, then, otherwise]) => {
                Ok(Node::conditional(condition.clone(), part(then)?, part(otherwise)?))
            }
            _ if layers == Layers::NONE && !is_list => {
                let members = if let (Change::Merge(later), []) = (&self.change, steps) {
                    later.members
                } else {
                    member.members()
                };
                let mut body = Body::spread(members, value, self.site);
                self.apply(&mut body, &[], steps).map(|()| body.into_node())
            }
            (None, _) => Ok(value),
            (Some(Form::List), items) => items.iter().map(item).collect::<Result<Vec<_>, _>>().map(Node::list),
            (Some(Form::Object), parts) => {
                let entries = parts.as_chunks().0.iter().map(|[key, value]| Ok((key.clone(), item(value)?)));
                entries.collect::<Result<Vec<_>, String>>().map(Node::object)
            }
            (Some(form), parts) if Function::is_plain(form, "concat") || Function::is_plain(form, "merge") => {
                Ok(Node::tree(form.clone(), parts.iter().map(part).collect::<Result<_, _>>()?, value.layers()))
            }
            _ => {
                let each = Loop::of(&value).ok_or(UNWRITTEN)?;
                Ok(Loop { value: item(&each.value)?, ..each }.into_node())
            }
        }
    }
}

const UNWRITTEN: &str = "the path leads into an expression, whose parts only the engine knows; replace it whole";

fn with_entry(map: Node, name: &str, value: Node, is_last_step: bool) -> Result<Node, String> {
    let mut entries: Vec<(Node, Node)> = match map.entries() {
        Some(entries) => entries.iter().cloned().map(Into::into).collect(),
        None if map.is_absent() => Vec::new(),
        None if map.form().is_some() && value.is_set() && is_last_step => {
            return Ok(Node::call("merge", [map, Node::object([(Node::text(name), value)])]));
        }
        None => return Err(UNWRITTEN.into()),
    };
    match entries.iter_mut().find(|(key, _)| key.as_text() == Some(name)) {
        Some((_, earlier)) => *earlier = value,
        None => entries.push((Node::text(name), value)),
    }
    Ok(Node::object(entries))
}
