//! Warns about a `moved` whose old address has a wrong type. The engine ignores such a move, and destroys the old
//! resource.

use terrabind_untyped::StackData;
use terrabind_untyped::stack::statement::type_in;
use terrabind_untyped::synth::outline::Top;
use terrabind_untyped::tree::node::Node;

use super::kinds::noun;
use crate::{Finding, WarningKind};

/// The warning for `top`, if it is a `moved` between two types that looks like a mistake. Few providers can move a
/// resource to another type, and then mostly to a later version of the same type.
pub fn finding(stack: &StackData, top: &Top) -> Option<Finding> {
    if top.keyword != "moved" {
        return None;
    }
    let (from, to) = (top.body.get("from").and_then(Node::as_text)?, stack.address_text(top.body.get("to")?));
    let (old, new) = (type_in(from)?, type_in(&to)?);
    let (old, new) = (&*old, &*new);
    let is_known = || stack.declarations.iter().any(|element| element.type_name == Some(old));
    let is_other_version = noun(old) == noun(new) && old.split('_').next() == new.split('_').next();
    let has_version = [old, new].iter().any(|name| name.ends_with(|last: char| last.is_ascii_digit()));
    if old == new || old == "null_resource" || (is_other_version && has_version) || is_known() {
        return None;
    }
    let message = format!(
        "it moves from the type `{old}` to `{new}`. If there is no such type, nothing moves, and the engine destroys \
         the old resource"
    );
    stack.warning(WarningKind::UnmatchedMove, from, message, top.body.site)
}
