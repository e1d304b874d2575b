//! The type names inside one module: the handle's name, followed by the path.

use std::collections::{HashMap, HashSet, VecDeque};

use super::{choices, reserved};
use crate::generate::merge::MergedShape;
use crate::model::bindings::Place;
use crate::model::ident::{Namespace, is_index, pascal_case, suffixed};
use crate::model::{Kind, Layer, Member, Root, ShapeId, Shapes};

/// A root with more nested paths than this is an unrolled recursion, whose every path nobody wants a name for.
const MAX_ALIASED_PATHS: usize = 500;

pub struct Places {
    pub builder: String,
    /// Shallowest first, with the identity's after all others.
    pub places: Vec<Place>,
    pub identity: Option<Place>,
    /// One name for each of the root's members that has allowed values.
    pub enums: Vec<String>,
}

pub fn name_places(root: &Root, handle: &str, shapes: &Shapes<MergedShape>, handles: &HashSet<String>) -> Places {
    let paths: usize = root.entrances().filter_map(|member| member.ty.shape()).map(|shape| shapes[shape].paths).sum();
    let mut walk = Walk { shapes, seen: (paths > MAX_ALIASED_PATHS).then(HashSet::new), places: Vec::new() };
    let top = Parent { stem: handle.to_owned(), is_settable: true };
    walk.descend(&top, root.entrances());

    // The identity has its name even if its shape was seen before.
    let identity_index = walk.places.len();
    walk.seen = None;
    walk.descend(&top, root.identity.iter());

    let mut places = walk.places;
    let mut builder = suffixed(handle, if root.head.kind == Kind::Value { "OutputReference" } else { "Config" });
    let mut namespace = Namespace::default();
    namespace.grant([&mut handle.to_owned(), &mut builder]);
    namespace.grant(places.iter_mut().filter_map(|place| place.builder.as_mut()));
    namespace.grant(places.iter_mut().map(|place| &mut place.reference));
    namespace.grant(places.iter_mut().filter_map(|place| place.collection.as_mut().map(|(alias, _)| alias)));

    let preferred_names = |stem: &str, members: &[Member]| {
        let listed = members.iter().filter(|member| member.allowed_values().is_some());
        Vec::from_iter(listed.map(|member| choices::preferred(stem, member, &namespace, handles)))
    };
    let mut enums = preferred_names(handle, &root.members);
    for place in &mut places {
        place.enums =
            place.builder.as_ref().map(|stem| preferred_names(stem, &shapes[place.shape].members)).unwrap_or_default();
    }
    namespace.grant(enums.iter_mut().chain(places.iter_mut().flat_map(|place| &mut place.enums)));
    Places { builder, identity: places.get(identity_index).cloned(), places, enums }
}

/// For each shape, the index of its first settable place, or else of its first.
pub fn first_places(places: &[Place]) -> HashMap<ShapeId, usize> {
    let mut first = HashMap::new();
    let settable = places.iter().enumerate().filter(|(_, place)| place.builder.is_some());
    for (index, place) in settable.chain(places.iter().enumerate()) {
        first.entry(place.shape).or_insert(index);
    }
    first
}

struct Parent {
    stem: String,
    is_settable: bool,
}

struct Walk<'a> {
    shapes: &'a Shapes<MergedShape>,
    /// Kept when each shape is to be named once only, or twice if it first turns up read-only.
    seen: Option<HashSet<(ShapeId, bool)>>,
    places: Vec<Place>,
}

impl Walk<'_> {
    fn descend<'m>(&mut self, top: &Parent, members: impl Iterator<Item = &'m Member>) {
        let shapes = self.shapes;
        let mut queue: VecDeque<_> = members.filter_map(|member| self.visit(top, member)).collect();
        while let Some((parent, shape)) = queue.pop_front() {
            queue.extend(shapes[shape].members.iter().filter_map(|member| self.visit(&parent, member)));
        }
    }

    fn visit(&mut self, parent: &Parent, member: &Member) -> Option<(Parent, ShapeId)> {
        let shape = member.ty.shape()?;
        let is_settable = parent.is_settable && member.is_settable();
        if self.seen.as_mut().is_some_and(|seen| seen.contains(&(shape, true)) || !seen.insert((shape, is_settable))) {
            return None;
        }
        let item = if is_index(&member.wire_name) { "Item" } else { "" };
        let stem = suffixed(&[&parent.stem, item, &pascal_case(&member.wire_name)].concat(), "");

        let layers = member.ty.visible_layers();
        let suffix: String =
            layers.iter().rev().map(|layer| if *layer == Layer::Map { "Map" } else { "List" }).collect();
        self.places.push(Place {
            shape,
            reference: type_name(&stem, "OutputReference"),
            builder: is_settable.then(|| type_name(&stem, "")),
            collection: (!layers.is_empty()).then(|| (type_name(&stem, &suffix), layers.to_vec())),
            enums: Vec::new(),
        });
        Some((Parent { stem, is_settable }, shape))
    }
}

fn type_name(stem: &str, suffix: &str) -> String {
    let name = suffixed(stem, suffix);
    if reserved::is_type(&name) { name + "_" } else { name }
}
