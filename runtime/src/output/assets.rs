//! Copying assets into a stack's folder.

use std::path::Path;
use std::{fs, io};

use super::files::{Failure, blame, replace};
use super::paths::physical;
use crate::stack::{ASSETS_FOLDER, AssetCopy};

/// Refuses an asset that would hold its own copy, and with it perhaps the state.
pub fn check(root: &Path, assets: &[AssetCopy]) -> Result<(), Failure> {
    for AssetCopy { source, .. } in assets {
        if physical(root).map_err(blame(root))?.starts_with(physical(source).map_err(blame(source))?) {
            return Err(Failure(source.clone(), io::Error::other("an asset cannot hold the output folder")));
        }
    }
    Ok(())
}

/// Copies the assets that are not there yet. A copy's path holds its hash, so one that is there is right.
pub fn copy(folder: &Path, assets: &[AssetCopy]) -> Result<(), Failure> {
    for AssetCopy { source, hash, name, contents } in assets {
        let copy = folder.join(ASSETS_FOLDER).join(hash).join(name);
        let copy_to = |staged: &Path| {
            contents.iter().try_for_each(|relative| {
                // Joining an empty path would add a slash, which no file's name takes.
                let [from, to] =
                    [source, staged].map(|base| base.iter().chain(relative).collect::<std::path::PathBuf>());
                if from.is_dir() { fs::create_dir_all(to) } else { fs::copy(from, to).map(drop) }
            })
        };
        if !copy.exists() {
            replace(&copy, copy_to).map_err(blame(source))?;
        }
    }
    Ok(())
}

/// Removes the copies of earlier contents.
pub fn prune(folder: &Path, assets: &[AssetCopy]) -> Result<(), Failure> {
    let folder = folder.join(ASSETS_FOLDER);
    for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_copy = name.len() == 64 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_copy && assets.iter().all(|asset| asset.hash != name) {
            fs::remove_dir_all(entry.path()).map_err(blame(&entry.path()))?;
        }
    }
    // Fails, as it should, while the folder holds anything.
    _ = fs::remove_dir(folder);
    Ok(())
}
