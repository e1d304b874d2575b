//! What an expression finds outside the configuration: paths, files and the workspace.

use std::path::{Path, PathBuf};

use terrabind_hcl::value::{Part, Type, Unknown, Value};

use super::Given;
use crate::written::Written;

pub struct Surroundings {
    /// Each file or folder that is copied beside the configuration: the path of the copy, and that of the original.
    copies: Vec<(String, PathBuf)>,
    workspace: Value,
}

impl Surroundings {
    pub fn new(written: &Written, given: &Given) -> Self {
        let copies =
            written.copies().into_iter().map(|(copy, original)| (copy, original.canonicalize().unwrap_or(original)));
        Self { copies: copies.collect(), workspace: given.workspace.as_deref().map_or_else(some_text, Value::text) }
    }

    /// The folders whose files lie beside the configuration.
    pub fn copied_folders(&self) -> impl Iterator<Item = &Path> {
        self.copies.iter().filter(|(copy, _)| copy.is_empty()).map(|(_, folder)| folder.as_path())
    }

    /// The value of `path.…` or `terraform.…` in the module in `folder`, or in the root module.
    pub fn named(&self, address: &str, folder: Option<&Path>) -> Option<Value> {
        Some(match (address, folder) {
            ("path.root", _) | ("path.module", None) => Value::text("."),
            ("path.module", Some(folder)) => match self.copied_folders().find_map(|it| folder.strip_prefix(it).ok()) {
                Some(copy) if !copy.as_os_str().is_empty() => Value::text(&copy.to_string_lossy().replace('\\', "/")),
                // The path's text depends on where the output folder is, but the folder that it names does not.
                _ => Unknown::partly(Type::String, Part::Path(folder.to_string_lossy().into_owned())).into(),
            },
            ("path.cwd", _) => some_text(),
            ("terraform.workspace" | "tofu.workspace", _) => self.workspace.clone(),
            _ => return None,
        })
    }

    /// The original of the copied file that the engine finds at `relative`. `None` for any other path, which may or may
    /// not exist in the output folder.
    pub fn locate(&self, relative: &str) -> Option<PathBuf> {
        let original = |(copy, original): &(String, PathBuf)| match Path::new(relative).strip_prefix(copy).ok()? {
            within if within.as_os_str().is_empty() => Some(original.clone()),
            within => Some(original.join(within)),
        };
        let mut found = self.copies.iter().filter_map(original).filter(|path| path.exists());
        let is_inside = relative != "." && !relative.starts_with("..");
        found.next().filter(|_| is_inside && found.next().is_none())
    }
}

fn some_text() -> Value {
    Unknown::partly(Type::String, Part::Nothing).into()
}
