//! The `terraform` block.

use super::backend::Backend;
use super::encryption::Encryption;
use super::{Stack, grammar};
use crate::Provider;
use crate::expr::body::Key;
use crate::expr::node::Node;
use crate::expr::provider::Origin;

impl Stack {
    /// Says which versions of the engine may run the stack, such as `">= 1.9"`.
    #[track_caller]
    pub fn required_version(&mut self, constraint: impl AsRef<str>) {
        self.settings.put("required_version", Node::text(constraint.as_ref()));
    }

    /// Says which versions of the provider `P` may be installed, in place of the one its bindings come from. It is
    /// then required even if only a module uses it.
    pub fn provider_version<P: Provider>(&mut self, constraint: impl AsRef<str>) {
        self.constraints.extend(P::INFO.map(|provider| (provider, constraint.as_ref().into())));
    }

    /// Keeps the state in `backend`, in place of any earlier one. Without one it is a file in `terraform.state/`.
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
        ["backend", "cloud"].into_iter().for_each(|name| self.settings.remove(&Key::of(grammar::TERRAFORM, name)));
        match name {
            Some(name) => self.settings.put("backend", Node::object([(Node::text(&name), settings.into_node())])),
            None => self.settings.put("cloud", settings.into_node()),
        }
    }

    /// Encrypts the state and plans. Only OpenTofu has this.
    #[track_caller]
    pub fn encryption(&mut self, encryption: Encryption) {
        self.settings.put("encryption", encryption.into_node());
    }
}
