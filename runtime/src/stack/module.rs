//! Calls of Terraform modules.

use std::marker::PhantomData;
use std::panic::Location;

use terrabind_untyped::stack::grammar;
use terrabind_untyped::tree::body::{Key, UNKNOWN_ATTRIBUTE};
use terrabind_untyped::tree::member::{HasMembers, Member, Members};
use terrabind_untyped::tree::node::Node;

use super::element::declare;
use super::{Stack, kinds};
use crate::builder::Draft;
use crate::builder::setters::edit;
use crate::expr::reference::Object;
use crate::{Build, Dynamic, Element, Finished, Given, IntoValue, Missing, Reference, Token};

/// A call of a module that has no generated bindings. It takes [`count`](Element::count),
/// [`for_each`](Element::for_each) and the [`MetaArguments`](crate::MetaArguments) of modules.
///
/// ```
/// use terrabind::Module;
/// use terrabind::prelude::*;
///
/// let mut stack = Stack::new("example");
/// let network = Module::new(&mut stack, "network", |m| m.source("./network").input("cidr", "10.0.0.0/16"));
/// let subnets = network.output("subnets").cast::<Vec<String>>();
/// assert_eq!(stack.render(subnets.get(0))?, "module.network.subnets[0]");
/// # terrabind::Result::Ok(())
/// ```
pub struct Module(Node);

crate::__generated_reference!(Module);

impl HasMembers for Module {
    const MEMBERS: Members = &[];
}

impl Object for Module {
    type Builder = ModuleConfig;

    fn wrap(node: Node) -> Self {
        Self(node)
    }
}

impl Element for Module {
    type Kind = kinds::Module;
    type Provider = ();
    const TYPE: &str = "";
}

impl Module {
    /// Calls a module.
    #[track_caller]
    pub fn new(stack: &mut Stack, id: impl AsRef<str>, build: impl Build<ModuleConfig>) -> Self {
        declare(stack, id, build)
    }

    /// One of the module's outputs. [`cast`](Reference::cast) gives it a type.
    pub fn output(&self, name: &str) -> Token<Dynamic> {
        self.attribute::<Dynamic>(name)
    }
}

/// The builder of a [`Module`].
pub struct ModuleConfig<S = (Given,)>(Draft, PhantomData<S>);

opaque!(ModuleConfig<S>);

crate::__generated_builder!(ModuleConfig, Module, (Missing,));

#[diagnostic::on_unimplemented(message = "missing required argument `source`")]
pub trait HasSource {}

impl HasSource for Given {}
impl<Source: HasSource> Finished for ModuleConfig<(Source,)> {}

impl<S> ModuleConfig<S> {
    /// Sets where the engine gets the module. A source that starts with `./` or `../` is relative to the folder that
    /// the program runs in.
    #[track_caller]
    pub fn source(self, source: impl AsRef<str>) -> ModuleConfig {
        self.with(Key::of(grammar::MODULE_META, "source"), Node::text(source.as_ref()))
    }

    /// Sets the version constraint of a module from a registry.
    #[track_caller]
    pub fn version(self, constraint: impl AsRef<str>) -> Self {
        self.with(Key::of(grammar::MODULE_META, "version"), Node::text(constraint.as_ref()))
    }

    /// Sets one of the module's variables.
    #[track_caller]
    pub fn input(self, name: &str, value: impl IntoValue) -> Self {
        self.with(Key::named(name, UNKNOWN_ATTRIBUTE), value.node())
    }

    #[track_caller]
    fn with<Next>(self, key: Key, value: Node) -> ModuleConfig<Next> {
        let site = Location::caller();
        edit(self, |body| body.set(key, value, site))
    }
}

/// The body of a generated module's getters. A module's outputs are not in its member table, since an output may have
/// the same name as an input.
pub fn output(module: &impl Object, output: &'static Member) -> Token<Dynamic> {
    Token::from_node(module.node().member(output))
}
