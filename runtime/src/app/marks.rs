//! A value with a sensitive part crosses marked as a whole. That hides more, but for where the engine takes the
//! outermost mark off: in a loop and in `nonsensitive`.

use super::crossings::Place;
use crate::expr::call::Function;
use crate::expr::layers::Collection;
use crate::expr::member::Nesting;
use crate::expr::node::Node;
use crate::expr::repeat::Loop;
use crate::stack::declaration::Declaration;
use crate::synth::Sensitivity;
use crate::{Stack, Warning, WarningKind};

pub struct LostMarks<'a> {
    reader: &'a Stack,
    /// As if all stacks were one.
    joined: Sensitivity<'a>,
    alone: Sensitivity<'a>,
}

impl<'a> LostMarks<'a> {
    pub fn new(stacks: &'a [Stack], reader: usize) -> Self {
        let (joined, alone) = (Sensitivity::new(stacks), Sensitivity::new(&stacks[reader..=reader]));
        Self { reader: &stacks[reader], joined, alone }
    }

    /// Whether parts of `value` have marks that come from another stack.
    fn are_in(&mut self, value: &Node) -> bool {
        self.joined.of_parts(value) && !self.alone.of_parts(value)
    }

    /// `linked`, which is `original` after linking, with the items of a loop marked.
    pub fn restored(&mut self, original: &Node, linked: Node, at: Place, warnings: &mut Vec<Warning>) -> Node {
        if let (Some(form), [value]) = (original.form(), original.parts())
            && Function::is_plain(form, "nonsensitive")
            && self.are_in(value)
        {
            let message = "`nonsensitive` also uncovers the sensitive parts of a value from another stack; apply it \
                           only to the parts that are no secret";
            let address = at.element.map_or("nonsensitive".into(), Declaration::address);
            let warning = self.reader.warning(WarningKind::UncoveredSecret, &address, message, at.entry.site);
            warnings.extend(warning);
        }
        let Some((each, before)) = Loop::of(&linked).zip(Loop::of(original)) else { return linked };
        // The items are marked in a loop of their own, which cannot fail: an error shows the item that it was at.
        let items = match (each.key_variable.is_set(), each.collection.layers().outer()) {
            _ if !self.are_in(&before.collection) => return linked,
            (false, _) | (_, Some(Collection::List)) => Loop::over_values(each.collection.clone()),
            // Its keys may be positions or names, and no one loop keeps both.
            (true, None | Some(Collection::Set)) => return linked,
            (true, Some(Collection::Map)) => {
                let entries = Loop::over_entries(each.collection.clone());
                Loop { key: entries.key_variable.clone(), ..entries }
            }
        };
        let value = Node::call_as("sensitive", [items.value.clone()], items.value.layers());
        let marked = Loop { collection: Loop { value, ..items }.into_node(), ..each }.into_node();
        // This call moves all marks to the surface again. The engine would plan an update for a mark that is new.
        if at.entry.key.member.nesting == Nesting::Plain {
            Node::call_as("coalesce", [marked], linked.layers())
        } else {
            marked
        }
    }
}
