//! When actions run.

use super::element::Element;
use super::grammar;
use super::kinds::Action;
use crate::expr::body::Body;
use crate::expr::node::Node;
use crate::{Arg, Optional, Token};

/// A moment in a resource's life at which actions can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// Before it is created.
    BeforeCreate,
    /// After it is created.
    AfterCreate,
    /// Before it is updated.
    BeforeUpdate,
    /// After it is updated.
    AfterUpdate,
}

/// Actions, and when they run. See [`MetaArguments::action_trigger`](crate::MetaArguments::action_trigger).
#[derive(Clone)]
#[must_use]
pub struct ActionTrigger(pub(crate) Body);

opaque!(ActionTrigger);

impl ActionTrigger {
    /// Runs `action` at each of `events`.
    #[track_caller]
    pub fn new(events: impl IntoIterator<Item = Event>, action: &impl Element<Kind = Action>) -> Self {
        let keyword = |event| match event {
            Event::BeforeCreate => "before_create",
            Event::AfterCreate => "after_create",
            Event::BeforeUpdate => "before_update",
            Event::AfterUpdate => "after_update",
        };
        let mut body = Body::here(grammar::ACTION_TRIGGER);
        body.put("events", Node::list(events.into_iter().map(keyword).map(Node::word)));
        Self(body).then(action)
    }

    /// Runs `action` after the others.
    #[track_caller]
    pub fn then(mut self, action: &impl Element<Kind = Action>) -> Self {
        self.0.add("actions", Node::list([action.node()]));
        self
    }

    /// Runs the actions only if `condition` holds.
    #[track_caller]
    pub fn condition(mut self, condition: impl Arg<Token<bool>, Optional>) -> Self {
        self.0.put("condition", condition.node());
        self
    }
}
