//! Has the engine download a provider or module, in a scratch folder that is gone afterwards.

use std::{env, fs};

use serde_json::json;
use terrabind_engine::Engine;

use super::source::Source;
use crate::input::module::Interface;
use crate::support::error::Error;

pub struct Fetched {
    /// A provider's schema as the engine printed it, or a module's interface.
    pub schema: String,
    pub version: Option<String>,
}

pub fn fetch(engine: &Engine, source: &Source, version: Option<&str>) -> Result<Fetched, Error> {
    let scratch = tempfile::TempDir::with_prefix("terrabind-").map_err(Error::io("write in", &env::temp_dir()))?;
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
            let configuration = json!({ "terraform": { "required_providers": { "wanted": requirement } } });
            let file = scratch.path().join("main.tf.json");
            fs::write(&file, format!("{configuration:#}")).map_err(Error::io("write", &file))?;
            folder.init(&[])?;
            Ok(Fetched {
                schema: folder.providers_schema()?,
                version: folder.version()?.providers.into_values().next(),
            })
        }
        Source::Module(source) => {
            let module = folder.fetch_module(source, version)?;
            Ok(Fetched { schema: Interface::read(&module.folder)?.to_json(), version: module.version })
        }
    }
}
