//! Finding and replacing the tokens that one stack takes from another.

use std::sync::Arc;

use crate::expr::body::{Body, Entry, Key, Site, UNKNOWN_BLOCK};
use crate::expr::document::is_document;
use crate::expr::member::Syntax;
use crate::expr::node::Node;
use crate::stack::declaration::Declaration;
use crate::{Kind, Stack};

/// A use of another stack's element.
#[derive(Clone, Copy)]
pub struct Crossing<'a> {
    /// The index of that stack.
    pub producer: usize,
    /// The element, and as much of the path into it as is literal.
    pub path: &'a Node,
    pub site: Site,
}

/// What an expression is a part of.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub element: Option<&'a Declaration>,
    pub entry: &'a Entry,
}

pub trait Replace {
    fn crossing(&mut self, crossing: Crossing, used_for: Use) -> Node;

    /// Gets each expression before its parts are replaced.
    fn enter(&mut self, _original: &Node) {}

    /// Gets each expression after its parts have been replaced.
    fn around(&mut self, _original: &Node, replaced: Node, _at: Argument) -> Node {
        replaced
    }
}

/// A copy of `stacks[consumer]`, with what `replace` gives in place of each crossing.
///
/// An element in `depends_on` only orders the stacks, so `replace` may drop it by giving an unset value. What cannot
/// cross, such as a provider or a token in a backend, stays for synthesis to refuse.
pub fn replaced(stacks: &[Stack], consumer: usize, replace: &mut dyn Replace) -> Stack {
    let mut stack = stacks[consumer].duplicate();
    let mut walk = Walk { stacks, consumer, element: None, replace };
    for (declaration, original) in stack.declarations.iter_mut().zip(&stacks[consumer].declarations) {
        walk.element = Some(original);
        declaration.body = Arc::new(walk.body(&declaration.body));
    }
    walk.element = None;
    stack.statements.iter_mut().for_each(|statement| statement.body = walk.body(&statement.body));
    let overrides = stack.declarations.iter_mut().flat_map(|declaration| &mut declaration.overrides);
    for one in overrides.chain(stack.overrides.iter_mut()) {
        let entry = Entry::new(Key::named("", UNKNOWN_BLOCK), one.value.clone(), one.site);
        one.value = walk.node(&one.value, &entry, Use::Value);
    }
    stack
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Value,
    Order,
    /// In the `depends_on` of a custom resource, which cannot even be planned before its definition exists.
    Existence,
}

struct Walk<'a> {
    stacks: &'a [Stack],
    consumer: usize,
    element: Option<&'a Declaration>,
    replace: &'a mut dyn Replace,
}

impl Walk<'_> {
    fn body(&mut self, body: &Body) -> Body {
        body.with_values(|entry| match entry.key.member.syntax {
            _ if entry.value.check_limits().is_err() => entry.value.clone(),
            Syntax::Expression => self.node(&entry.value, entry, Use::Value),
            Syntax::Address if entry.key.name() == "depends_on" => {
                let used_for = if is_document(body.members) { Use::Existence } else { Use::Order };
                let kept = Node::list(entry.value.parts().iter().map(|it| self.node(it, entry, used_for)));
                if kept.parts().is_empty() { Node::Unset } else { kept }
            }
            _ => entry.value.clone(),
        })
    }

    fn node(&mut self, node: &Node, entry: &Entry, used_for: Use) -> Node {
        let element = if used_for == Use::Value { node.place().map(|(id, _)| id) } else { node.origin() };
        let found =
            element.and_then(|id| Some((*id.stack.place_in_app.get()?, Stack::declaring(self.stacks, id)?.1.kind)));
        match (found, node) {
            (Some((producer, _)), _) if producer == self.consumer => node.clone(),
            (Some((_, Kind::Provider | Kind::Ephemeral | Kind::Action | Kind::Query)), _) => node.clone(),
            (Some((producer, _)), _) => {
                self.replace.crossing(Crossing { producer, path: node, site: entry.site }, used_for)
            }
            (None, Node::Body(body)) => self.body(body).into_node(),
            // A leaf is kept as it is, since a variable is known by its allocation.
            (None, Node::Tree(tree)) if !tree.parts.is_empty() => {
                self.replace.enter(node);
                let parts = tree.parts.iter().map(|part| self.node(part, entry, used_for)).collect();
                self.replace.around(
                    node,
                    Node::tree(tree.form.clone(), parts, node.layers()),
                    Argument { element: self.element, entry },
                )
            }
            (None, _) => node.clone(),
        }
    }
}
