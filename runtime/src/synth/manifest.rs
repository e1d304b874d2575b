//! Lowers [documents](crate::expr::document), and the elements that hold one.

use super::lower::Lowering;
use crate::expr::body::{Body, Entry, Key};
use crate::expr::document::{MANIFEST, constant, is_manifest};
use crate::expr::member::{Member, Nesting, optional};
use crate::expr::node::{Form, Node};

const ARGUMENT: &Member = &optional(MANIFEST).holding(Nesting::Nested, &[]);

/// The body that the provider takes: with its constants, and with the document in one argument.
pub fn enclosed(element: &Body) -> Body {
    let (mut outer, mut inner) = (Body::new(&[], element.site), Body::new(element.members, element.site));
    for member in element.members.iter().filter(|it| !it.is_in_document && element.get(it.name).is_none()) {
        outer.set(member.into(), constant(member).unwrap_or_default(), element.site);
    }
    for Entry { key, value, site, .. } in element.entries() {
        let body = if key.member.is_in_document { &mut inner } else { &mut outer };
        body.push(key.clone(), value.clone(), site);
    }
    match is_manifest(element.members) {
        true => outer.push(Key::from(ARGUMENT), inner.into_node(), element.site),
        false => outer.members = element.members,
    }
    outer
}

impl Lowering<'_> {
    /// An object with only the keys that are set.
    pub(super) fn document(&mut self, body: &Body) -> Node {
        let is_manifest = is_manifest(body.members);
        let is_written = |member: &Member| !member.is_meta() && (member.is_in_document || !is_manifest);
        let constants = body.members.iter().filter(|member| is_written(member) && body.get(member.name).is_none());
        let mut certain = Vec::from_iter(constants.filter_map(|it| Some((Node::text(it.name), constant(it)?))));
        let mut chosen = Vec::new();
        for entry in body.entries().iter().filter(|entry| is_written(entry.key.member) && entry.value.is_set()) {
            self.within(entry, |this| match may_be_unset(&entry.value) {
                true => chosen.push(this.if_set(entry, &entry.value)),
                false => certain.push((Node::text(entry.key.name()), this.attribute_value(entry))),
            });
        }
        let certain = Node::object(certain);
        if chosen.is_empty() {
            certain
        } else {
            Node::call("merge", Vec::from_iter([certain].into_iter().chain(chosen)))
        }
    }

    /// An object with the entry's key, or null, which `merge` skips. A null under the key would mean "delete" to Helm.
    fn if_set(&mut self, entry: &Entry, value: &Node) -> Node {
        match value.parts() {
            _ if !value.is_set() => Node::Null,
            [condition, then, otherwise] if may_be_unset(value) => {
                let condition = self.expression(condition, None);
                Node::conditional(condition, self.if_set(entry, then), self.if_set(entry, otherwise))
            }
            _ => {
                let value = self.attribute_value(&Entry::new(entry.key.clone(), value.clone(), entry.site));
                Node::object([(Node::text(entry.key.name()), value)])
            }
        }
    }
}

fn may_be_unset(value: &Node) -> bool {
    match (value.form(), value.parts()) {
        (Some(Form::Conditional), [_, branches @ ..]) => branches.iter().any(may_be_unset),
        _ => !value.is_set(),
    }
}
