//! One synthesis at a time in an output folder.

use std::fs::{self, File};
use std::io;
use std::path::Path;

/// Waits for the folder's lock, which lasts until the file is dropped or the process dies.
pub fn take(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    // Only Unix can lock a folder, which leaves no file for git to find.
    let file = if cfg!(unix) { File::open(folder)? } else { File::create(folder.join(".terrabind-lock"))? };
    file.lock().map(|()| file)
}
