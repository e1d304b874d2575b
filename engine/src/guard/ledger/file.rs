//! The ledger's format: a line with its version, and then one JSON object a line, sorted.
//!
//! No line depends on another or on their order, so the answer to a conflict in a merge is to keep both sides.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::files::resolved;
use crate::{Error, Result};

pub const LEDGER: &str = "terrabind-ledger.jsonl";
const FORMAT_VERSION: u64 = 1;
const COMMENT: &str = "terrabind keeps this list of backends and guarded resources. Commit it.";

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Entries {
    pub states: BTreeMap<State, Marks>,
    pub guards: BTreeSet<Guard>,
}

/// A stack, in the output folder that has this path from the project.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Name {
    pub folder: String,
    pub stack: String,
}

/// Where a stack keeps its state.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct State {
    #[serde(flatten)]
    pub name: Name,
    pub backend: String,
    pub place: BTreeMap<String, String>,
}

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    /// It was found empty after a destroy, or is a local file that was never seen to hold anything.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub empty: bool,
    /// The program makes the stack only at times.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    /// The stack that had the place, until this one is found to fit the state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
}

/// A resource that has `prevent_destroy`, or had it when its block went.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Guard {
    #[serde(flatten)]
    pub name: Name,
    pub guarded: String,
}

#[derive(Serialize, Deserialize)]
struct StateLine {
    #[serde(flatten)]
    state: State,
    #[serde(flatten)]
    marks: Marks,
}

/// None if there is no file.
pub fn read(path: &Path) -> Result<Option<Entries>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.map_err(Error::file(path))?,
    };
    parse(&encoding_rs::UTF_8.decode(&bytes).0).map(Some).map_err(Error::file(path))
}

fn parse(text: &str) -> std::result::Result<Entries, String> {
    let damaged = |problem: String| {
        format!(
            "{problem}. After a merge, keep the lines of both sides. Otherwise restore the file from version control; if \
             you delete it, stacks that have left the program are no longer pointed out"
        )
    };
    let (mut entries, mut has_version) = (Entries::default(), false);
    let mut objects = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    while let Some(object) = objects.next() {
        let object = object.map_err(|error| damaged(error.to_string()))?;
        let in_line = |error: serde_json::Error| {
            damaged(format!("{error} at line {}", text[..objects.byte_offset()].lines().count()))
        };
        if let Some(version) = object.get("format_version") {
            if *version != FORMAT_VERSION {
                return Err(format!("it has format {version}, not {FORMAT_VERSION}; upgrade terrabind"));
            }
            has_version = true;
        } else if object.get("guarded").is_some() {
            entries.guards.insert(Guard::deserialize(&object).map_err(in_line)?);
        } else {
            let StateLine { state, marks } = StateLine::deserialize(&object).map_err(in_line)?;
            entries.add(state, marks);
        }
    }
    if has_version { Ok(entries) } else { Err(damaged("it has no line with a `format_version`".to_owned())) }
}

impl Entries {
    /// Of two lines for one state, the more cautious holds.
    pub fn add(&mut self, state: State, marks: Marks) {
        let own = self.states.entry(state).or_insert_with(|| marks.clone());
        own.empty &= marks.empty;
        own.optional |= marks.optional;
        own.was = own.was.take().max(marks.was);
    }

    fn text(&self) -> serde_json::Result<String> {
        let mut lines = Vec::new();
        for (state, marks) in &self.states {
            let line = StateLine { state: state.clone(), marks: marks.clone() };
            lines.push((&state.name, serde_json::to_string(&line)?));
        }
        for guard in &self.guards {
            lines.push((&guard.name, serde_json::to_string(guard)?));
        }
        lines.sort();
        let header = format!("{{\"format_version\":{FORMAT_VERSION},\"//\":\"{COMMENT}\"}}");
        Ok([header].into_iter().chain(lines.into_iter().map(|it| it.1)).map(|line| line + "\n").collect())
    }
}

/// All at once, and with the permissions of a source file.
pub fn write(path: &Path, entries: &Entries) -> Result<()> {
    let target = resolved(path);
    let write = || -> io::Result<()> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut staged = builder.tempfile_in(target.with_file_name(""))?;
        staged.write_all(entries.text()?.as_bytes())?;
        staged.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(Error::file(path))
}
