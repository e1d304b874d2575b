//! What can go wrong, said with the place in the user's program.

use std::fmt;
use std::panic::Location;

use crate::expr::body::Site;

/// The result of synthesis and of reading state.
pub type Result<T> = std::result::Result<T, Error>;

/// Every problem that was found. `Debug` prints the same as `Display`, since that is what `main` shows.
#[derive(Clone)]
pub struct Error {
    problems: Vec<Problem>,
}

/// One mistake.
#[derive(Clone, PartialEq, Eq)]
pub struct Problem {
    address: String,
    message: String,
    site: Site,
    declared: Site,
    /// The calls that led to where the element was declared.
    pub(crate) callers: Vec<String>,
}

impl Error {
    /// The problems, in the order they were found.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// One problem with the user's current call.
    #[track_caller]
    pub(crate) fn here(subject: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self { problems: vec![Problem::new(subject, message, Location::caller())] }
    }

    pub(crate) fn unless_empty(problems: Vec<Problem>) -> Result<()> {
        if problems.is_empty() { Ok(()) } else { Err(Self { problems }) }
    }
}

impl Problem {
    pub(crate) fn new(address: impl fmt::Display, message: impl fmt::Display, site: Site) -> Self {
        Self { address: address.to_string(), message: message.to_string(), site, declared: site, callers: Vec::new() }
    }

    pub(crate) fn declared_at(self, declared: Site) -> Self {
        Self { declared, ..self }
    }

    pub(crate) fn called_from(self, callers: Vec<String>) -> Self {
        Self { callers, ..self }
    }

    /// What it is about: an element's address and the path within it, or a file.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The call in the user's program that it comes from.
    pub fn location(&self) -> &'static Location<'static> {
        self.site
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { address, message, site, declared, callers } = self;
        write!(formatter, "{address}: {message}\n    at {site}")?;
        if (site.file(), site.line()) != (declared.file(), declared.line()) {
            write!(formatter, ", in the element declared at {declared}")?;
        }
        callers.iter().try_for_each(|caller| write!(formatter, "\n    called from {caller}"))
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

impl fmt::Debug for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self}")
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self}")
    }
}

impl std::error::Error for Error {}

/// So that a `main` which reads files can use `?`.
impl From<std::io::Error> for Error {
    #[track_caller]
    fn from(error: std::io::Error) -> Self {
        Self::here("input or output", error)
    }
}
