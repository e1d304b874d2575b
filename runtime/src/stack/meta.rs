//! Meta-arguments: what the language adds to a provider's own arguments.

use std::panic::Location;

use terrabind_untyped::stack::grammar;
use terrabind_untyped::tree::body::{Body, Key};
use terrabind_untyped::tree::member::Members;
use terrabind_untyped::tree::node::{Form, Node};
use terrabind_untyped::tree::provider::ProviderInfo;

use super::action::ActionTrigger;
use super::dependency::{Dependency, dependencies};
use super::element::{Element, Provider};
use super::kinds::{HasLifecycle, InGraph, Module, Query, Resource};
use super::provisioner::{Connection, Provisioner};
use crate::builder::setters::edit;
use crate::expr::call::Origin;
use crate::hints::{Mistake, Repeatable};
use crate::{Arg, Builder, IntoValue, Number, Optional, Reference, Token};

/// The meta-arguments of every element's root builder.
///
/// A meta-argument that refers to the element itself takes a closure, which gets a stand-in for the element's handle.
/// If a generated setter has the same name as a method here, method syntax calls the setter; write
/// `MetaArguments::limit(builder, 5)` to call the method here.
///
/// ```
/// use terrabind::builtin::resource::TerraformData;
/// use terrabind::prelude::*;
///
/// let mut stack = Stack::new("example");
/// let network = TerraformData::new(&mut stack, "network", |d| d);
/// TerraformData::new(&mut stack, "server", |d| d.depends_on(&network).ignore_changes(|this| this.input()));
/// assert!(stack.to_hcl()?.contains("ignore_changes = [input]"));
/// # terrabind::Result::Ok(())
/// ```
pub trait MetaArguments: Builder<Reference: Element> {
    /// Uses this configuration of the provider rather than the default one.
    #[track_caller]
    fn provider(self, provider: &<Self::Reference as Element>::Provider) -> Self
    where
        <Self::Reference as Element>::Provider: Provider,
    {
        set(self, grammar::RESOURCE_META, "provider", provider.node())
    }

    /// Adds `other` to the element's `depends_on`.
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

    /// Refuses any plan that would destroy the object. Only OpenTofu takes a token here, from 1.12.
    #[track_caller]
    fn prevent_destroy(self, enabled: impl Arg<Token<bool>>) -> Self
    where
        Self::Reference: Element<Kind = Resource>,
    {
        lifecycle(self, "prevent_destroy", enabled.node())
    }

    /// With `false`, whenever the engine would destroy the object, it only removes the object from the state and leaves
    /// the real object as it is.
    ///
    /// This needs Terraform 1.16 or OpenTofu 1.12.
    #[track_caller]
    fn destroy(self, enabled: bool) -> Self
    where
        Self::Reference: Element<Kind = Resource>,
    {
        lifecycle(self, "destroy", enabled.node())
    }

    /// Adds a member to `ignore_changes`, so that the engine ignores later changes to it:
    /// `.ignore_changes(|this| this.spec().replicas())`.
    ///
    /// `|this| this` ignores changes to all members.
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

    /// Sets `lifecycle.enabled`. While `condition` is false, the element does not exist, and a reference to it is null.
    /// Only OpenTofu has this.
    #[track_caller]
    fn enabled_if(self, condition: impl Arg<Token<bool>>) -> Self
    where
        Self::Reference: Element<Kind: InGraph>,
    {
        lifecycle(self, "enabled", condition.node())
    }

    /// Runs actions when the resource is created, updated or destroyed. Only Terraform has this.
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

    /// Sets the connection through which all of the resource's provisioners reach it.
    #[track_caller]
    fn connection(self, build: impl FnOnce(Self::Reference) -> Connection) -> Self
    where
        Self::Reference: Element<Kind = Resource>,
    {
        set(self, grammar::RESOURCE_META, "connection", build(this()).0.into_node())
    }

    /// Passes this configuration to a module as the module's default configuration of that provider. The module still
    /// inherits the default configurations of the other providers.
    #[track_caller]
    fn pass_provider<P: Provider>(self, provider: &P) -> Self
    where
        Self::Reference: Element<Kind = Module>,
    {
        self.pass_provider_as(P::INFO.map_or("", ProviderInfo::short_name), provider)
    }

    /// Passes this provider configuration to a module, under the name that the module uses for it, such as `aws.west`.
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

    /// Limits how many results a list resource returns.
    #[track_caller]
    fn limit(self, results: impl Arg<Token<Number>, Optional>) -> Self
    where
        Self::Reference: Element<Kind = Query>,
    {
        set(self, grammar::QUERY_META, "limit", results.node())
    }

    #[doc(hidden)]
    fn count<N>(self, _: N) -> Self
    where
        for<'a> Mistake: Repeatable,
    {
        self
    }

    #[doc(hidden)]
    fn for_each<I>(self, _: I) -> Self
    where
        for<'a> Mistake: Repeatable,
    {
        self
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
