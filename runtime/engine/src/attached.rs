//! Runs of a deployment on the user's terminal.

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal};
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use crate::deployment::Stack;
use crate::sites::Sites;
use crate::{Deployment, Error, Result};

/// What [`Deployment::attach`] has the engine do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
#[non_exhaustive]
pub enum Action {
    /// `validate`, for which no backend is set up.
    Validate,
    /// `plan`
    Plan,
    /// `apply`
    Apply,
    /// `destroy`, in reverse order.
    Destroy,
    /// `output`
    Output,
}

impl Action {
    fn subcommand(self) -> &'static str {
        match self {
            Self::Validate => "validate",
            Self::Plan => "plan",
            Self::Apply => "apply",
            Self::Destroy => "destroy",
            Self::Output => "output",
        }
    }
}

/// What `plan -detailed-exitcode` ends with when there are changes.
const HAS_CHANGES: i32 = 2;

impl Deployment {
    /// Runs each stack with the engine's own prompts and output, and `args` after the subcommand.
    ///
    /// The first stack that fails ends the run and gives the status. No engine is started once `interrupted` is set,
    /// which is for the caller's Ctrl-C handler to do. A terminal signals both processes, and the caller must survive
    /// for the engine to finish its graceful stop.
    #[doc(hidden)]
    pub fn attach(&self, action: Action, args: &[OsString], interrupted: &AtomicBool) -> Result<ExitStatus> {
        let mut stacks: Vec<_> = self.selected().collect();
        if action == Action::Destroy {
            self.check_destroyable(args)?;
            stacks.reverse();
        }
        let mut outcome = ExitStatus::default();
        for stack in &stacks {
            let proceed = || match interrupted.load(Ordering::SeqCst) {
                true => Err(Error::Interrupted { stack: stack.name.clone() }),
                false => Ok(()),
            };
            proceed()?;
            if action != Action::Output || stacks.len() > 1 {
                eprintln!("==> {} {} ({})", action.subcommand(), stack.name, stack.folder.path().display());
            }
            let mut init_args = self.init_before(stack, args);
            init_args.extend((action == Action::Validate).then_some(OsStr::new("-backend=false")));
            // Mostly it has nothing to say. When it fails, it may have a question, such as whether to move the state.
            if stack.folder.init_with(&init_args).is_err() {
                proceed()?;
                let status = stack.attach("init", &init_args)?;
                if !status.success() {
                    return Ok(status);
                }
            }
            proceed()?;
            match stack.attach(action.subcommand(), args)? {
                status if status.success() => {}
                status if action == Action::Plan && status.code() == Some(HAS_CHANGES) => outcome = status,
                status => return Ok(status),
            }
        }
        Ok(outcome)
    }
}

impl Stack {
    fn attach(&self, subcommand: &str, args: &[impl AsRef<OsStr>]) -> Result<ExitStatus> {
        let mut command = self.folder.command([subcommand]);
        command.args(args);
        let status = match subcommand {
            // Values are data, whatever they look like.
            "output" => command.status(),
            // Standard output is for the command that was asked for.
            "init" => relay_as_one(command, &self.sites),
            _ if io::stdout().is_terminal() && io::stderr().is_terminal() => relay_as_one(command, &self.sites),
            _ => relay_apart(command, &self.sites),
        };
        status.map_err(|cause| self.folder.io_error(subcommand, cause))
    }
}

/// One pipe keeps the two streams in order.
fn relay_as_one(mut command: Command, sites: &Sites) -> io::Result<ExitStatus> {
    let (reader, writer) = io::pipe()?;
    let mut engine = command.stdout(writer.try_clone()?).stderr(writer).spawn()?;
    // It holds the pipe open.
    drop(command);
    sites.relay(reader, io::stderr());
    engine.wait()
}

fn relay_apart(mut command: Command, sites: &Sites) -> io::Result<ExitStatus> {
    let ((output, output_writer), (errors, error_writer)) = (io::pipe()?, io::pipe()?);
    let mut engine = command.stdout(output_writer).stderr(error_writer).spawn()?;
    drop(command);
    thread::scope(|scope| {
        scope.spawn(|| sites.relay(output, io::stdout()));
        sites.relay(errors, io::stderr());
    });
    engine.wait()
}
