//! Assets: files and folders that synthesis copies into the output folder.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, Read};
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};
use terrabind_untyped::stack::recipe::{Content, Recipe};
use terrabind_untyped::stack::{ASSETS_FOLDER, AssetCopy};
use terrabind_untyped::tree::node::{Form, Node};
use walkdir::WalkDir;

use super::Stack;
use super::artifact::Artifact;
use super::checkout::converted_files;
use crate::paths::inside;
use crate::{Finding, Reference, Token, template};

/// A copy of a file or folder beside the output. See [`Stack::asset`].
#[derive(Clone)]
pub struct Asset {
    path: Token<String>,
    pub(super) copy: Arc<AssetCopy>,
}

impl Asset {
    /// The path of the copy, which starts with `path.module`. The path contains the asset's hash, so an argument that
    /// uses the path changes whenever the asset's content does.
    pub fn path(&self) -> Token<String> {
        self.path.clone()
    }

    /// The asset's SHA-256 in hex. It covers the name and content of every file in the asset, and which files are
    /// executable. If the asset is a single file that is not executable, the hash is that file's own SHA-256.
    pub fn hash(&self) -> &str {
        &self.copy.hash
    }

    /// The asset as a zip, which the `terrabind` command packs before it plans. A folder's files lie at the zip's top.
    ///
    /// The zip's bytes depend only on the names and contents of its files, so they are the same on every system.
    ///
    /// ```
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let sources = stack.asset("src").zip(&mut stack);
    /// stack.output("hash", sources.base64sha256());
    /// # stack.to_json()?;
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn zip(&self, stack: &mut Stack) -> Artifact {
        let name = self.copy.name.clone();
        let entry =
            (if self.copy.source.is_dir() { String::new() } else { name.clone() }, Content::Asset(self.copy.clone()));
        stack.artifact(Recipe { name, binary: None, zip: Some(vec![entry]) }, Location::caller())
    }
}

impl fmt::Debug for Asset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Asset").field("source", &self.copy.source).field("hash", &self.copy.hash).finish()
    }
}

impl Stack {
    /// Has [`synth`](Self::synth) copy a file or folder beside the output. Symbolic links are followed. Needs the
    /// feature `assets`.
    ///
    /// A file whose line ends git has turned into CRLF is hashed and copied as it was committed.
    ///
    /// ```
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let manifest = stack.asset("Cargo.toml");
    /// let expected = format!(r#""${{path.module}}/terrabind-assets/{}/Cargo.toml""#, manifest.hash());
    /// assert_eq!(stack.render(manifest.path())?, expected);
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn asset(&mut self, source: impl AsRef<Path>) -> Asset {
        let (source, site) = (source.as_ref(), Location::caller());
        let copy = survey(source).unwrap_or_else(|error| {
            self.data.problems.push(Finding::new(
                source.display(),
                format_args!("cannot read the asset: {error}"),
                site,
            ));
            let (hash, name, contents, converted) = Default::default();
            AssetCopy { source: source.to_owned(), hash, name, contents, converted, rehash }
        });
        let (hash, name) = (&copy.hash, &copy.name);
        let folder = Token::<String>::from_node(Node::of(Form::Folder(self.data.id.clone()), []));
        let path = template!("{folder}/{ASSETS_FOLDER}/{hash}/{name}");
        self.data.assets.push(copy.clone());
        Asset { path, copy: Arc::new(copy) }
    }
}

fn survey(source: &Path) -> io::Result<AssetCopy> {
    let real = source.canonicalize()?;
    let name = source.file_name().or(real.file_name()).and_then(|name| name.to_str());
    let name = name.ok_or_else(|| io::Error::other("it needs a name that is valid Unicode"))?.to_owned();

    let mut hashed = Hashed::of(source, &HashMap::new())?;
    let converted = if hashed.has_carriage_return { converted_files(source)? } else { HashMap::new() };
    if !converted.is_empty() {
        hashed = Hashed::of(source, &converted)?;
    }
    Ok(AssetCopy { source: source.to_owned(), hash: hashed.hash, name, contents: hashed.contents, converted, rehash })
}

fn rehash(copy: &Path) -> io::Result<String> {
    Ok(Hashed::of(copy, &HashMap::new())?.hash)
}

#[derive(Default)]
struct Hashed {
    hash: String,
    /// The path of each file and folder, relative to the asset. The first path is empty, and means the asset itself.
    contents: Vec<PathBuf>,
    has_carriage_return: bool,
}

impl Hashed {
    /// Hashes `source`. For each file in `converted`, it hashes those bytes in place of the file on disk.
    fn of(source: &Path, converted: &HashMap<PathBuf, Vec<u8>>) -> io::Result<Self> {
        let mut all = Self::default();
        all.hash = all.content_hash(source, converted)?;
        let modes = Vec::from_iter(all.contents.iter().map(|path| u8::from(is_executable(&inside(source, path)))));
        // The modes count only if some file is executable. Any other asset thus has the same hash on every system, even
        // on a system that has no executable bit.
        if modes.contains(&1) {
            all.hash = hex(Sha256::new().chain_update(&all.hash).chain_update(modes));
        }
        Ok(all)
    }

    fn content_hash(&mut self, source: &Path, converted: &HashMap<PathBuf, Vec<u8>>) -> io::Result<String> {
        let mut listing = Sha256::new();
        for entry in WalkDir::new(source).follow_links(true).sort_by_file_name() {
            let entry = entry?;
            let relative = entry.path().strip_prefix(source).map_err(io::Error::other)?;
            let hash = match (entry.file_type(), converted.get(relative)) {
                (kind, _) if kind.is_dir() => String::new(),
                (_, Some(committed)) => hex(Sha256::new().chain_update(committed)),
                (kind, None) if kind.is_file() => self.file_hash(entry.path())?,
                _ => return Err(io::Error::other(format!("{} is no file or folder", entry.path().display()))),
            };
            self.contents.push(relative.to_owned());
            if entry.depth() == 0 && !hash.is_empty() {
                return Ok(hash);
            }
            // The path's parts are joined with `/` here, so that every system gives the same hash.
            relative.iter().for_each(|part| listing.update([part.as_encoded_bytes(), b"/"].concat()));
            listing.update(format!("\0{hash}\0"));
        }
        Ok(hex(listing))
    }

    fn file_hash(&mut self, path: &Path) -> io::Result<String> {
        let (mut file, mut hasher, mut buffer) = (std::fs::File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
        loop {
            let length = file.read(&mut buffer)?;
            if length == 0 {
                return Ok(hex(hasher));
            }
            hasher.update(&buffer[..length]);
            self.has_carriage_return = self.has_carriage_return || buffer[..length].contains(&b'\r');
        }
    }
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    path.metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o100 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    false
}

fn hex(hasher: Sha256) -> String {
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
