//! Member tables: what the runtime knows of a block's attributes and nested blocks.

use super::layers::{Collection, Layers};
use super::rule::{Format, Rule};
use crate::features::Feature;

/// A member table.
pub type Members = &'static [Member];

/// A Rust type that stands for a block or an object.
pub trait HasMembers {
    const MEMBERS: Members;
}

/// Who sets a member.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Required,
    Optional,
    Computed,
}

/// How the objects in a member are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nesting {
    /// The member holds no objects, or the members of its objects are unknown.
    Plain,
    /// A nested block.
    Block,
    /// An attribute whose unset keys are left out.
    Nested,
    /// An attribute that needs every key, so unset ones are null.
    Object,
    /// A tuple, whose members are named by their positions.
    Tuple,
}

/// The type that the provider converts a member's innermost values to, unless they are objects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Primitive {
    /// Text.
    String,
    /// A number.
    Number,
    /// `true` or `false`.
    Bool,
    /// The values keep their types.
    Dynamic,
}

/// How the engine reads a member's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Expression,
    /// Never evaluated: no tokens, and no escapes in JSON.
    Literal,
    /// A literal to Terraform and an expression to OpenTofu.
    Backend,
    /// A keyword or a type, unquoted in HCL.
    Bare,
    /// The address of an element, or a path from it.
    Address,
    /// A path within the element itself.
    OwnPath,
}

/// Where in its block a member is written. Meta-arguments come before and after the provider's own arguments.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Leading,
    Arguments,
    Trailing,
}

/// The table of the objects in a member.
#[derive(Clone, Copy)]
enum Inner {
    Table(Members),
    /// A function that returns the table. A constant that held its children's tables directly would exceed the
    /// compiler's query depth at about 20 levels of nesting.
    Deferred(fn() -> Members),
}

/// One row of a member table.
#[derive(Clone, Copy)]
pub struct Member {
    pub name: &'static str,
    pub presence: Presence,
    /// Whether the provider chooses the value if it is left out.
    pub is_defaulted: bool,
    pub layers: Layers,
    pub primitive: Primitive,
    pub nesting: Nesting,
    inner: Inner,
    pub min_items: u64,
    /// The most items that the member may have. Zero means no limit.
    pub max_items: u64,
    pub sensitive: bool,
    pub rules: &'static [Rule],
    pub syntax: Syntax,
    pub section: Section,
    pub feature: Option<Feature>,
    /// Whether `self` may be read inside it.
    pub binds_self: bool,
    /// Whether the member belongs to the element's document, rather than being an argument of the element itself.
    pub is_in_document: bool,
}

/// A member that must be set.
pub const fn required(name: &'static str) -> Member {
    Member::new(name, Presence::Required)
}

/// A member that may be set.
pub const fn optional(name: &'static str) -> Member {
    Member::new(name, Presence::Optional)
}

/// A member that may be set, and that the provider sets otherwise.
pub const fn defaulted(name: &'static str) -> Member {
    Member { is_defaulted: true, ..optional(name) }
}

/// A member that only the provider sets.
pub const fn computed(name: &'static str) -> Member {
    Member::new(name, Presence::Computed)
}

pub fn find(members: Members, name: &str) -> Option<&'static Member> {
    members.iter().find(|member| member.name == name)
}

impl Member {
    const fn new(name: &'static str, presence: Presence) -> Self {
        Self {
            name,
            presence,
            is_defaulted: false,
            layers: Layers::NONE,
            primitive: Primitive::String,
            nesting: Nesting::Plain,
            inner: Inner::Table(&[]),
            min_items: 0,
            max_items: 0,
            sensitive: false,
            rules: &[],
            syntax: Syntax::Expression,
            section: Section::Arguments,
            feature: None,
            binds_self: false,
            is_in_document: false,
        }
    }

    pub const fn list(self) -> Self {
        Self { layers: self.layers.around(Collection::List), ..self }
    }

    pub const fn set(self) -> Self {
        Self { layers: self.layers.around(Collection::Set), ..self }
    }

    pub const fn map(self) -> Self {
        Self { layers: self.layers.around(Collection::Map), ..self }
    }

    pub const fn number(self) -> Self {
        Self { primitive: Primitive::Number, ..self }
    }

    pub const fn bool(self) -> Self {
        Self { primitive: Primitive::Bool, ..self }
    }

    pub const fn dynamic(self) -> Self {
        Self { primitive: Primitive::Dynamic, ..self }
    }

    pub const fn block<R: HasMembers>(self) -> Self {
        self.deferring::<R>(Nesting::Block)
    }

    pub const fn nested<R: HasMembers>(self) -> Self {
        self.deferring::<R>(Nesting::Nested)
    }

    pub const fn object<R: HasMembers>(self) -> Self {
        self.deferring::<R>(Nesting::Object)
    }

    pub const fn tuple<R: HasMembers>(self) -> Self {
        self.deferring::<R>(Nesting::Tuple)
    }

    pub const fn items(self, min_items: u64, max_items: u64) -> Self {
        Self { min_items, max_items, ..self }
    }

    pub const fn sensitive(self) -> Self {
        Self { sensitive: true, ..self }
    }

    pub const fn rules(self, rules: &'static [Rule]) -> Self {
        Self { rules, ..self }
    }

    pub const fn in_document(self) -> Self {
        Self { is_in_document: true, ..self }
    }

    /// The form that the provider demands of every value, if it is known.
    pub fn format(&self) -> Option<Format> {
        self.rules.iter().find_map(|rule| if let Rule::Is(format) = rule { Some(*format) } else { None })
    }

    /// Whether it has [`Rule::Nullable`].
    pub fn is_nullable(&self) -> bool {
        self.rules.iter().any(|rule| matches!(rule, Rule::Nullable))
    }

    pub const fn holding(self, nesting: Nesting, members: Members) -> Self {
        Self { nesting, inner: Inner::Table(members), ..self }
    }

    const fn deferring<R: HasMembers>(self, nesting: Nesting) -> Self {
        Self { nesting, inner: Inner::Deferred(|| R::MEMBERS), ..self }
    }

    /// The members of the objects in this member.
    pub fn members(&self) -> Members {
        match self.inner {
            Inner::Table(members) => members,
            Inner::Deferred(members) => members(),
        }
    }

    pub const fn block_of(self, members: Members) -> Self {
        self.holding(Nesting::Block, members)
    }

    pub const fn read_as(self, syntax: Syntax) -> Self {
        Self { syntax, ..self }
    }

    pub const fn within(self, section: Section) -> Self {
        Self { section, ..self }
    }

    pub const fn needing(self, feature: Feature) -> Self {
        Self { feature: Some(feature), ..self }
    }

    pub const fn with_self(self) -> Self {
        Self { binds_self: true, ..self }
    }

    /// Whether the member is a list or set of at most one object, which Rust sees as the object itself.
    pub fn is_wrapped(&self) -> bool {
        self.max_items == 1
            && self.nesting != Nesting::Plain
            && matches!(self.layers.outer(), Some(Collection::List | Collection::Set))
            && self.layers.inner() == Layers::NONE
    }

    /// The layers of the value as Rust sees it.
    pub fn value_layers(&self) -> Layers {
        if self.is_wrapped() { Layers::NONE } else { self.layers }
    }

    pub fn is_one_block(&self) -> bool {
        self.nesting == Nesting::Block && self.value_layers() == Layers::NONE
    }

    pub fn is_meta(&self) -> bool {
        self.section != Section::Arguments
    }
}
