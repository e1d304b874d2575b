//! What several commands look for around them.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use clap::{Args, ValueHint};
use terrabind_engine::Engine;
use terrabind_generator::{CONFIG_FILE, Error, Project};

use super::generate::{bad_usage, find_config};

#[derive(Args)]
pub struct EngineChoice {
    /// The program to run [default: $TERRABIND_ENGINE, else terraform or tofu from PATH]
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    engine: Option<OsString>,
}

impl EngineChoice {
    pub fn named(&self) -> Result<Option<Engine>, Error> {
        Ok(self.engine.as_ref().map(Engine::new).transpose()?)
    }
}

pub fn current_project() -> Project {
    match find_config().as_deref().and_then(Path::parent) {
        Some(folder) => Project::open(folder),
        None => bad_usage(&format!("there is no {CONFIG_FILE} here or above. `terrabind init` makes a project.")),
    }
}

/// A reader that has seen enough, such as `head`, is no error.
pub fn print(text: impl AsRef<[u8]>) -> Result<(), Error> {
    match io::stdout().write_all(text.as_ref()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Io { action: "write to", path: "standard output".into(), cause })
        }
        _ => Ok(()),
    }
}
