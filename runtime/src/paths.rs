//! Paths: as a configuration writes them, and as the system has them.

use std::io;
use std::path::{Component, Path, PathBuf};

/// The relative path from the folder `from` to `to`, with forward slashes. Both paths must be absolute, or relative to
/// the same folder.
pub fn relative(from: &Path, to: &Path) -> String {
    let (from, to) = (normalized(from), normalized(to));
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let mut way = if shared == from.len() { ".".to_owned() } else { vec![".."; from.len() - shared].join("/") };
    for part in &to[shared..] {
        way = way + "/" + &part.as_os_str().to_string_lossy();
    }
    way
}

/// Makes the absolute `path` relative to the working folder, as the source of a local module. The engine recognizes
/// such a source by its leading `./` or `../`.
pub fn from_working_folder(path: &Path) -> String {
    let way = relative(&std::env::current_dir().unwrap_or_default(), path);
    if way.contains('/') { way } else { way + "/" }
}

fn normalized(path: &Path) -> Vec<Component<'_>> {
    let mut parts = Vec::new();
    for part in path.components() {
        match (part, parts.last()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts
}

/// Resolves the symbolic links in `path`, whose last components need not exist yet. A `..` after a linked folder leads
/// to the parent of the link's target.
pub fn physical(path: &Path) -> io::Result<PathBuf> {
    let absolute = std::path::absolute(Path::new(".").join(path))?;
    let existing = absolute.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(&absolute);
    let rest = absolute.strip_prefix(existing).map_err(io::Error::other)?;
    let real = inside(&existing.canonicalize()?, rest);
    // A `..` may lead out of the part that does not exist yet and then on to a link, so resolve again.
    let climbs = rest.components().any(|part| part == Component::ParentDir);
    if climbs { physical(&PathBuf::from_iter(normalized(&real))) } else { Ok(real) }
}

/// Like `Path::join`, but adds no trailing slash if `relative` is empty. A file's path cannot end in a slash.
pub fn inside(base: &Path, relative: &Path) -> PathBuf {
    base.iter().chain(relative).collect()
}
