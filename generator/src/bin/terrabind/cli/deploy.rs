//! `terrabind synth`, and the commands that go on to run the engine.

use std::ffi::OsString;
use std::path::{self, PathBuf};
use std::process::{ExitCode, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Args;
use terrabind_engine::{Action, Engine};

use super::locate::program_folder;
use super::options::EngineChoice;
use super::{Result, program};

pub const SYNTH_EXAMPLES: &str = "\
Examples:
  terrabind synth";

pub const VALIDATE_EXAMPLES: &str = "\
Examples:
  terrabind validate
  terrabind validate shop --engine tofu";

pub const PLAN_EXAMPLES: &str = "\
Examples:
  terrabind plan
  terrabind plan shop -- -var-file=prod.tfvars -out=saved";

pub const APPLY_EXAMPLES: &str = "\
Examples:
  terrabind apply
  terrabind apply network shop -- -auto-approve
  terrabind apply shop --no-synth -- saved";

pub const DESTROY_EXAMPLES: &str = "\
Examples:
  terrabind destroy
  terrabind destroy shop --engine tofu";

pub const OUTPUT_EXAMPLES: &str = "\
Examples:
  terrabind output
  terrabind output shop -- -raw address";

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Args)]
pub struct Deploy {
    /// The stacks to run [default: all]
    #[arg(value_name = "STACK")]
    stacks: Vec<String>,

    /// The folder that the program synthesizes into, relative to the project
    #[arg(long, value_name = "DIR", default_value = "terraform.out")]
    synth_dir: PathBuf,

    /// Take the folder as it is, without running the program
    #[arg(long)]
    no_synth: bool,

    /// Let the engine move its lock files to newer providers and modules
    #[arg(long)]
    upgrade: bool,

    #[command(flatten)]
    engine: EngineChoice,

    /// Further arguments for the engine
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

pub fn synth() -> Result {
    Ok(if program::run(&program_folder())? { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Deploy {
    pub fn run(self, action: Action) -> Result {
        let root = program_folder();
        let engine = self.engine.named()?.map_or_else(Engine::find, Ok)?;
        let folder = root.join(self.synth_dir);
        if !self.no_synth && !program::synthesize_into(&root, &folder)? {
            return Ok(ExitCode::FAILURE);
        }
        let mut deployment = engine.deployment(folder)?;
        if !self.stacks.is_empty() {
            deployment = deployment.only(&self.stacks)?;
        }
        if self.upgrade {
            deployment = deployment.init_args(&["-upgrade"]);
        }
        let is_raw = action == Action::Output && self.arguments.iter().any(|it| it == "-raw" || it == "--raw");
        if is_raw && deployment.stacks().count() > 1 {
            return Err("with -raw the stacks' values would run together; name one stack".into());
        }
        // The terminal signals the engine too. Passing the signal on would count as a second Ctrl-C, which makes the
        // engine quit without saving the state; so would dying, since the engine writes into this process's pipes.
        ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::SeqCst))?;
        Ok(exit_code(deployment.attach(action, &anchored(self.arguments), &INTERRUPTED)?))
    }
}

fn exit_code(status: ExitStatus) -> ExitCode {
    status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from)
}

/// The engine runs in each stack's folder, but a file of variables is named from where the user is.
fn anchored(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let is_option = |text: &str| matches!(text, "-var-file" | "--var-file");
    let mut follows_option = false;
    for argument in &mut arguments {
        let text = argument.to_str().unwrap_or_default().to_owned();
        let joined = text.split_once('=').filter(|(option, _)| is_option(option));
        let (option, file) = joined.map_or(("", text.as_str()), |(_, file)| ("-var-file=", file));
        if let Some(file) = path::absolute(file).ok().filter(|_| follows_option || joined.is_some()) {
            *argument = option.into();
            argument.push(file);
        }
        follows_option = is_option(&text);
    }
    arguments
}
