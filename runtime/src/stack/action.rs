//! Triggers, which say at which events in a resource's life an action runs.

use terrabind_untyped::stack::grammar::{self, CALLER};
use terrabind_untyped::tree::body::Body;
use terrabind_untyped::tree::node::Node;

use super::element::Element;
use super::kinds::Action;
use super::meta::this;
use crate::{Arg, Optional, Reference, Token, Type};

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
    /// Before it is destroyed. This needs Terraform 1.16.
    BeforeDestroy,
    /// After it is destroyed. This needs Terraform 1.16.
    AfterDestroy,
}

/// What an apply does when a triggered action fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnFailure {
    /// The apply fails. This is the default.
    Halt,
    /// The apply fails, and marks the resource to be replaced.
    Taint,
    /// The apply warns, and goes on.
    Continue,
}

/// Stands for the resource that triggers an action, in the arguments of that action. This needs Terraform 1.16.
///
/// `T` is the resource's handle type, as in `caller::<Instance>().id()`, or `Dynamic` if several types trigger the action.
pub fn caller<T: Type>() -> T::Reference {
    T::Reference::from_node(Node::word(CALLER))
}

/// A list of actions and the events at which they run. See
/// [`MetaArguments::action_trigger`](crate::MetaArguments::action_trigger).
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
            Event::BeforeDestroy => "before_destroy",
            Event::AfterDestroy => "after_destroy",
        };
        let mut body = Body::here(grammar::ACTION_TRIGGER);
        body.put("events", Node::list(events.into_iter().map(keyword).map(Node::word)));
        Self(body).then(action)
    }

    /// Adds `action`, which runs after the actions that the trigger already has.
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

    /// Like [`condition`](Self::condition), with a stand-in for the resource itself. This needs Terraform 1.16.
    ///
    /// Name the resource's handle type: `.condition_on(|this: Instance| this.ami().ne(""))`.
    #[track_caller]
    pub fn condition_on<R: Reference, C: Arg<Token<bool>, Optional>>(self, condition: impl FnOnce(R) -> C) -> Self {
        self.condition(condition(this()))
    }

    /// Says what happens when one of the actions fails. This needs Terraform 1.16.
    #[track_caller]
    pub fn on_failure(mut self, reaction: OnFailure) -> Self {
        let keyword = match reaction {
            OnFailure::Halt => "halt",
            OnFailure::Taint => "taint",
            OnFailure::Continue => "continue",
        };
        self.0.put("on_failure", Node::word(keyword));
        self
    }
}
