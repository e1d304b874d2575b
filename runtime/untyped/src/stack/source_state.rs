//! Which state of another stack a link reads.

use std::collections::BTreeMap;
use std::fmt;
use std::panic::Location;

use crate::tree::body::Site;

/// Chooses one state of a source stack that has several. See `Stack::source_state`.
#[derive(Clone)]
#[must_use]
pub struct SourceState {
    #[doc(hidden)]
    pub workspace: Option<String>,
    #[doc(hidden)]
    pub backend: BTreeMap<String, String>,
    pub(crate) site: Site,
}

/// Shows no setting, since one may be secret.
impl fmt::Debug for SourceState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("SourceState").finish_non_exhaustive()
    }
}

impl SourceState {
    /// An empty `SourceState`, which records the caller's location.
    #[doc(hidden)]
    #[track_caller]
    pub fn here() -> Self {
        Self { workspace: None, backend: BTreeMap::new(), site: Location::caller() }
    }

    /// Reads the source's workspace `name`. The default is the workspace with the same name as the reader's workspace.
    pub fn workspace(self, name: impl AsRef<str>) -> Self {
        Self { workspace: Some(name.as_ref().to_owned()), ..self }
    }

    /// Gives the source's backend a setting, as `-backend-config=NAME=VALUE` would. The manifest holds the value in
    /// clear text, so pass credentials through the environment instead.
    pub fn backend_config(mut self, name: impl AsRef<str>, value: impl AsRef<str>) -> Self {
        self.backend.insert(name.as_ref().to_owned(), value.as_ref().to_owned());
        self
    }
}
