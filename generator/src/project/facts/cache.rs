//! The facts that this user has learnt before, in any project. It only saves time, so no failure here is an error.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use etcetera::BaseStrategy;

use crate::input::facts::Facts;
use crate::input::facts::learn::METHOD;
use crate::model::address::Address;
use crate::project::fetch::Fetched;
use crate::support::digest::digest;

pub struct Cache<'a> {
    address: &'a Address,
    version: Option<&'a str>,
    path: Option<PathBuf>,
}

impl<'a> Cache<'a> {
    pub fn of(address: &'a Address, fetched: &'a Fetched) -> Self {
        let folder = std::env::var_os("TERRABIND_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let folder = folder.or_else(|| Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("terrabind")));
        // A provider that somebody is working on keeps its version, but hardly its schema.
        let (engine, version) = (fetched.engine.program().file_name(), fetched.version.as_deref());
        let key = format!("{METHOD} {address} {version:?} {engine:?} {}\n", fetched.engine_version);
        let name = digest([&key, &fetched.schema]);
        let path = folder.filter(|_| version.is_some()).map(|folder| folder.join(format!("facts/{name}.json")));
        Self { address, version, path }
    }

    pub fn read(&self) -> Option<Facts> {
        Facts::read(self.path.as_ref()?, self.address, self.version, "").ok()
    }

    /// A type that `timed_out` may have met only a busy machine, and is tried again next time.
    pub fn write(&self, facts: &Facts, timed_out: bool) {
        let mut kept = facts.clone();
        kept.unanswered.retain(|_| !timed_out);
        let Some((path, folder)) = self.path.as_ref().and_then(|path| Some((path, path.parent()?))) else { return };
        _ = fs::create_dir_all(folder).and_then(|()| {
            let mut staged = tempfile::NamedTempFile::new_in(folder)?;
            staged.write_all(kept.to_json().as_bytes())?;
            staged.persist(path).map_err(|error| error.error)
        });
    }
}
