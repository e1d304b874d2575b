use std::fmt;

use super::text::{Quote, plain};
use crate::Read;

/// A sentence about a stack, without the stack's name, which is its subject.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note(pub(crate) Remark);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remark {
    ReadChanges(Read),
    SourceUnsettled(String),
    SourceLeftOut(String),
    ReaderLeftOut(String),
    Unchecked(String),
    OtherWorkspace {
        source: String,
        workspace: String,
    },
    NotRefreshed(Vec<String>),
    ProgramChanged,
    WasGuarded(String),
    Moved {
        from: String,
        to: String,
    },
    /// Each is the ids of a scope and of those around it.
    MovedScope {
        from: Vec<String>,
        to: Vec<String>,
    },
}

impl Note {
    pub(super) fn unsettled_source(&self) -> Option<&str> {
        match &self.0 {
            Remark::ReadChanges(Read { stack, .. }) | Remark::SourceUnsettled(stack) => Some(stack),
            _ => None,
        }
    }

    pub(super) fn text(&self, quote: Quote) -> String {
        match &self.0 {
            Remark::ReadChanges(Read { stack, path, .. }) => {
                let (path, source) = (quote(path), quote(stack));
                format!("reads {path}, which the plan of {source} changes. It was planned with the old value")
            }
            Remark::SourceUnsettled(source) => {
                format!("reads from {}, whose values may change once its own sources are applied", quote(source))
            }
            Remark::SourceLeftOut(source) => {
                format!("reads what {} has applied so far; that stack is not part of this run", quote(source))
            }
            Remark::Unchecked(source) => {
                format!("reads from {}, whose state could not be looked at; a value may be missing", quote(source))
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
            Remark::ProgramChanged => "gets its saved plan, which lacks the program's later changes".to_owned(),
            Remark::WasGuarded(address) => {
                format!("destroys {}, which had `prevent_destroy` until it left the program", quote(address))
            }
            Remark::Moved { from, to } => {
                let call = quote(&format!("stack.moved({from:?}, {to:?})"));
                format!("destroys {} and creates {}. If that is a rename, write {call}", quote(from), quote(to))
            }
            Remark::MovedScope { from, to } => {
                let [from, to] = [from, to].map(|ids| match &ids[..] {
                    [id] => format!("{id:?}"),
                    ids => format!("{ids:?}"),
                });
                let (call, to) = (quote(&format!("stack.moved_scope({from}, {to})")), quote(&to));
                format!("creates in the scope {to} what it destroys elsewhere. If that is a rename, write {call}")
            }
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(plain))
    }
}
