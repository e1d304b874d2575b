//! The member tables of documents: custom resources, and values with a JSON Schema.
//!
//! No provider converts a document or fills it in, so a key that is not set is absent, and text is never a number.

use super::member::{Member, Members, computed, optional};
use super::node::Node;
use super::rule::Rule;

const OPEN: &str = "\0open";
const CLOSED: &str = "\0closed";

/// The attribute from which a custom resource's document is read. It does not count as a step of a place, since the
/// element's body holds the document's members directly.
pub static OBJECT: Member = computed("object");

/// The argument that a custom resource's document is written to.
pub const MANIFEST: &str = "manifest";

/// The row of a key that the schema allows but does not name.
pub const EXTRA: &Member = &optional("").in_document();

/// Makes the first row of a document's member table, which marks the table as a document's. An open document may have
/// keys that the table lacks.
pub const fn document(is_open: bool) -> Member {
    computed(if is_open { OPEN } else { CLOSED })
}

/// Whether the table is a document's.
pub fn is_document(members: Members) -> bool {
    members.first().is_some_and(|first| first.name.starts_with('\0'))
}

pub fn is_open(members: Members) -> bool {
    members.first().is_some_and(|first| first.name == OPEN)
}

/// Whether the table has a resource's own arguments beside the document's members.
pub fn is_manifest(members: Members) -> bool {
    is_document(members) && members.iter().any(|member| member.is_in_document && constant(member).is_some())
}

/// What is always written for `member`.
pub fn constant(member: &Member) -> Option<Node> {
    if let [Rule::Always(text)] = member.rules { Some(Node::text(text)) } else { None }
}
