//! Changing our own files in an output folder, and only those.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use terrabind_untyped::print::{HEADER, Pieces};

/// The temporary name under which a file is written before it is renamed. One name is enough, since only one synthesis
/// at a time works in a folder.
const STAGED: &str = ".terrabind.tmp";

/// A failure, and the file that it is about.
pub struct Failure(pub PathBuf, pub io::Error);

pub fn blame(path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |error| Failure(path.to_owned(), error)
}

/// Pending changes: a path with text is a file to write, and a path without is a file to remove. All files are checked
/// before any is changed.
#[derive(Default)]
pub struct Changes(Vec<(PathBuf, Option<Pieces>)>);

impl Changes {
    pub fn add(&mut self, path: PathBuf, text: Option<Pieces>) -> Result<(), Failure> {
        let existing = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            read => Some(read.map_err(blame(&path))?),
        };
        match (existing, &text) {
            (Some(existing), Some(text)) if text.equals(&existing) => {}
            (Some(existing), Some(_)) if !is_ours(&existing) => {
                let refusal = "terrabind did not write this file; move it away, or synthesize into another folder";
                return Err(Failure(path, io::Error::other(refusal)));
            }
            (existing, None) if !existing.as_deref().is_some_and(is_ours) => {}
            _ => self.0.push((path, text)),
        }
        Ok(())
    }

    pub fn apply(self) -> Result<(), Failure> {
        for (path, text) in &self.0 {
            let outcome = match text {
                Some(text) => replace(path, |staged| write_like(path, staged, text)),
                None => remove(path),
            };
            outcome.map_err(blame(path))?;
        }
        Ok(())
    }
}

/// Reads a JSON file. The result is `None` if there is no such file, and JSON's null if the content is not JSON.
pub fn read_json(path: &Path) -> Result<Option<serde_json::Value>, Failure> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        text => Ok(Some(
            serde_json::from_str(text.map_err(blame(path))?.trim_start_matches('\u{feff}')).unwrap_or_default(),
        )),
    }
}

/// Whether terrabind wrote this content, judging by the header. The header is searched for near the start, since an
/// editor may have added a byte order mark or changed the indentation.
fn is_ours(content: &[u8]) -> bool {
    String::from_utf8_lossy(&content[..content.len().min(2 * HEADER.len())]).contains(HEADER)
}

/// Replaces a file atomically: `make` writes to a temporary path, which is then renamed to `path`. If the engine read a
/// half-written file, it would destroy the resources that are missing from it.
pub fn replace(path: &Path, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let staged = path.with_file_name(STAGED);
    discard(&staged);
    make(&staged).and_then(|()| fs::rename(&staged, path)).inspect_err(|_| discard(&staged))
}

/// Removes what a killed synthesis has left in `folder`.
pub fn sweep(folder: &Path) {
    discard(&folder.join(STAGED));
}

fn discard(staged: &Path) {
    _ = fs::remove_file(staged).or_else(|_| fs::remove_dir_all(staged));
}

/// Writes `text` with the mode of the file that it replaces, which someone may have made private.
fn write_like(earlier: &Path, staged: &Path, text: &Pieces) -> io::Result<()> {
    let mut file = fs::File::create(staged)?;
    fs::metadata(earlier).map_or(Ok(()), |earlier| file.set_permissions(earlier.permissions()))?;
    text.bytes().try_for_each(|piece| file.write_all(piece))
}

/// Creates `folder` with the permissions of `original`, except that the owner always has full access.
pub fn create_folder_like(original: &Path, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = fs::metadata(original)?.permissions().mode() | 0o700;
        fs::set_permissions(folder, fs::Permissions::from_mode(mode))?;
    }
    Ok(())
}

/// Removes a file, if it is still there.
pub fn remove(file: &Path) -> io::Result<()> {
    fs::remove_file(file).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// The files in `folder` that an engine reads as configuration.
pub fn configuration(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let endings = [".tf", ".tf.json", ".tofu", ".tofu.json"];
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    files.filter(move |file| endings.iter().any(|ending| file.to_string_lossy().ends_with(ending)))
}
