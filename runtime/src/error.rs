//! The failure of a synthesis, or of reading state.

use std::fmt;
use std::panic::Location;

use crate::{Finding, Severity, report};

/// The result of synthesis and of reading state.
pub type Result<T> = std::result::Result<T, Error>;

/// Every error that was found. `Debug` prints the same as `Display`, since `main` prints a returned error with `Debug`.
///
/// When the `terrabind` command runs the program, `Debug` prints only the number of errors, and the command shows each
/// error with its line of source.
#[derive(Clone)]
pub struct Error {
    problems: Vec<Finding>,
}

impl Error {
    /// The errors, in the order they were found.
    pub fn problems(&self) -> &[Finding] {
        &self.problems
    }

    pub(crate) fn of(problems: Vec<Finding>) -> Self {
        Self { problems }
    }

    /// One problem with the user's current call.
    #[track_caller]
    pub(crate) fn here(subject: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self { problems: vec![Finding::new(subject, message, Location::caller())] }
    }

    /// Lets the command quote each problem's line of source, unless the source may contain a literal secret.
    pub(crate) fn quotable_unless(self, may_hold_secret: bool) -> Self {
        Self { problems: self.problems.into_iter().map(|problem| problem.quotable_unless(may_hold_secret)).collect() }
    }

    /// Fails with the errors among `findings`, if there are any.
    pub(crate) fn if_any<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Result<()> {
        let problems = Vec::from_iter(findings.into_iter().filter(|it| it.severity() == Severity::Error).cloned());
        if problems.is_empty() { Ok(()) } else { Err(Self { problems }) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [only] = self.problems.as_slice() {
            return write!(formatter, "{only}");
        }
        write!(formatter, "{} problems", self.problems.len())?;
        self.problems.iter().try_for_each(|problem| write!(formatter, "\n  {problem}"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !report::hand_over(&self.problems) {
            return write!(formatter, "{self}");
        }
        let count = self.problems.len();
        write!(formatter, "{count} problem{}, shown below", if count == 1 { "" } else { "s" })
    }
}

impl std::error::Error for Error {}

/// Lets a `main` that reads files use `?` on I/O errors.
impl From<std::io::Error> for Error {
    #[track_caller]
    fn from(error: std::io::Error) -> Self {
        Self::here("input or output", error)
    }
}
