//! What was worked out about a stack, kept until it is edited. A test may then ask about each of its elements in turn.

use std::any::{Any, TypeId};
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, PoisonError};

use super::Stack;

/// A field that counts how often it was borrowed for a change, so that no edit can forget to.
#[derive(Clone, Default)]
pub struct Watched<T> {
    value: T,
    edits: u64,
}

impl<T> Watched<T> {
    pub(super) fn new(value: T) -> Self {
        Self { value, edits: 0 }
    }
}

impl<T> Deref for Watched<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Watched<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.edits += 1;
        &mut self.value
    }
}

impl<'a, T> IntoIterator for &'a Watched<Vec<T>> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.value.iter()
    }
}

/// One answer of each type, with the count of the stack's edits at the time.
#[derive(Default)]
pub struct Memo(Mutex<Vec<(TypeId, u64, Arc<dyn Any + Send + Sync>)>>);

impl Stack {
    /// What `work_out` gives, or gave when the stack was as it is now.
    pub(crate) fn remembered<T: Any + Send + Sync>(&self, work_out: impl FnOnce() -> T) -> Arc<T> {
        let (edits, answers) = (self.edits(), || self.memo.0.lock().unwrap_or_else(PoisonError::into_inner));
        let known = answers().iter().find(|it| (it.0, it.1) == (TypeId::of::<T>(), edits)).map(|it| it.2.clone());
        known.and_then(|known| known.downcast().ok()).unwrap_or_else(|| {
            let (answer, mut answers) = (Arc::new(work_out()), answers());
            answers.retain(|it| it.1 == edits);
            answers.push((TypeId::of::<T>(), edits, answer.clone()));
            answer
        })
    }

    fn edits(&self) -> u64 {
        // Each field is named, so that a new one cannot be overlooked.
        #[rustfmt::skip]
        let Self {
            declarations, statements, moved_scopes, settings, constraints, overrides, validations, engine, problems, policy,
            // These have no part in an answer.
            id: _, withholds_credentials: _, assets: _, copied_folders: _, mirrored_folders: _, scopes: _, inherited: _,
            naming: _, memo: _,
        } = self;
        let elements = declarations.edits + statements.edits + moved_scopes.edits + overrides.edits;
        elements + settings.edits + constraints.edits + validations.edits + engine.edits + problems.edits + policy.edits
    }
}
