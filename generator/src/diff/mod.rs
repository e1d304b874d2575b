//! What a new version of a provider or module does to Rust code. It compares two named models.

mod members;
mod sharing;
mod walk;

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::bindings::Bindings;
use crate::error::Error;
use crate::job::Job;

/// The changes between two versions: the breaking ones first, then by kind and path.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// Every change.
    pub changes: Vec<Change>,
}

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
}

impl ChangeKind {
    fn is_breaking(self) -> bool {
        self < Self::Deprecated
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
        })
    }
}

impl Change {
    fn new(kind: ChangeKind, path: &str, detail: impl Into<String>) -> Self {
        Self { breaking: kind.is_breaking(), kind, path: path.to_owned(), detail: detail.into() }
    }
}

impl Diff {
    /// Compares the crates that two jobs would generate. Unless `new` says otherwise, it has features if `old` has.
    pub fn between(old: &Job, new: &Job) -> Result<Self, Error> {
        let old = old.bindings()?;
        let features = new.features.or(Some(!old.features().is_empty()));
        Ok(Self::of(&old, &Job { features, ..new.clone() }.bindings()?))
    }

    pub(crate) fn of(old: &Bindings, new: &Bindings) -> Self {
        let mut changes = walk::changes(old, new);
        changes.sort_by(|a, b| (a.kind, &a.path).cmp(&(b.kind, &b.path)));
        Self { changes }
    }

    /// How many changes there are of each kind, in a line or two.
    pub fn summary(&self) -> String {
        let line = |breaking, title| {
            let mut counts = BTreeMap::<_, usize>::new();
            for change in self.changes.iter().filter(|change| change.breaking == breaking) {
                *counts.entry(change.kind).or_default() += 1;
            }
            let counts: Vec<_> = counts.iter().map(|(kind, count)| format!("{kind} {count}")).collect();
            (!counts.is_empty()).then(|| format!("{title}: {}.", counts.join(", ")))
        };
        if self.changes.is_empty() {
            return "Nothing changes for Rust code.".to_owned();
        }
        let breaking = line(true, "Breaking").unwrap_or_else(|| "Nothing breaks.".to_owned());
        [Some(breaking), line(false, "Compatible")].into_iter().flatten().collect::<Vec<_>>().join("\n")
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.escape_debug(), self.detail)
    }
}

/// Every change under the heading of its kind, and then the summary.
impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for group in self.changes.chunk_by(|a, b| a.kind == b.kind) {
            writeln!(f, "{}: {}", if group[0].breaking { "BREAKING" } else { "Compatible" }, group[0].kind)?;
            group.iter().try_for_each(|change| writeln!(f, "  {change}"))?;
            writeln!(f)?;
        }
        f.write_str(&self.summary())
    }
}
