//! `terrabind-manifest.json`, which synthesis leaves in its output folder.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{Error, Result};

/// The name of the file.
pub const MANIFEST: &str = "terrabind-manifest.json";
const FORMAT_VERSION: u64 = 1;

#[derive(Deserialize)]
struct Header {
    format_version: u64,
}

#[derive(Deserialize)]
struct Manifest {
    stacks: Vec<Entry>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Entry {
    pub name: String,
    /// Relative to the manifest.
    pub folder: PathBuf,
    pub depends_on: Vec<String>,
    pub elements: Vec<Element>,
}

/// Where the program declared something.
#[derive(Clone, Debug, Deserialize)]
pub struct Element {
    pub address: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// The stacks in `folder`, each after those that it depends on.
pub fn read(folder: &Path) -> Result<Vec<Entry>> {
    let path = folder.join(MANIFEST);
    let unusable = |reason: String| Error::Manifest { path: path.clone(), reason };
    let damaged = |error: serde_json::Error| unusable(format!("{error}; remove it and synthesize again"));
    let text = fs::read_to_string(&path)
        .map_err(|cause| unusable(format!("{cause}; the program must synthesize into {}", folder.display())))?;
    let text = text.trim_start_matches('\u{feff}');
    match serde_json::from_str::<Header>(text).map_err(damaged)?.format_version {
        FORMAT_VERSION => Ok(serde_json::from_str::<Manifest>(text).map_err(damaged)?.stacks),
        other => Err(unusable(format!("it has format {other}, not {FORMAT_VERSION}; upgrade terrabind"))),
    }
}
