//! `for` expressions, which also become `dynamic` blocks.

use super::layers::{Collection, Layers};
use super::moment::Moment;
use super::node::{Form, Node};

/// The parts of a `for` expression. Those that it does not have are unset.
#[derive(Clone, Default)]
pub struct Loop {
    pub key_variable: Node,
    pub value_variable: Node,
    pub collection: Node,
    /// With a key the result is a map.
    pub key: Node,
    pub value: Node,
    pub condition: Node,
    pub grouped: bool,
}

pub fn variable(layers: Layers) -> Node {
    Node::tree(Form::Variable(Moment::now()), Vec::new(), layers)
}

impl Loop {
    /// This and the next two constants are indexes into the parts of a loop's node. The loop's variables are in scope
    /// in the parts after the collection.
    pub const VALUE_VARIABLE: usize = 1;
    pub const COLLECTION: usize = 2;
    pub const VALUE: usize = 4;

    /// A loop that gives each value of `collection`.
    pub fn over_values(collection: Node) -> Self {
        let value = variable(collection.layers().inner());
        Self { value_variable: value.clone(), value, collection, ..Self::default() }
    }

    /// A loop that gives each value of `collection`, and can read its key.
    pub fn over_entries(collection: Node) -> Self {
        Self { key_variable: variable(Layers::NONE), ..Self::over_values(collection) }
    }

    pub fn of(node: &Node) -> Option<Self> {
        let &Form::For { grouped } = node.form()? else { return None };
        let [key_variable, value_variable, collection, key, value, condition] =
            <&[Node; 6]>::try_from(node.parts()).ok()?.clone();
        Some(Self { key_variable, value_variable, collection, key, value, condition, grouped })
    }

    pub fn into_node(self) -> Node {
        let Self { key_variable, value_variable, collection, key, value, condition, grouped } = self;
        let item = if grouped { value.layers().inside(Collection::List) } else { value.layers() };
        let layers = item.inside(if key.is_set() { Collection::Map } else { Collection::List });
        Node::tree(Form::For { grouped }, vec![key_variable, value_variable, collection, key, value, condition], layers)
    }
}
