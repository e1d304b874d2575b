//! The `.gitignore` of a crate that git does not hold. It also says which inputs the crate was made from.

use std::fs;

use crate::generate::emit::{GeneratedFile, MARKER, Package};
use crate::generate::job::{Job, SchemaSource};
use crate::support::digest::digest;
use crate::support::error::Error;

pub const FILE: &str = ".gitignore";

impl Job {
    /// Whether the output was generated from these very inputs. It parses nothing.
    pub(crate) fn is_stamped(&self) -> bool {
        let stamp = Package::new(self).and_then(|package| self.stamp(&package));
        let saved = fs::read_to_string(self.out.join(FILE));
        // A module's folder is not in the stamp, and is quick to read.
        let has_folder = matches!(&self.schema, SchemaSource::File(path) if path.is_dir());
        !has_folder && stamp.is_ok_and(|stamp| saved.is_ok_and(|saved| saved == stamp.text))
    }

    pub(super) fn stamp(&self, package: &Package) -> Result<GeneratedFile, Error> {
        let is_all_optional = self.documents.as_ref().map(|documents| documents.is_all_optional);
        let settings =
            (package, &self.provider, &self.module, &self.include, &self.exclude, self.features, is_all_optional);
        let settings = (settings, self.output_schemas.is_some());
        let mut inputs = vec![format!("{} {settings:?}", env!("CARGO_PKG_VERSION")).into_bytes()];
        for path in self.stored_files().filter(|path| !path.is_dir()) {
            inputs.push(fs::read(path).map_err(Error::io("read", path))?);
        }
        let digest = digest(inputs);
        Ok(GeneratedFile { path: FILE.into(), text: format!("# {MARKER}, from the inputs {digest}.\n*\n") })
    }
}
