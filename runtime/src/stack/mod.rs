//! The stack: its elements, their meta-arguments, and edits to them.

#[macro_use]
mod named_settings;

pub mod action;
pub mod artifact;
#[cfg(feature = "assets")]
pub mod asset;
pub mod backend;
#[cfg(feature = "cdktf")]
mod cdktf;
pub mod check;
#[cfg(feature = "assets")]
mod checkout;
pub mod dependency;
pub mod edit;
pub mod element;
pub mod encryption;
mod inherited;
pub mod kinds;
pub mod meta;
pub mod module;
mod moves;
pub mod provisioner;
pub mod refactor;
pub mod settings;
mod source_state;
pub mod values;
pub mod view;
mod warnings;

use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use terrabind_untyped::StackData;
use terrabind_untyped::callers::Callers;
use terrabind_untyped::stack::declaration::{Declaration, Kind};
use terrabind_untyped::tree::body::Body;
use terrabind_untyped::tree::layers::Layers;
use terrabind_untyped::tree::node::Node;
use terrabind_untyped::tree::sharing;

use self::inherited::Inherited;
use crate::{EngineVersion, Finding, Reference};

/// The folder of this crate's sources, whose calls are not the user's.
const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

/// One Terraform configuration. It owns every element; handles and tokens only name them.
///
/// Building a stack never fails. [`synth`](Self::synth) and its relatives report every problem at once.
///
/// ```
/// use terrabind::builtin::resource::TerraformData;
/// use terrabind::prelude::*;
///
/// let mut stack = Stack::new("example");
/// let size = stack.variable::<Number>("size", |v| v.default(2));
/// let pool = TerraformData::new(&mut stack, "pool", |d| d.input(size * 2));
/// stack.output("pool", pool.id());
/// assert!(stack.to_hcl()?.contains("input = var.size * 2"));
/// # terrabind::Result::Ok(())
/// ```
pub struct Stack {
    pub(crate) data: StackData,
    scopes: Vec<Arc<str>>,
    /// The meta-arguments of the `with_provider` and `with_dependency` calls in progress, outermost first.
    inherited: Vec<Inherited>,
}

impl Stack {
    /// An empty stack. Its name appears in messages, and in no address.
    #[track_caller]
    pub fn new(name: impl AsRef<str>) -> Self {
        Self::of(StackData::new(name.as_ref()))
    }

    pub(crate) fn of(data: StackData) -> Self {
        Self { data, scopes: Vec::new(), inherited: Vec::new() }
    }

    /// The stack's name.
    pub fn name(&self) -> &str {
        self.data.name()
    }

    /// Groups the elements that `build` makes. An element's name is its scopes' ids and its own, joined by `_`.
    ///
    /// ```
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let cidr = stack.scope("network", |stack| stack.local("cidr", "10.0.0.0/16"));
    /// assert_eq!(stack.render(&cidr)?, "local.network_cidr");
    /// # terrabind::Result::Ok(())
    /// ```
    pub fn scope<T>(&mut self, id: impl AsRef<str>, build: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(id.as_ref().into());
        let built = build(self);
        self.scopes.pop();
        built
    }

    /// Says which engine will run the stack, and optionally in which [version](crate::Engine::version). Synthesis then
    /// refuses the features that this target lacks. Without a version, it refuses only the features that no version of
    /// the engine has.
    pub fn target(&mut self, engine: impl Into<EngineVersion>) {
        *self.data.engine = Some(engine.into());
    }

    /// Adds an element, and gives the expression that names it.
    #[track_caller]
    pub(crate) fn declare(&mut self, kind: Kind, id: &str, mut body: Body, layers: Layers) -> (Node, &mut Declaration) {
        // Look for an earlier element from the same line, to share equal values with it. One iteration of a loop seldom
        // declares more than 32 elements.
        let (mut recent, site) = (self.data.declarations.iter().rev().take(32), Location::caller());
        if let Some(sibling) = recent.find(|it| std::ptr::eq(it.site, site)) {
            sharing::share(&mut body, &sibling.body);
        }
        let index = self.data.declarations.len();
        let ids: Vec<_> = self.scopes.iter().cloned().chain([id.into()]).collect();
        let name = (self.data.naming)(&ids).into();
        let declaration = Declaration::new(kind, ids, name, body, site);
        self.data.declarations.push(Declaration { trace: Callers::record(index, SOURCES), ..declaration });
        (self.data.reference(index, layers), &mut self.data.declarations[index])
    }

    /// Like [`index_of`](Self::index_of), but also records a problem if `element` is only a part or an instance of an
    /// element.
    #[track_caller]
    pub(crate) fn element_index(&mut self, element: &impl Reference) -> Option<usize> {
        let element = element.node();
        let index = self.index_of(&element)?;
        if element.place().is_some_and(|(_, steps)| steps.is_empty()) {
            return Some(index);
        }
        let message = "this call is about a whole element; pass its handle, not a part or one instance of it";
        let problem = Finding::new(self.data.path_text(&element), message, Location::caller());
        self.data.problems.push(problem);
        None
    }

    /// The index of the element of this stack that `reference` leads into. If there is none, it records a problem at
    /// the user's call.
    #[track_caller]
    pub(crate) fn index_of(&mut self, reference: &Node) -> Option<usize> {
        let message = match reference.origin() {
            Some(id) if self.data.declaration(id).is_some() => return Some(id.index),
            Some(id) => format!("this element belongs to the stack {:?}", id.stack.name),
            None => "this is an expression, not an element or a path into one".to_owned(),
        };
        let problem = Finding::new(self.data.subject(), message, Location::caller());
        self.data.problems.push(problem);
        None
    }
}

/// Shows only the name, since what a stack holds may be secret.
impl fmt::Debug for Stack {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Stack").field("name", &self.name()).finish_non_exhaustive()
    }
}
