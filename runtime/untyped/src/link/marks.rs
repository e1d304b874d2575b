//! Keeps sensitive items hidden in a reader's loops.
//!
//! A value with a sensitive part reaches the reader marked sensitive as a whole. The items in a loop do not get the
//! mark of their collection, and an error in the loop's body shows the current item. So the reader marks each item
//! before it loops over them.

use super::projection::{bind, is_map, is_sequence};
use crate::StackData;
use crate::stack::declaration::Repetition;
use crate::synth::{Sensitivity, is_splat};
use crate::tree::body::Entry;
use crate::tree::choice::either;
use crate::tree::layers::{Collection, Layers};
use crate::tree::member::Nesting;
use crate::tree::node::{Form, Node};
use crate::tree::repeat::Loop;

pub struct LoopMarks<'a> {
    /// The marks if all stacks were one.
    joined: Sensitivity<'a>,
    /// The marks that the reader will have, and those that it may have.
    linked: Sensitivity<'a>,
    maybe_linked: Sensitivity<'a>,
    /// The marks that the reader makes itself, and those that it may make itself.
    own: Sensitivity<'a>,
    maybe_own: Sensitivity<'a>,
}

/// Whether a link marks the collection of a loop as a whole.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Marked {
    Surely,
    /// Only the engine knows, as for a module's output.
    Perhaps,
}

impl<'a> LoopMarks<'a> {
    pub fn new(stacks: &'a [StackData], index: usize) -> Self {
        let reader = &stacks[index..=index];
        let mut marks = Self {
            joined: Sensitivity::new(stacks),
            linked: Sensitivity::of_reader(reader, Sensitivity::new(stacks)),
            maybe_linked: Sensitivity::of_reader(reader, Sensitivity::of_any_doubt(stacks)),
            own: Sensitivity::new(reader),
            maybe_own: Sensitivity::of_any_doubt(reader),
        };
        for element in &stacks[index].declarations {
            if let (Repetition::ForEach { value, .. }, Some(items)) =
                (&element.repetition, element.body.meta("for_each"))
            {
                marks.bind(value, items);
            }
        }
        marks
    }

    fn bind(&mut self, variable: &Node, collection: &Node) {
        let Self { joined, linked, maybe_linked, own, maybe_own } = self;
        [joined, linked, maybe_linked, own, maybe_own].into_iter().for_each(|marks| marks.bind(variable, collection));
    }

    /// Whether a link surely or perhaps marks the collection of the loop `node`. `None` unless `node` is a loop whose
    /// items need marking. A splat needs none: it shows no item in an error, and marking would turn its result into a
    /// tuple.
    fn marked(&mut self, node: &Node) -> Option<Marked> {
        let collection = Loop::of(node).filter(|each| !is_splat(each))?.collection;
        if !self.linked.of_surface(&collection) {
            return self.maybe_linked.of_surface(&collection).then_some(Marked::Perhaps);
        }
        let has_inner_marks = self.joined.of_parts(&collection);
        let is_links_doing = !self.own.of_surface(&collection) || (has_inner_marks && !self.own.of_parts(&collection));
        // A function such as `flatten` may pass on marks unseen, so they are assumed where that costs nothing.
        (is_links_doing && (has_inner_marks || !self.linked.of_parts(node))).then_some(Marked::Surely)
    }

    /// Binds the variable if `node` is a loop. Call it before visiting the parts of `node`, since an inner loop may run
    /// over this loop's item.
    pub fn enter(&mut self, node: &Node) {
        let Some(each) = Loop::of(node) else { return };
        let marked = self.marked(node);
        self.bind(&each.value_variable, &each.collection);
        let marked_items = Node::list([Node::call("sensitive", [Node::Null])]);
        if marked.is_some() {
            self.maybe_linked.bind(&each.value_variable, &marked_items);
        }
        if marked == Some(Marked::Surely) {
            self.linked.bind(&each.value_variable, &marked_items);
        }
    }

    /// Returns `linked` with the items marked, if it is a loop that needs that. `original` is the same expression
    /// before linking.
    pub fn restored(&mut self, original: &Node, linked: Node, argument: &Entry) -> Node {
        let (Some(each), Some(marked)) = (Loop::of(&linked), self.marked(original)) else { return linked };
        let is_object = |node: &Node| matches!((node, node.form()), (Node::Body(_), _) | (_, Some(Form::Object)));
        let has_members =
            argument.key.member.nesting != Nesting::Plain && Node::descendants([&each.value]).any(is_object);
        let adds_marks = self.linked.of_parts(original) || (marked == Marked::Perhaps && self.maybe_own.of(original));
        let restored = Loop { collection: with_marked_items(&each, marked), ..each }.into_node();
        // `coalesce` moves all marks from the items back to the whole result, since the engine would plan an update for
        // a mark in a new place. It is left out if the loop's body adds marks, which must stay on the items, where
        // `nonsensitive` does not reach them.
        if has_members || adds_marks { restored } else { Node::call_as("coalesce", [restored], linked.layers()) }
    }
}

/// The loop's collection with each item marked. The marking is a separate loop that cannot fail, since an error would
/// show the current item.
fn with_marked_items(Loop { collection, key_variable, .. }: &Loop, marked: Marked) -> Node {
    let kind = if key_variable.is_set() { collection.layers().outer() } else { Some(Collection::List) };
    // An item of a set cannot have a mark of its own. That is the same without a link.
    if kind == Some(Collection::Set) {
        return collection.clone();
    }
    let with_marks = bind(collection.clone(), |collection| {
        let each = Loop::over_values(collection.clone());
        let item = match marked {
            Marked::Surely => Node::call("sensitive", [each.value.clone()]),
            // The length of a collection has the collection's mark, and an index passes its mark on to the result. So
            // the item is marked exactly if the collection is.
            Marked::Perhaps => {
                let zero = Node::call("min", [Node::call("length", [collection.clone()]), Node::integer(0)]);
                Node::list([each.value.clone()]).key(zero)
            }
        };
        let values = Loop { value: item, ..each }.into_node();
        let keys = Node::call("keys", [collection.clone()]);
        let entries = Node::call("zipmap", [keys, values.clone()]);
        match kind {
            Some(Collection::Map) => entries,
            Some(_) => values,
            None => either(is_map(collection), entries, either(is_sequence(collection), values, collection.clone())),
        }
    });
    with_marks.with_layers(kind.map_or(Layers::NONE, |kind| collection.layers().inner().inside(kind)))
}
