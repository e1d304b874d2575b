//! One difference between two versions.

use std::fmt;

use serde::Serialize;

/// One difference.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Whether code that compiled or synthesized before may no longer do so.
    pub breaking: bool,
    /// What happened.
    pub kind: ChangeKind,
    /// Where, in Terraform's names: `data.aws_ami.filter.name`.
    pub path: String,
    /// The particulars, in Rust's names.
    pub detail: String,
}

/// What can happen to a type or a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "`Display` says what each is")]
pub enum ChangeKind {
    RemovedType,
    RemovedMember,
    NewlyRequired,
    ChangedType,
    OneToMany,
    ManyToOne,
    RemovedMethod,
    TighterBounds,
    Renamed,
    ChangedFeature,
    SplitShape,
    Deprecated,
    NewlySensitive,
    JoinedShapes,
    Relaxed,
    AddedType,
    AddedMember,
    RemovedValue,
    TighterRule,
}

impl ChangeKind {
    fn is_breaking(self) -> bool {
        self < Self::Deprecated || matches!(self, Self::RemovedValue | Self::TighterRule)
    }
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::RemovedType => "removed types",
            Self::RemovedMember => "removed members",
            Self::NewlyRequired => "newly required",
            Self::ChangedType => "changed types",
            Self::OneToMany => "one became many",
            Self::ManyToOne => "many became one",
            Self::RemovedMethod => "lost a setter or getter",
            Self::TighterBounds => "tighter item bounds",
            Self::Renamed => "renamed in Rust",
            Self::ChangedFeature => "moved to another cargo feature",
            Self::SplitShape => "split shapes",
            Self::Deprecated => "newly deprecated",
            Self::NewlySensitive => "newly sensitive",
            Self::JoinedShapes => "joined shapes",
            Self::Relaxed => "relaxed",
            Self::AddedType => "added types",
            Self::AddedMember => "added members",
            Self::RemovedValue => "values that are no longer allowed",
            Self::TighterRule => "tighter rules",
        })
    }
}

impl Change {
    pub(super) fn new(kind: ChangeKind, path: &str, detail: impl Into<String>) -> Self {
        Self { breaking: kind.is_breaking(), kind, path: path.to_owned(), detail: detail.into() }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.escape_debug(), self.detail)
    }
}
