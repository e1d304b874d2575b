//! `terrabind completions`.

use std::process::ExitCode;

use clap::{Args, Command};
use clap_complete::Shell;

use super::Result;
use super::terminal::print;

const EXAMPLES: &str = "\
Examples:
  source <(terrabind completions bash)
  terrabind completions fish > ~/.config/fish/completions/terrabind.fish";

/// Print the script with which a shell completes these commands
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Completions {
    /// The shell that is to read the script
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut command: Command) -> Result {
        let (name, mut script) = (command.get_name().to_owned(), Vec::new());
        clap_complete::generate(self.shell, &mut command, name, &mut script);
        print(script).map(|()| ExitCode::SUCCESS)
    }
}
