//! Meta-arguments: what the language adds to a provider's own arguments.

use std::panic::Location;

use super::element::{Element, Provider};
use super::grammar;
use super::kinds::{Action, HasLifecycle, InGraph, Module, Query, Resource};
use super::provisioner::{Connection, Provisioner};
use crate::builder::setters::edit;
use crate::expr::body::{Body, Key};
use crate::expr::call::{Origin, ProviderInfo};
use crate::expr::member::Members;
use crate::expr::node::{Form, Node};
use crate::{Arg, Builder, IntoValue, List, Map, Number, Optional, Reference, Token};

/// An element, one of its instances, or all of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an element",
    note = "pass the handle itself, not one of its attributes"
)]
pub trait Whole: Reference {
    type Element: Element;
}

impl<E: Element> Whole for E {
    type Element = E;
}

impl<E: Element> Whole for List<E> {
    type Element = E;
}

impl<E: Element> Whole for Map<E> {
    type Element = E;
}

/// What `depends_on` takes.
pub trait Dependency: Whole<Element: Element<Kind: InGraph>> {}

impl<W: Whole<Element: Element<Kind: InGraph>>> Dependency for W {}

/// The meta-arguments of every element's root builder.
///
/// Those that speak of the element itself take a closure, which gets a stand-in for its handle. A generated setter
/// wins over a method here of the same name; `MetaArguments::limit(builder, 5)` still reaches it.
pub trait MetaArguments: Builder<Reference: Element> {
    /// Uses this configuration of the provider rather than the default one.
    #[track_caller]
    fn provider(self, provider: &<Self::Reference as Element>::Provider) -> Self
    where
        <Self::Reference as Element>::Provider: Provider,
    {
        set(self, grammar::RESOURCE_META, "provider", provider.node())
    }

    /// Waits for `other` too.
    #[track_caller]
    fn depends_on(self, other: &impl Dependency) -> Self
    where
        Self::Reference: Element<Kind: InGraph>,
    {
        append(self, "depends_on", dependencies(other))
    }

    /// On replacement, creates the new object before it destroys the old.
    #[track_caller]
    fn create_before_destroy(self, enabled: bool) -> Self
    where
        Self::Reference: Element<Kind = Resource>,
    {
        lifecycle(self, "create_before_destroy", enabled.node())
    }

    /// Refuses any plan that would destroy the object.
    #[track_caller]
    fn prevent_destroy(self, enabled: bool) -> Self
    where
        Self::Reference: Element<Kind = Resource>,
    {
        lifecycle(self, "prevent_destroy", enabled.node())
    }

    /// Leaves later changes to one more member alone: `.ignore_changes(|this| this.spec().replicas())`.
    ///
    /// `|this| this` ignores all of them.
    #[track_caller]
    fn ignore_changes<R: Reference>(self, member: impl FnOnce(Self::Reference) -> R) -> Self
    where
        Self::Reference: Element<Kind = Resource>,
    {
        let path = member(this()).node();
        lifecycle(self, "ignore_changes", Node::list([path]))
    }

    /// Replaces the object when `other`, a resource or one of its attributes, changes.
    #[track_caller]
    fn replace_triggered_by(self, other: &impl Reference) -> Self
    where
        Self::Reference: Element<Kind = Resource>,
    {
        lifecycle(self, "replace_triggered_by", Node::list([other.node()]))
    }

    /// Stops the plan with `message` unless `condition` holds.
    #[track_caller]
    fn precondition(self, condition: impl Arg<Token<bool>>, message: impl Arg<Token<String>>) -> Self
    where
        Self::Reference: Element<Kind: HasLifecycle>,
    {
        let condition = conditions((condition, message));
        lifecycle(self, "precondition", condition)
    }

    /// Checks the element once it is read or applied. The closure gives the condition and the message.
    #[track_caller]
    fn postcondition<C: Arg<Token<bool>>, M: Arg<Token<String>>>(
        self,
        check: impl FnOnce(Self::Reference) -> (C, M),
    ) -> Self
    where
        Self::Reference: Element<Kind: HasLifecycle>,
    {
        let condition = conditions(check(this()));
        lifecycle(self, "postcondition", condition)
    }

    /// `lifecycle.enabled`: while it is false the element does not exist, and is null. Only OpenTofu has this.
    #[track_caller]
    fn enabled_if(self, condition: impl Arg<Token<bool>>) -> Self
    where
        Self::Reference: Element<Kind: InGraph>,
    {
        lifecycle(self, "enabled", condition.node())
    }

    /// Runs actions when the resource is created or updated. Only Terraform has this.
    #[track_caller]
    fn action_trigger(self, trigger: ActionTrigger) -> Self
    where
        Self::Reference: Element<Kind = Resource>,
    {
        lifecycle(self, "action_trigger", Node::list([trigger.0.into_node()]))
    }

    /// Adds a provisioner. They run in the order they are added.
    #[track_caller]
    fn provisioner<P: Provisioner>(self, build: impl FnOnce(Self::Reference) -> P) -> Self
    where
        Self::Reference: Element<Kind = Resource>,
    {
        append(self, "provisioner", build(this()).into_blocks())
    }

    /// Says how every provisioner of the resource reaches it.
    #[track_caller]
    fn connection(self, build: impl FnOnce(Self::Reference) -> Connection) -> Self
    where
        Self::Reference: Element<Kind = Resource>,
    {
        set(self, grammar::RESOURCE_META, "connection", build(this()).0.into_node())
    }

    /// Gives a module this configuration as its default one of that provider. A module that is passed any provider
    /// inherits no other.
    #[track_caller]
    fn pass_provider<P: Provider>(self, provider: &P) -> Self
    where
        Self::Reference: Element<Kind = Module>,
    {
        self.pass_provider_as(P::INFO.map_or("", ProviderInfo::short_name), provider)
    }

    /// Gives a module this configuration under the name that the module has for it, such as `aws.west`.
    #[track_caller]
    fn pass_provider_as(self, name: &str, provider: &impl Provider) -> Self
    where
        Self::Reference: Element<Kind = Module>,
    {
        let (passed, site) = (Node::object([(Node::text(name), provider.node())]), Location::caller());
        edit(self, |body| body.append(Key::of(grammar::MODULE_META, "providers"), passed, site))
    }

    /// Has a list resource return whole resources, not only their identities.
    #[track_caller]
    fn include_resource(self, enabled: impl Arg<Token<bool>, Optional>) -> Self
    where
        Self::Reference: Element<Kind = Query>,
    {
        set(self, grammar::QUERY_META, "include_resource", enabled.node())
    }

    /// The most results that a list resource returns.
    #[track_caller]
    fn limit(self, results: impl Arg<Token<Number>, Optional>) -> Self
    where
        Self::Reference: Element<Kind = Query>,
    {
        set(self, grammar::QUERY_META, "limit", results.node())
    }
}

impl<B: Builder<Reference: Element>> MetaArguments for B {}

/// The meta-arguments of a provider's builder.
pub trait ProviderArguments: Builder<Reference: Provider> {
    /// Names this configuration, so that the provider can have several. Elements choose it with `.provider(..)`.
    #[track_caller]
    fn alias(self, alias: impl AsRef<str>) -> Self {
        set(self, grammar::PROVIDER_META, "alias", Node::text(alias.as_ref()))
    }
}

impl<B: Builder<Reference: Provider>> ProviderArguments for B {}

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

/// Actions, and when they run. See [`MetaArguments::action_trigger`].
#[derive(Clone)]
#[must_use]
pub struct ActionTrigger(Body);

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

/// What `depends_on` lists for `other`. The engine takes no token as an index there, and waits for all instances anyway.
pub fn dependencies(other: &impl Dependency) -> Node {
    let other = other.node();
    if other.place().is_some() {
        return Node::list([other]);
    }
    let elements = Node::descendants([&other]).filter_map(|node| match node.form()? {
        Form::Element(id) if other.origin().is_none_or(|origin| std::ptr::eq(origin, id)) => Some(node.clone()),
        _ => None,
    });
    Node::list(elements)
}

/// A list of one condition block.
#[track_caller]
pub fn conditions((condition, message): (impl IntoValue, impl IntoValue)) -> Node {
    let mut body = Body::here(grammar::CONDITION);
    body.put("condition", condition.node());
    body.put("error_message", message.node());
    Node::list([body.into_node()])
}

pub fn this<R: Reference>() -> R {
    R::from_node(Node::of(Form::This, []))
}

#[track_caller]
fn set<B: Builder>(builder: B, table: Members, name: &str, value: Node) -> B {
    let site = Location::caller();
    edit(builder, |body| body.set(Key::of(table, name), value, site))
}

#[track_caller]
fn append<B: Builder>(builder: B, name: &str, more: Node) -> B {
    let site = Location::caller();
    edit(builder, |body| body.append(Key::of(grammar::RESOURCE_META, name), more, site))
}

/// Sets a member of `lifecycle`, or appends to one that is a list.
#[track_caller]
fn lifecycle<B: Builder>(builder: B, name: &str, value: Node) -> B {
    let mut body = Body::here(grammar::LIFECYCLE);
    if value.items().is_some() {
        body.add(name, value)
    } else {
        body.put(name, value)
    }
    append(builder, "lifecycle", body.into_node())
}
