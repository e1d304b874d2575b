//! Exempts a value from the rules of its provider.

use terrabind_untyped::tree::node::{Form, Node};

use super::reference::Reference;
use super::value::IntoValue;

/// Returns the same value, marked so that synthesis does not check it against the provider's rules, and gives no
/// warnings about references or secrets in it.
///
/// ```
/// use terrabind::prelude::*;
///
/// assert_eq!(Stack::new("example").render(terrabind::unchecked(["SCTP"]))?, r#"["SCTP"]"#);
/// # terrabind::Result::Ok(())
/// ```
pub fn unchecked<V: IntoValue>(value: V) -> V::Type {
    Reference::from_node(exempt(&value.node()))
}

/// `exempt` wraps a value that is deeper than this as a whole, which needs no recursion.
const MAX_OPENED_DEPTH: usize = 64;

/// Wraps each leaf of `value` in `Form::Unchecked`. Lists, objects and bodies that are written out keep their
/// structure, since blocks and edits need it.
fn exempt(value: &Node) -> Node {
    let whole = || Node::tree(Form::Unchecked, vec![value.clone()], value.layers());
    match (value, value.form(), value.parts()) {
        _ if value.is_absent() => value.clone(),
        _ if value.depth() > MAX_OPENED_DEPTH || value.check_limits().is_err() => whole(),
        (Node::Body(body), ..) => body.with_values(|entry| exempt(&entry.value)).into_node(),
        (_, Some(form @ (Form::List | Form::Added)), items) => {
            Node::tree(form.clone(), items.iter().map(exempt).collect(), value.layers())
        }
        (_, Some(Form::Object), parts) => {
            Node::object(parts.as_chunks().0.iter().map(|[key, item]| (key.clone(), exempt(item))))
        }
        _ => whole(),
    }
}
