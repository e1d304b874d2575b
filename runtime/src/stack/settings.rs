//! The `terraform` and `language` blocks.

use terrabind_untyped::stack::declaration::Repetition;
use terrabind_untyped::stack::grammar;
use terrabind_untyped::tree::body::{Body, Key, UNKNOWN_ATTRIBUTE};
use terrabind_untyped::tree::node::Node;

use super::Stack;
use super::backend::Backend;
use super::encryption::Encryption;
use crate::Provider;
use crate::expr::call::Origin;

impl Stack {
    /// Says which versions of the engine may run the stack, such as `">= 1.9"`.
    #[track_caller]
    pub fn required_version(&mut self, constraint: impl AsRef<str>) {
        self.data.settings.put("required_version", Node::text(constraint.as_ref()));
    }

    /// Sets the version constraint of the provider `P`, in place of the version that its bindings were generated from.
    /// The provider is then listed in `required_providers` even if only a module uses it.
    pub fn provider_version<P: Provider>(&mut self, constraint: impl AsRef<str>) {
        self.data.constraints.extend(P::INFO.map(|provider| (provider, constraint.as_ref().into())));
    }

    /// Keeps the state in `backend`, which replaces any backend set earlier. Without a backend, the state is a file in
    /// `terraform.state/`.
    ///
    /// ```
    /// use terrabind::backend::S3;
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// stack.backend(S3::new().bucket("state").key("shop.tfstate").region("eu-north-1").use_lockfile(true));
    /// assert!(stack.to_hcl()?.contains(r#"backend "s3" {"#));
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn backend(&mut self, backend: impl Into<Backend>) {
        let Backend { name, settings } = backend.into();
        ["backend", "cloud"].into_iter().for_each(|name| self.data.settings.remove(&Key::of(grammar::TERRAFORM, name)));
        match name {
            Some(name) => self.data.settings.put("backend", Node::object([(Node::text(&name), settings.into_node())])),
            None => self.data.settings.put("cloud", settings.into_node()),
        }
    }

    /// Encrypts the state and plans. Only OpenTofu has this.
    #[track_caller]
    pub fn encryption(&mut self, encryption: Encryption) {
        self.data.settings.put("encryption", encryption.into_node());
    }

    /// Adds a `language` block. Only OpenTofu has this, from 1.12.
    ///
    /// ```
    /// let mut stack = terrabind::Stack::new("example");
    /// stack.language().compatible_with("opentofu", ">= 1.12");
    /// assert!(stack.to_hcl()?.contains(r#"opentofu = ">= 1.12""#));
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn language(&mut self) -> Language<'_> {
        Language { body: self.data.add_statement("language", Body::here(grammar::LANGUAGE), Repetition::Once) }
    }
}

/// The settings of a `language` block.
pub struct Language<'stack> {
    body: &'stack mut Body,
}

opaque!(Language<'stack>);

impl Language<'_> {
    /// Says which versions of a program, such as `opentofu`, may run the stack.
    #[track_caller]
    pub fn compatible_with(self, program: &str, constraint: impl AsRef<str>) -> Self {
        let mut programs = Body::here(&[]);
        programs.set(Key::named(program, UNKNOWN_ATTRIBUTE), Node::text(constraint.as_ref()), programs.site);
        self.body.add("compatible_with", programs.into_node());
        self
    }

    /// Names the edition of the language. So far there is only `tofu2024`.
    #[track_caller]
    pub fn edition(self, edition: impl AsRef<str>) -> Self {
        self.body.put("edition", Node::text(edition.as_ref()));
        self
    }
}
