//! A value with a sensitive part crosses marked as a whole. That hides more, but for where the engine takes the
//! outermost mark off: in a loop and in `nonsensitive`.

use super::crossings::Argument;
use crate::expr::call::Function;
use crate::expr::layers::Collection;
use crate::expr::member::Nesting;
use crate::expr::node::{Form, Node};
use crate::expr::repeat::Loop;
use crate::stack::declaration::{Declaration, Repetition};
use crate::synth::{Sensitivity, is_splat};
use crate::{Stack, Warning, WarningKind};

pub struct LostMarks<'a> {
    reader: &'a Stack,
    /// The marks if all stacks were one, those that the reader will have, and those of its own making.
    joined: Sensitivity<'a>,
    linked: Sensitivity<'a>,
    alone: Sensitivity<'a>,
}

impl<'a> LostMarks<'a> {
    pub fn new(stacks: &'a [Stack], index: usize) -> Self {
        let [joined, alone] = [stacks, &stacks[index..=index]].map(Sensitivity::new);
        let mut marks = Self { reader: &stacks[index], joined, linked: Sensitivity::of_reader(stacks, index), alone };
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
        [&mut self.joined, &mut self.linked, &mut self.alone].into_iter().for_each(|it| it.bind(variable, collection));
    }

    /// Whether a link marks `value` as a whole. More marks within it then change nothing that is made from it.
    fn is_covered(&mut self, value: &Node) -> bool {
        self.linked.of_surface(value)
            && (!self.alone.of_surface(value) || (self.joined.of_parts(value) && !self.alone.of_parts(value)))
    }

    /// Whether `node` is a loop whose items are to be marked. A splat shows none, and would turn into a tuple.
    fn marks_items(&mut self, node: &Node) -> bool {
        Loop::of(node).is_some_and(|each| {
            !is_splat(&each)
                && self.is_covered(&each.collection)
                // A function such as `flatten` may pass on marks unseen, so they are assumed where that costs nothing.
                && (self.joined.of_parts(&each.collection) || !self.linked.of_parts(node))
        })
    }

    /// Comes before the parts of `node`, since a loop among them may run over its item.
    pub fn enter(&mut self, node: &Node) {
        let Some(each) = Loop::of(node) else { return };
        let is_marked = self.marks_items(node);
        self.bind(&each.value_variable, &each.collection);
        if is_marked {
            self.linked.bind(&each.value_variable, &Node::list([Node::call("sensitive", [Node::Null])]));
        }
    }

    /// `linked`, which is `original` after linking, with the items of a loop marked.
    pub fn restored(&mut self, original: &Node, linked: Node, at: Argument, warnings: &mut Vec<Warning>) -> Node {
        if let (Some(form), [value]) = (original.form(), original.parts())
            && Function::is_plain(form, "nonsensitive")
            && self.is_covered(value)
            && self.joined.of_parts(value)
        {
            let message = "`nonsensitive` also uncovers the sensitive parts of a value from another stack; apply it \
                           only to the parts that are no secret";
            let address = at.element.map_or("nonsensitive".into(), Declaration::address);
            let warning = self.reader.warning(WarningKind::UncoveredSecret, &address, message, at.entry.site);
            warnings.extend(warning);
        }
        let Some(each) = Loop::of(&linked).filter(|_| self.marks_items(original)) else { return linked };

        let is_object = |node: &Node| matches!((node, node.form()), (Node::Body(_), _) | (_, Some(Form::Object)));
        let has_members =
            at.entry.key.member.nesting != Nesting::Plain && Node::descendants([&each.value]).any(is_object);
        let marked = Loop { collection: with_marked_items(&each), ..each }.into_node();
        // This call moves all marks to the surface again, since the engine would plan an update for one that is new.
        // Marks that the loop's body adds must stay where `nonsensitive` does not reach them.
        if has_members || self.linked.of_parts(original) {
            marked
        } else {
            Node::call_as("coalesce", [marked], linked.layers())
        }
    }
}

/// The items are marked in a loop of their own, which cannot fail: an error shows the item that it was at.
fn with_marked_items(Loop { collection, key_variable, .. }: &Loop) -> Node {
    let values = |collection: Node| {
        let each = Loop::over_values(collection);
        Loop { value: Node::call_as("sensitive", [each.value.clone()], each.value.layers()), ..each }.into_node()
    };
    let call = |name| Node::call(name, [collection.clone()]);
    let entries = || Node::call_as("zipmap", [call("keys"), values(collection.clone())], collection.layers());
    match (key_variable.is_set(), collection.layers().outer()) {
        (false, _) | (_, Some(Collection::List)) => values(collection.clone()),
        (true, Some(Collection::Map)) => entries(),
        // An item of a set has no mark of its own, within one stack either.
        (true, Some(Collection::Set)) => collection.clone(),
        // `concat` takes only a list, and `keys` only a map.
        (true, None) => Node::call("try", [values(call("concat")), entries(), collection.clone()]),
    }
}
