//! The versions that the engine selected for a configuration.

use std::path::Path;

use crate::hcl::files::{self, Syntax};
use crate::hcl::tree::Block;
use crate::model::address::Address;
use crate::support::error::Error;

#[derive(Default)]
pub struct LockFile(Vec<(Address, String)>);

impl LockFile {
    pub const NAME: &str = ".terraform.lock.hcl";

    /// It is empty if the folder has none.
    pub fn in_folder(folder: &Path) -> Result<Self, Error> {
        let path = &folder.join(Self::NAME);
        if !path.exists() {
            return Ok(Self::default());
        }
        let mut lock = files::read(path, Syntax::Native).map_err(Error::noted)?.body;
        let entry = |block: Block| {
            Some((Address::parse(block.labels.first()?)?, block.body.get("version")?.text()?.to_owned()))
        };
        Ok(Self(lock.take_blocks("provider").into_iter().filter_map(entry).collect()))
    }

    pub fn is_opentofus(&self) -> bool {
        self.0.iter().any(|(address, _)| address.host.as_deref() == Some("registry.opentofu.org"))
    }

    pub fn entries(&self) -> &[(Address, String)] {
        &self.0
    }

    pub fn version(&self, provider: &Address) -> Option<&str> {
        let wanted = provider.to_string();
        self.0.iter().find(|(address, _)| address.answers_to(&wanted)).map(|(_, version)| version.as_str())
    }
}
