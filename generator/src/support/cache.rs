//! This user's cache, for all projects. It only saves time, so no failure here is an error.

use std::fs;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::stored;

pub fn path(name: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("TERRABIND_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Some(folder.or_else(|| Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("terrabind")))?.join(name))
}

pub fn write(path: &Path, text: &str) {
    let Some(folder) = path.parent() else { return };
    _ = fs::create_dir_all(folder).and_then(|()| stored::replace(path, text.as_bytes()));
}
