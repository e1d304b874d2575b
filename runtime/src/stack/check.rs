//! `check` blocks.

use terrabind_untyped::stack::declaration::{Kind, Placement};
use terrabind_untyped::stack::grammar;
use terrabind_untyped::tree::body::Body;
use terrabind_untyped::tree::layers::Layers;

use super::Stack;
use super::kinds::Data;
use super::meta::conditions;
use crate::{Arg, Element, Token};

impl Stack {
    /// Declares a check: unless `condition` holds the engine warns with `message`, and goes on.
    ///
    /// ```
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let replicas = stack.variable::<Number>("replicas", |v| v);
    /// stack.check("redundancy", replicas.gt(1), "One replica is not enough.");
    /// assert!(stack.to_hcl()?.contains("= var.replicas > 1"));
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn check(
        &mut self,
        id: impl AsRef<str>,
        condition: impl Arg<Token<bool>>,
        message: impl Arg<Token<String>>,
    ) -> Check<'_> {
        let index = self.data.declarations.len();
        self.declare(Kind::Check, id.as_ref(), Body::here(grammar::CHECK), Layers::NONE);
        Check { stack: self, index }.assert(condition, message)
    }
}

/// A declared `check` block, to which more assertions and a data source can be added.
pub struct Check<'stack> {
    stack: &'stack mut Stack,
    index: usize,
}

opaque!(Check<'stack>);

impl Check<'_> {
    /// Also warns with `message` unless `condition` holds.
    #[track_caller]
    pub fn assert(self, condition: impl Arg<Token<bool>>, message: impl Arg<Token<String>>) -> Self {
        self.stack.data.declarations[self.index].body_mut().add("assert", conditions((condition, message)));
        self
    }

    /// Moves a data source into the check, where a failure to read it is only a warning. Nothing outside the check can
    /// then read the data source.
    ///
    /// The engines allow only one data source in a check.
    #[track_caller]
    pub fn data(self, source: &impl Element<Kind = Data>) -> Self {
        if let Some(source) = self.stack.element_index(source) {
            self.stack.data.declarations[source].placement = Placement::InCheck(self.index);
        }
        self
    }
}
