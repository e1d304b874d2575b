//! Paths: as a configuration writes them, and as the system has them.

use std::io;
use std::path::{Component, Path, PathBuf};

/// The way from the folder `from` to `to`, with forward slashes. Both start at the same place.
pub fn relative(from: &Path, to: &Path) -> String {
    let (from, to) = (normalized(from), normalized(to));
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let start = if shared == from.len() { vec!["."] } else { vec![".."; from.len() - shared] };
    let rest = to[shared..].iter().map(|part| part.as_os_str().to_string_lossy());
    start.into_iter().map(Into::into).chain(rest).collect::<Vec<_>>().join("/")
}

/// An absolute `path` as the source of a local module, which the engine knows by a dot and a slash.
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

/// `path` without links, though its end may not exist yet. `..` from a linked folder leaves the real one.
pub fn physical(path: &Path) -> io::Result<PathBuf> {
    let absolute = std::path::absolute(Path::new(".").join(path))?;
    let existing = absolute.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(&absolute);
    let rest = absolute.strip_prefix(existing).map_err(io::Error::other)?;
    let real = inside(&existing.canonicalize()?, rest);
    // `..` may lead out of what does not exist yet, and on to a link.
    let climbs = rest.components().any(|part| part == Component::ParentDir);
    if climbs { physical(&PathBuf::from_iter(normalized(&real))) } else { Ok(real) }
}

/// Like `join`, which would add a slash for an empty path. No file's name takes one.
pub fn inside(base: &Path, relative: &Path) -> PathBuf {
    base.iter().chain(relative).collect()
}
