//! What several commands look for around them.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use clap::{Args, ValueHint};
use terrabind_engine::Engine;
use terrabind_generator::{CONFIG_FILE, Error, Project};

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
    match folder_with(CONFIG_FILE) {
        Some(folder) => Project::open(folder),
        None => bad_usage(&format!("there is no {CONFIG_FILE} here or above. `terrabind init` makes a project.")),
    }
}

/// Any cargo package will do, also one whose bindings come from elsewhere.
pub fn program_folder() -> PathBuf {
    let folder = folder_with(CONFIG_FILE).filter(|folder| folder.join("Cargo.toml").is_file());
    (folder.or_else(|| folder_with("Cargo.toml")))
        .unwrap_or_else(|| bad_usage("there is no Cargo.toml here or above. `terrabind init` makes a project."))
}

/// The nearest one, here or above. The path is relative, which keeps messages short.
pub fn folder_with(file: &str) -> Option<PathBuf> {
    let levels = std::env::current_dir().ok()?.ancestors().count();
    (0..levels).map(|level| PathBuf::from("../".repeat(level))).find(|folder| folder.join(file).is_file())
}

pub fn bad_usage(message: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::MissingRequiredArgument, format!("{message}\n")).exit()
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
