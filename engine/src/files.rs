//! terrabind's own files, and what is done with any file.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{self, Component, Path, PathBuf};

use fs4::FileExt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::{Error, Result};

/// The name of the [`Cache`] in the output folder.
pub const CACHE: &str = ".terrabind";

const FORMAT_VERSION: u64 = 1;

/// What runs leave for later runs on this machine. All of it may be deleted between two commands.
#[derive(Clone, Debug)]
pub struct Cache(PathBuf);

impl Cache {
    pub fn of(output_folder: &Path) -> Self {
        Self(resolved(&output_folder.join(CACHE)))
    }

    /// Absolute, since the engine runs elsewhere.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.join(relative)
    }

    /// Like [`path`](Self::path), and makes the folders above it.
    pub fn prepare(&self, relative: impl AsRef<Path>) -> Result<PathBuf> {
        make_private_folder(&self.0)?;
        let path = self.path(relative);
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::file(&path))?;
        Ok(path)
    }

    /// Waits until no other thread or command has the lock `name`, and holds it until the file is dropped.
    pub fn lock(&self, name: &str) -> Result<File> {
        let path = self.prepare(format!("locks/{name}"))?;
        let file = File::create(&path).map_err(Error::file(&path))?;
        wait_for_lock(&file);
        Ok(file)
    }
}

/// Where the file system has no locks, as on some network drives, the work goes on without.
pub fn wait_for_lock(file: &File) {
    while FileExt::lock(file).is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {}
}

/// Waits until no other command synthesizes into `folder`, and keeps them from it until the file is dropped.
pub fn lock_synthesis(folder: &Path) -> Result<File> {
    Cache::of(folder).lock("synthesis")
}

/// A folder that only this user can open, and that git ignores.
pub fn make_private_folder(path: &Path) -> Result<()> {
    let ignore = path.join(".gitignore");
    if ignore.exists() {
        return Ok(());
    }
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(Error::file(path))?;
    replace(&ignore, |file| file.write_all(b"*\n"))
}

/// Has `fill` write a file aside that only this user can read, and renames it to `path`.
pub fn replace(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let write = || {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut staged = NamedTempFile::new_in(folder)?;
        fill(staged.as_file_mut())?;
        staged.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(Error::file(path))
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format_version: u64,
    #[serde(flatten)]
    content: T,
}

/// The JSON of `content`, with the format's version.
pub fn versioned(content: &impl Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string_pretty(&Versioned { format_version: FORMAT_VERSION, content })? + "\n")
}

pub fn store(path: &Path, content: &impl Serialize) -> Result<()> {
    replace(path, |file| file.write_all(versioned(content)?.as_bytes()))
}

pub fn load<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = fs::read_to_string(path).map_err(Error::file(path))?;
    let text = text.trim_start_matches('\u{feff}');
    match serde_json::from_str::<Versioned<()>>(text).map_err(Error::file(path))?.format_version {
        FORMAT_VERSION => serde_json::from_str(text).map_err(Error::file(path)),
        other => Err(Error::file(path)(format!("it has format {other}, not {FORMAT_VERSION}; upgrade terrabind"))),
    }
}

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(bytes))
}

pub fn file_digest(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher) = (BufReader::new(File::open(path)?), Sha256::new());
    while let piece @ [_, ..] = file.fill_buf()? {
        hasher.update(piece);
        let length = piece.len();
        file.consume(length);
    }
    Ok(hex(&hasher.finalize()))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The same for any two paths of one file, which need not exist yet.
pub fn resolved(path: &Path) -> PathBuf {
    let absolute = path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    absolute.components().fold(PathBuf::new(), |mut known, part| {
        match part {
            Component::ParentDir => _ = known.pop(),
            part => known.push(part),
        }
        // `canonicalize` would give a form that the engines do not take on Windows.
        if known.is_symlink() { known.canonicalize().unwrap_or(known) } else { known }
    })
}

/// The paths in a folder, sorted. One that cannot be read has none.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()));
    paths.sort();
    paths
}

pub fn has_suffix(path: &Path, suffixes: &[&str]) -> bool {
    suffixes.iter().any(|suffix| path.as_os_str().as_encoded_bytes().ends_with(suffix.as_bytes()))
}

/// A link to a folder. Elsewhere than on Unix that takes a privilege, and is done without.
pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    link.parent().map_or(Ok(()), fs::create_dir_all)?;
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(not(unix))]
    Err(io::Error::new(io::ErrorKind::Unsupported, format!("cannot link to {}", target.display())))
}
