//! `terrabind synth` and `terrabind list`, and the synthesis that the other commands begin with.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use serde_json::json;
use terrabind_engine::{Engine, Ledger, ListedStack, MANIFEST, Manifest, lock_synthesis};

use super::program::ProgramChoice;
use super::terminal::print;
use super::{Result, ledger};

const SYNTH_EXAMPLES: &str = "\
Examples:
  terrabind synth
  terrabind synth --deny-warnings";

const LIST_EXAMPLES: &str = "\
Examples:
  terrabind list
  terrabind list --json";

/// Run the project's program, which writes the configuration
#[derive(Args)]
#[command(after_help = SYNTH_EXAMPLES)]
pub struct Synth {
    /// The folder that the program synthesizes into, relative to its package
    #[arg(long, value_name = "DIR", default_value = "terraform.out")]
    synth_dir: PathBuf,

    /// Fail if synthesis gives a warning
    #[arg(long)]
    deny_warnings: bool,

    #[command(flatten)]
    program: ProgramChoice,
}

#[derive(Args)]
pub struct Synthesis {
    #[command(flatten)]
    synth: Synth,

    /// Take the folder as it is, without running the program
    #[arg(long)]
    no_synth: bool,
}

/// Synthesize, and list the stacks in the order in which they are applied
#[derive(Args)]
#[command(after_help = LIST_EXAMPLES)]
pub struct List {
    /// Print JSON, which also has the values that each stack reads
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    synthesis: Synthesis,
}

impl Synth {
    pub fn run(self) -> Result {
        // Only for its warnings does it matter where the program synthesizes.
        let succeeded = match self.deny_warnings {
            true => Synthesis { synth: self, no_synth: false }.then(None, |_, _| Ok(()))?.is_some(),
            false => {
                let program = self.program.locate()?;
                let folder = program.folder.join(self.synth_dir);
                let ledger = ledger::begin(&program.folder, &folder, true);
                program.run(None)? && ledger::review(&ledger, &folder, false).map(|()| true)?
            }
        };
        Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

impl Synthesis {
    /// What `read` makes of the output folder, unless the program fails.
    pub fn then<T>(
        self,
        engine: Option<&Engine>,
        read: impl FnOnce(&Path, &Ledger) -> terrabind_engine::Result<T>,
    ) -> Result<Option<T>> {
        let program = self.synth.program.locate()?;
        if self.no_synth {
            program.check_current()?;
        }
        let folder = program.folder.join(self.synth.synth_dir);
        let _lock = (!self.no_synth && folder.join(MANIFEST).exists()).then(|| lock_synthesis(&folder)).transpose()?;
        let ledger = ledger::begin(&program.folder, &folder, !self.no_synth);
        if !self.no_synth && !program.synthesize_into(&folder, engine)? {
            return Ok(None);
        }
        if self.synth.deny_warnings {
            Manifest::read(&folder)?.deny_warnings()?;
        }
        let value = read(&folder, &ledger)?;
        ledger::review(&ledger, &folder, self.synth.deny_warnings)?;
        Ok(Some(value))
    }
}

impl List {
    pub fn run(self) -> Result {
        let read = |folder: &Path, _: &Ledger| Ok((folder.to_owned(), Manifest::read(folder)?));
        let Some((root, manifest)) = self.synthesis.then(None, read)? else { return Ok(ExitCode::FAILURE) };
        let folder = |stack: &ListedStack| root.join(&stack.folder).components().as_path().display().to_string();
        let stacks = manifest.stacks.iter();
        if self.json {
            let entry = |it: &ListedStack| json!({ "name": it.name, "folder": folder(it), "depends_on": it.depends_on, "reads": it.reads });
            print(format!("{:#}\n", json!({ "format_version": 1, "stacks": Vec::from_iter(stacks.map(entry)) })))?;
        } else {
            let width = |text: &dyn Fn(&ListedStack) -> String| stacks.clone().map(|it| text(it).chars().count()).max();
            let [names, folders] = [width(&|it| it.name.clone()), width(&folder)].map(Option::unwrap_or_default);
            let line = |it: &ListedStack| {
                let after = if it.depends_on.is_empty() { "" } else { "after " };
                let line = format!("{:names$}  {:folders$}  {after}{}", it.name, folder(it), it.depends_on.join(", "));
                format!("{}\n", line.trim_end())
            };
            print(String::from_iter(stacks.clone().map(line)))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
