//! Which warnings a stack allows, and whether it denies the rest.

use std::fmt::Display;

use super::Stack;
use super::refactor::Address;
use crate::expr::body::Site;
use crate::expr::node::Node;
use crate::{Problem, Warning, WarningKind};

#[derive(Clone, Default)]
pub struct Policy {
    /// Each with the address that it is limited to, or unset.
    allowed: Vec<(WarningKind, Node)>,
    denies: bool,
}

impl Stack {
    /// Says that one warning is no mistake. `about` is its address or a leading part of that, as text or as a handle.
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
        self.policy.allowed.push((kind, about.address()));
    }

    /// Says that no warning of this kind is a mistake in this stack.
    pub fn allow_warnings(&mut self, kind: WarningKind) {
        self.policy.allowed.push((kind, Node::Unset));
    }

    /// Has [`synth`](Self::synth) fail on every warning that is not allowed, also on kinds that later releases add.
    pub fn deny_warnings(&mut self) {
        self.policy.denies = true;
    }

    /// A warning about this stack, unless it is allowed.
    pub(crate) fn warning(
        &self,
        kind: WarningKind,
        address: &str,
        message: impl Display,
        site: Site,
    ) -> Option<Warning> {
        let covers = |about: &Node| {
            let rest = address.strip_prefix(&self.address_text(about));
            !about.is_set() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        let is_allowed = self.policy.allowed.iter().any(|(allowed, about)| *allowed == kind && covers(about));
        let mut warning = Warning::new(kind, self.name(), Problem::new(address, message, site));
        warning.stops = self.policy.denies;
        (!is_allowed).then_some(warning)
    }
}
