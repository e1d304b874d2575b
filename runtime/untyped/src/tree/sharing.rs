//! Lets the elements that a loop declares share their equal parts in memory. For a large stack, most of the time goes
//! to getting fresh memory.

use std::ptr;
use std::sync::Arc;

use super::body::{Body, Entry};
use super::merge::Effect;
use super::node::{Form, Node};

/// Deeper bodies are not shared, since the comparison is recursive.
const MAX_DEPTH: usize = 64;

/// Makes `body` share each part that equals the part at the same place in `earlier`. Parts are only equal if they also
/// come from the same line of the program.
pub fn share(body: &mut Body, earlier: &Body) {
    if body.depth() <= MAX_DEPTH {
        bodies(body, earlier);
    }
}

/// Shares the equal parts of two bodies, and returns whether the bodies are equal as a whole. It goes on after a
/// difference, since later parts may be equal again.
fn bodies(body: &mut Body, earlier: &Body) -> bool {
    let mut is_equal = ptr::eq(body.members, earlier.members)
        && ptr::eq(body.site, earlier.site)
        && body.entries.len() == earlier.entries.len();
    for (entry, other) in body.entries.iter_mut().zip(&earlier.entries) {
        is_equal &= is_same_call(entry, other) && nodes(&mut entry.value, &other.value);
    }
    is_equal
}

fn is_same_call(entry: &Entry, other: &Entry) -> bool {
    ptr::eq(entry.key.member, other.key.member)
        && (entry.key.is_known() && other.key.is_known())
        && ptr::eq(entry.site, other.site)
        && matches!(
            (&entry.effect, &other.effect),
            (Effect::Replaces, Effect::Replaces) | (Effect::Appends, Effect::Appends)
        )
}

/// Does for two nodes what `bodies` does. It does not look into a node that has another owner, so the work is no more
/// than that of building the element.
fn nodes(node: &mut Node, earlier: &Node) -> bool {
    let is_equal = match (&mut *node, earlier) {
        (Node::Null, Node::Null) => return true,
        (Node::Bool(one), Node::Bool(other)) => return one == other,
        (Node::Text(one), Node::Text(other)) | (Node::Number(one), Node::Number(other)) => return one == other,
        (Node::Tree(one), Node::Tree(other)) if Arc::ptr_eq(one, other) => return true,
        (Node::Body(one), Node::Body(other)) => Arc::get_mut(one).is_some_and(|one| bodies(one, other)),
        (Node::Tree(one), Node::Tree(other)) => Arc::get_mut(one).is_some_and(|one| {
            let is_same_form = match (&one.form, &other.form) {
                (Form::List, Form::List) | (Form::Object, Form::Object) => true,
                (Form::Member(one), Form::Member(other)) => ptr::eq(*one, *other),
                _ => false,
            };
            let is_alike = is_same_form
                && (one.class, one.layers, one.parts.len()) == (other.class, other.layers, other.parts.len());
            one.parts
                .iter_mut()
                .zip(&other.parts)
                .fold(is_alike, |is_equal, (part, other)| nodes(part, other) && is_equal)
        }),
        _ => false,
    };
    if is_equal {
        *node = earlier.clone();
    }
    is_equal
}
