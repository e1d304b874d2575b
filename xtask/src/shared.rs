//! The files that others made, and that this repository does not carry.

use std::path::{self, PathBuf};

use anyhow::{Result, ensure};

#[derive(clap::Args)]
#[group(id = "shared_location")]
pub struct Location {
    /// The folder of third-party schemas and reference stacks
    #[arg(long, value_name = "DIR", env = "TERRABIND_SHARED")]
    shared: Option<PathBuf>,
}

impl Location {
    /// Without a folder, it warns of the `consequence`.
    pub fn folder(&self, consequence: &str) -> Result<Option<PathBuf>> {
        let Some(folder) = &self.shared else {
            eprintln!("warning: neither --shared nor TERRABIND_SHARED is set, so {consequence}");
            return Ok(None);
        };
        ensure!(folder.is_dir(), "{} (from --shared or TERRABIND_SHARED) is not a folder", folder.display());
        Ok(Some(path::absolute(folder)?))
    }
}
