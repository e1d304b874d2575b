//! Lowers the value of a block member. A block cannot be an expression, so whatever is not written out becomes
//! `dynamic`.

use super::document::{Block, Item, Reading};
use super::lower::Lowering;
use crate::tree::body::{Body, Entry, Key};
use crate::tree::call::Function;
use crate::tree::layers::{Collection, Layers};
use crate::tree::node::{Form, Node};
use crate::tree::operators;
use crate::tree::repeat::Loop;

/// What lowering has collected about some blocks while it descends from their member's value to their bodies.
#[derive(Clone)]
struct Pending<'a> {
    key: &'a Key,
    /// The collections that remain between the current value and the blocks.
    layers: Layers,
    labels: Vec<Node>,
    /// The condition under which the blocks exist. Unset if they always do.
    guard: Node,
}

impl Pending<'_> {
    fn inner(&self, label: Option<&Node>) -> Self {
        Self { layers: self.layers.inner(), labels: self.labels.iter().chain(label).cloned().collect(), ..self.clone() }
    }

    fn only_if(&self, condition: Node) -> Self {
        let guard = if self.guard.is_set() { operators::and(self.guard.clone(), condition) } else { condition };
        Self { guard, ..self.clone() }
    }
}

impl Lowering<'_> {
    pub(super) fn blocks(&mut self, entry: &Entry, items: &mut Vec<Item>) {
        let layers = entry.key.member.value_layers();
        self.expand(&entry.value, &Pending { key: &entry.key, layers, labels: Vec::new(), guard: Node::Unset }, items);
    }

    fn expand(&mut self, value: &Node, pending: &Pending, items: &mut Vec<Item>) {
        let is_map = pending.layers.outer() == Some(Collection::Map);
        match (value.form(), value.parts(), pending.layers.outer()) {
            _ if value.is_absent() => {}
            (Some(Form::Invalid(message)), ..) => self.report(message),
            (Some(Form::Conditional), [condition, then, otherwise], _) => {
                self.expand(then, &pending.only_if(condition.clone()), items);
                self.expand(otherwise, &pending.only_if(operators::not(condition.clone())), items);
            }
            (Some(form), parts, Some(_)) if Function::is_plain(form, if is_map { "merge" } else { "concat" }) => {
                for part in parts {
                    self.expand(part, pending, items);
                }
            }
            (Some(Form::List), parts, _) if !is_map => {
                let inner = pending.inner(None);
                for item in parts {
                    self.expand(item, &inner, items);
                }
            }
            (Some(Form::Object), parts, Some(Collection::Map)) => {
                self.check_keys(value);
                for [label, item] in parts.as_chunks().0 {
                    self.expand(item, &pending.inner(Some(label)), items);
                }
            }
            (Some(Form::Object), ..) => self.written_out(value, &pending.inner(None), items),
            (None, ..) if matches!(value, Node::Body(_)) => self.written_out(value, pending, items),
            (None, ..) => self.report("this is a block, so its value must be an object"),
            _ => self.dynamic(repetition(value, pending.layers), pending, items),
        }
    }

    fn written_out(&mut self, value: &Node, pending: &Pending, items: &mut Vec<Item>) {
        let labels: Option<_> = pending.labels.iter().map(|label| label.as_text().map(str::to_owned)).collect();
        let (Some(labels), Node::Unset) = (labels, &pending.guard) else {
            let once = Loop { collection: Node::list([Node::integer(1)]), value: value.clone(), ..Loop::default() };
            return self.dynamic(once, pending, items);
        };
        let repeats = matches!(pending.key.member.value_layers().outer(), Some(Collection::List | Collection::Set));
        items.push(Item::Block(Block {
            name: pending.key.label(),
            labels,
            repeats,
            items: self.content(value, pending),
            element: None,
        }));
    }

    fn dynamic(&mut self, each: Loop, pending: &Pending, items: &mut Vec<Item>) {
        let mut collection = each.collection.clone();
        if pending.guard.is_set() {
            collection = guarded(&each, pending.guard.clone());
        }
        let mut own = vec![Item::attribute("for_each", self.expression(&collection, None), Reading::Template)];

        let name = pending.key.name();
        let iterator = self.fresh_name(name, 1);
        if *iterator != *name {
            own.push(Item::attribute("iterator", Node::word(iterator.clone()), Reading::Bare));
        }
        let bindings = [(&each.key_variable, "key"), (&each.value_variable, "value")]
            .map(|(variable, part)| (variable, Node::word(format!("{iterator}.{part}"))));
        self.in_scope(&bindings, &[iterator], |this| {
            let labels = pending.labels.iter().chain([&each.key]).filter(|label| label.is_set());
            let labels: Vec<_> = labels.map(|label| this.expression(label, None)).collect();
            if !labels.is_empty() {
                own.push(Item::attribute("labels", Node::list(labels), Reading::Template));
            }
            own.push(Item::Block(Block::new("content", this.content(&each.value, pending))));
        });
        items.push(Item::Block(Block { labels: vec![name.to_owned()], repeats: true, ..Block::new("dynamic", own) }));
    }

    fn content(&mut self, value: &Node, pending: &Pending) -> Vec<Item> {
        match value {
            Node::Body(body) => self.items(body, None),
            _ => self.items(&Body::spread(pending.key.member.members(), value.clone(), self.position.site), None),
        }
    }
}

/// The collection of `each` if `guard` holds, and otherwise an empty one.
fn guarded(each: &Loop, guard: Node) -> Node {
    let or = |nothing| Node::conditional(guard.clone(), each.collection.clone(), nothing);
    match (each.key_variable.is_set(), each.collection.layers().outer()) {
        (false, _) | (_, Some(Collection::List | Collection::Set)) => or(Node::list([])),
        (_, Some(Collection::Map)) => or(Node::object([])),
        // It may be a list or a map, and no empty value has a type in common with both.
        (_, None) => {
            let which = Node::conditional(guard.clone(), Node::integer(0), Node::integer(1));
            Node::list([or(Node::Null), Node::list([])]).key(which)
        }
    }
}

/// The loop that gives one block for each item of an expression.
fn repetition(value: &Node, layers: Layers) -> Loop {
    match (Loop::of(value), layers.outer()) {
        (Some(each), _) if !each.condition.is_set() && !each.grouped => each,
        (_, Some(Collection::Map)) => {
            let each = Loop::over_entries(value.clone());
            Loop { key: each.key_variable.clone(), ..each }
        }
        _ => {
            // A splat turns each of a single object, null and a list into a list.
            let whole = match (value.form(), value.parts()) {
                (Some(Form::Member(member)), [parent]) => parent.clone().attribute(member.name, Layers::NONE),
                _ => value.clone(),
            };
            Loop::over_values(Node::of(Form::Splat, [whole, Node::word("")]))
        }
    }
}

/// The fewest items that a collection has, and the most if that is known.
pub fn item_count(collection: &Node) -> (u64, Option<u64>) {
    let exactly = |count: usize| (count as u64, Some(count as u64));
    match (collection.form(), collection.parts()) {
        (Some(Form::List), items) => exactly(items.len()),
        (Some(Form::Object), parts) => exactly(parts.len() / 2),
        (Some(form), parts) if Function::is_plain(form, "concat") => {
            (parts.iter().filter_map(Node::items).map(|items| items.len() as u64).sum(), None)
        }
        _ => (0, None),
    }
}
