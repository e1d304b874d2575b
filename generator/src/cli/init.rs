//! `terrabind init`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use terrabind_generator::{Error, Project, Runtime};

const EXAMPLES: &str = "\
Examples:
  terrabind init shop
  terrabind init . --runtime ../terrabind/runtime";

/// Make a cargo project that synthesizes a stack
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Init {
    /// The project's folder, which may exist
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// Where the project finds the runtime [default: the one built with this program]
    #[arg(long, value_name = "PATH|GIT-URL|VERSION")]
    runtime: Option<String>,
}

impl Init {
    pub fn run(self) -> Result<ExitCode, Error> {
        let runtime = self.runtime.as_ref().map(|text| Runtime::parse(text, Path::new(""))).unwrap_or_default();
        let project = Project::init(&self.folder, &runtime)?;
        if self.runtime.is_none() && matches!(runtime, Runtime::Version(_)) {
            eprintln!(
                "warning: the sources of this program are not at hand, so the project expects the runtime in a \
                 registry. To take it from elsewhere, give --runtime."
            );
        }
        eprintln!("Made a project in {}. There, try:", project.root().display());
        eprintln!("  terrabind add hashicorp/random\n  terrabind apply");
        Ok(ExitCode::SUCCESS)
    }
}
