//! The names that a stack had before.

use std::collections::HashSet;

use crate::{Finding, StackData};

impl StackData {
    /// The stack's name, followed by its former names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [self.name()].into_iter().chain(self.former_names.iter().map(String::as_str))
    }

    /// An error for each `renamed_from` that gives the stack's own name, or repeats an earlier call.
    pub fn repeated_names(&self) -> impl Iterator<Item = Finding> {
        let mut seen = HashSet::new();
        self.names().filter(move |name| !seen.insert(*name)).map(|name| {
            let message = format!("`renamed_from({name:?})` repeats a name of this stack; delete the call");
            Finding::new(self.subject(), message, self.settings.site)
        })
    }

    /// An error for each former name of this stack that is also a current or former name of another of `stacks`.
    pub fn contested_names(&self, stacks: &[&StackData]) -> Vec<Finding> {
        let is_contested =
            |name: &&String| stacks.iter().copied().filter(|it| it.names().any(|it| it == *name)).count() > 1;
        let problem = |name| {
            let message = format!(
                "`renamed_from({name:?})` would take a state that another stack may need; a name can be used again once \
                 every checkout has synthesized the rename, and the call is gone"
            );
            Finding::new(self.subject(), message, self.settings.site)
        };
        self.former_names.iter().filter(is_contested).map(problem).collect()
    }
}
