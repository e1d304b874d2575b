use std::path::PathBuf;
use std::process::ExitStatus;
use std::{fmt, io};

/// The result of finding or running an engine.
pub type Result<T> = std::result::Result<T, Error>;

/// Why an engine gave no answer. A `command` is the program and its subcommand: other arguments may be secret.
#[non_exhaustive]
pub enum Error {
    /// Neither `terraform` nor `tofu` is in `PATH`.
    NotInstalled,
    /// The program that was asked for is missing or not executable.
    #[non_exhaustive]
    NotFound {
        /// The name or path that was given.
        program: PathBuf,
    },
    /// The operating system could not run the engine.
    #[non_exhaustive]
    Io {
        /// For example `terraform plan`.
        command: String,
        /// Where it was to run.
        folder: PathBuf,
        /// What the operating system said.
        cause: io::Error,
    },
    /// The engine ran and failed.
    #[non_exhaustive]
    Failed {
        /// For example `terraform plan`.
        command: String,
        /// Where it ran.
        folder: PathBuf,
        /// How it ended.
        status: ExitStatus,
        /// The engine's own words.
        message: String,
    },
    /// The program printed something other than the JSON that was asked for.
    #[non_exhaustive]
    Unreadable {
        /// For example `terraform version`.
        command: String,
        /// What is wrong with the text.
        reason: String,
    },
    /// The list of synthesized stacks is missing or unreadable.
    #[non_exhaustive]
    Manifest {
        /// The file.
        path: PathBuf,
        /// What is wrong, and the remedy.
        reason: String,
    },
    /// No stack has the name that was asked for.
    #[non_exhaustive]
    UnknownStack {
        /// The name that was given.
        name: String,
        /// The names that there are.
        known: Vec<String>,
    },
    /// A stack was to be destroyed without a deployed one that depends on it. Nothing was destroyed.
    #[non_exhaustive]
    StillNeeded {
        /// The stack that was to be destroyed.
        stack: String,
        /// The stack that needs it.
        dependent: String,
    },
    /// An interrupt ended the run between two calls of the engine.
    #[non_exhaustive]
    Interrupted {
        /// The first stack that was not run.
        stack: String,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotInstalled => f.write_str(
                "neither `terraform` nor `tofu` is in PATH; install one, or name the program in TERRABIND_ENGINE",
            ),
            Self::NotFound { program } => write!(
                f,
                "the engine `{}` was not found; give the path of an executable, or a name that is in PATH",
                program.display()
            ),
            Self::Io { command, folder, cause } => write!(f, "cannot run `{command}` in {}: {cause}", folder.display()),
            Self::Failed { command, folder, status, message } => {
                write!(f, "`{command}` failed in {} ({status})\n\n{message}", folder.display())
            }
            Self::Unreadable { command, reason } => {
                write!(f, "`{command}` did not print the JSON that Terraform and OpenTofu do: {reason}")
            }
            Self::Manifest { path, reason } => write!(f, "cannot read {}: {reason}", path.display()),
            Self::UnknownStack { name, known } => write!(f, "there is no stack {name:?}, only {}", known.join(", ")),
            Self::StillNeeded { stack, dependent } => {
                write!(
                    f,
                    "the stack {dependent:?} is deployed and depends on {stack:?}; destroy it first, or name both"
                )
            }
            Self::Interrupted { stack } => write!(f, "interrupted before the stack {stack:?}"),
        }
    }
}

/// The same as `Display`, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
