//! The versions that the engine selected for a configuration.

use std::path::Path;

use hcl_edit::structure::Block;

use crate::model::address::Address;
use crate::support::error::Error;
use crate::support::text::read_text;

#[derive(Default)]
pub struct LockFile(Vec<(Address, String)>);

impl LockFile {
    pub const NAME: &str = ".terraform.lock.hcl";

    pub fn read(path: &Path) -> Result<Self, Error> {
        let lock = hcl_edit::parser::parse_body(&read_text(path)?).map_err(|error| Error::in_file(path, error))?;
        let entry = |block: &Block| {
            let version = block.body.get_attribute("version")?.value.as_str()?;
            Some((Address::parse(block.labels.first()?)?, version.to_owned()))
        };
        Ok(Self(lock.get_blocks("provider").filter_map(entry).collect()))
    }

    pub fn version(&self, provider: &Address) -> Option<&str> {
        let wanted = provider.to_string();
        self.0.iter().find(|(address, _)| address.answers_to(&wanted)).map(|(_, version)| version.as_str())
    }
}
