use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, path};

use crate::{Error, Folder, Result};

/// An installed `terraform` or `tofu`, and the environment to run it in.
#[derive(Clone)]
pub struct Engine {
    program: PathBuf,
    inherits_env: bool,
    env: BTreeMap<OsString, OsString>,
}

impl Engine {
    /// The program that `TERRABIND_ENGINE` names; otherwise `terraform`, then `tofu`, from `PATH`.
    pub fn find() -> Result<Self> {
        match env::var_os("TERRABIND_ENGINE").filter(|named| !named.is_empty()) {
            Some(named) => Self::new(named),
            None => Self::new("terraform").or_else(|_| Self::new("tofu")).map_err(|_| Error::NotInstalled),
        }
    }

    /// The program at this path, or of this name in `PATH`.
    pub fn new(program: impl AsRef<OsStr>) -> Result<Self> {
        let named = program.as_ref();
        // Absolute, because the engine is started in another folder.
        let found = which::which(named).ok().and_then(|found| path::absolute(found).ok());
        let program = found.ok_or_else(|| Error::NotFound { program: named.into() })?;
        Ok(Self { program, inherits_env: true, env: BTreeMap::new() })
    }

    /// Sets an environment variable for every run.
    #[must_use]
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }

    /// Hides this process's environment from the engine, which then sees only what [`env`](Self::env) sets.
    #[must_use]
    pub fn isolated(mut self) -> Self {
        self.inherits_env = false;
        self
    }

    /// The absolute path of the program.
    pub fn program(&self) -> &Path {
        &self.program
    }

    /// This engine, at work on the configuration in `path`.
    pub fn in_folder(&self, path: impl Into<PathBuf>) -> Folder {
        Folder::new(self.clone(), path.into())
    }

    /// A variable of the engine's environment. To the engine, an empty one is not set.
    pub(crate) fn var(&self, name: &str) -> Option<OsString> {
        let inherited = || env::var_os(name).filter(|_| self.inherits_env);
        self.env.get(OsStr::new(name)).cloned().or_else(inherited).filter(|value| !value.is_empty())
    }

    pub(crate) fn vars(&self) -> BTreeMap<OsString, OsString> {
        env::vars_os().filter(|_| self.inherits_env).chain(self.env.clone()).collect()
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        if !self.inherits_env {
            command.env_clear();
        }
        command.envs(&self.env);
        command
    }
}

/// Leaves out the variables' values, which are often credentials.
impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("program", &self.program).field("env", &self.env.keys()).finish_non_exhaustive()
    }
}
