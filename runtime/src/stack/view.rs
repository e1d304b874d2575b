//! Looking at elements of any type, and validating them.

use std::any::TypeId;
use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use terrabind_untyped::stack::declaration::{Declaration, Kind};
use terrabind_untyped::tree::body::Body;
use terrabind_untyped::tree::layers::{Collection, Layers};
use terrabind_untyped::tree::member::{self, Member, Nesting, Presence};
use terrabind_untyped::tree::node::Node;
use terrabind_untyped::tree::path;

use super::Stack;
use crate::{Dynamic, Finding, List, Map, Reference, Token, Type};

impl Stack {
    /// Returns a view of every element so far, in the order declared. The views do not borrow the stack, so a loop over
    /// them can edit it.
    ///
    /// ```
    /// use std::collections::BTreeMap;
    /// use terrabind::prelude::*;
    ///
    /// /// Gives every element that takes tags the common ones, unless it has its own of the same name.
    /// fn tag_all(stack: &mut Stack, common: &Map<Token<String>>) {
    ///     for element in stack.elements() {
    ///         if let Some(tags) = element.argument::<BTreeMap<String, String>>("tags") {
    ///             stack.set(&tags, common.merge(stack.input(&tags)));
    ///         }
    ///     }
    /// }
    /// ```
    pub fn elements(&self) -> Vec<ElementView> {
        (0..self.data.declarations.len()).map(|index| self.view(index)).collect()
    }

    /// The element of this stack that a handle names, or that a token's path starts at.
    pub fn element(&self, reference: &impl Reference) -> Option<ElementView> {
        self.data.own_index(&reference.node()).map(|index| self.view(index))
    }

    /// Has synthesis call `check` on every element, and report each `Err` as a problem of that element.
    ///
    /// `check` should depend on nothing but the stack, since `render` and the assertions cache its results until the
    /// stack is next edited.
    ///
    /// ```
    /// use terrabind::Kind;
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// stack.add_validation(|_, element| match element.kind() {
    ///     Kind::Output if element.input("description").is_none() => Err("needs a description".into()),
    ///     _ => Ok(()),
    /// });
    /// stack.output("answer", 42);
    /// assert_eq!(stack.to_json().unwrap_err().problems()[0].address(), "output.answer");
    /// ```
    pub fn add_validation(
        &mut self,
        check: impl Fn(&Stack, &ElementView) -> Result<(), String> + Send + Sync + 'static,
    ) {
        self.data.validations.push(Arc::new(move |data| {
            let (stack, mut problems) = (Stack::of(data.clone()), Vec::new());
            for element in (0..data.declarations.len()).map(|index| stack.view(index)) {
                if let Err(message) = check(&stack, &element) {
                    problems.push(Finding::new(element.address(), message, element.location()));
                }
            }
            problems
        }));
    }

    pub(crate) fn view(&self, index: usize) -> ElementView {
        let declaration = self.data.declarations[index].clone();
        let (node, written) =
            (self.data.reference(index, declaration.repetition.layers()), self.overridden(&declaration));
        ElementView { node, declaration, written }
    }
}

/// An element of any type, as it was when the view was taken.
#[derive(Clone)]
pub struct ElementView {
    node: Node,
    declaration: Declaration,
    /// Its body with the overrides applied.
    written: Arc<Body>,
}

impl ElementView {
    /// What sort of block it is.
    pub fn kind(&self) -> Kind {
        self.declaration.kind
    }

    /// Its Terraform type, if it comes from a provider's schema.
    pub fn type_name(&self) -> Option<&'static str> {
        self.declaration.type_name
    }

    /// The source of its provider, if it has one.
    pub fn provider_source(&self) -> Option<&'static str> {
        self.declaration.provider.map(|provider| provider.source)
    }

    /// The ids of its scopes, then its own.
    pub fn path(&self) -> Vec<&str> {
        self.declaration.ids.iter().map(|id| &**id).filter(|id| !id.is_empty()).collect()
    }

    /// The last label of its block, or a provider's alias.
    pub fn name(&self) -> String {
        self.declaration.name().to_owned()
    }

    /// Its address, such as `data.aws_ami.base`.
    pub fn address(&self) -> String {
        self.declaration.address()
    }

    /// The call that declared it.
    pub fn location(&self) -> &'static Location<'static> {
        self.declaration.site
    }

    /// The element as an untyped token, for [`Stack::rename`], overrides and expressions.
    pub fn token(&self) -> Token<Dynamic> {
        Token::from_node(self.node.clone())
    }

    /// Returns the element's handle if that has the type `R`: `X`, or `List<X>` with `count`, or `Map<X>` with
    /// `for_each`.
    ///
    /// An element with many instances also downcasts to a plain `X`. That handle names the configuration that the
    /// instances share, for [`Stack::input`] and edits. It has no value of its own, so synthesis refuses its attributes
    /// as arguments.
    pub fn downcast<R: Reference + 'static>(&self) -> Option<R> {
        let handles = [TypeId::of::<R>(), TypeId::of::<List<R>>(), TypeId::of::<Map<R>>()];
        handles.contains(&self.declaration.handle?).then(|| R::from_node(self.node.clone()))
    }

    /// The place of an argument or meta-argument, such as `tags` or `metadata.labels`, for [`Stack::set`] and the other
    /// edits.
    ///
    /// It is `None` unless the element takes an argument at `path` whose nesting of lists and maps matches that of `T`.
    /// [`Dynamic`] matches any argument.
    pub fn argument<T: Type + 'static>(&self, path: &str) -> Option<T::Reference> {
        let mut tables = [self.declaration.body.members, self.kind().meta_arguments()];
        let (mut place, mut last) = (self.node.clone(), None::<&Member>);
        for name in path.split('.') {
            let member = tables.iter().find_map(|table| member::find(table, name))?;
            if member.presence == Presence::Computed || last.is_some_and(|last| last.value_layers() != Layers::NONE) {
                return None;
            }
            (place, last, tables) = (place.member(member), Some(member), [member.members(), &[]]);
        }
        let is_dynamic = TypeId::of::<T>() == TypeId::of::<Dynamic>();
        let fits = |last: &Member| last.nesting == Nesting::Plain && same_collections(last.layers, T::layers());
        (is_dynamic || last.is_some_and(fits)).then(|| Reference::from_node(place))
    }

    /// What is configured at a path such as `count`, `depends_on`, `lifecycle.prevent_destroy` or `tags["Name"]`.
    pub fn input(&self, path: &str) -> Option<Token<Dynamic>> {
        self.declaration.input(self.written.clone(), &path::parse(path).ok()?).map(Token::from_node)
    }

    /// The paths and values of its overrides, in the order given.
    pub fn overrides(&self) -> Vec<(&str, Token<Dynamic>)> {
        self.declaration.overrides.iter().map(|one| (one.path.as_str(), Token::from_node(one.value.clone()))).collect()
    }
}

/// Whether `a` and `b` nest the same collections. A list matches a set, since both are one type in Rust.
fn same_collections(a: Layers, b: Layers) -> bool {
    let is_map = |layers: Layers| layers.outer().map(|outer| outer == Collection::Map);
    is_map(a) == is_map(b) && (a == Layers::NONE || same_collections(a.inner(), b.inner()))
}

impl fmt::Debug for ElementView {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("ElementView").field(&self.address()).finish()
    }
}
