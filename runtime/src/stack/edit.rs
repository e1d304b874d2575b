//! Edits to an element after it is declared. An edit names its place with a getter's result, so the same chain of
//! getters both reads a value and says where to change it.

use std::panic::Location;
use std::sync::Arc;

use terrabind_untyped::stack::declaration::{Declaration, Kind};
use terrabind_untyped::stack::rewrite::{Change, Override, Rewrite};
use terrabind_untyped::tree::body::Body;
use terrabind_untyped::tree::layers::Collection;
use terrabind_untyped::tree::node::Node;
use terrabind_untyped::tree::path::Step;

use super::Stack;
use crate::builder::empty;
use crate::{Arg, Builder, Finding, IntoValue, Optional, Reference};

impl Stack {
    /// Replaces what is configured at `place`: `stack.set(&web.metadata().name(), "shop")`. `None` does nothing.
    ///
    /// ```
    /// use terrabind::builtin::resource::TerraformData;
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let size = TerraformData::new(&mut stack, "size", |d| d.input(1));
    /// stack.set(&size.input(), 2);
    /// assert!(stack.to_hcl()?.contains("input = 2"));
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn set<R: Reference>(&mut self, place: &R, value: impl Arg<R, Optional>) {
        let (place, value) = (place.node(), value.node());
        let is_local = place.origin().and_then(|id| self.data.declaration(id)).is_some_and(|it| it.kind == Kind::Local);
        // A local has no declared type that the engine would convert the new value to. Expressions that already read
        // the local rely on whether it is a list or a set, so convert the value here.
        let value = match place.layers().outer() {
            _ if !is_local || value.is_absent() => value,
            Some(Collection::List) => value.ordered(),
            Some(Collection::Set) => value.unordered(),
            _ => value,
        };
        if value.is_set() {
            self.edit(&place, Change::Replace(value));
        }
    }

    /// Removes what is configured at `place`, as if its setter had never been called.
    #[track_caller]
    pub fn reset(&mut self, place: &impl Reference) {
        self.edit(&place.node(), Change::Replace(Node::Unset));
    }

    /// Calls more setters on an element, a nested object, or every object of a collection:
    /// `stack.update(&web.metadata(), |m| m.name("shop"))`.
    ///
    /// ```
    /// use terrabind::builtin::resource::TerraformData;
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let database = TerraformData::new(&mut stack, "database", |d| d);
    /// stack.update(&database, |d| d.prevent_destroy(true));
    /// assert!(stack.to_hcl()?.contains("prevent_destroy = true"));
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn update<R: Reference<Editor: Builder>>(&mut self, place: &R, edit: impl FnOnce(R::Editor) -> R::Editor) {
        self.edit(&place.node(), Change::Merge(Builder::into_draft(edit(empty())).into_body()));
    }

    /// Returns the value that is configured at `place`, with overrides applied. Returns `None` if this stack configures
    /// nothing there.
    ///
    /// You can pass the result to a setter, call its getters to reach its parts, or read it as a Rust value with
    /// [`literal`](Reference::literal).
    ///
    /// ```
    /// use terrabind::builtin::resource::TerraformData;
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let tier = TerraformData::new(&mut stack, "tier", |d| d.input("web"));
    /// assert_eq!(stack.input(&tier.input()).and_then(|input| input.literal()), Some("web".into()));
    /// assert!(stack.input(&tier.triggers_replace()).is_none());
    /// # terrabind::Result::Ok(())
    /// ```
    pub fn input<R: Reference>(&self, place: &R) -> Option<R> {
        let node = place.node();
        let declaration = self.data.declaration(node.origin()?)?;
        declaration.input(self.overridden(declaration), &declaration.steps_to(&node)?).map(R::from_node)
    }

    /// Renames an element: `name` replaces the name that is made from its id and its scopes. References to the element
    /// get the new name too. If the element is already in the state, also call [`moved`](Self::moved).
    #[track_caller]
    pub fn rename(&mut self, element: &impl Reference, name: impl AsRef<str>) {
        let Some(index) = self.element_index(element) else { return };
        match &mut self.data.declarations[index] {
            provider if provider.kind == Kind::Provider => {
                let message = "a provider has no name to change; update its `alias`";
                self.data.problems.push(Finding::new(provider.address(), message, Location::caller()));
            }
            declaration => declaration.renamed = Some(name.as_ref().into()),
        }
    }

    /// Undoes [`rename`](Self::rename).
    #[track_caller]
    pub fn reset_name(&mut self, element: &impl Reference) {
        if let Some(index) = self.element_index(element) {
            self.data.declarations[index].renamed = None;
        }
    }

    /// Writes `value` at `path` within an element. The value is not checked, and wins over anything else that is set
    /// there. `None` removes what is there.
    ///
    /// A path reads like `spec.rule[0].host` or `metadata.labels["a.b"]`. A name that the schema does not have is
    /// written as a block if a dot follows it, and as an attribute otherwise.
    #[track_caller]
    pub fn override_element(&mut self, element: &impl Reference, path: &str, value: impl IntoValue) {
        if let Some(index) = self.element_index(element) {
            self.data.declarations[index].overrides.push(Override::new(path, value.node()));
        }
    }

    /// Like [`override_element`](Self::override_element), but `path` starts at the top of the configuration:
    /// `terraform.backend.s3.bucket`, `resource.aws_vpc.main.tags["Name"]`, `import[1].id`.
    #[track_caller]
    pub fn override_path(&mut self, path: &str, value: impl IntoValue) {
        let one = Override::new(path, value.node());
        if let Some((address, steps)) = element_in(&one.steps().unwrap_or_default()) {
            self.data.overrides_by_element.entry(address).or_default().push((self.data.overrides.len(), steps));
        }
        self.data.overrides.push(one);
    }

    /// The element's body with its overrides applied, as synthesis will write it. An override that cannot be applied is
    /// skipped here, and synthesis reports it.
    pub(crate) fn overridden(&self, element: &Declaration) -> Arc<Body> {
        let (mut body, meta) = (element.body.clone(), element.kind.meta_arguments());
        for one in &element.overrides {
            _ = one.steps().and_then(|steps| one.apply(Arc::make_mut(&mut body), meta, &steps));
        }
        if !self.data.overrides_by_element.is_empty() {
            for (index, steps) in self.data.overrides_by_element.get(&element.address()).into_iter().flatten() {
                _ = self.data.overrides[*index].apply(Arc::make_mut(&mut body), meta, steps);
            }
        }
        body
    }

    #[track_caller]
    fn edit(&mut self, place: &Node, change: Change) {
        let Some(index) = self.index_of(place) else { return };
        let (declaration, site) = (&mut self.data.declarations[index], Location::caller());
        let outcome = match declaration.steps_to(place) {
            None => Err("a place cannot be indexed by a token".to_owned()),
            Some(steps) if declaration.is_repeated() && matches!(steps[..], [Step::Index(_) | Step::Key(_), ..]) => {
                Err("its instances share one configuration; `update` all of them".to_owned())
            }
            Some(steps) => {
                let meta = declaration.kind.meta_arguments();
                Rewrite { change, site, is_override: false }.apply(declaration.body_mut(), meta, &steps)
            }
        };
        if let Err(message) = outcome {
            let problem = Finding::new(declaration.address(), format!("cannot edit: {message}"), site);
            self.data.problems.push(problem);
        }
    }
}

/// The address of the element that a path from the top of the configuration leads into, and the steps within its body.
fn element_in(path: &[Step]) -> Option<(String, Vec<Step>)> {
    let word = |at: usize| match path.get(at)? {
        Step::Name(word) | Step::Key(word) => Some(&**word),
        Step::Index(_) => None,
    };
    let (address, labels) = match word(0)? {
        "resource" => (format!("{}.{}", word(1)?, word(2)?), 2),
        keyword @ ("data" | "ephemeral" | "action" | "list") => (format!("{keyword}.{}.{}", word(1)?, word(2)?), 2),
        "variable" => (format!("var.{}", word(1)?), 1),
        "locals" => return Some((format!("local.{}", word(1)?), [&[Step::Name("value".into())], &path[2..]].concat())),
        keyword => (format!("{keyword}.{}", word(1)?), 1),
    };
    let within = &path[1 + labels..];
    Some((address, within.strip_prefix(&[Step::Index(0)]).unwrap_or(within).to_vec()))
}
