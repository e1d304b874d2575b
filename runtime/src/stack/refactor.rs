//! `import`, `moved` and `removed`: changes to what the state knows.

use terrabind_untyped::stack::declaration::Repetition;
use terrabind_untyped::stack::grammar;
use terrabind_untyped::tree::body::Body;
use terrabind_untyped::tree::node::Node;

use super::Stack;
use super::dependency::Whole;
use super::element::{Each, EachOf, Identified, Instances};
use super::kinds::Resource;
use super::meta::this;
use super::provisioner::{Connection, Provisioner};
use crate::{Arg, Builder, Dynamic, Element, Finished, IntoValue, Provider, Token};

/// An address in the state: a handle, one of its instances, or text such as `module.old.aws_vpc.main["a"]`.
#[diagnostic::on_unimplemented(message = "`{Self}` is neither a handle nor an address as text")]
pub trait Address<Form> {
    /// The handle, or the text.
    fn address(&self) -> Node;
}

// These two are for the `Form` parameter of `Address` and `ImportKey`, which only keeps the implementations from
// overlapping.
pub enum Textual {}
pub enum Typed {}

impl<T: AsRef<str>> Address<Textual> for T {
    fn address(&self) -> Node {
        Node::text(self.as_ref())
    }
}

impl<W: Whole> Address<Typed> for &W {
    fn address(&self) -> Node {
        self.node()
    }
}

/// An id or an identity that identifies an existing object of the type `E`.
#[diagnostic::on_unimplemented(message = "`{Self}` is neither an id nor the complete identity of a `{E}`")]
pub trait ImportKey<E, Form> {
    fn argument(self) -> (&'static str, Node);
}

impl<E, Id: Arg<Token<String>>> ImportKey<E, Textual> for Id {
    fn argument(self) -> (&'static str, Node) {
        ("id", crate::expr::value::key(&self))
    }
}

impl<E: Identified, B: Builder<Complete = E::Identity> + Finished> ImportKey<E, Typed> for B {
    fn argument(self) -> (&'static str, Node) {
        ("identity", B::into_draft(self).into_node())
    }
}

/// What becomes of an object whose block is gone. You must choose, since Terraform and OpenTofu have different
/// defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Removal {
    /// It is dropped from the state and stays as it is.
    Forget,
    /// It is destroyed.
    Destroy,
}

impl Stack {
    /// Adopts an existing object, found by its id or by its identity: `XIdentity::new().name("web")`.
    ///
    /// To import without a resource block, take the handle from [`Element::unconfigured`].
    ///
    /// ```
    /// use terrabind::builtin::resource::TerraformData;
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let marker = TerraformData::new(&mut stack, "marker", |d| d);
    /// stack.import(&marker, "marker-1");
    /// assert!(stack.to_hcl()?.contains("to = terraform_data.marker"));
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn import<E: Element<Kind = Resource>, Form>(&mut self, to: &E, key: impl ImportKey<E, Form>) -> Import<'_, E> {
        self.add_import(Body::here(grammar::IMPORT), Repetition::Once, to.node(), key)
    }

    /// Adopts an existing object at an address that has no handle, such as one inside a module.
    ///
    /// ```
    /// let mut stack = terrabind::Stack::new("example");
    /// stack.import_at("module.network.aws_vpc.this[0]", "vpc-1");
    /// assert!(stack.to_hcl()?.contains("to = module.network.aws_vpc.this[0]"));
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn import_at(&mut self, address: impl AsRef<str>, id: impl Arg<Token<String>>) {
        self.add_import::<(), Textual>(Body::here(grammar::IMPORT), Repetition::Once, Node::text(address.as_ref()), id);
    }

    /// Adopts an existing object for each of `items`. The closure gives the instance to import into, and the object's
    /// id or identity.
    #[track_caller]
    pub fn import_each<I: IntoValue<Type: Instances>, E: Element<Kind = Resource>, Form, K: ImportKey<E, Form>>(
        &mut self,
        items: I,
        import: impl FnOnce(EachOf<I>) -> (E, K),
    ) -> Import<'_, E> {
        let (collection, mut body) = (I::Type::for_engine(items.node()), Body::here(grammar::IMPORT));
        let (each, repetition) = Each::over(&collection);
        let (to, key) = import(each);
        body.put("for_each", collection);
        self.add_import(body, repetition, to.node(), key)
    }

    /// Writes a `moved` block: the object that the state has at `from` now belongs at `to`. Each address is a handle,
    /// an instance, or text.
    ///
    /// ```
    /// use terrabind::builtin::resource::TerraformData;
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let workers = TerraformData::count(&mut stack, "workers", 2, |d, _| d);
    /// stack.moved("terraform_data.worker", &workers.get(0));
    /// assert!(stack.to_hcl()?.contains("to   = terraform_data.workers[0]"));
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn moved<From, To>(&mut self, from: impl Address<From>, to: impl Address<To>) {
        let mut body = Body::here(grammar::MOVED);
        body.put("from", from.address());
        body.put("to", to.address());
        self.data.add_statement("moved", body, Repetition::Once);
    }

    /// Writes a `removed` block, which says what becomes of the objects at `from` now that their block is gone.
    ///
    /// ```
    /// use terrabind::Removal;
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// stack.removed("terraform_data.legacy", Removal::Forget);
    /// assert!(stack.to_hcl()?.contains("destroy = false"));
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn removed<From>(&mut self, from: impl Address<From>, removal: Removal) -> Removed<'_> {
        Removed { body: self.data.add_removed(from.address(), removal == Removal::Destroy) }
    }

    #[track_caller]
    fn add_import<E, Form>(
        &mut self,
        mut body: Body,
        repetition: Repetition,
        to: Node,
        key: impl ImportKey<E, Form>,
    ) -> Import<'_, E> {
        let (name, key) = key.argument();
        body.put("to", to);
        body.put(name, key);
        Import { body: self.data.add_statement("import", body, repetition), element: std::marker::PhantomData }
    }
}

/// The settings of an import into an `E`.
pub struct Import<'stack, E> {
    body: &'stack mut Body,
    element: std::marker::PhantomData<E>,
}

impl<E: Element<Provider: Provider>> Import<'_, E> {
    /// Imports through this configuration of the provider. A resource that has a block is imported through the provider
    /// configuration of that block.
    #[track_caller]
    pub fn provider(self, provider: &E::Provider) -> Self {
        self.body.put("provider", provider.node());
        self
    }
}

/// The settings of a `removed` block: the provisioners that run when the object is destroyed. The closures get a
/// stand-in for the object.
pub struct Removed<'stack> {
    body: &'stack mut Body,
}

opaque!(Import<'stack, E>, Removed<'stack>);

impl Removed<'_> {
    /// Adds a provisioner. It must be made with `on_destroy`.
    #[track_caller]
    pub fn provisioner<P: Provisioner>(self, build: impl FnOnce(Token<Dynamic>) -> P) -> Self {
        self.body.add("provisioner", build(this()).into_blocks());
        self
    }

    /// Says how the provisioners reach the object. Only Terraform has this.
    #[track_caller]
    pub fn connection(self, build: impl FnOnce(Token<Dynamic>) -> Connection) -> Self {
        self.body.put("connection", build(this()).0.into_node());
        self
    }
}
