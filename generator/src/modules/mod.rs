//! Terraform modules as an input to the pipeline: files → [`Interface`] → the model.

mod files;
mod hcl;
mod interface;
mod json;
mod lower;

use std::path::Path;

pub use self::interface::Interface;
use crate::bindings::Bindings;
use crate::error::Error;
use crate::merge::merge;
use crate::name::name;

/// What a call of a module names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModuleSource {
    /// As in Terraform. A local one starts with `./` or `../`, and is relative to the project's folder.
    pub source: String,
    /// Of a module in a registry.
    pub version: Option<String>,
}

impl ModuleSource {
    /// The module at `source`.
    pub fn new(source: impl Into<String>, version: Option<String>) -> Self {
        Self { source: source.into(), version }
    }

    pub(crate) fn is_local(&self) -> bool {
        self.source.starts_with("./") || self.source.starts_with("../")
    }

    /// The last word of the source that says something about the module.
    pub(crate) fn default_name(&self) -> String {
        let path = self.source.split('?').next().unwrap_or_default();
        let is_registry_root = self.version.is_some() && !path.contains("//");
        let mut words = path.rsplit(['/', ':']).filter(|word| !word.trim_matches('.').is_empty());
        let word = words.nth(usize::from(is_registry_root)).unwrap_or_default();
        let stem = [".git", ".zip", ".tar.gz", ".tgz"].iter().find_map(|ending| word.strip_suffix(ending));
        let name = stem.unwrap_or(word).replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-").to_lowercase();
        if name.contains(|c: char| c.is_ascii_alphanumeric()) { name } else { "module".to_owned() }
    }
}

/// The named model of the module whose folder, or saved interface, is at `path`.
pub fn bind(module: &ModuleSource, given_name: Option<&str>, path: &Path) -> Result<Bindings, Error> {
    let interface = if path.is_dir() { Interface::read(path)? } else { Interface::load(path)? };
    let own_name = given_name.map_or_else(|| module.default_name(), str::to_owned);
    let mut model = lower::lower(module, own_name, interface).map_err(|message| Error::in_file(path, message))?;
    let merged = merge(&mut model, Some(false));
    Ok(name(model.origin, merged))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_is_named_after_its_source() {
        for (source, version, name) in [
            ("./modules/Net work/", None, "net-work"),
            ("../", None, "module"),
            ("acme/vpc/aws", Some("1.0.0"), "vpc"),
            ("example.com/acme/iam/aws//modules/role", Some("1.0.0"), "role"),
            ("git::https://example.com/net.git?ref=release/2", None, "net"),
            ("git@example.com:net.git", None, "net"),
        ] {
            assert_eq!(ModuleSource::new(source, version.map(str::to_owned)).default_name(), name);
        }
    }
}
