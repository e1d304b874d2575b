//! Allowing and denying findings.

use terrabind_untyped::tree::node::Node;

use super::Stack;
use super::refactor::Address;
use crate::WarningKind;

impl Stack {
    /// Allows a finding of this `kind`, whether it is a warning or an error. `about` is the finding's address or a
    /// leading part of that address, as text or as a handle.
    ///
    /// ```
    /// use terrabind::WarningKind;
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// stack.moved_scope("data", "storage");
    /// assert_eq!(stack.warnings()?[0].address(), "storage");
    ///
    /// stack.allow_warning(WarningKind::UnmatchedMove, "storage");
    /// assert!(stack.warnings()?.is_empty());
    /// # terrabind::Result::Ok(())
    /// ```
    pub fn allow_warning<Form>(&mut self, kind: WarningKind, about: impl Address<Form>) {
        self.data.policy.allowed.push((kind, about.address()));
    }

    /// Allows every finding of this kind in this stack.
    pub fn allow_warnings(&mut self, kind: WarningKind) {
        self.data.policy.allowed.push((kind, Node::Unset));
    }

    /// Turns every warning that is not allowed into an error. This includes kinds of warning that later releases add.
    pub fn deny_warnings(&mut self) {
        self.data.policy.denies = true;
    }
}
