//! The names that loops and builders bring into scope.

use super::Translator;
use super::value::Value;
use crate::hcl::tree::Expr;

/// What a name of the configuration stands for within a loop or a block.
pub enum Bound {
    Value(Value),
    /// Such as `each`, with its `key` and `value`.
    Parts(Vec<(&'static str, Value)>),
    /// An iterator whose `value` is an object that is written out, by the keys of that object.
    Members(Vec<(String, Value)>),
}

impl Translator<'_> {
    /// Runs `translate` with more names in scope.
    pub(super) fn within<T>(&mut self, bindings: Vec<(String, Bound)>, translate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        self.scope.extend(bindings);
        let translated = translate(self);
        self.scope.truncate(outer);
        translated
    }

    /// A name for a closure's parameter that hides nothing which `body` uses, and is none of its `siblings`.
    pub(super) fn parameter(&self, wish: &str, siblings: &[String], body: &[&Expr]) -> String {
        let is_read =
            |index| body.iter().flat_map(|it| it.descendants()).any(|it| self.config.named_by(it) == Some(index));
        self.names.first_free(&[wish.to_owned()], |name| {
            siblings.iter().any(|sibling| sibling == name)
                || self.is_in_scope(name)
                || self.names.item(name).is_some_and(is_read)
        })
    }

    /// A builder is named by the first letters of what it builds.
    pub(super) fn builder_name(&self, of: &str) -> String {
        let letters: String = of.chars().filter(char::is_ascii_lowercase).collect();
        let starts = (1..=letters.len().min(3)).map(|length| letters[..length].to_owned());
        let wishes: Vec<_> = starts.chain(["builder".to_owned()]).collect();
        self.names.first_free(&wishes, |name| self.is_in_scope(name) || self.names.item(name).is_some())
    }

    pub(super) fn is_in_scope(&self, name: &str) -> bool {
        let uses = |value: &Value| value.code.free_names().contains(name);
        self.outline.as_ref().is_some_and(|outline| outline.binds(name))
            || self.scope.iter().any(|(_, bound)| match bound {
                Bound::Value(value) => uses(value),
                Bound::Parts(parts) => parts.iter().any(|(_, value)| uses(value)),
                Bound::Members(members) => members.iter().any(|(_, value)| uses(value)),
            })
    }
}
