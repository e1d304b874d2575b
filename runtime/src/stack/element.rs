//! Declaring resources and providers.

use std::any::TypeId;
use std::panic::Location;
use std::path::Path;

use terrabind_untyped::stack::declaration::{Kind, Placement, Repetition};
use terrabind_untyped::stack::grammar;
use terrabind_untyped::tree::body::{Body, Key};
use terrabind_untyped::tree::layers::Layers;
use terrabind_untyped::tree::node::Node;
use terrabind_untyped::tree::provider::ProviderInfo;
use terrabind_untyped::tree::repeat::variable;

use super::Stack;
use super::kinds::KindMarker;
use crate::builder::{self, Blank, Builder, Finished};
use crate::expr::call::Origin;
use crate::expr::reference::Object;
use crate::paths::from_working_folder;
use crate::{Arg, Build, IntoValue, List, Map, Number, Reference, Token};

/// The handle of a resource, data source, ephemeral resource, action, list resource or module.
///
/// `X::new` declares one instance. `count` and `for_each` declare many, and return a `List` or a `Map` of handles. Such
/// a collection has no getters of its own, so a forgotten index does not compile.
pub trait Element: Object<Builder: Builder> + 'static {
    /// What sort of block it is: a type of the module [`kind`](crate::kind).
    type Kind: KindMarker;
    /// The provider that it belongs to.
    type Provider: Origin;
    /// Its Terraform type, such as `kubernetes_ingress_v1`, or a module's source.
    const TYPE: &str;
    /// The version of a registry's module.
    #[doc(hidden)]
    const MODULE_VERSION: Option<&str> = None;
    /// The folder that a local module's source is relative to. It is set if programs that run in different folders
    /// share the module's bindings.
    #[doc(hidden)]
    const MODULE_BASE: Option<&str> = None;
    /// Whether the project uses the provider's rules, but has not yet learnt the rules of this element's type.
    #[doc(hidden)]
    const AWAITS_RULES: bool = false;

    /// Declares `count` instances. The closure gets `count.index`.
    ///
    /// ```
    /// use terrabind::builtin::resource::TerraformData;
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let workers = TerraformData::count(&mut stack, "worker", 3, |d, index| d.input(template!("worker-{index}")));
    /// assert_eq!(stack.render(workers.get(0).id())?, "terraform_data.worker[0].id");
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    fn count<B: Builder<Complete = Self::Builder> + Finished>(
        stack: &mut Stack,
        id: impl AsRef<str>,
        count: impl Arg<Token<Number>>,
        build: impl FnOnce(Blank<Self::Builder>, Token<Number>) -> B,
    ) -> List<Self> {
        let index = variable(Layers::NONE);
        let mut body = B::into_draft(build(builder::empty(), Token::from_node(index.clone()))).into_body();
        body.set(Key::of(grammar::RESOURCE_META, "count"), count.node(), Location::caller());
        add::<Self, _>(stack, id.as_ref(), body, Repetition::Count { index })
    }

    /// Declares an instance for each entry of a map, or each string of a list or set.
    ///
    /// ```
    /// use terrabind::builtin::resource::TerraformData;
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let zones = TerraformData::for_each(&mut stack, "zone", ["a", "b"], |d, each| d.input(each.key()));
    /// assert_eq!(stack.render(zones.get("a").id())?, r#"terraform_data.zone["a"].id"#);
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    fn for_each<I: IntoValue<Type: Instances>, B: Builder<Complete = Self::Builder> + Finished>(
        stack: &mut Stack,
        id: impl AsRef<str>,
        items: I,
        build: impl FnOnce(Blank<Self::Builder>, EachOf<I>) -> B,
    ) -> Map<Self> {
        let (body, repetition) = repeated(grammar::RESOURCE_META, items, build);
        add::<Self, _>(stack, id.as_ref(), body, repetition)
    }

    /// Returns a handle for an address, and writes no block for it. Use the handle to import into the address with
    /// `-generate-config-out`, to move or remove the address, or to read it from [`State`](crate::State).
    #[track_caller]
    fn unconfigured(stack: &mut Stack, id: impl AsRef<str>) -> Self {
        let handle = add::<Self, _>(stack, id.as_ref(), Body::here(Self::MEMBERS), Repetition::Once);
        if let Some(added) = stack.data.declarations.last_mut() {
            added.placement = Placement::Nowhere;
        }
        handle
    }
}

/// The handle of a provider's configuration.
pub trait Provider: Object<Builder: Builder> + 'static {
    /// The address that the engine installs it from.
    const SOURCE: &str;
    /// The version that the bindings were generated from, where that is known.
    const VERSION: Option<&str>;

    /// Declares a configuration for each item, under one alias. Only OpenTofu has this.
    #[track_caller]
    fn for_each<I: IntoValue<Type: Instances>, B: Builder<Complete = Self::Builder> + Finished>(
        stack: &mut Stack,
        alias: impl AsRef<str>,
        items: I,
        build: impl FnOnce(Blank<Self::Builder>, EachOf<I>) -> B,
    ) -> Map<Self> {
        let (mut body, repetition) = repeated(grammar::PROVIDER_META, items, build);
        body.set(Key::of(grammar::PROVIDER_META, "alias"), Node::text(alias.as_ref()), Location::caller());
        register(stack, (Kind::Provider, None, Self::INFO), "", body, repetition)
    }
}

impl Stack {
    /// Declares a provider configuration that the caller must pass in when this stack is used as a module. The alias is
    /// written to `configuration_aliases`.
    #[track_caller]
    pub fn passed_in<P: Provider>(&mut self, alias: impl AsRef<str>) -> P {
        let mut body = Body::here(P::MEMBERS);
        body.set(Key::of(grammar::PROVIDER_META, "alias"), Node::text(alias.as_ref()), Location::caller());
        let handle = register(self, (Kind::Provider, None, P::INFO), "", body, Repetition::Once);
        if let Some(added) = self.data.declarations.last_mut() {
            added.placement = Placement::Nowhere;
        }
        handle
    }
}

impl<P: Provider> Origin for P {
    const INFO: Option<&'static ProviderInfo> = Some(&ProviderInfo { source: P::SOURCE, version: P::VERSION });
}

/// A resource that can be imported by a typed identity.
pub trait Identified: Element {
    /// The builder of its identity.
    type Identity: Builder;
}

/// The key and value of the instance that a `for_each` is declaring: Terraform's `each`.
#[derive(Clone, Debug)]
pub struct Each<R> {
    key: Token<String>,
    value: R,
}

pub type EachOf<I> = Each<<<I as IntoValue>::Type as Instances>::Instance>;

impl<R: Reference> Each<R> {
    /// `each.key`.
    pub fn key(&self) -> Token<String> {
        self.key.clone()
    }

    /// `each.value`. For a list or set of strings, it is the same as the key.
    pub fn value(&self) -> R {
        self.value.clone()
    }

    /// The stand-ins for an item of `collection`, and the repetition that binds them.
    pub(crate) fn over(collection: &Node) -> (Self, Repetition) {
        let (key, value) = (variable(Layers::NONE), variable(collection.layers().inner()));
        (
            Self { key: Token::from_node(key.clone()), value: R::from_node(value.clone()) },
            Repetition::ForEach { key, value },
        )
    }
}

/// What the engine takes for `for_each`.
#[diagnostic::on_unimplemented(
    message = "`for_each` takes a map, or a list or set of strings, but not a `{Self}`",
    note = "a `List` becomes a map with `.key_by(|item| ..)`, and `List::of(..)` makes a `List` of a Rust collection",
    note = "each key must be known before the apply, which the `id` of a resource is not",
    note = "`.enumerate().to_map(|at, item| (at, item))` makes each position a key",
    note = "a dynamic value that is a map takes `.cast::<BTreeMap<String, Dynamic>>()`"
)]
pub trait Instances {
    type Instance: Reference;

    fn for_engine(items: Node) -> Node;
}

impl<R: Reference> Instances for Map<R> {
    type Instance = R;

    fn for_engine(map: Node) -> Node {
        map
    }
}

impl Instances for List<Token<String>> {
    type Instance = Token<String>;

    fn for_engine(list: Node) -> Node {
        list.unordered()
    }
}

/// The body of every generated `new`.
#[track_caller]
pub fn declare<E: Element>(stack: &mut Stack, id: impl AsRef<str>, build: impl Build<E::Builder>) -> E {
    add::<E, E>(stack, id.as_ref(), builder::run(build).into_body(), Repetition::Once)
}

/// The body of a provider's generated `new`.
#[track_caller]
pub fn configure<P: Provider>(stack: &mut Stack, build: impl Build<P::Builder>) -> P {
    register(stack, (Kind::Provider, None, P::INFO), "", builder::run(build).into_body(), Repetition::Once)
}

#[track_caller]
fn repeated<I: IntoValue<Type: Instances>, Blank: Builder, B: Builder>(
    meta: terrabind_untyped::tree::member::Members,
    items: I,
    build: impl FnOnce(Blank, EachOf<I>) -> B,
) -> (Body, Repetition) {
    let collection = I::Type::for_engine(items.node());
    let (each, repetition) = Each::over(&collection);
    let mut body = B::into_draft(build(builder::empty(), each)).into_body();
    body.set(Key::of(meta, "for_each"), collection, Location::caller());
    (body, repetition)
}

#[track_caller]
fn add<E: Element, Handle: Reference + 'static>(stack: &mut Stack, id: &str, body: Body, times: Repetition) -> Handle {
    if E::Kind::KIND != Kind::Module {
        let index = stack.data.declarations.len();
        let handle = register(stack, (E::Kind::KIND, Some(E::TYPE), E::Provider::INFO), id, body, times);
        stack.data.declarations[index].awaits_rules = E::AWAITS_RULES;
        return handle;
    }
    let mut call = Body::here(body.members);
    let from_here = E::MODULE_BASE.map(|base| from_working_folder(&Path::new(base).join(E::TYPE)));
    let source = from_here.as_deref().unwrap_or(E::TYPE);
    for (name, text) in [("source", Some(source).filter(|source| !source.is_empty())), ("version", E::MODULE_VERSION)] {
        call.set(Key::of(grammar::MODULE_META, name), text.node(), call.site);
    }
    call.merge(body);
    register(stack, (Kind::Module, None, None), id, call, times)
}

#[track_caller]
fn register<Handle: Reference + 'static>(
    stack: &mut Stack,
    (kind, type_name, provider): (Kind, Option<&'static str>, Option<&'static ProviderInfo>),
    id: &str,
    mut body: Body,
    repetition: Repetition,
) -> Handle {
    stack.pass_down(kind, provider, &mut body);
    let (node, declaration) = stack.declare(kind, id, body, repetition.layers());
    declaration.type_name = type_name;
    declaration.provider = provider;
    declaration.handle = Some(TypeId::of::<Handle>());
    declaration.repetition = repetition;
    Handle::from_node(node)
}
