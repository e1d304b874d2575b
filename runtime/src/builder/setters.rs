//! The bodies of generated setters.

use std::panic::Location;

use terrabind_untyped::tree::body::{Body, Key};
use terrabind_untyped::tree::convert;
use terrabind_untyped::tree::document::EXTRA;
use terrabind_untyped::tree::layers::{Collection, Layers};
use terrabind_untyped::tree::member::{self, HasMembers};
use terrabind_untyped::tree::node::{Form, Node};

use super::items::{BuildEach, Items, KeyedItems, Repeated};
use super::{Build, Builder, empty, run};
use crate::expr::value::{self, IntoValue};

/// Changes a builder's body, and with it perhaps its state.
pub(crate) fn edit<From: Builder, To: Builder>(builder: From, change: impl FnOnce(&mut Body)) -> To {
    let mut draft = From::into_draft(builder);
    change(&mut draft.body);
    To::from_draft(draft)
}

/// Sets an attribute.
#[track_caller]
pub fn set<From: Builder, To: Builder>(builder: From, name: &str, value: impl IntoValue) -> To {
    set_node(builder, name, value.node())
}

#[track_caller]
fn set_node<From: Builder, To: Builder>(builder: From, name: &str, value: Node) -> To {
    let site = Location::caller();
    edit(builder, |body| match (Key::of(body.members, name), value.form(), value.parts()) {
        (key, Some(Form::Added), [more]) if key.member.value_layers() != Layers::NONE => {
            body.append(key, more.clone(), site)
        }
        (key, ..) => body.set(key, value, site),
    })
}

/// Sets a string, or a collection of strings, in a document. Numbers and bools are converted to strings here, since no
/// provider converts a document later.
#[track_caller]
pub fn set_text<From: Builder, To: Builder>(builder: From, name: &str, value: impl IntoValue) -> To {
    let layers = Key::of(<From::Reference as HasMembers>::MEMBERS, name).member.layers;
    set_node(builder, name, convert::to_texts(value.node(), layers))
}

/// Sets a key that a document's schema allows but does not name.
#[track_caller]
pub fn set_extra<B: Builder>(builder: B, name: impl AsRef<str>, value: impl IntoValue) -> B {
    let (name, value, site) = (name.as_ref(), value.node(), Location::caller());
    edit(builder, |body| {
        body.set(member::find(body.members, name).map_or_else(|| Key::named(name, EXTRA), Key::from), value, site)
    })
}

/// Replaces a single object, or appends one to a list or set.
#[track_caller]
pub fn nest<From: Builder, To: Builder, S: Builder>(builder: From, name: &str, build: impl Build<S>) -> To {
    let (object, site) = (run(build).into_node(), Location::caller());
    edit(builder, |body| match Key::of(body.members, name) {
        key if key.member.value_layers() == Layers::NONE => body.set(key, object, site),
        key => body.append(key, Node::list([object]), site),
    })
}

/// Adds an object to a map.
#[track_caller]
pub fn nest_keyed<From: Builder, To: Builder, S: Builder>(
    builder: From,
    name: &str,
    key: impl IntoValue,
    build: impl Build<S>,
) -> To {
    append(builder, name, Node::object([(value::key(&key), run(build).into_node())]))
}

/// Appends an object to a list or set for each item.
#[track_caller]
pub fn nest_each<From: Builder, To: Builder, S: Builder, I: Items>(
    builder: From,
    name: &str,
    items: I,
    build: impl BuildEach<S, I>,
) -> To {
    let list = match repeat(items, |_| Node::Unset, build) {
        Repeated::Now(entries) => Node::list(entries.into_iter().map(|(_, object)| object)),
        Repeated::InEngine(each) => each.into_node(),
    };
    let is_set = Key::of(<From::Reference as HasMembers>::MEMBERS, name).member.layers.outer() == Some(Collection::Set);
    append(builder, name, I::order().settle(list, is_set))
}

/// Adds an object to a map for each item.
#[track_caller]
pub fn nest_each_keyed<From: Builder, To: Builder, S: Builder, I: KeyedItems>(
    builder: From,
    name: &str,
    items: I,
    build: impl BuildEach<S, I>,
) -> To {
    let map = match repeat(items, I::key, build) {
        Repeated::Now(entries) => Node::object(entries),
        Repeated::InEngine(each) => each.into_node(),
    };
    append(builder, name, I::order().settle(map, false))
}

#[track_caller]
fn repeat<S: Builder, I: Items, F: BuildEach<S, I>>(items: I, key: fn(&I::Item) -> Node, mut build: F) -> Repeated {
    let blank = S::Blank::into_draft(empty());
    items.repeat(|item| {
        let key = key(&item);
        (key, F::Built::into_draft(build(Builder::from_draft(blank.clone()), item)).into_node())
    })
}

#[track_caller]
fn append<From: Builder, To: Builder>(builder: From, name: &str, collection: Node) -> To {
    let site = Location::caller();
    edit(builder, |body| body.append(Key::of(body.members, name), collection, site))
}
