//! Which state of another stack a link reads.

use super::Stack;
use crate::SourceState;

impl Stack {
    /// Says from which state this stack gets the values of the stack named `source`, in an [`App`](crate::App).
    ///
    /// Without this call, this stack reads the source's workspace that has the same name as its own workspace. If the
    /// closure sets nothing, the call confirms that the source's backend is meant just as the source declares it,
    /// whatever `-backend-config` this stack is given. A later call for the same source replaces an earlier call.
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
        let state = build(SourceState::here());
        self.data.source_states.insert(source.as_ref().to_owned(), state);
    }
}
