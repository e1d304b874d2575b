//! Files that go beside the synthesized configuration.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::Format;
use super::files::{Failure, blame, replace};
use super::layout::{STATE, WORKSPACES};
use super::manifest::{MANIFEST, Placed, ROOT};
use super::paths::physical;
use crate::stack::ASSETS_FOLDER;
use crate::{Stack, synth};

impl Stack {
    /// Has [`synth`](Self::synth) copy all that is in `folder` beside the output, where the engine looks for templates,
    /// scripts and `.tfvars` files. Links are followed, and no earlier copy is removed.
    ///
    /// Synthesis refuses a file that would take the place of state, of `.terraform` or its lock file, or of the output.
    ///
    /// ```
    /// # let root = tempfile::tempdir()?;
    /// # let (files, out) = (root.path().join("files"), root.path().join("terraform.out"));
    /// # std::fs::create_dir_all(files.join("scripts"))?;
    /// std::fs::write(files.join("scripts/boot.sh"), "true")?;
    ///
    /// let mut stack = terrabind::Stack::new("example");
    /// stack.copy_files(&files);
    /// stack.synth(&out)?;
    /// assert_eq!(std::fs::read_to_string(out.join("scripts/boot.sh"))?, "true");
    /// # terrabind::Result::Ok(())
    /// ```
    pub fn copy_files(&mut self, folder: impl AsRef<Path>) {
        self.copied_folders.push(folder.as_ref().to_owned());
    }
}

/// By destination, the files and folders to copy. All are looked at before the first is copied.
#[derive(Default)]
pub struct Copies(BTreeMap<PathBuf, PathBuf>);

impl Copies {
    pub fn of(root: &Path, stacks: &[Placed]) -> Result<Self, Failure> {
        let mut copies = Self::default();
        for Placed { stack, folder, .. } in stacks.iter().filter(|placed| !placed.stack.copied_folders.is_empty()) {
            let to = root.join(folder);
            let others =
                stacks.iter().filter(|other| ![*folder, ROOT].contains(&other.folder)).map(|it| root.join(it.folder));
            let kept = own_paths(stack).into_iter().map(|path| to.join(path)).chain(others);
            let kept = kept.map(|path| comparable(&path)).collect::<Result<Vec<_>, _>>()?;
            for from in &stack.copied_folders {
                if comparable(&to)?.starts_with(comparable(from)?) {
                    return Err(Failure(
                        from.clone(),
                        io::Error::other("a copied folder cannot hold the output folder"),
                    ));
                }
                copies.add(from, &to, &kept)?;
            }
        }
        Ok(copies)
    }

    fn add(&mut self, from: &Path, to: &Path, kept: &[PathBuf]) -> Result<(), Failure> {
        for entry in fs::read_dir(from).map_err(blame(from))? {
            let name = entry.map_err(blame(from))?.file_name();
            let (from, to) = (from.join(&name), to.join(&name));
            let (kind, place) = (fs::metadata(&from).map_err(blame(&from))?, comparable(&to)?);
            let refusal = if kept.iter().any(|kept| place.starts_with(kept)) {
                "its copy would take the place of state, or of a file of the engine's or terrabind's; move it away"
            } else if !kind.is_dir() && !kind.is_file() {
                "this is no file or folder"
            } else if to.exists() && to.is_dir() != kind.is_dir() {
                "of this and its earlier copy, one is a folder and one a file; remove the copy"
            } else if self.0.get(&to).is_some_and(|other| other.is_dir() != kind.is_dir()) {
                "another copied folder has this name too, once for a folder and once for a file; rename one"
            } else {
                self.0.insert(to.clone(), from.clone());
                if kind.is_dir() {
                    self.add(&from, &to, kept)?;
                }
                continue;
            };
            return Err(Failure(from, io::Error::other(refusal)));
        }
        Ok(())
    }

    pub fn apply(self) -> Result<(), Failure> {
        let content = |file: &Path| Some((fs::metadata(file).ok()?.permissions(), fs::read(file).ok()?));
        self.0.iter().try_for_each(|(to, from)| {
            match from.is_dir() {
                true => fs::create_dir_all(to),
                false if content(to).is_some_and(|copy| Some(copy) == content(from)) => Ok(()),
                false => replace(to, |staged| fs::copy(from, staged).map(drop)),
            }
            .map_err(blame(from))
        })
    }
}

/// What the engine and terrabind keep for a stack, from its folder.
fn own_paths(stack: &Stack) -> Vec<PathBuf> {
    let local = synth::settings(stack).get("backend").and_then(|backend| backend.part_named("local"));
    let setting = |name| Some(local.as_ref()?.part_named(name)?.as_text()?.to_owned());
    let states = [STATE.to_owned()].into_iter().chain(setting("path")).flat_map(|it| [format!("{it}.backup"), it]);
    let fixed = [WORKSPACES, ".terraform", ".terraform.lock.hcl", MANIFEST, ASSETS_FOLDER].into_iter();
    // OpenTofu would read these in place of the output.
    let fixed = fixed.chain(["main.tofu", "main.tofu.json"]);
    let fixed = fixed.chain(Format::ALL.into_iter().flat_map(Format::file_names)).map(str::to_owned);
    fixed.chain(states).chain(setting("workspace_dir")).map(PathBuf::from).collect()
}

/// The same for any two paths of one file, also where the system ignores case.
fn comparable(path: &Path) -> Result<PathBuf, Failure> {
    Ok(physical(path).map_err(blame(path))?.to_string_lossy().to_lowercase().into())
}
