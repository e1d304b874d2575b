//! `terrabind init`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use terrabind_generator::Project;

use super::Result;
use super::options::RuntimeChoice;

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

    #[command(flatten)]
    runtime: RuntimeChoice,
}

impl Init {
    pub fn run(self) -> Result {
        let project = Project::init(&self.folder, &self.runtime.resolve())?;
        eprintln!("Made a project in {}. There, try:", project.root().display());
        eprintln!("  terrabind add hashicorp/random\n  terrabind apply");
        Ok(ExitCode::SUCCESS)
    }
}
