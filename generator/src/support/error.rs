//! Everything that can go wrong, each with its remedy.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::model::MAX_LEVELS;
use terrabind_engine::{Excerpt, Message, plain};
use terrabind_hcl::Note;

const HOW_TO_DUMP: &str = "To make a schema, run `terraform init` and then \
    `terraform providers schema -json > schema.json` in a folder whose configuration requires the provider.";

const NOT_CONVERTED: &str = "nothing was converted:";

/// Why something was not done. The message is complete: it has no source to print after it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field is")]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    #[non_exhaustive]
    Io { action: &'static str, path: PathBuf, cause: io::Error },

    #[error("{input}: {problem}")]
    #[non_exhaustive]
    Schema {
        input: String,
        #[doc(hidden)]
        problem: SchemaError,
    },

    #[error("{}{position}: {message}", path.display())]
    #[non_exhaustive]
    File {
        path: PathBuf,
        message: String,
        #[doc(hidden)]
        position: String,
        #[doc(hidden)]
        excerpt: Option<Box<Excerpt>>,
    },

    #[error("`{value}` is not a valid {setting}: {remedy}")]
    #[non_exhaustive]
    Setting { setting: &'static str, value: String, remedy: String },

    #[error(
        "{} was not written by terrabind, so nothing was changed. Move it away, or generate into another folder.",
        path.display()
    )]
    #[non_exhaustive]
    Occupied { path: PathBuf },

    #[error("{NOT_CONVERTED}{}", problems.iter().map(|problem| format!("\n  {problem}")).collect::<String>())]
    #[non_exhaustive]
    Unconvertible { problems: Vec<Note> },

    #[error("nothing was written:{}", reasons.iter().map(|it| format!("\n  {}", plain(it))).collect::<String>())]
    #[non_exhaustive]
    NotImported { reasons: Vec<String> },

    #[error(
        "this command has version {}, but the runtime in {runtime} has version {version}. Change the runtime to the \
         command's version, in terrabind.toml and in Cargo.toml{hint}, and run `terrabind sync`.",
        env!("CARGO_PKG_VERSION")
    )]
    #[non_exhaustive]
    RuntimeVersion {
        runtime: String,
        version: String,
        #[doc(hidden)]
        hint: &'static str,
    },

    #[error(
        "cannot bring {} up to date: {cause}\nCorrect that and run `terrabind sync`, or add it anew with \
         `terrabind add {entry}`.",
        out.display()
    )]
    #[non_exhaustive]
    Outdated { out: PathBuf, entry: String, cause: Box<Error> },

    #[error(transparent)]
    Engine(#[from] terrabind_engine::Error),

    #[error("cannot start worker threads: {cause}")]
    #[non_exhaustive]
    Threads { cause: String },
}

impl Error {
    /// The error as the command shows it, with the lines that it is about.
    #[doc(hidden)]
    pub fn message(&self) -> Message {
        match self {
            Self::Engine(error) => error.message(),
            Self::Unconvertible { problems } => problems.iter().fold(Message::error(NOT_CONVERTED), |all, problem| {
                all.and(Message::text(format_args!("  {problem}")).at(Excerpt::of_note(problem).as_ref()))
            }),
            _ => Message::error(self).at(self.excerpt()),
        }
    }

    fn excerpt(&self) -> Option<&Excerpt> {
        match self {
            Self::File { excerpt, .. } => excerpt.as_deref(),
            Self::Outdated { cause, .. } => cause.excerpt(),
            _ => None,
        }
    }

    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }

    pub(crate) fn in_file(path: &Path, message: impl ToString) -> Self {
        Self::File { path: path.to_owned(), message: message.to_string(), position: String::new(), excerpt: None }
    }

    /// Makes an error about a line of a file, for a `message` that already names the `line`.
    pub(crate) fn in_line(path: &Path, line: usize, column: Option<usize>, message: String) -> Self {
        let excerpt = Excerpt::of_file(path, line, column).map(Box::new);
        Self::File { path: path.to_owned(), message, position: String::new(), excerpt }
    }

    /// Makes an error from a TOML parser's `message` about the `span` of `text`. The parser's own form of the error
    /// would quote any line, even one with a password.
    pub(crate) fn in_toml(path: &Path, text: &str, span: Option<Range<usize>>, message: &str) -> Self {
        let message = message.trim_end();
        let Some(before) = span.and_then(|span| text.get(..span.start)) else { return Self::in_file(path, message) };
        let line = 1 + before.matches('\n').count();
        let column = 1 + before.chars().rev().take_while(|character| *character != '\n').count();
        Self::in_line(path, line, Some(column), format!("line {line}: {message}"))
    }

    pub(crate) fn noted(note: Note) -> Self {
        let excerpt = Excerpt::of_note(&note).map(Box::new);
        Self::File { position: note.position(), path: (*note.location.file).into(), message: note.message, excerpt }
    }

    pub(crate) fn unconvertible(mut problems: Vec<Note>) -> Self {
        problems.sort();
        problems.dedup();
        Self::Unconvertible { problems }
    }

    pub(crate) fn setting(setting: &'static str, value: &str, remedy: impl ToString) -> Self {
        Self::Setting { setting, value: value.to_owned(), remedy: remedy.to_string() }
    }
}

/// What is wrong with a schema, or with what was asked of it.
#[derive(Debug, thiserror::Error)]
pub enum SchemaError {
    #[error("this is {found}, not a provider schema. {HOW_TO_DUMP}")]
    WrongFile { found: String },

    #[error("the JSON breaks off at line {line}, column {column}: the file is truncated. {HOW_TO_DUMP}")]
    Truncated { line: usize, column: usize },

    #[error("invalid JSON: {message}. {HOW_TO_DUMP}")]
    Syntax { message: String },

    #[error(
        "line {line} is not valid {encoding}. A schema is JSON in UTF-8, or in UTF-16 with a byte order mark. {HOW_TO_DUMP}"
    )]
    Encoding { encoding: &'static str, line: usize },

    #[error("it is larger than {megabytes} MB, the limit. Dump one provider at a time.")]
    TooLarge { megabytes: u64 },

    #[error("{what} is nested deeper than {MAX_LEVELS} levels, the limit")]
    TooDeep { what: String },

    #[error("schema format {version:?} is not supported: this terrabind reads 0.1, 0.2 and 1.x. Upgrade terrabind.")]
    UnknownFormat { version: String },

    #[error("{path}: {message}")]
    Malformed { path: String, message: String },

    #[error("it describes no provider. {HOW_TO_DUMP}")]
    NoProvider,

    #[error(
        "it describes several providers. Choose one with --provider, or `source` in terrabind.toml: {}",
        candidates.join(", ")
    )]
    SeveralProviders { candidates: Vec<String> },

    #[error("it has no provider `{wanted}`, only {}", candidates.join(", "))]
    UnknownProvider { wanted: String, candidates: Vec<String> },

    #[error("the glob `{glob}` matches no type. The closest are {}", suggestions.join(", "))]
    UnmatchedGlob { glob: String, suggestions: Vec<String> },

    #[error("the glob `{glob}` matches nothing, since the provider has no types")]
    NothingToMatch { glob: String },
}
