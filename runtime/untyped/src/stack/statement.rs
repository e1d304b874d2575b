//! The top-level blocks that have no name, and the addresses in them.

use std::sync::Arc;

use super::declaration::Repetition;
use super::grammar;
use crate::StackData;
use crate::tree::body::Body;
use crate::tree::node::Node;
use crate::tree::path::{self, Step};

/// A top-level block that has no name: `import`, `moved`, `removed` or `language`.
#[derive(Clone)]
pub struct Statement {
    pub keyword: &'static str,
    pub body: Body,
    pub repetition: Repetition,
}

impl StackData {
    pub fn add_statement(&mut self, keyword: &'static str, body: Body, repetition: Repetition) -> &mut Body {
        let index = self.statements.len();
        self.statements.push(Statement { keyword, body, repetition });
        &mut self.statements[index].body
    }

    #[track_caller]
    pub fn add_removed(&mut self, from: Node, destroys: bool) -> &mut Body {
        let (mut body, mut lifecycle) = (Body::here(grammar::REMOVED), Body::here(grammar::REMOVED_LIFECYCLE));
        lifecycle.put("destroy", Node::Bool(destroys));
        body.put("from", from);
        body.put("lifecycle", lifecycle.into_node());
        self.add_statement("removed", body, Repetition::Once)
    }
}

/// The address of the block in the root module that an address leads into.
pub fn block_of(address: &str) -> String {
    Vec::from_iter(address.split(['.', '[']).take(2)).join(".")
}

/// The resource type in an address, or `None` if the address names a module.
pub fn type_in(address: &str) -> Option<Arc<str>> {
    let names = path::parse(address).ok()?.into_iter().filter_map(|step| match step {
        Step::Name(name) => Some(name),
        Step::Key(_) | Step::Index(_) => None,
    });
    names.rev().nth(1).filter(|name| &**name != "module")
}
