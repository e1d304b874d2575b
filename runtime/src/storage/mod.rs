//! Where a stack's state is kept, as far as its configuration says.

use terrabind_untyped::tree::body::Body;
use terrabind_untyped::tree::node::{ElementId, Node};
use terrabind_untyped::{StackData, synth};

use crate::Kind;
use crate::expr::evaluate::evaluate;
use crate::expr::token::Scalar;

/// A stack's backend, with the overrides applied.
pub struct Storage<'a> {
    pub stack: &'a StackData,
    /// The backend's name, or `cloud` for that block.
    pub kind: String,
    pub settings: Body,
    /// Whether the stack has a `backend` or `cloud` block.
    pub is_declared: bool,
}

impl<'a> Storage<'a> {
    pub fn of(stack: &'a StackData) -> Self {
        let terraform = synth::settings(stack);
        let backend = terraform.get("backend").and_then(Node::entries).and_then(<[_]>::first);
        let (kind, settings) = match (backend, terraform.get("cloud")) {
            (Some([kind, settings]), _) => (kind.as_text().unwrap_or_default(), settings.clone()),
            (None, Some(settings)) => ("cloud", settings.clone()),
            (None, None) => ("local", Node::Unset),
        };
        let (is_declared, settings) = (settings.is_set(), Body::spread(&[], settings, terraform.site));
        Self { stack, kind: kind.to_owned(), settings, is_declared }
    }

    /// Whether it is HCP Terraform or a service like it.
    pub fn is_hosted(&self) -> bool {
        self.kind == "cloud" || self.kind == "remote"
    }

    /// Whether the block is sure to need nothing more from `-backend-config` or the environment to find its state.
    pub fn is_complete(&self) -> bool {
        let needed: &[&str] = match self.kind.as_str() {
            "s3" => &["bucket", "key"],
            "gcs" => &["bucket", "prefix"],
            "azurerm" => &["storage_account_name", "container_name", "key"],
            "pg" => &["conn_str", "schema_name"],
            "consul" => &["address", "path"],
            "kubernetes" => &["host", "namespace", "secret_suffix"],
            "cloud" | "remote" => &["organization", "workspaces.name"],
            "http" => &["address"],
            "local" => &["path"],
            _ => return false,
        };
        needed.iter().all(|setting| self.text(setting).is_some())
    }

    /// The setting at a path such as `workspaces.name`, unless it is unset or null.
    pub fn get(&self, path: &str) -> Option<Node> {
        let mut names = path.split('.');
        let first = self.settings.get(names.next()?)?.clone();
        names.try_fold(first, |value, name| value.part_named(name)).filter(|value| !value.is_absent())
    }

    /// A setting that is known without the engine.
    pub fn text(&self, path: &str) -> Option<String> {
        let local = |id: &ElementId| {
            let local = self.stack.declaration(id).filter(|it| it.kind == Kind::Local && it.overrides.is_empty());
            evaluate(local.and_then(|local| local.body.get("value")).ok_or("")?, &|_| Err(String::new()))
        };
        String::read(&evaluate(&self.get(path)?, &local).ok()?)
    }
}
