//! The references that lowering actually writes. The engine sees only these, since lowering may leave out an expression
//! that the program built.

use super::lower::Lowering;
use crate::tree::body::{Key, Site};
use crate::tree::node::{Form, Node};

/// One reference from an element to an element of its stack.
pub struct Mention {
    /// The index of the referring element. `None` for a local, whose name is then in `argument`.
    pub from: Option<usize>,
    pub to: usize,
    /// The argument that holds the reference, or the member of `lifecycle` that holds it.
    pub argument: Key,
    pub is_meta: bool,
    /// Whether it is a `depends_on` of the whole element, rather than of a part such as a module's output.
    pub awaits_all: bool,
    pub site: Site,
}

impl Lowering<'_> {
    pub(super) fn mention(&mut self, to: usize) {
        let (is_meta, argument) = match &self.path[..] {
            _ if self.element.is_none() && self.address != "local" => return,
            [outer, inner, ..] if outer.member.is_meta() && outer.name() == "lifecycle" => (true, inner.clone()),
            [outer, ..] => (outer.member.is_meta(), outer.clone()),
            [] => return,
        };
        let (from, site) = (self.element, self.position.site);
        self.mentions.push(Mention { from, to, argument, is_meta, awaits_all: false, site });
    }

    /// Says that the mentions from `first` on are the `paths` of a `depends_on`.
    pub(super) fn awaited(&mut self, first: usize, paths: &Node) {
        let is_part = |node: &Node| matches!(node.form(), Some(Form::Member(_) | Form::Attribute(_)));
        let awaits_all = !Node::descendants([paths]).any(is_part);
        self.mentions[first..].iter_mut().for_each(|mention| mention.awaits_all = awaits_all);
    }
}
