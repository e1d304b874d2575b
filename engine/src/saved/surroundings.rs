//! The files that a plan counts on and does not hold: those that planning wrote, and those that were there before.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use walkdir::WalkDir;

use super::copy;
use crate::arguments::Arguments;
use crate::configuration::{self, VARIABLE_SUFFIXES};
use crate::files::{self, CACHE, children, digest, file_digest, has_suffix, resolved};
use crate::guard::LEDGER;
use crate::init::LOCK_FILE;
use crate::stack::Stack;
use crate::{Deployment, Error, MANIFEST, Result};

/// Where synthesis copies assets, each into a folder that is named after its content.
const ASSETS: &str = "terrabind-assets";

/// Where it lists the files that it copied.
const COPIES: &str = "terrabind-copies.json";

/// Paths start from the stack's folder.
#[derive(Serialize, Deserialize)]
pub struct Surroundings {
    /// The copy of each is named by its number.
    written: Vec<Written>,
    /// The digests of the stack's other files, such as the scripts that `copy_files` brought.
    found: BTreeMap<PathBuf, String>,
    /// What synthesis had copied, since a file that is gone or new has no digest to compare.
    #[serde(default)]
    copies: BTreeSet<PathBuf>,
    assets: Vec<PathBuf>,
    /// A digest of the configuration, of which the plan has its own copy.
    configuration: String,
}

#[derive(Serialize, Deserialize)]
struct Written {
    path: PathBuf,
    digest: String,
    /// On Unix. It is kept here since the copy is private, and since CI systems drop modes on the way.
    mode: Option<u32>,
}

/// The length of each file, and when it was modified.
type Stamps = BTreeMap<PathBuf, (u64, Option<SystemTime>)>;

/// The stack's folder and those of its modules, while it is planned.
pub struct Watch<'a> {
    stack: &'a Stack,
    /// Where the copies go.
    own: &'a Path,
    /// Folders that belong to others.
    foreign: Vec<PathBuf>,
    before: Stamps,
    /// By the clock of the file system.
    began: SystemTime,
}

impl<'a> Watch<'a> {
    pub fn begin(deployment: &Deployment, stack: &'a Stack, saved: &Path, own: &'a Path) -> Result<Self> {
        let folders = deployment.stacks.iter().map(|stack| stack.folder.path()).chain([&deployment.root, saved]);
        let foreign = folders.map(resolved).chain([stack.folder.data_folder()]).collect();
        let began = fs::metadata(own).and_then(|it| it.modified()).map_err(Error::file(own))?;
        let mut watch = Self { stack, own, foreign, before: Stamps::new(), began };
        watch.before = watch.all_stamps();
        Ok(watch)
    }

    pub fn end(self, arguments: &Arguments, plan: &Path) -> Result<Surroundings> {
        let base = self.stack.folder.path();
        let changed = self.all_stamps().into_iter().filter(|(path, stamp)| self.before.get(path) != Some(stamp));
        let mut paths = BTreeSet::from_iter(changed.map(|(path, _)| path));
        paths.extend(self.named_by_data_sources(arguments, plan));
        paths.retain(|path| !is_state(&base.join(path)));

        let digest_of = |path: &Path| file_digest(path).map_err(Error::file(path));
        let mut written = Vec::new();
        for (number, path) in paths.iter().enumerate() {
            let (file, kept) = (base.join(path), self.own.join(number.to_string()));
            copy(&file, &kept)?;
            written.push(Written { path: path.clone(), digest: digest_of(&kept)?, mode: mode(&file) });
        }
        let others =
            self.stamps(Path::new("")).into_keys().filter(|it| !paths.contains(it) && !is_state(&base.join(it)));
        let found = others.filter_map(|path| Some((path.clone(), file_digest(&base.join(path)).ok()?))).collect();
        let assets =
            children(&base.join(ASSETS)).into_iter().filter_map(|it| Some(it.strip_prefix(base).ok()?.to_owned()));
        let (copies, configuration) = (copies(base), configuration_digest(self.stack));
        Ok(Surroundings { written, found, copies, assets: assets.collect(), configuration })
    }

    fn all_stamps(&self) -> Stamps {
        let folders = self.stack.folder.module_folders().into_iter().chain([PathBuf::new()]);
        folders.flat_map(|folder| self.stamps(&folder)).collect()
    }

    fn stamps(&self, folder: &Path) -> Stamps {
        let root = resolved(&self.stack.folder.path().join(folder));
        let counts = |entry: &walkdir::DirEntry| {
            let (path, name) = (entry.path(), entry.file_name());
            let is_foreign = [".git", ".terraform", ASSETS, COPIES, MANIFEST, LOCK_FILE, LEDGER].iter().any(|it| name == *it)
                || name.to_string_lossy().starts_with(CACHE)
                || self.foreign.iter().any(|foreign| foreign == path)
                || name.to_string_lossy().contains(".tfstate")
                || is_in_plan(path)
                // Such as cargo's `target`, in a module that is the project's root.
                || (entry.file_type().is_dir() && path.join("CACHEDIR.TAG").exists());
            entry.depth() == 0 || !is_foreign
        };
        let files =
            WalkDir::new(&root).into_iter().filter_entry(counts).flatten().filter(|it| it.file_type().is_file());
        let stamp = |file: walkdir::DirEntry| {
            let metadata = file.metadata().ok()?;
            Some((folder.join(file.path().strip_prefix(&root).ok()?), (metadata.len(), metadata.modified().ok())))
        };
        files.filter_map(stamp).collect()
    }

    /// The files, wherever they are, that were written since planning began and that a data source names.
    fn named_by_data_sources(&self, arguments: &Arguments, plan: &Path) -> Vec<PathBuf> {
        let may_have_one = |it: &String| {
            it.starts_with("module.") || (it.starts_with("data.") && !it.starts_with("data.terraform_remote_state."))
        };
        let folder = &self.stack.folder;
        // A backend may not let this user see the plan. What was written nearby is still found.
        let shown =
            self.stack.addresses().iter().any(may_have_one).then(|| folder.query("show", arguments, Some(plan)).ok());
        let shown: Value = shown.flatten().and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();

        let (mut modules, mut values) = (vec![&shown["prior_state"]["values"]["root_module"]], Vec::new());
        while let Some(module) = modules.pop() {
            let items = |key| module[key].as_array().into_iter().flatten();
            modules.extend(items("child_modules"));
            values.extend(items("resources").filter(|it| it["mode"] == "data").map(|it| &it["values"]));
        }
        let is_new = |file: fs::Metadata| file.is_file() && file.modified().is_ok_and(|time| time > self.began);
        let mut paths = Vec::new();
        while let Some(value) = values.pop() {
            match value {
                Value::Array(items) => values.extend(items),
                Value::Object(members) => values.extend(members.values()),
                Value::String(text) if fs::metadata(folder.path().join(text)).is_ok_and(is_new) => {
                    paths.push(Path::new(text).strip_prefix(".").unwrap_or(Path::new(text)).to_owned());
                }
                _ => {}
            }
        }
        paths
    }
}

impl Surroundings {
    pub fn check_whole(&self, own: &Path) -> Result<()> {
        self.written.iter().enumerate().try_for_each(|(number, Written { path, digest, .. })| {
            let kept = own.join(number.to_string());
            match file_digest(&kept).map_err(Error::file(&kept))? == *digest {
                true => Ok(()),
                false => Err(Error::file(&kept)(format!("it is not the copy that was saved of {}", path.display()))),
            }
        })
    }

    /// Tells whether the configuration is still what was planned.
    pub fn restore(&self, stack: &Stack, own: &Path) -> Result<bool> {
        let base = stack.folder.path();
        // One that is missing may be a resource's own, which a fresh checkout lacks.
        let changed =
            self.found.iter().find(|(path, then)| file_digest(&base.join(path)).is_ok_and(|now| now != **then));
        let copies = copies(base);
        let lost_asset = self.assets.iter().find(|path| !base.join(path).exists());
        if let Some(path) =
            changed.map(|(path, _)| path).or(self.copies.symmetric_difference(&copies).next()).or(lost_asset)
        {
            let reason = format!("{} has changed after it was made", base.join(path).display());
            return Err(Error::OutdatedPlan { stack: stack.name.clone(), reason });
        }
        for (number, Written { path, digest, mode }) in self.written.iter().enumerate() {
            let file = base.join(path);
            if file_digest(&file).ok().as_ref() != Some(digest) && !is_state(&file) {
                copy(&own.join(number.to_string()), &file)?;
                set_mode(&file, *mode).map_err(Error::file(&file))?;
            }
        }
        Ok(configuration_digest(stack) == self.configuration)
    }
}

/// Whether a plan holds what this file says.
fn is_in_plan(file: &Path) -> bool {
    has_suffix(file, &configuration::SUFFIXES) || has_suffix(file, &VARIABLE_SUFFIXES)
}

/// The files that synthesis copied into `folder`, and that a plan does not hold.
fn copies(folder: &Path) -> BTreeSet<PathBuf> {
    #[derive(Deserialize)]
    struct Record {
        files: BTreeMap<PathBuf, String>,
    }

    let listed = files::load::<Record>(&folder.join(COPIES)).into_iter().flat_map(|record| record.files.into_keys());
    listed.filter(|file| !is_in_plan(file)).collect()
}

fn configuration_digest(stack: &Stack) -> String {
    digest(String::from_iter(configuration::files(stack.folder.path()).map(|(_, text)| text)))
}

/// A local backend may keep it under any name, and an old copy must never take its place.
fn is_state(file: &Path) -> bool {
    let mut start = Vec::new();
    _ = File::open(file).and_then(|file| file.take(512).read_to_end(&mut start));
    start.starts_with(b"{") && String::from_utf8_lossy(&start).contains("\"lineage\"")
}

#[cfg(unix)]
fn mode(file: &Path) -> Option<u32> {
    Some(std::os::unix::fs::PermissionsExt::mode(&fs::metadata(file).ok()?.permissions()) & 0o777)
}

#[cfg(unix)]
fn set_mode(file: &Path, mode: Option<u32>) -> std::io::Result<()> {
    mode.map_or(Ok(()), |mode| fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(mode)))
}

#[cfg(not(unix))]
fn mode(_: &Path) -> Option<u32> {
    None
}

#[cfg(not(unix))]
fn set_mode(_: &Path, _: Option<u32>) -> std::io::Result<()> {
    Ok(())
}
