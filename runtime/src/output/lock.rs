//! One synthesis at a time in an output folder. `File::lock` would do, but needs Rust 1.89.
//!
//! Each contender makes a file of its own, and holds the lock if it then finds no other. The holder keeps touching its
//! file, so that one left by a killed process can be told apart.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use super::files::random;

const PREFIX: &str = ".terrabind-synth-";
const PULSE: Duration = Duration::from_millis(200);
const PATIENCE: Duration = Duration::from_secs(3);

pub struct Lock {
    file: PathBuf,
    _holding: Sender<()>,
}

impl Lock {
    /// Waits for the lock. A folder that cannot be written needs none.
    pub fn take(folder: &Path) -> io::Result<Option<Self>> {
        fs::create_dir_all(folder)?;
        match Self::wait(folder) {
            Err(it) if matches!(it.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem) => Ok(None),
            lock => lock.map(Some),
        }
    }

    fn wait(folder: &Path) -> io::Result<Self> {
        let own = folder.join(format!("{PREFIX}{:016x}", random()));
        let mut pulses = HashMap::new();
        loop {
            if others(&own)?.is_empty() {
                let file = File::create(&own)?;
                let (holding, released) = mpsc::channel();
                let lock = Self { file: own.clone(), _holding: holding };
                if others(&own)?.is_empty() {
                    thread::Builder::new().spawn(move || {
                        while released.recv_timeout(PULSE) == Err(RecvTimeoutError::Timeout) {
                            _ = file.set_modified(SystemTime::now());
                        }
                    })?;
                    return Ok(lock);
                }
            }
            // Only this process's clock counts, since that of a shared disk may differ.
            for other in others(&own)? {
                let pulse = (other.clone(), fs::metadata(&other).and_then(|it| it.modified()).ok());
                if pulses.entry(pulse).or_insert_with(Instant::now).elapsed() > PATIENCE {
                    super::files::remove(&other)?;
                }
            }
            thread::sleep(Duration::from_millis(1 + random() % 20));
        }
    }
}

fn others(own: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(own.with_file_name("."))?.flatten().map(|entry| entry.file_name());
    let names = entries.filter(|name| name.to_string_lossy().starts_with(PREFIX) && Some(&**name) != own.file_name());
    Ok(names.map(|name| own.with_file_name(name)).collect())
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.file);
    }
}
