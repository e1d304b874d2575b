//! The manifest: which stacks an output folder holds, where, and in what order.

use crate::expr::node::Node;
use crate::print::{self, HEADER};
use crate::stack::declaration::Declaration;
use crate::{IntoValue, Stack};

pub const MANIFEST: &str = "terrabind-manifest.json";
pub const FORMAT_VERSION: u64 = 1;
/// The folder of a stack that is synthesized alone.
pub const ROOT: &str = ".";

/// A stack, and its place in the output.
pub struct Placed<'a> {
    pub stack: &'a Stack,
    /// Relative to the root of the output.
    pub folder: &'a str,
    pub depends_on: &'a [String],
}

pub fn text(stacks: &[Placed]) -> String {
    let object =
        |fields: &[(&str, Node)]| Node::object(fields.iter().map(|(key, value)| (Node::text(key), value.clone())));
    let element = |element: &Declaration| {
        let (address, site) = (element.address().node(), element.site);
        object(&[
            ("address", address),
            ("file", site.file().node()),
            ("line", site.line().node()),
            ("column", site.column().node()),
        ])
    };
    let stack = |Placed { stack, folder, depends_on }: &Placed| {
        let elements = Node::list(stack.declarations.iter().map(element));
        object(&[
            ("name", stack.name().node()),
            ("folder", folder.node()),
            ("depends_on", depends_on.node()),
            ("elements", elements),
        ])
    };
    let stacks = Node::list(stacks.iter().map(stack));
    print::json::literal(&object(&[
        ("//", HEADER.node()),
        ("format_version", FORMAT_VERSION.node()),
        ("stacks", stacks),
    ]))
}
