//! What a plan keeps of one instance.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use terrabind::__preview::tree::document;
use terrabind::__preview::tree::member::Members;
use terrabind::__preview::tree::node::Node;
use terrabind::Kind;
use terrabind_hcl::Location;
use terrabind_hcl::value::{Part, Type, Value};

use super::schema::Conformer;
use crate::InstanceKey;
use crate::nodes::part;

pub struct Record {
    pub kind: Kind,
    /// Its type, or the source of a provider or a module.
    pub type_name: String,
    /// The instance's address. Unknown values that come from the instance share this very allocation, so they can be
    /// recognized by pointer.
    pub address: Arc<str>,
    pub key: InstanceKey,
    pub is_certain: bool,
    /// The address of its block in the root module, or of the call that it lies in.
    pub element: String,
    /// The file and line of its block, unless the Rust program wrote the block.
    pub location: Option<Location>,
    /// The key by which records are sorted. For each call around the instance, and then for the instance itself, it has
    /// the position of the block and that of the instance within the block.
    pub order: Vec<(usize, usize)>,
    /// An object of its arguments and blocks, as they are written. A local module has its variables here.
    pub configured: Value,
    /// What a reference to it gives.
    pub value: Value,
    pub members: Option<Members>,
    /// The address of its provider's configuration.
    pub provider: Option<String>,
    /// For the call of a local module, the module's folder.
    pub folder: Option<PathBuf>,
}

impl Record {
    /// The value that getters read. `members` is the table of the getters' type, which the plan lacks for a type that
    /// only modules use.
    pub fn read_with(&self, members: Option<Members>) -> Value {
        let members = match (self.members, members) {
            (None, Some(members)) => members,
            (None, None) => return self.configured.clone().marked(self.value.marks),
            _ => return self.value.clone(),
        };
        let value = Conformer::new(&self.address, None).instance(&self.configured, members);
        // What the test has assumed is among the attributes of the value.
        let (Some(Part::Attributes(attributes)), Some(configured)) = (part(&self.value), self.configured.as_entries())
        else {
            return value;
        };
        let mut names = value.as_entries().into_iter().flat_map(|entries| entries.keys());
        value.with_parts(|own| {
            let name = names.next().filter(|name| !configured.contains_key(*name));
            name.and_then(|name| attributes.get(name)).map_or(own.clone(), |assumed| assumed.clone().marked(own.marks))
        })
    }

    /// Whether this is a call of the module whose bindings have this `source`. Each caller spells a local path in its
    /// own way, so only the ends of local paths are compared.
    pub fn calls(&self, source: &str) -> bool {
        let names = PathBuf::from_iter(Path::new(source).components().filter(|it| matches!(it, Component::Normal(_))));
        let is_there = |folder: &PathBuf| {
            source.starts_with('.') && (folder.ends_with(&names) || Path::new(&self.type_name).ends_with(&names))
        };
        self.kind == Kind::Module
            && (source.is_empty() || self.type_name == source || self.folder.as_ref().is_some_and(is_there))
    }

    /// Whether this instance may be of the Rust type with these `members`. Several Rust types share the Terraform type
    /// of a manifest, and their constants, such as `kind`, tell them apart.
    pub fn may_be_document_of(&self, members: Members) -> bool {
        let constants = members.iter().filter_map(|member| Some((member, document::constant(member)?)));
        constants.filter(|(row, _)| row.is_in_document).all(|(row, constant)| {
            let manifest = self.configured.attribute(&document::MANIFEST.into());
            let own = manifest
                .and_then(|manifest| manifest.attribute(&row.name.into()))
                .unwrap_or(Value::null(Type::Dynamic));
            own.as_unknown().is_some() || matches!(constant, Node::Text(text) if own.as_text() == Some(&text))
        })
    }
}
