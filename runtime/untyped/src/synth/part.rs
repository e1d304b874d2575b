//! The part of a value that an expression uses, which decides which of the value's sensitive marks the expression gets.

use std::sync::Arc;

use crate::tree::layers::Collection;
use crate::tree::member::Member;

/// A part of a value. A mark on anything that contains the part counts as a mark on the part.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Part {
    /// The names, keys and positions that lead to the part. `None` stands for any of them.
    path: Vec<Option<Arc<str>>>,
    /// Whether a mark on something within the part counts.
    is_deep: bool,
    /// From how many of the outermost levels `nonsensitive` takes the marks off.
    uncovered: usize,
}

pub const WHOLE: &Part = &Part { path: Vec::new(), is_deep: true, uncovered: 0 };
pub const SURFACE: &Part = &Part { path: Vec::new(), is_deep: false, uncovered: 0 };
const MAX_STEPS: usize = 32;

impl Part {
    /// Whether a mark on the value as a whole counts.
    pub fn has_surface(&self) -> bool {
        self.uncovered == 0
    }

    /// This part, seen from within a call of `nonsensitive`.
    pub fn uncovered(&self) -> Self {
        Self { uncovered: self.uncovered.max(1), ..self.clone() }
    }

    /// This part with all that is within it.
    pub fn deep(&self) -> Self {
        Self { is_deep: true, ..self.clone() }
    }

    /// This part, seen from the value one step further out.
    pub fn under(&self, step: Option<Arc<str>>) -> Self {
        let path = [step].into_iter().chain(self.path.iter().cloned()).take(MAX_STEPS).collect();
        let uncovered = if self.has_surface() { 0 } else { MAX_STEPS.min(self.uncovered + 1) };
        Self { path, is_deep: self.is_deep || self.path.len() == MAX_STEPS, uncovered }
    }

    /// What is used of the item or member `name`, if anything is.
    pub fn within(&self, name: Option<&str>) -> Option<Self> {
        let inner = |path: &[_]| Self { path: path.to_vec(), uncovered: self.uncovered.saturating_sub(1), ..*self };
        let Some((step, rest)) = self.path.split_first() else { return self.is_deep.then(|| inner(&[])) };
        step.as_deref().zip(name).is_none_or(|(step, name)| step == name).then(|| inner(rest))
    }

    /// The key of the item or member that contains this part, if that is known.
    pub fn first_step(&self) -> Option<&str> {
        self.path.first()?.as_deref()
    }

    /// This part of a collection whose items may have changed places.
    pub fn at_any_item(&self) -> Self {
        let mut part = self.clone();
        if let Some(step) = part.path.first_mut() {
            *step = None;
        }
        part
    }

    /// What is used of `member`. A mark within a set spreads to the whole set.
    pub fn of_member(&self, name: &str, member: &Member) -> Option<Self> {
        let part = self.within(Some(name))?;
        match member.layers.outer() {
            Some(Collection::Set) => part.has_surface().then(|| WHOLE.clone()),
            _ if member.is_wrapped() => part.within(None).or(Some(part)),
            _ => Some(part),
        }
    }
}
