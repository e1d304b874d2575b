//! One instance of a block.

use std::fmt;
use std::ops::Deref;
use std::panic::Location;

use terrabind::__preview::tree::member::{Member, Members, Presence};
use terrabind::{Dynamic, Finding, Kind, Reference, Token};

use crate::plan::{Plan, Record};
use crate::{Content, Preview, View, policy};

/// What tells an instance from the others of its block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum InstanceKey {
    /// The block has neither `count` nor `for_each`.
    None,
    /// `count.index`.
    Index(usize),
    /// `each.key`.
    Key(String),
    /// The instances are not known, and this one stands for any number of them.
    Unknown,
}

/// One instance of a resource, data source, provider or module. Its values are read as those of a [`View`].
pub struct Instance<'p, R = Token<Dynamic>> {
    view: View<'p, R>,
    pub(crate) plan: &'p Plan,
    pub(crate) record: &'p Record,
    members: Option<Members>,
}

impl<'p, R: Reference> Instance<'p, R> {
    /// `members` is the table of the members of `R`. The plan lacks that table for a type that only modules use.
    pub(crate) fn new(preview: &'p Preview, plan: &'p Plan, record: &'p Record, members: Option<Members>) -> Self {
        let content = |value| Content::new(preview, value, record.address.to_string()).within(Some(&record.address));
        let view = match record.kind {
            Kind::Module => View::of_module(content(record.read_with(None)), content(record.value.clone())),
            _ => View::new(content(record.read_with(members))),
        };
        Self { view, plan, record, members: record.members.or(members) }
    }

    /// Its address as in a plan, such as `module.net.aws_subnet.private["a"]`. An unknown key is written `[*]`.
    pub fn address(&self) -> &'p str {
        &self.record.address
    }

    /// Its key within its block.
    pub fn key(&self) -> &'p InstanceKey {
        if self.record.key == InstanceKey::Unknown {
            policy::note_unknown(&format!("the key of {}", self.address()));
        }
        &self.record.key
    }

    /// Whether it is certain to exist. It is not if the instances of its block, or of a module around it, are unknown.
    pub fn is_certain(&self) -> bool {
        self.record.is_certain
    }

    /// The kind of its block.
    pub fn kind(&self) -> Kind {
        self.record.kind
    }

    /// Its Terraform type, or the source of a provider or a module.
    pub fn type_name(&self) -> &'p str {
        &self.record.type_name
    }

    /// The name of its stack.
    pub fn stack(&self) -> &'p str {
        self.plan.written.stack.name()
    }

    /// The call in the Rust program that declared its block, or that declared the module around it.
    pub fn location(&self) -> &'static Location<'static> {
        self.finding("").location()
    }

    /// Whether its type has an argument `name`. For a type that only modules use, the answer is `None` unless the
    /// argument is set.
    pub fn takes(&self, name: &str) -> Option<bool> {
        let is_argument = |row: &Member| row.name == name && row.presence != Presence::Computed;
        match self.members {
            Some(members) => Some(members.iter().any(is_argument)),
            None => self.record.configured.as_entries()?.contains_key(name).then_some(true),
        }
    }

    /// The configuration of the provider that manages it. `None` for the built-in provider, or if the configuration is
    /// unknown.
    pub fn provider(&self) -> Option<Instance<'p>> {
        let record = self.plan.provider(self.record.provider.as_deref()?);
        if record.is_none() {
            policy::note_unknown(&format!("the provider of {}", self.address()));
        }
        Some(Instance::new(self.preview(), self.plan, record?, None))
    }

    /// The preview that it is from, for a policy that looks at other instances too.
    pub fn preview(&self) -> &'p Preview {
        self.view.members().preview
    }

    pub(crate) fn finding(&self, message: &str) -> Finding {
        self.plan.finding(self.record, message)
    }
}

impl<'p, R> Deref for Instance<'p, R> {
    type Target = View<'p, R>;

    fn deref(&self) -> &Self::Target {
        &self.view
    }
}

impl<R> fmt::Debug for Instance<'_, R> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Instance").field(&self.record.address).finish()
    }
}
