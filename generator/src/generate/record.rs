//! What this very program last made of a job's inputs. While both are as they were, there is nothing to generate.
//!
//! It lies in the user's cache and not in the crate, since another build of terrabind may print other text.

use std::path::{Path, PathBuf};
use std::{env, fs};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::generate::emit::{GeneratedFile, Package};
use crate::generate::job::{Job, SchemaSource};
use crate::support::cache;
use crate::support::digest::digest;
use crate::support::paths::normalize;

const FORMAT_VERSION: u32 = 1;

/// A smaller schema is generated in a moment.
const MIN_BYTES: u64 = 100_000;

pub struct Record {
    path: PathBuf,
    inputs: String,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    format_version: u32,
    inputs: String,
    /// Each file with the digest of its text.
    files: Vec<(PathBuf, String)>,
}

impl Record {
    /// Only a provider's job has all its inputs in files.
    pub fn of(job: &Job) -> Option<Self> {
        let SchemaSource::File(schema) = &job.schema else { return None };
        schema.metadata().ok().filter(|it| job.is_provider() && it.is_file() && it.len() >= MIN_BYTES)?;
        // Where all files have one time, as under Nix, the path tells programs apart.
        let (path, file) = env::current_exe().and_then(|path| Ok((path.canonicalize()?, path.metadata()?))).ok()?;
        let program = (env!("CARGO_PKG_VERSION"), path, file.len(), file.modified().ok()?);
        let settings = (job, Package::new(job).ok()?, job.shortfall(), program);
        let stored = Vec::from_iter(job.stored_files());
        let stored: Option<Vec<_>> = stored.par_iter().map(|path| Some(digest([fs::read(path).ok()?]))).collect();
        let name = digest([normalize(&job.out).ok()?.as_os_str().as_encoded_bytes()]);
        let inputs = digest([format!("{settings:?}"), stored?.concat()]);
        Some(Self { path: cache::path(&format!("generated/{name}.json"))?, inputs })
    }

    /// The paths of the output's files, if each is in `out` as it would be generated.
    pub fn unchanged(&self, out: &Path) -> Option<Vec<PathBuf>> {
        let saved: Saved = serde_json::from_slice(&fs::read(&self.path).ok()?).ok()?;
        let is_unchanged =
            |(path, known): &(PathBuf, String)| fs::read(out.join(path)).is_ok_and(|it| digest([it]) == *known);
        let is_current = saved.format_version == FORMAT_VERSION && saved.inputs == self.inputs;
        (is_current && saved.files.par_iter().all(is_unchanged))
            .then(|| saved.files.into_iter().map(|it| it.0).collect())
    }

    pub fn save(self, files: &[GeneratedFile]) {
        let files = files.par_iter().map(|file| (file.path.clone(), digest([&file.text]))).collect();
        let saved = serde_json::to_string(&Saved { format_version: FORMAT_VERSION, inputs: self.inputs, files });
        saved.into_iter().for_each(|text| cache::write(&self.path, &text));
    }
}
