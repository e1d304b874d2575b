//! `terrabind-manifest.json`, which synthesis leaves in its output folder.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde::{Deserialize, Serialize};

use crate::{Error, Result, configuration};

/// The name of the file.
pub const MANIFEST: &str = "terrabind-manifest.json";
const FORMAT_VERSION: u64 = 1;

#[derive(Deserialize)]
struct Header {
    format_version: u64,
}

/// What a program synthesized into a folder. Reading it needs no engine.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    /// The stacks, each after those that it depends on.
    pub stacks: Vec<ListedStack>,
    /// The warnings of synthesis.
    #[serde(default)]
    pub warnings: Vec<Warning>,
}

/// A stack as the [`Manifest`] lists it.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct ListedStack {
    /// The stack's name.
    pub name: String,
    /// Where the engine runs, from the manifest's folder.
    pub folder: PathBuf,
    /// The names of the stacks that are applied before it.
    pub depends_on: Vec<String>,
    /// The values that it takes from their states.
    #[serde(default)]
    pub reads: Vec<Read>,
    #[serde(default)]
    pub(crate) documents: Vec<Document>,
    pub(crate) elements: Vec<Element>,
    #[serde(default)]
    pub(crate) takes_over: Vec<Takeover>,
}

/// A workspace of a lone stack whose local state another stack wrote last.
#[derive(Clone, Debug, Deserialize)]
pub struct Takeover {
    pub workspace: String,
    pub stack: String,
    #[serde(default)]
    pub allowed: bool,
}

/// A value that one stack takes from the state of another.
#[derive(Clone, Debug, Deserialize, Serialize, PartialEq, Eq)]
#[non_exhaustive]
pub struct Read {
    /// The stack that has the value: its source.
    pub stack: String,
    /// The output that carries it.
    pub output: String,
    /// What it is there, such as `aws_vpc.main.id`. With the first release's runtime, this is the output again.
    pub path: String,
    /// For a value that may turn out to be sensitive: the output that then carries it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) secret_output: Option<String>,
}

impl Read {
    /// The outputs that a change of the value shows in. The first is there as soon as the value is applied.
    pub(crate) fn outputs(&self) -> impl Iterator<Item = &String> {
        [&self.output].into_iter().chain(&self.secret_output)
    }
}

/// Something that synthesis found likely to be a mistake.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// The stack that it is about.
    #[serde(default)]
    pub stack: String,
    /// What is wrong.
    pub message: String,
    /// Where.
    #[serde(flatten)]
    pub site: Site,
}

/// A place in the Rust program.
#[derive(Clone, Debug, Deserialize, Serialize, PartialEq, Eq)]
#[non_exhaustive]
pub struct Site {
    /// The source file, as the compiler was given it.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1.
    pub column: u32,
}

/// A file that synthesis printed.
#[derive(Clone, Debug, Deserialize)]
pub struct Document {
    pub name: String,
    pub bytes: u64,
}

/// Something that the program declared.
#[derive(Clone, Debug, Deserialize)]
pub struct Element {
    pub address: String,
    #[serde(flatten)]
    pub site: Site,
    /// The first and the last, in its document as it was printed.
    pub lines: Option<[usize; 2]>,
    /// Unless it is the first.
    pub document: Option<String>,
    #[serde(default)]
    pub scope: Vec<String>,
}

impl ListedStack {
    /// The address of each element, and where the program declares it.
    #[doc(hidden)]
    pub fn sites(&self) -> impl Iterator<Item = (&str, &Site)> {
        self.elements.iter().map(|element| (element.address.as_str(), &element.site))
    }
}

impl Manifest {
    /// The manifest in the folder that the program synthesized into.
    pub fn read(folder: impl AsRef<Path>) -> Result<Self> {
        let (folder, path) = (folder.as_ref(), folder.as_ref().join(MANIFEST));
        let unusable = |reason: String| Error::Manifest { path: path.clone(), reason };
        let damaged = |error: serde_json::Error| unusable(format!("{error}; remove it and synthesize again"));
        let text = fs::read_to_string(&path)
            .map_err(|cause| unusable(format!("{cause}; the program must synthesize into {}", folder.display())))?;
        let text = text.trim_start_matches('\u{feff}');
        let mut manifest: Self = match serde_json::from_str::<Header>(text).map_err(damaged)?.format_version {
            FORMAT_VERSION => serde_json::from_str(text).map_err(damaged)?,
            other => return Err(unusable(format!("it has format {other}, not {FORMAT_VERSION}; upgrade terrabind"))),
        };
        // The first release's runtime lists neither documents nor reads.
        for stack in manifest.stacks.iter_mut().filter(|it| it.documents.is_empty() && it.reads.is_empty()) {
            stack.reads = configuration::reads(&folder.join(&stack.folder), &stack.depends_on);
        }
        Ok(manifest)
    }

    /// An error if synthesis gave a warning.
    pub fn deny_warnings(&self) -> Result<()> {
        match self.warnings.is_empty() {
            true => Ok(()),
            false => Err(Error::DeniedWarnings { warnings: self.warnings.clone() }),
        }
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.site, self.message)
    }
}
