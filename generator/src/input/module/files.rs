//! Which of a folder's files make up a module, and how their declarations combine.

use std::path::Path;

use super::contents::{Block, Contents};
use super::interface::Interface;
use super::{hcl, json, lower};
use crate::hcl::tf_file::TfFile;
use crate::support::error::Error;
use crate::support::paths::list;
use crate::support::text::read_text;

impl Interface {
    /// Reads the module in `folder`.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let mut interface = Self::default();
        for (name, file) in configuration_files(folder, &list(folder)?)? {
            let path = folder.join(name);
            let text = read_text(&path)?.replace("\r\n", "\n");
            let contents = if file.is_json { json::read(&text) } else { hcl::read(&text) };
            let absorbed = contents.and_then(|contents| interface.absorb(contents, file.is_override()));
            absorbed.map_err(|message| Error::in_file(&path, message))?;
        }
        Ok(interface)
    }

    fn absorb(&mut self, contents: Contents, is_override: bool) -> Result<(), String> {
        self.provider_aliases.extend(contents.provider_aliases);
        for Block { keyword, name, line, declaration } in contents.blocks {
            let line = line.map(|line| format!("line {line}: ")).unwrap_or_default();
            let place = format!("{line}{keyword} {name:?}");
            // Checked here, where the file and the line are known.
            lower::check(&declaration).map_err(|problem| format!("{place}: {problem}"))?;
            let declarations = if keyword == "variable" { &mut self.variables } else { &mut self.outputs };
            let declaration = match (declarations.remove(&name), is_override) {
                (None, false) => declaration,
                (Some(original), true) => original.overridden_by(declaration),
                (Some(_), false) => return Err(format!("{place} is declared twice. Remove one of the two.")),
                (None, true) => return Err(format!("{place} overrides nothing. Declare it in an ordinary file.")),
            };
            declarations.insert(name, declaration);
        }
        Ok(())
    }
}

/// In the engines' order: by name, with override files last.
///
/// OpenTofu reads `x.tofu` in place of `x.tf`. The `.tf` is taken here, as the one that is written for any engine.
fn configuration_files<'a>(folder: &Path, names: &'a [String]) -> Result<Vec<(&'a String, TfFile<'a>)>, Error> {
    let mut files: Vec<_> = names.iter().filter_map(|name| Some((name, TfFile::named(name)?))).collect();
    files.retain(|(name, file)| {
        !(folder.join(name).is_dir() || file.is_tofu && names.contains(&file.name_for_terraform()))
    });
    files.sort_by_key(|(_, file)| file.is_override());
    if files.is_empty() {
        return Err(Error::in_file(folder, "there is no .tf or .tf.json file here. Give the module's own folder."));
    }
    Ok(files)
}
