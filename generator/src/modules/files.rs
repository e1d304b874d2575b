//! Which of a folder's files make up a module, and how their declarations combine.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::interface::{Declaration, Interface};
use super::{hcl, json, lower};
use crate::error::Error;
use crate::text::read_text;

/// What one file adds to the interface.
#[derive(Default)]
pub struct Contents {
    pub blocks: Vec<Block>,
    pub provider_aliases: Vec<String>,
}

pub struct Block {
    /// `variable` or `output`.
    pub keyword: &'static str,
    pub name: String,
    pub line: Option<usize>,
    pub declaration: Declaration,
}

pub const KEYWORDS: [&str; 2] = ["variable", "output"];

impl Interface {
    /// Reads the module in `folder`.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let mut interface = Self::default();
        for (is_override, name) in configuration_files(folder)? {
            let path = folder.join(&name);
            let text = read_text(&path)?.replace("\r\n", "\n");
            let contents = if name.ends_with(".json") { json::read(&text) } else { hcl::read(&text) };
            let absorbed = contents.and_then(|contents| interface.absorb(contents, is_override));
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
fn configuration_files(folder: &Path) -> Result<BTreeSet<(bool, String)>, Error> {
    let mut files = BTreeSet::new();
    for entry in fs::read_dir(folder).map_err(Error::io("list", folder))? {
        let name = entry.map_err(Error::io("list", folder))?.file_name().to_string_lossy().into_owned();
        let (native, suffix) = name.strip_suffix(".json").map_or((name.as_str(), ""), |native| (native, ".json"));
        let stem = match native.rsplit_once('.') {
            Some((stem, "tf")) => stem,
            Some((stem, "tofu")) if !folder.join(format!("{stem}.tf{suffix}")).exists() => stem,
            _ => continue,
        };
        if !name.starts_with('.') && !folder.join(&name).is_dir() {
            files.insert((stem == "override" || stem.ends_with("_override"), name));
        }
    }
    if files.is_empty() {
        return Err(Error::in_file(folder, "there is no .tf or .tf.json file here. Give the module's own folder."));
    }
    Ok(files)
}
