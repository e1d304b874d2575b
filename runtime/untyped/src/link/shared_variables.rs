//! Shares a sensitive or ephemeral variable between stacks without passing it through a state. The reader declares the
//! variable too, under the same name, so whatever gives the source its value gives it to the reader as well.

use std::sync::Arc;

use super::references::References;
use super::texts::{variable_files, words};
use crate::stack::declaration::Declaration;
use crate::stack::grammar;
use crate::tree::body::{Body, Key};
use crate::tree::node::Node;
use crate::{Kind, StackData};

/// The declaration that the reader needs for the element `index` of `source`, if that element is a sensitive or
/// ephemeral variable.
pub fn declaration(source: &StackData, references: &References, index: usize) -> Option<Declaration> {
    let original = &source.declarations[index];
    if original.kind != Kind::Variable {
        return None;
    }
    let body = references.body(index)?;
    if !["sensitive", "ephemeral"].iter().any(|setting| matches!(body.get(setting), Some(Node::Bool(true)))) {
        return None;
    }
    // Drop the validations: they may read any element of the source, and the source runs them anyway.
    let mut body = Body::clone(body);
    body.remove(&Key::of(grammar::VARIABLE, "validation"));
    Some(Declaration { body: Arc::new(body), overrides: Vec::new(), ..original.clone() })
}

/// Why `variable` might have another value in `reader` than in `source`. `others` are the reader's elements so far.
pub fn conflict<'a>(
    variable: &Declaration,
    source: &StackData,
    reader: &StackData,
    mut others: impl Iterator<Item = &'a Declaration>,
) -> Option<String> {
    let name = variable.name();
    let is_set_by_file = || {
        let folders = source.copied_folders.iter().filter(|folder| !reader.copied_folders.contains(folder));
        folders.flat_map(|folder| variable_files(folder)).any(|text| words(&text).any(|word| word == name))
    };
    let conflict = if others.any(|other| other.kind == Kind::Variable && other.name() == name) {
        "this stack has another variable of that name; use one of the two in both places, or rename one"
    } else if is_set_by_file() {
        "only the source copies the variable file that sets it; give this stack the same `copy_files` call"
    } else {
        return None;
    };
    Some(format!(
        "it uses {} of {}, which it must declare too, so that the secret passes through no state. But {conflict}. Or \
         use a `local` of the source that holds the variable, which puts the secret into the source's state",
        variable.address(),
        source.subject()
    ))
}
