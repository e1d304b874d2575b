//! The engine's data folder: `.terraform`, or what `TF_DATA_DIR` names.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::files::resolved;
use crate::{Error, Folder, Result};

const VARIABLE: &str = "TF_DATA_DIR";

/// Holds the name of the selected workspace.
const SELECTION: &str = "environment";

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Modules {
    modules: Vec<Module>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Module {
    key: String,
    dir: PathBuf,
}

impl Folder {
    pub(crate) fn data_folder(&self) -> PathBuf {
        resolved(&self.path().join(self.engine().var(VARIABLE).unwrap_or_else(|| ".terraform".into())))
    }

    /// This folder with another data folder, in which the same workspace is selected unless one was selected there since.
    pub(crate) fn with_data_folder(&self, own: &Path) -> Result<Self> {
        let (from, to) = (self.data_folder().join(SELECTION), own.join(SELECTION));
        let modified = |file: &Path| fs::metadata(file).and_then(|it| it.modified()).ok();
        if modified(&from) > modified(&to) {
            crate::files::replace(&to, |file| std::io::copy(&mut fs::File::open(&from)?, file).map(drop))?;
        }
        fs::create_dir_all(own).map_err(Error::file(own))?;
        Ok(self.with_env(VARIABLE, own))
    }

    /// Where `init` notes the backend that it set up.
    pub(crate) fn backend_record(&self) -> PathBuf {
        self.data_folder().join("terraform.tfstate")
    }

    pub(crate) fn workspace(&self) -> String {
        let named = self.engine().var("TF_WORKSPACE").map(|name| name.to_string_lossy().into_owned());
        let selected = || Some(fs::read_to_string(self.data_folder().join(SELECTION)).ok()?.trim().to_owned());
        named.or_else(selected).filter(|name| !name.is_empty()).unwrap_or_else(|| "default".to_owned())
    }

    /// Where `init` lists the modules that it found.
    pub(crate) fn module_record(&self) -> PathBuf {
        self.data_folder().join("modules/modules.json")
    }

    /// The folder of each module that is called, from this one.
    pub(crate) fn module_folders(&self) -> Vec<PathBuf> {
        let listed = fs::read(self.module_record()).ok().and_then(|json| serde_json::from_slice::<Modules>(&json).ok());
        let called = listed.into_iter().flat_map(|it| it.modules).filter(|module| !module.key.is_empty());
        let mut folders = Vec::from_iter(called.map(|module| module.dir));
        folders.sort();
        folders.dedup();
        folders
    }
}
