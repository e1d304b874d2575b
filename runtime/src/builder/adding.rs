//! A collection that extends an argument rather than replaces it.

use terrabind_untyped::tree::node::{Form, Node};

use crate::expr::list::List;
use crate::expr::map::Map;
use crate::expr::reference::Reference;
use crate::expr::value::IntoValue;

#[diagnostic::on_unimplemented(message = "`adding` takes a list or a map, but not a `{Self}`")]
pub trait Extends {}

impl<R> Extends for List<R> {}
impl<R> Extends for Map<R> {}

/// Makes a setter add `more` to the list or map that is already set, rather than replace it. If both maps have a key,
/// the later value wins.
///
/// The setter of a single block normally replaces the block. If its closure uses `adding`, it extends the block that is
/// already set instead.
///
/// ```
/// use terrabind::prelude::*;
/// use terrabind_kubernetes::resource::config_map_v1::ConfigMapV1Metadata as Metadata;
///
/// let metadata = Metadata::new().labels([("app", "web")]).labels(adding([("team", "shop")]));
/// assert_eq!(Stack::new("example").render(metadata.into_value().labels())?, r#"{ app = "web", team = "shop" }"#);
/// # terrabind::Result::Ok(())
/// ```
pub fn adding<V: IntoValue<Type: Extends>>(more: V) -> V::Type {
    Reference::from_node(match more.node() {
        more if more.is_absent() => Node::Unset,
        more => Node::of(Form::Added, [more]),
    })
}
