//! The outputs that carry a value to other stacks, and the expressions that read them.

use crate::expr::body::{Body, Key, Site};
use crate::expr::layers::Layers;
use crate::expr::node::{Form, Node};
use crate::stack::declaration::Declaration;
use crate::stack::grammar;
use crate::stack::meta::conditions;
use crate::{IntoValue, Kind, List, Reference, Token};

/// Whether the engine marks a value sensitive. It drops the mark on the way through the state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Secrecy {
    Plain,
    Secret,
    /// Only the engine knows, as for a module's output.
    Undecided,
}

/// One value that crosses.
#[derive(Clone)]
pub struct Export {
    pub name: String,
    pub secrecy: Secrecy,
}

/// A function of the path alone, so that no other change to the program renames an output that is in use.
pub fn output_name(path: &str) -> String {
    let fnv = path.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let words = path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    format!("terrabind_{}_{fnv:08x}", words.collect::<Vec<_>>().join("_"))
}

impl Export {
    /// An output is sensitive or not whatever its value is. So an undecided value has a second one, which the engine
    /// fills in place of the first if it finds a mark.
    pub fn secret_name(&self) -> Option<String> {
        (self.secrecy == Secrecy::Undecided).then(|| format!("{}_secret", self.name))
    }

    pub fn declare(&self, outputs: &mut Vec<Declaration>, path: &Node, site: Site) {
        // The engine does not store a null output, but it does store null in an object.
        let (value, nothing) = (Node::object([(Node::text("value"), path.clone())]), Node::object([]));
        let can_fail = |step: &Node| match step.form() {
            Some(Form::Member(member)) => !member.members().is_empty(),
            form => matches!(form, Some(Form::Position | Form::Key | Form::Attribute(_))),
        };
        let mut output = |name: &str, mut value: Node, fallback: Node, is_secret: bool| {
            // A path that leads nowhere must fail where it is read, since the reader may guard it.
            if Node::descendants([path]).any(can_fail) {
                value = Node::call("try", [value, fallback]);
            }
            let mut body = Body::new(grammar::OUTPUT, site);
            body.set(Key::of(grammar::OUTPUT, "value"), value, site);
            body.put("sensitive", is_secret.then_some(true).node());
            outputs.push(Declaration::new(Kind::Output, vec![name.into()], name.into(), body, site));
        };
        let Some(secret_name) = self.secret_name() else { return output(&self.name, value, nothing, false) };

        // `jsonencode` brings inner marks to the surface, and `try` is for engines from before `issensitive`.
        let is_marked = Node::call("issensitive", [Node::call("jsonencode", [path.clone()])]);
        let which = Node::conditional(Node::call("try", [is_marked, false.node()]), 1.node(), 0.node());
        // An index keeps the types and marks of the two apart, which a conditional would not.
        output(&self.name, Node::list([value.clone(), nothing.clone()]).key(which.clone()), nothing, false);
        output(&secret_name, Node::list([Node::Null, value]).key(which), Node::Null, true);
    }

    /// The value of the local that marks it again, if it needs one.
    ///
    /// An error shows the values that its expression names, so `sensitive(..)` at the place of use would be too late.
    pub fn marked(&self, source: &Declaration) -> Option<Node> {
        let output = |name: &str| format!("{}.outputs.{name}", source.address());
        // The postcondition reports a missing output, and lets `destroy` go on.
        let plain = [Node::word(output(&self.name)), Node::object([])];
        match self.secret_name() {
            // As one word, since it is no reason to hide the reader's own outputs.
            Some(name) => {
                Some(Node::call("try", [&[Node::word(format!("sensitive({})", output(&name)))], &plain[..]].concat()))
            }
            None => (self.secrecy == Secrecy::Secret).then(|| Node::call("sensitive", [Node::call("try", plain)])),
        }
    }

    pub fn output_of(&self, source: Node) -> Node {
        source.attribute("outputs", Layers::NONE).attribute(&self.name, Layers::NONE)
    }
}

/// Has the data source fail unless the state has these outputs. Otherwise a `try` in the reader would take an output
/// that is not applied yet for a path that leads nowhere.
pub fn require(source: &mut Declaration, outputs: Vec<&str>) {
    let missing = Node::call("setsubtract", [outputs.node(), Node::call("keys", [Node::word("self.outputs")])]);
    let is_applied = List::<Token<String>>::from_node(missing).length().eq(0);
    let message = format!(
        "This stack reads a value that the stack {:?} does not export yet. Apply that one first.",
        source.name()
    );
    let (site, mut lifecycle) = (source.site, Body::new(grammar::LIFECYCLE, source.site));
    lifecycle.put("postcondition", conditions((is_applied, message)));
    source.body_mut().set(Key::of(grammar::RESOURCE_META, "lifecycle"), lifecycle.into_node(), site);
}
