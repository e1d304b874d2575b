//! Which state of another stack a link reads.

use std::collections::BTreeMap;
use std::panic::Location;

use super::Stack;
use crate::expr::body::Site;

/// One state of a stack that has several. See [`Stack::source_state`].
#[derive(Clone)]
#[must_use]
pub struct SourceState {
    pub(crate) workspace: Option<String>,
    pub(crate) backend: BTreeMap<String, String>,
    pub(crate) site: Site,
}

opaque!(SourceState);

impl SourceState {
    /// The source's workspace, in place of the one that is named like the reader's.
    pub fn workspace(self, name: impl AsRef<str>) -> Self {
        Self { workspace: Some(name.as_ref().to_owned()), ..self }
    }

    /// A setting of the source's backend, as `-backend-config=NAME=VALUE` gives it. The manifest holds it in clear
    /// text, so leave credentials to the environment.
    pub fn backend_config(mut self, name: impl AsRef<str>, value: impl AsRef<str>) -> Self {
        self.backend.insert(name.as_ref().to_owned(), value.as_ref().to_owned());
        self
    }
}

impl Stack {
    /// Says from which state this stack gets the values of the stack named `source`, in an [`App`](crate::App).
    ///
    /// Without this call, it is the source's workspace that is named like this stack's. With a closure that sets
    /// nothing, the call says that the backend is meant as the source declares it, whatever `-backend-config` this
    /// stack is given. A later call for the same source replaces an earlier one.
    ///
    /// ```
    /// use terrabind::prelude::*;
    ///
    /// let (mut network, mut shop) = (Stack::new("network"), Stack::new("shop"));
    /// shop.output("cidr", network.local("cidr", "10.0.0.0/16"));
    /// shop.source_state("network", |state| state.workspace("prod"));
    /// App::new([network, shop]).to_json("shop")?;
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn source_state(&mut self, source: impl AsRef<str>, build: impl FnOnce(SourceState) -> SourceState) {
        let state = build(SourceState { workspace: None, backend: BTreeMap::new(), site: Location::caller() });
        self.source_states.insert(source.as_ref().to_owned(), state);
    }
}
