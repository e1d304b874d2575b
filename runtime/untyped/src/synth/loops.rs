//! Names the variables of loops, and writes each loop in its shortest form.

use std::sync::Arc;

use super::lower::Lowering;
use super::resolve::Expected;
use crate::tree::layers::Collection;
use crate::tree::node::{Form, Node};
use crate::tree::repeat::Loop;

impl Lowering<'_> {
    pub(super) fn repeat(&mut self, mut each: Loop, expected: Option<Expected>) -> Node {
        // `filter` and then `map` are one loop with an `if`.
        let filter = Loop::of(&each.collection).filter(|inner| fuses(inner, &each)).unwrap_or_default();
        if filter.condition.is_set() {
            (each.collection, each.condition) = (filter.collection.clone(), filter.condition.clone());
        }
        let collection = self.expression(&each.collection, None);
        if is_splat(&each) {
            let path = self
                .in_scope(&[(&each.value_variable, Node::word(""))], &[], |this| this.expression(&each.value, None));
            return Node::of(Form::Splat, [collection, path]);
        }

        self.loop_depth += 1;
        let has_key = each.key_variable.is_set() || filter.key_variable.is_set();
        let names = ["key", if has_key { "value" } else { "item" }].map(|name| self.fresh_name(name, self.loop_depth));
        let [key, value] = names.clone().map(Node::word);
        let bindings =
            [&each, &filter].map(|one| [(&one.key_variable, key.clone()), (&one.value_variable, value.clone())]);
        let resolved = self.in_scope(bindings.as_flattened(), &names, |this| {
            let mut part =
                |part: &Node, expected| if part.is_set() { this.expression(part, expected) } else { Node::Unset };
            Loop {
                key_variable: if has_key { key.clone() } else { Node::Unset },
                value_variable: value.clone(),
                collection,
                key: part(&each.key, None),
                value: part(&each.value, expected),
                condition: part(&each.condition, None),
                grouped: each.grouped,
            }
        });
        self.loop_depth -= 1;
        resolved.into_node()
    }

    /// A variable name that hides no name in scope: `name` followed by the lowest free number from `first` on. The
    /// number 1 is left out.
    pub(super) fn fresh_name(&self, name: &str, first: usize) -> Arc<str> {
        let mut number = first;
        loop {
            let candidate = if number == 1 { name.to_owned() } else { format!("{name}{number}") };
            if !self.taken_names.contains(candidate.as_str()) {
                return candidate.into();
            }
            number += 1;
        }
    }

    /// Runs `lower` with each variable printed as its word, and with `names` taken.
    pub(super) fn in_scope<T>(
        &mut self,
        bindings: &[(&Node, Node)],
        names: &[Arc<str>],
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut hidden = Vec::new();
        for (variable, word) in bindings {
            if variable.is_set() {
                hidden.push((variable.identity(), self.variables.insert(variable.identity(), word.clone())));
            }
        }
        self.taken_names.extend(names.iter().cloned());
        let lowered = lower(self);
        for name in names {
            self.taken_names.remove(name);
        }
        for (identity, earlier) in hidden {
            _ = match earlier {
                Some(word) => self.variables.insert(identity, word),
                None => self.variables.remove(&identity),
            };
        }
        lowered
    }
}

/// Whether `inner` only filters, and leaves the keys that `outer` reads as they were.
fn fuses(inner: &Loop, outer: &Loop) -> bool {
    let keeps_values = inner.value.identity() == inner.value_variable.identity() && !inner.grouped;
    let keeps_keys = match inner.key.is_set() {
        true => inner.key.identity() == inner.key_variable.identity(),
        false => !outer.key_variable.is_set(),
    };
    keeps_values && keeps_keys && inner.condition.is_set() && !outer.condition.is_set()
}

/// Whether the loop gives a plain path into each item of a list.
pub fn is_splat(each: &Loop) -> bool {
    // The path may end in another splat.
    let inner = Loop::of(&each.value).filter(is_splat);
    let mut path = inner.as_ref().map_or(&each.value, |inner| &inner.collection);
    while let (Some(form), [parent, index @ ..]) = (path.form(), path.parts()) {
        let is_plain = match form {
            Form::Member(member) => !member.is_wrapped() || member.layers.outer() == Some(Collection::List),
            Form::Attribute(_) => true,
            Form::Position => parent.layers().outer() == Some(Collection::List),
            _ => matches!(form, Form::Key),
        };
        if !is_plain || index.iter().any(|index| index.form().is_some()) {
            return false;
        }
        path = parent;
    }
    let is_bare = [&each.key_variable, &each.key, &each.condition].iter().all(|part| !part.is_set());
    is_bare && path.identity() == each.value_variable.identity() && !each.value.parts().is_empty()
}
