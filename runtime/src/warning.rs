//! What is likely a mistake, said with the place in the user's program.

use std::fmt;
use std::panic::Location;

use crate::Problem;

/// What a [`Warning`] is about. Later releases add kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// An `override_path` names no block, but nearly names one.
    UnmatchedOverride,
    /// A `moved_scope` leads to no resource or module.
    UnmatchedMove,
}

/// Something that synthesis found, and that is likely a mistake. It never holds a secret's value.
///
/// [`Stack::allow_warning`](crate::Stack::allow_warning) says that it is none.
#[derive(Clone, PartialEq, Eq)]
pub struct Warning {
    kind: WarningKind,
    stack: String,
    problem: Problem,
    pub(crate) stops: bool,
}

impl Warning {
    pub(crate) fn new(kind: WarningKind, stack: &str, problem: Problem) -> Self {
        Self { kind, stack: stack.to_owned(), problem, stops: false }
    }

    /// What sort of mistake it may be.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }

    /// The name of the stack that it was found in.
    pub fn stack(&self) -> &str {
        &self.stack
    }

    /// What it is about: an element's address and the path within it, or the name of a scope, a stack or a file.
    pub fn address(&self) -> &str {
        self.problem.address()
    }

    /// What may be wrong, and the remedy.
    pub fn message(&self) -> &str {
        self.problem.message()
    }

    /// The call in the user's program that it comes from.
    pub fn location(&self) -> &'static Location<'static> {
        self.problem.location()
    }

    /// Whether it makes `synth` fail: it is all but certain to lose something, or its stack denies warnings.
    pub fn stops_synthesis(&self) -> bool {
        self.stops
    }

    fn way_out(&self) -> String {
        format!("if you mean it, call `allow_warning(WarningKind::{:?}, {:?})`", self.kind, self.address())
    }

    pub(crate) fn to_problem(&self) -> Problem {
        let message = format!("{}\n    {}", self.message(), self.way_out());
        Problem::new(format_args!("stack {:?}: {}", self.stack, self.address()), message, self.location())
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (site, stack, address, message) = (self.location(), self.stack(), self.address(), self.message());
        write!(formatter, "{site}: stack {stack:?}: {address}: {message}\n    {}", self.way_out())
    }
}

impl fmt::Debug for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self}")
    }
}
