//! Writing a stack's files, and only those.

use std::path::Path;
use std::{fs, io};

use super::{Format, Texts};
use crate::print::HEADER;
use crate::{Error, Result};

/// The names of the configuration and the query file.
fn names(format: Format) -> [&'static str; 2] {
    match format {
        Format::Json => ["main.tf.json", "main.tfquery.json"],
        Format::Hcl => ["main.tf", "main.tfquery.hcl"],
    }
}

#[track_caller]
pub fn write(folder: &Path, format: Format, texts: &Texts) -> Result<()> {
    match try_write(folder, format, texts) {
        Ok(()) => Ok(()),
        Err((name, error)) => Err(Error::here(folder.join(name).display(), error)),
    }
}

fn try_write(folder: &Path, format: Format, texts: &Texts) -> std::result::Result<(), (&'static str, io::Error)> {
    let other = if format == Format::Json { Format::Hcl } else { Format::Json };
    let wanted = names(format).into_iter().zip([Some(&texts.main), texts.query.as_ref()]);
    let mut changes = Vec::new();
    for (name, text) in wanted.chain(names(other).map(|name| (name, None))) {
        let existing = match fs::read(folder.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            read => Some(read.map_err(|error| (name, error))?),
        };
        match (existing, text) {
            (Some(existing), Some(text)) if existing == text.as_bytes() => {}
            (Some(existing), Some(_)) if !is_ours(&existing) => {
                let refusal = "terrabind did not write this file; move it away, or synthesize into another folder";
                return Err((name, io::Error::other(refusal)));
            }
            (existing, None) if !existing.as_deref().is_some_and(is_ours) => {}
            _ => changes.push((name, text)),
        }
    }

    fs::create_dir_all(folder).map_err(|error| ("", error))?;
    for (name, text) in changes {
        let path = folder.join(name);
        text.map_or_else(|| fs::remove_file(&path), |text| replace(&path, text)).map_err(|error| (name, error))?;
    }
    Ok(())
}

/// The header comes first, but an editor may have added a byte order mark or changed the indentation.
fn is_ours(content: &[u8]) -> bool {
    String::from_utf8_lossy(&content[..content.len().min(2 * HEADER.len())]).contains(HEADER)
}

/// Never leaves half a file: the engine would take what is missing for resources to destroy.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let staged = path.with_extension(format!("{}.tmp", std::process::id()));
    fs::write(&staged, text).and_then(|()| fs::rename(&staged, path)).inspect_err(|_| _ = fs::remove_file(&staged))
}
