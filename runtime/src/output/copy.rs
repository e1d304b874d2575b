//! Files that go beside the synthesized configuration.

use std::path::Path;
use std::{fs, io};

use crate::{Error, Result};

/// Copies all that is in the folder `from` into the folder `to`, which is made if need be. Nothing is removed.
///
/// The engine runs in the output folder, so templates, scripts and `.tfvars` files must be there.
///
/// ```
/// # let root = std::env::temp_dir().join(format!("terrabind-copy-{}", std::process::id()));
/// # let (files, out) = (root.join("files"), root.join("terraform.out"));
/// # std::fs::create_dir_all(files.join("scripts"))?;
/// std::fs::write(files.join("scripts/boot.sh"), "true")?;
/// terrabind::copy_files(&files, &out)?;
/// assert_eq!(std::fs::read_to_string(out.join("scripts/boot.sh"))?, "true");
/// # std::fs::remove_dir_all(root)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[track_caller]
pub fn copy_files(from: impl AsRef<Path>, to: impl AsRef<Path>) -> Result<()> {
    let (from, to) = (from.as_ref(), to.as_ref());
    match fs::read_dir(from).and_then(|_| check_apart(from, to)).and_then(|()| copy(from, to)) {
        Ok(()) => Ok(()),
        Err(error) => Err(Error::here(from.display(), format!("cannot copy to {}: {error}", to.display()))),
    }
}

/// Copying a file onto itself would empty it, and copying a folder into itself would never end.
fn check_apart(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    if to.canonicalize()?.starts_with(from.canonicalize()?) {
        return Err(io::Error::other("that is this folder, or lies inside it"));
    }
    Ok(())
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.try_for_each(|entry| entry.and_then(|entry| copy(&entry.path(), &to.join(entry.file_name()))))
}
