//! A state, read without the engine and without terrabind.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::Value;

/// The attributes of each managed object, by its address. A state that does not exist has none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State(pub BTreeMap<String, Value>);

impl State {
    pub fn of(json: &Value) -> Self {
        let mut objects = BTreeMap::new();
        for resource in json["resources"].as_array().into_iter().flatten().filter(|it| it["mode"] == "managed") {
            let parts = ["module", "type", "name"].into_iter().filter_map(|key| resource[key].as_str());
            let block = Vec::from_iter(parts).join(".");
            for instance in resource["instances"].as_array().unwrap() {
                let key = instance.get("index_key").map(|key| format!("[{key}]")).unwrap_or_default();
                objects.insert(format!("{block}{key}"), instance["attributes"].clone());
            }
        }
        Self(objects)
    }

    pub fn in_file(file: &Path) -> Self {
        match fs::read(file) {
            // An engine leaves an empty file where it has only taken a lock.
            Ok(bytes) if bytes.is_empty() => Self::default(),
            Ok(bytes) => Self::of(&serde_json::from_slice(&bytes).unwrap()),
            Err(error) if error.kind() == ErrorKind::NotFound => Self::default(),
            Err(error) => panic!("{}: {error}", file.display()),
        }
    }

    pub fn addresses(&self) -> Vec<&str> {
        self.0.keys().map(String::as_str).collect()
    }

    /// Sorted, so that they stay the same when objects move.
    pub fn ids(&self) -> Vec<&str> {
        let mut ids = Vec::from_iter(self.0.values().map(|attributes| attributes["id"].as_str().unwrap()));
        ids.sort_unstable();
        ids
    }

    /// The `input` of the `terraform_data` at `address`, if the state has that.
    pub fn input(&self, address: &str) -> Option<&Value> {
        self.0.get(address).map(|attributes| &attributes["input"]["value"])
    }
}

/// Where a stack without a backend keeps a workspace's state, for the cargo package in `package`.
pub fn local_file(package: &Path, stack: &str, workspace: &str) -> PathBuf {
    let folder = package.join("terraform.state").join(stack);
    match workspace {
        "default" => folder.join("terraform.tfstate"),
        _ => folder.join("terraform.tfstate.d").join(workspace).join("terraform.tfstate"),
    }
}
