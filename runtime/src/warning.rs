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
    /// Two stacks have the same backend block. It stops synthesis if the block names one state.
    SharedState,
    /// A stack of an app stays in the output folder itself, where it once ran alone.
    StackInRoot,
    /// A copy has outlived its original, and was not removed since it has been changed.
    LeftoverCopy,
    /// A local module is outside the folder that a remote run gets.
    ModuleNotUploaded,
    /// A provider is from the other engine's registry, so a module's short name for it means another provider.
    OtherRegistry,
    /// References lead from an element back to it. It stops synthesis if the engine is sure to refuse them.
    Cycle,
    /// An argument is given the id of another kind of resource, or a name where an ARN or an id is wanted.
    WrongReference,
    /// A password, a token or a private key is written out in the configuration.
    LiteralSecret,
    /// A value or a combination breaks a rule of the provider's. It stops synthesis if the engine is sure to refuse it.
    BrokenRule,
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

    pub(crate) fn stopping(self, is_certain: bool) -> Self {
        Self { stops: self.stops || is_certain, ..self }
    }

    pub(crate) fn called_from(self, callers: Vec<String>) -> Self {
        Self { problem: self.problem.called_from(callers), ..self }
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
        let wrapper =
            if self.kind == WarningKind::BrokenRule { "wrap the value in `terrabind::unchecked`, or " } else { "" };
        format!("if you mean it, {wrapper}call `allow_warning(WarningKind::{:?}, {:?})`", self.kind, self.address())
    }

    pub(crate) fn to_problem(&self) -> Problem {
        let message = format!("{}\n    {}", self.message(), self.way_out());
        Problem::new(format_args!("stack {:?}: {}", self.stack, self.address()), message, self.location())
            .called_from(self.problem.callers.clone())
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (site, stack, address, message) = (self.location(), self.stack(), self.address(), self.message());
        write!(formatter, "{site}: stack {stack:?}: {address}: {message}")?;
        self.problem.callers.iter().try_for_each(|caller| write!(formatter, "\n    called from {caller}"))?;
        write!(formatter, "\n    {}", self.way_out())
    }
}

impl fmt::Debug for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self}")
    }
}
