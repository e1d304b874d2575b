//! Copying assets into a stack's folder.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::{fs, io};

use terrabind_untyped::stack::{ASSETS_FOLDER, AssetCopy};

use super::files::{Failure, blame, create_folder_like, replace};
use crate::paths::{inside, physical};

/// Refuses an asset that contains the output folder, since it would then contain its own copy, and perhaps the state.
pub fn check(root: &Path, assets: &[AssetCopy]) -> Result<(), Failure> {
    for AssetCopy { source, .. } in assets {
        if physical(root).map_err(blame(root))?.starts_with(physical(source).map_err(blame(source))?) {
            return Err(Failure(source.clone(), io::Error::other("an asset cannot hold the output folder")));
        }
    }
    Ok(())
}

/// Copies the assets that are not in `folder` yet. A copy's path contains its hash, so a copy that someone has changed
/// is detected and made anew.
pub fn copy(folder: &Path, assets: &[AssetCopy]) -> Result<(), Failure> {
    // The hash covers only the executable bit, so a copy is given the rest of its mode each time.
    let (mut originals, mut done) = (HashMap::new(), HashSet::new());
    for AssetCopy { source, hash, name, contents, converted, rehash } in assets {
        let copy = folder.join(ASSETS_FOLDER).join(hash).join(name);
        let copy_to = |staged: &Path| {
            for relative in contents {
                let [from, to] = [source, staged].map(|base| inside(base, relative));
                if from.is_dir() {
                    create_folder_like(&from, &to)?;
                } else if let Some(committed) = converted.get(relative) {
                    fs::write(&to, committed)?;
                    fs::set_permissions(&to, fs::metadata(&from)?.permissions())?;
                } else {
                    fs::copy(&from, &to)?;
                }
            }
            let refusal = "it has changed since `asset` read it; run the program again";
            if rehash(staged)? != *hash {
                return Err(io::Error::other(refusal));
            }
            if copy.is_dir() { fs::remove_dir_all(&copy) } else { Ok(()) }
        };
        if done.insert(copy.clone()) && !rehash(&copy).is_ok_and(|present| present == *hash) {
            replace(&copy, copy_to).map_err(blame(source))?;
        }
        originals.extend(contents.iter().map(|relative| (inside(&copy, relative), inside(source, relative))));
    }
    for (to, from) in &originals {
        let mode = |file: &Path| fs::metadata(file).map(|it| it.permissions());
        if from.is_dir() {
            create_folder_like(from, to).map_err(blame(to))?;
        } else if let (Ok(wanted), Ok(present)) = (mode(from), mode(to))
            && wanted != present
        {
            fs::set_permissions(to, wanted).map_err(blame(to))?;
        }
    }
    Ok(())
}

/// Removes the copies whose hash no current asset has.
pub fn prune(folder: &Path, assets: &[AssetCopy]) -> Result<(), Failure> {
    let folder = folder.join(ASSETS_FOLDER);
    for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_copy = name.len() == 64 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_copy && assets.iter().all(|asset| asset.hash != name) {
            fs::remove_dir_all(entry.path()).map_err(blame(&entry.path()))?;
        }
    }
    // Remove the assets folder if it is empty. If it is not, this fails, which is intended.
    _ = fs::remove_dir(folder);
    Ok(())
}
