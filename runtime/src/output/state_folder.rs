//! The folder beside a project's output that holds what cannot be made again: each stack's local state.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::{Value, json};
use terrabind_untyped::StackData;
use terrabind_untyped::print::HEADER;

use super::files::{Failure, blame, configuration, replace};
use crate::paths::{physical, relative};
use crate::storage::Storage;

/// The names of the file that points the engine at the state folder. The first is for a stack without a backend, and
/// the second for a stack with a `Local` backend.
pub const BACKEND_FILES: [&str; 2] = ["terrabind-backend.tf.json", "terrabind-backend_override.tf.json"];

const DEFAULT_PATHS: LocalPaths<&str> = LocalPaths { state: "terraform.tfstate", workspaces: "terraform.tfstate.d" };

/// Where a local backend keeps the state of the default workspace, and the folder with those of the others.
#[derive(Clone, PartialEq, Eq)]
pub struct LocalPaths<Path = PathBuf> {
    pub state: Path,
    pub workspaces: Path,
}

impl LocalPaths {
    /// The default paths of an engine that runs in `folder` without a backend.
    pub fn default_in(folder: &Path) -> Self {
        Self { state: folder.join(DEFAULT_PATHS.state), workspaces: folder.join(DEFAULT_PATHS.workspaces) }
    }

    /// The paths that the stack declares, for an engine that runs in `folder`. `None` unless the backend is local and
    /// its paths are known without the engine.
    pub fn declared(stack: &StackData, folder: &Path) -> Option<Self> {
        let storage = Storage::of(stack);
        if storage.kind != "local" || copies_a_backend(stack) {
            return None;
        }
        let path = |setting, default: &str| match storage.get(setting) {
            Some(_) => physical(&folder.join(storage.text(setting)?)).ok(),
            None => Some(folder.join(default)),
        };
        Some(Self {
            state: path("path", DEFAULT_PATHS.state)?,
            workspaces: path("workspace_dir", DEFAULT_PATHS.workspaces)?,
        })
    }

    pub fn file(&self, workspace: &str) -> PathBuf {
        if workspace == "default" {
            self.state.clone()
        } else {
            self.workspaces.join(workspace).join(DEFAULT_PATHS.state)
        }
    }

    /// These paths as the settings of a local backend, for an engine that runs in `folder`.
    pub fn settings(&self, folder: &Path) -> Value {
        json!({ "path": relative(folder, &self.state), "workspace_dir": relative(folder, &self.workspaces) })
    }
}

/// The file in which the engine keeps the previous version of `state`.
pub fn backup_of(state: &Path) -> PathBuf {
    let mut backup = state.as_os_str().to_owned();
    backup.push(".backup");
    backup.into()
}

/// Whether a copied file seems to declare a backend. The runtime cannot parse HCL, so this only matches text. If the
/// answer is wrong, the command stops the run.
fn copies_a_backend(stack: &StackData) -> bool {
    let files = stack.copied_folders.iter().flat_map(|folder| configuration(folder));
    files.flat_map(fs::read_to_string).any(|text| {
        let opens_one = |line: &str| line.starts_with("backend \"") || line.starts_with("cloud {");
        let is_in_json =
            text.contains("\"terraform\":") && (text.contains("\"backend\":") || text.contains("\"cloud\":"));
        is_in_json || text.lines().map(str::trim_start).any(opens_one)
    })
}

/// An output folder and its state folder. Both paths are absolute and free of symbolic links.
pub struct StateFolder {
    output: PathBuf,
    path: PathBuf,
}

impl StateFolder {
    /// The state folder of `output`. `None` for an output outside any cargo package or within cargo's `target`: such an
    /// output keeps its state inside itself.
    pub fn of(output: &Path) -> Result<Option<Self>, Failure> {
        let mut around = output.ancestors().take_while(|folder| !folder.join("CACHEDIR.TAG").exists());
        if around.find(|folder| folder.join("Cargo.toml").is_file()).is_none_or(|package| package == output) {
            return Ok(None);
        }
        let name = match &*output.file_name().unwrap_or_default().to_string_lossy() {
            "terraform.out" => "terraform.state".to_owned(),
            // `terraform.state` is already taken by `terraform.out`.
            "terraform" => "terraform.state.state".to_owned(),
            name if name.ends_with(".state") => {
                let refusal = "a name that ends in .state is for local state; choose another output folder";
                return Err(Failure(output.to_owned(), io::Error::other(refusal)));
            }
            name => format!("{name}.state"),
        };
        Ok(Some(Self { output: output.to_owned(), path: output.with_file_name(name) }))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder of one stack. A lone stack's name may be any text, so it is percent-encoded.
    pub fn of_stack(&self, name: &str) -> PathBuf {
        let mut encoded = String::from(if name.is_empty() { "%" } else { "" });
        for byte in name.bytes() {
            match byte.is_ascii_alphanumeric() || b"_-".contains(&byte) {
                true => encoded.push(byte.into()),
                false => _ = write!(encoded, "%{byte:02X}"),
            }
        }
        self.path.join(encoded)
    }

    /// Maps each of `paths` that lies in the output to the state folder of the stack `name`, which runs in `folder`.
    pub fn relocated(&self, paths: &LocalPaths, name: &str, folder: &Path) -> LocalPaths {
        let relocated = |path: &PathBuf| match path.starts_with(&self.output) {
            true => self.of_stack(name).join(relative(folder, path).replace("../", "%2E%2E/").trim_start_matches("./")),
            false => path.clone(),
        };
        LocalPaths { state: relocated(&paths.state), workspaces: relocated(&paths.workspaces) }
    }

    /// Makes the folder, which only this user can open and which git ignores.
    pub fn create(&self) -> Result<(), Failure> {
        let ignore = self.path.join(".gitignore");
        if ignore.exists() {
            return Ok(());
        }
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.path).map_err(blame(&self.path))?;
        replace(&ignore, |staged| fs::write(staged, "*\n")).map_err(blame(&ignore))
    }
}

pub fn backend_file_name(stack: &StackData) -> &'static str {
    BACKEND_FILES[usize::from(Storage::of(stack).is_declared)]
}

/// The text of the file that has the engine in `folder` keep a state at `paths`.
pub fn backend_file(paths: &LocalPaths, folder: &Path) -> String {
    let backend = json!({ "//": HEADER, "terraform": { "backend": { "local": paths.settings(folder) } } });
    format!("{backend:#}\n")
}
