//! Has the engine download a provider or module, in a scratch folder that goes with the result.

use std::path::Path;
use std::{env, fs};

use serde_json::json;
use tempfile::TempDir;
use terrabind_engine::Engine;

use super::source::Source;
use crate::input::module::Interface;
use crate::input::typing::SavedSchema;
use crate::learn::{LOCK, PROVIDER};
use crate::support::error::Error;

pub struct Fetched {
    /// A provider's schema as the engine printed it, or a module's interface.
    pub schema: String,
    pub version: Option<String>,
    /// Initialized for a provider, with `engine` set up to work there.
    pub folder: TempDir,
    pub engine: Engine,
    pub engine_version: String,
}

/// The types of a module's outputs follow from the providers' `schemas`.
pub fn fetch(
    engine: &Engine,
    source: &Source,
    version: Option<&str>,
    schemas: &[SavedSchema],
) -> Result<Fetched, Error> {
    let scratch = TempDir::with_prefix("terrabind-").map_err(Error::io("write in", &env::temp_dir()))?;
    // The user's own data folder and workspace have no part in this.
    let engine = engine
        .clone()
        .for_fetching()
        .env("TF_DATA_DIR", scratch.path().join(".terraform"))
        .env("TF_WORKSPACE", "default");
    let folder = engine.in_folder(scratch.path());
    match source {
        Source::Provider(address) => {
            let mut requirement = json!({ "source": address.to_string() });
            if let Some(version) = version {
                requirement["version"] = version.into();
            }
            let configuration = json!({ "terraform": { "required_providers": { PROVIDER: requirement } } });
            let file = scratch.path().join("main.tf.json");
            fs::write(&file, format!("{configuration:#}")).map_err(Error::io("write", &file))?;
            folder.init(&[])?;
            drop_hashes(&scratch.path().join(LOCK))?;
            let (schema, versions) = (folder.providers_schema()?, folder.version()?);
            let version = versions.providers.into_values().next();
            Ok(Fetched { schema, version, folder: scratch, engine, engine_version: versions.engine })
        }
        Source::Module(source) => {
            let module = folder.fetch_module(source, version)?;
            let schema = Interface::read_typed(&module.folder, schemas)?.to_json();
            Ok(Fetched { schema, version: module.version, folder: scratch, engine, engine_version: String::new() })
        }
    }
}

/// `init` has just checked the provider, and with its hashes each later run would read all of it again.
fn drop_hashes(lock_file: &Path) -> Result<(), Error> {
    let lock = fs::read_to_string(lock_file).unwrap_or_default();
    let Some((start, _)) = lock.split_once("hashes = [") else { return Ok(()) };
    fs::write(lock_file, format!("{start}}}\n")).map_err(Error::io("write", lock_file))
}
