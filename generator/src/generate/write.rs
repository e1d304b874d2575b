//! Brings a folder in line with the generated files, or reports how it differs.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use rayon::prelude::*;
use terrabind_engine::FolderLock;
use walkdir::{DirEntry, WalkDir};

use crate::generate::emit::{GITIGNORE, GeneratedFile, MARKER, generated_folders};
use crate::generate::job::Layout;
use crate::generate::parts::Part;
use crate::support::error::Error;

/// New files wait here until all are complete. The next run clears what an interrupted one left.
const STAGING: &str = ".terrabind-staging";

/// What to do about files that differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Write and remove files.
    Write,
    /// Only report.
    Check,
}

/// The outcome of a job.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// The folder of the output.
    pub out: PathBuf,
    /// How many files the output has.
    pub files: usize,
    /// How the folder differed, sorted by path. [`Mode::Write`] has repaired all but [`DriftKind::Foreign`].
    pub drift: Vec<Drift>,
}

/// A file that is not as the generator would have it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Drift {
    /// The file, under the folder of the output.
    pub path: PathBuf,
    /// What is wrong with it.
    pub kind: DriftKind,
}

/// The ways in which a file can differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DriftKind {
    /// Its text differs.
    Changed,
    /// It does not exist.
    Missing,
    /// It was generated once, and no longer is.
    Leftover,
    /// It is Rust among the generated sources, but lacks their header. The generator never touches it.
    Foreign,
}

impl fmt::Display for Drift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.display();
        match self.kind {
            DriftKind::Changed => write!(f, "changed: {path}"),
            DriftKind::Missing => write!(f, "missing: {path}"),
            DriftKind::Leftover => write!(f, "leftover: {path}"),
            DriftKind::Foreign => write!(f, "leftover: {path} (terrabind did not write it, so move it away yourself)"),
        }
    }
}

/// Calls `before_change` with each file that is about to be written or removed.
pub fn write(
    out: &Path,
    layout: Layout,
    files: &[GeneratedFile],
    mode: Mode,
    before_change: &mut dyn FnMut(&Path) -> Result<(), Error>,
) -> Result<Report, Error> {
    let _lock = (mode == Mode::Write).then(|| lock(out)).transpose()?;
    let mut drift = Vec::new();
    let mut outdated = Vec::new();
    for file in files {
        let path = out.join(&file.path);
        let kind = match read(&path)? {
            None => DriftKind::Missing,
            // Git may check files out with CRLF.
            Some(text) if text == file.text || text.replace("\r\n", "\n") == file.text => continue,
            Some(text) if mode == Mode::Write && !is_ours(&text) => return Err(Error::Occupied { path }),
            Some(_) => DriftKind::Changed,
        };
        drift.push(Drift { path, kind });
        outdated.push(file);
    }
    let mut unexpected = present_files(out, layout)?;
    for file in files {
        unexpected.remove(&out.join(&file.path));
    }
    for path in unexpected {
        let is_leftover = read(&path)?.is_some_and(|text| is_ours(&text));
        drift.push(Drift { path, kind: if is_leftover { DriftKind::Leftover } else { DriftKind::Foreign } });
    }
    drift.sort_by(|a, b| a.path.cmp(&b.path));

    if mode == Mode::Write {
        drift.iter().filter(|it| it.kind != DriftKind::Foreign).try_for_each(|it| before_change(&it.path))?;
        let folders =
            if drift.iter().any(|it| it.kind == DriftKind::Leftover) { folders(out, layout) } else { Vec::new() };
        replace(out, &outdated)?;
        for leftover in drift.iter().filter(|drift| drift.kind == DriftKind::Leftover) {
            fs::remove_file(&leftover.path).map_err(Error::io("remove", &leftover.path))?;
        }
        for folder in &folders {
            // Fails, as it should, on any folder that still holds something.
            _ = fs::remove_dir(folder);
        }
    }
    Ok(Report { out: out.to_owned(), files: files.len(), drift })
}

/// The files in `out` that stand where generated files do.
pub(crate) fn present_files(out: &Path, layout: Layout) -> Result<HashSet<PathBuf>, Error> {
    let mut found = rust_files(&folders(out, layout))?;
    found.extend(Part::all().map(|part| out.join(part.manifest())).filter(|path| path.is_file()));
    found.extend([GITIGNORE, "Cargo.toml"].map(|name| out.join(name)).into_iter().filter(|path| is_generated(path)));
    Ok(found)
}

/// Each comes before its parent.
fn folders(out: &Path, layout: Layout) -> Vec<PathBuf> {
    // Custom resources have a folder for each group and version.
    let found = WalkDir::new(out.join("src")).contents_first(true).into_iter().flatten();
    let found = found.filter(|it| layout == Layout::Crate && it.file_type().is_dir()).map(DirEntry::into_path);
    let found = found.filter(|folder| is_generated(&folder.join("mod.rs")));
    found.chain(generated_folders(layout).iter().map(|folder| out.join(folder))).collect()
}

/// Two writers would clear each other's staging folder, and mix their files.
fn lock(out: &Path) -> Result<FolderLock, Error> {
    fs::create_dir_all(out).and_then(|()| FolderLock::take(out)).map_err(Error::io("create", out))
}

pub(crate) fn is_generated(path: &Path) -> bool {
    read(path).is_ok_and(|text| text.is_some_and(|text| is_ours(&text)))
}

fn is_ours(text: &str) -> bool {
    text.lines().next().is_some_and(|line| line.contains(MARKER))
}

/// Writes all `files` aside and then renames them into place, so that a full disk leaves the old crate whole.
fn replace(out: &Path, files: &[&GeneratedFile]) -> Result<(), Error> {
    let staging = out.join(STAGING);
    let clear = || unless_absent(fs::remove_dir_all(&staging)).map_err(Error::io("remove", &staging));
    clear()?;
    if files.is_empty() {
        return Ok(());
    }
    let moves: Vec<_> =
        files.iter().enumerate().map(|(index, file)| (staging.join(index.to_string()), out.join(&file.path))).collect();
    let stage_and_rename = || {
        let folders: BTreeSet<_> = moves.iter().flat_map(|(staged, path)| [staged.parent(), path.parent()]).collect();
        for folder in folders.into_iter().flatten() {
            fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
        }
        let stage = |((staged, path), file): (&(PathBuf, PathBuf), &&GeneratedFile)| {
            fs::write(staged, &file.text).map_err(Error::io("write", path))
        };
        moves.par_iter().zip(files).try_for_each(stage)?;
        moves.iter().try_for_each(|(staged, path)| fs::rename(staged, path).map_err(Error::io("replace", path)))
    };
    stage_and_rename().and(clear().map(drop))
}

fn rust_files(folders: &[PathBuf]) -> Result<HashSet<PathBuf>, Error> {
    let mut files = HashSet::new();
    for folder in folders {
        for entry in unless_absent(fs::read_dir(folder)).map_err(Error::io("list", folder))?.into_iter().flatten() {
            let path = entry.map_err(Error::io("list", folder))?.path();
            if path.extension().is_some_and(|extension| extension == "rs") && path.is_file() {
                files.insert(path);
            }
        }
    }
    Ok(files)
}

fn read(path: &Path) -> Result<Option<String>, Error> {
    let bytes = unless_absent(fs::read(path)).map_err(Error::io("read", path))?;
    Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}

fn unless_absent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
