//! Meta-arguments that apply to every element that a closure declares, just as those of a module call apply to
//! everything in the module.

use std::panic::Location;

use terrabind_untyped::stack::declaration::Kind;
use terrabind_untyped::stack::grammar;
use terrabind_untyped::tree::body::{Body, Key, Site};
use terrabind_untyped::tree::node::Node;
use terrabind_untyped::tree::provider::ProviderInfo;

use super::Stack;
use super::dependency::{Dependency, dependencies};
use super::element::Provider;
use crate::expr::call::Origin;

pub enum Inherited {
    Provider(Option<&'static ProviderInfo>, Node, Site),
    Dependencies(Node, Site),
}

impl Stack {
    /// Makes the elements that `build` declares use this provider configuration, unless they choose one themselves.
    ///
    /// A module gets it as the default configuration of that provider. If calls for the same provider are nested, the
    /// innermost call wins. Unlike a scope, this changes no element's name.
    ///
    /// ```
    /// use terrabind::prelude::*;
    /// use terrabind_kubernetes::KubernetesProvider;
    /// use terrabind_kubernetes::resource::NamespaceV1;
    ///
    /// let mut stack = Stack::new("example");
    /// let west = KubernetesProvider::new(&mut stack, |p| p.alias("west"));
    /// stack.with_provider(&west, |stack| NamespaceV1::new(stack, "shop", |n| n.metadata(|m| m.name("shop"))));
    /// assert!(stack.to_hcl()?.contains("provider = kubernetes.west"));
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn with_provider<P: Provider, T>(&mut self, provider: &P, build: impl FnOnce(&mut Self) -> T) -> T {
        self.inheriting(Inherited::Provider(P::INFO, provider.node(), Location::caller()), build)
    }

    /// Adds `other` to the `depends_on` of each resource, data source, ephemeral resource and module that `build`
    /// declares.
    ///
    /// ```
    /// use terrabind::builtin::resource::TerraformData;
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let network = TerraformData::new(&mut stack, "network", |d| d);
    /// stack.with_dependency(&network, |stack| TerraformData::new(stack, "server", |d| d));
    /// assert!(stack.to_hcl()?.contains("depends_on = [terraform_data.network]"));
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn with_dependency<T>(&mut self, other: &impl Dependency, build: impl FnOnce(&mut Self) -> T) -> T {
        self.inheriting(Inherited::Dependencies(dependencies(other), Location::caller()), build)
    }

    fn inheriting<T>(&mut self, inherited: Inherited, build: impl FnOnce(&mut Self) -> T) -> T {
        self.inherited.push(inherited);
        let built = build(self);
        self.inherited.pop();
        built
    }

    /// Adds to the `body` of a new element the meta-arguments of the enclosing `with_provider` and `with_dependency`
    /// calls, as far as they apply to its `kind` and its `provider`.
    pub(super) fn pass_down(&self, kind: Kind, provider: Option<&ProviderInfo>, body: &mut Body) {
        let key = |name| Key::of(kind.meta_arguments(), name);
        for inherited in self.inherited.iter().rev() {
            match (inherited, kind) {
                (_, Kind::Provider) | (Inherited::Dependencies(..), Kind::Action | Kind::Query) => {}
                (Inherited::Dependencies(others, _), _) if others.parts().is_empty() => {}
                (Inherited::Dependencies(others, site), _) => body.append(key("depends_on"), others.clone(), site),
                (Inherited::Provider(info, chosen, site), Kind::Module) => {
                    let name = info.map_or("", ProviderInfo::short_name);
                    if body.meta("providers").and_then(|passed| passed.part_named(name)).is_none() {
                        body.append(key("providers"), Node::object([(Node::text(name), chosen.clone())]), site);
                    }
                }
                (Inherited::Provider(info, chosen, site), _) => {
                    if info.map(|it| it.source) == provider.map(|it| it.source) && body.meta("provider").is_none() {
                        body.set(Key::of(grammar::RESOURCE_META, "provider"), chosen.clone(), site);
                    }
                }
            }
        }
    }
}
