//! Lowers [documents](crate::tree::document), and the elements that hold one.

use super::lower::Lowering;
use super::outline::Top;
use super::{applied, patch};
use crate::tree::body::{Body, Entry, Key};
use crate::tree::document::{MANIFEST, OBJECT, constant, is_manifest};
use crate::tree::member::{Member, Nesting, optional};
use crate::tree::node::{Form, Node};

static ARGUMENT: Member = optional(MANIFEST).holding(Nesting::Nested, &[]);

impl Lowering<'_> {
    /// Builds the body that the provider takes: it adds the constant members, and gathers the document's members in one
    /// argument.
    pub(super) fn enclosed(&mut self, top: &Top) -> Body {
        let element = &*top.body;
        let (mut outer, mut inner) = (Body::new(&[], element.site), Body::new(element.members, element.site));
        for member in element.members.iter().filter(|it| !it.is_in_document && element.get(it.name).is_none()) {
            outer.set(member.into(), constant(member).unwrap_or_default(), element.site);
        }
        for Entry { key, value, site, .. } in element.entries() {
            let body = if key.member.is_in_document { &mut inner } else { &mut outer };
            body.push(key.clone(), value.clone(), site);
        }
        applied::conceal_secrets(&mut inner);
        let has_secret = top.element.is_some_and(|(_, declaration)| self.sensitivity.hides_object(declaration));
        if patch::is_patch(top) {
            return patch::enclosed(outer, inner, has_secret);
        }
        if has_secret {
            // The provider copies the document to `object` without its marks, and a plan would print it.
            outer.push(Key::of(&[], OBJECT.name), Node::call("sensitive", [Node::Null]), element.site);
        }
        if !is_manifest(element.members) {
            outer.members = element.members;
            return outer;
        }
        if outer.get("computed_fields").is_none() {
            outer.set(Key::of(&[], "computed_fields"), applied::computed_fields(&inner), element.site);
        }
        outer.push(Key::from(&ARGUMENT), inner.into_node(), element.site);
        outer
    }

    /// Whether the object that is being lowered is part of the structure that `kubernetes_manifest` applies, rather
    /// than a value given to one of its plain members.
    fn is_applied(&self) -> bool {
        self.path.first().is_some_and(|key| std::ptr::eq(key.member, &ARGUMENT))
            && self.path.iter().all(|key| key.member.nesting != Nesting::Plain)
    }

    /// An object with only the keys that are set.
    pub(super) fn document(&mut self, body: &Body) -> Node {
        let is_manifest = is_manifest(body.members);
        let is_written = |member: &Member| !member.is_meta() && (member.is_in_document || !is_manifest);
        let constants = body.members.iter().filter(|member| is_written(member) && body.get(member.name).is_none());
        let mut certain = Vec::from_iter(constants.filter_map(|it| Some((Node::text(it.name), constant(it)?))));
        let mut chosen = Vec::new();
        for entry in body.entries().iter().filter(|entry| is_written(entry.key.member) && entry.value.is_set()) {
            let stored = self.is_applied().then(|| Entry::new(entry.key.clone(), self.as_stored(entry), entry.site));
            let entry = stored.as_ref().unwrap_or(entry);
            self.within(entry, |this| match may_be_unset(&entry.value) {
                _ if !entry.value.is_set() => {}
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

    /// An expression for an object with only this entry if the value is set, and otherwise for null, which `merge`
    /// skips. A null under the key would mean "delete" to Helm.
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
