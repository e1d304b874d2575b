//! What else a reviewer should know of a stack.

use std::fmt;

use super::site::Read;
use super::style::plain;
use super::text::Quote;
use crate::address::Address;

/// A sentence about a stack. The stack is the subject, and its name is left out for the caller to put in front.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note(pub(crate) Remark);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remark {
    ReadChanges(Read),
    SourceLeftOut(String),
    ReaderLeftOut(String),
    OtherWorkspace { source: String, workspace: String },
    NotRefreshed(Vec<String>),
    FollowsFormerReader(String),
    Renamed(Rename),
    HandsOver { address: String, stack: String },
}

/// What a plan destroys and creates, and that may only have been renamed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rename {
    Address {
        from: String,
        to: String,
    },
    /// A move from the first of the `stacks` to the second.
    Stack {
        stacks: [String; 2],
        from: String,
        to: String,
    },
    /// A renamed scope. `from` and `to` each hold the ids of a scope and of the scopes around it.
    Scope {
        from: Vec<String>,
        to: Vec<String>,
    },
}

impl Rename {
    /// Whether the object at `address` is among those that it renames.
    pub fn covers(&self, address: &Address) -> bool {
        let block = address.root_block();
        match self {
            Self::Address { from, .. } | Self::Stack { from, .. } => {
                [address, &block].iter().any(|it| it.to_string() == *from)
            }
            Self::Scope { from, .. } => block.last_name().starts_with(&(from.join("_") + "_")),
        }
    }

    /// The Rust call that declares this rename.
    pub fn call(&self) -> String {
        match self {
            Self::Address { from, to } => format!("stack.moved({from:?}, {to:?})"),
            Self::Stack { stacks: [old, _], from, to } => format!("stack.moved_from({old:?}, {from:?}, {to:?})"),
            Self::Scope { from, to } => format!("stack.moved_scope({}, {})", scope(from), scope(to)),
        }
    }
}

fn scope(ids: &[String]) -> String {
    if let [id] = ids { format!("{id:?}") } else { format!("{ids:?}") }
}

impl Note {
    pub(super) fn text(&self, quote: Quote) -> String {
        match &self.0 {
            Remark::ReadChanges(Read { stack, path, .. }) => {
                format!(
                    "reads {}, and was planned with the value that the plan of {} gives it",
                    quote(path),
                    quote(stack)
                )
            }
            Remark::SourceLeftOut(source) => {
                format!("reads what {} has applied so far; that stack is not part of this run", quote(source))
            }
            Remark::ReaderLeftOut(reader) => {
                format!("changes a value that {} reads; that stack is not part of this run", quote(reader))
            }
            Remark::OtherWorkspace { source, workspace } => {
                format!("reads the workspace {} of {}, where another is selected", quote(workspace), quote(source))
            }
            Remark::NotRefreshed(sources) => format!(
                "is destroyed by its state alone, without a refresh, since it reads what {} has not applied",
                Vec::from_iter(sources.iter().map(|source| quote(source))).join(", ")
            ),
            Remark::FollowsFormerReader(reader) => {
                format!("is applied after {}, which must first let go of what this stack destroys", quote(reader))
            }
            Remark::HandsOver { address, stack } => format!("hands {} over to {}", quote(address), quote(stack)),
            Remark::Renamed(rename) => {
                let found = match rename {
                    Rename::Stack { stacks: [old, new], from, to } => {
                        let [old, new, from, to, call] = [old, new, from, to, &rename.call()].map(|it| quote(it));
                        return format!(
                            "may be part of a move: {old} destroys {from}, and {new} creates {to}. If that is one \
                             object, write {call} in {new}"
                        );
                    }
                    Rename::Address { from, to } => format!("destroys {} and creates {}", quote(from), quote(to)),
                    Rename::Scope { to, .. } => {
                        format!("creates in the scope {} what it destroys elsewhere", quote(&scope(to)))
                    }
                };
                format!("{found}. If that is a rename, write {}", quote(&rename.call()))
            }
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(plain))
    }
}
