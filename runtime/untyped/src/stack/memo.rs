//! A cache of what was worked out about a stack, which lasts until the stack is edited. It lets a test ask about each
//! element in turn without repeating the work.

use std::any::{Any, TypeId};
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::StackData;

/// A field that counts how often it was borrowed mutably, so that no edit can forget to invalidate the cache.
#[derive(Clone, Default)]
pub struct Versioned<T> {
    value: T,
    edits: u64,
}

impl<T> Versioned<T> {
    pub(super) fn new(value: T) -> Self {
        Self { value, edits: 0 }
    }
}

impl<T> Deref for Versioned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Versioned<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.edits += 1;
        &mut self.value
    }
}

impl<'a, T> IntoIterator for &'a Versioned<Vec<T>> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.value.iter()
    }
}

/// The cached results, at most one of each type, and the stack's edit count at the time they were worked out.
#[derive(Default)]
pub struct Memo(Mutex<(u64, Vec<Answer>)>);

type Answer = Arc<dyn Any + Send + Sync>;

/// A copy of a stack starts with an empty cache, since it is made to be edited.
impl Clone for Memo {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Memo {
    fn lock(&self) -> MutexGuard<'_, (u64, Vec<Answer>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl StackData {
    /// Returns the cached `T` if the stack has not been edited since it was cached. Otherwise calls `work_out`, and
    /// caches the result.
    pub fn remembered<T: Any + Send + Sync>(&self, work_out: impl FnOnce() -> T) -> Arc<T> {
        if let Some(Ok(known)) = self.recalled(TypeId::of::<T>()).map(Arc::downcast) {
            return known;
        }
        // The lock is not held here, since `work_out` may call `remembered` too.
        let answer = Arc::new(work_out());
        self.memo.lock().1.push(answer.clone());
        answer
    }

    fn recalled(&self, wanted: TypeId) -> Option<Answer> {
        let mut memo = self.memo.lock();
        if memo.0 != self.edits() {
            *memo = (self.edits(), Vec::new());
        }
        memo.1.iter().find(|answer| (***answer).type_id() == wanted).cloned()
    }

    fn edits(&self) -> u64 {
        // Each field is named, so that a new one cannot be overlooked.
        #[rustfmt::skip]
        let Self {
            declarations, statements, moved_scopes, settings, constraints, overrides, validations, engine, problems, policy,
            copied_folders, former_names, arrivals,
            // This field changes only when `overrides` does.
            overrides_by_element: _,
            // No cached result depends on these fields.
            id: _, is_module: _, source_states: _, assets: _, naming: _, memo: _,
        } = self;
        let elements = declarations.edits + statements.edits + moved_scopes.edits + overrides.edits;
        let checks = validations.edits + engine.edits + problems.edits + policy.edits;
        elements
            + checks
            + settings.edits
            + constraints.edits
            + copied_folders.edits
            + former_names.edits
            + arrivals.edits
    }
}
