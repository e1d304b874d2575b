//! Runs of a deployment on the user's terminal, with the engine's own prompts and output. Each gives an exit status.
//!
//! A terminal's Ctrl-C signals the engines and this process. The caller must survive it, for the engines to finish their
//! graceful stop, and say so through [`Deployment::interrupted_by`].

use std::ffi::OsString;
use std::process::ExitStatus;

use crate::arguments::Arguments;
use crate::console::Console;
use crate::folder::HAS_CHANGES;
use crate::run::{self, Audience, routing};
use crate::stack::Stack;
use crate::{Deployment, Error, Operation, Outcome, Result};

const FAILED: u8 = 1;

impl Deployment {
    /// Like [`run`](Self::run), with `args` after the subcommand. The first stack that fails gives the status.
    #[doc(hidden)]
    pub fn attach(&self, operation: &Operation, args: &[OsString]) -> Result<u8> {
        let summary = run::run(self, operation, args, Audience::Terminal)?;
        let skipped = summary.stacks.iter().find(|stack| matches!(stack.outcome, Outcome::Skipped));
        if let Some(skipped) = skipped.filter(|_| self.is_interrupted()) {
            Console::Direct.say(&format!("error: {}", Error::Interrupted { stack: skipped.name.clone() }));
        }
        if self.stacks.len() > 1 {
            Console::Direct.say(&format!("\n{summary}"));
        } else if let Some(left) = summary.left_to_plan() {
            Console::Direct.say(&left);
        }

        let is_detailed = Arguments::new(&self.engine, "plan", args).is_on("detailed-exitcode") && operation.plans();
        let has_changes = summary.stacks.iter().any(|stack| match stack.outcome {
            Outcome::Waiting { .. } => is_detailed,
            _ => stack.ended_with_changes,
        });
        Ok(match summary.errors().next() {
            Some(Error::Failed { status, .. }) => code(*status),
            _ if !summary.is_complete() => FAILED,
            _ if has_changes => HAS_CHANGES,
            _ => 0,
        })
    }

    /// Prints the outputs of each stack. If `args` name an output, only the stacks that have it are asked.
    #[doc(hidden)]
    pub fn attach_output(&self, args: &[OsString]) -> Result<u8> {
        let arguments = Arguments::new(&self.engine, "output", args);
        let named = arguments.operand().map(|name| format!("output.{}", name.display()));
        let having = Vec::from_iter(self.selected().filter(|it| named.as_ref().is_some_and(|name| it.declares(name))));
        let stacks = if having.is_empty() { self.selected().collect() } else { having };
        if arguments.is_on("raw") && stacks.len() > 1 {
            return Err(Error::refused("with -raw the stacks' values would run together; name one stack"));
        }
        routing::check(&stacks, &arguments)?;
        for stack in &stacks {
            if stacks.len() > 1 {
                Console::Direct.announce("output", stack);
            }
            let arguments = routing::for_stack(self, stack, &arguments, stacks.len() == 1);
            let words = Vec::from_iter(arguments.on_the_line());
            let status = match self.prepare(stack, &words, &Console::Direct) {
                Err(Error::Failed { status, .. }) => status,
                prepared => prepared.and_then(|()| self.inherit(stack, "output", arguments.command(&stack.folder)))?,
            };
            if !status.success() {
                return Ok(code(status));
            }
        }
        Ok(0)
    }

    /// Whether a selected stack has an output of this name, and no stack has the name.
    #[doc(hidden)]
    pub fn means_output(&self, name: &str) -> bool {
        self.stack(name).is_err() && self.selected().any(|stack| stack.declares(&format!("output.{name}")))
    }

    /// Like [`exec`](Self::exec), in the one stack that is selected.
    #[doc(hidden)]
    pub fn attach_exec(&self, args: &[OsString]) -> Result<u8> {
        let [stack] = Vec::from_iter(self.selected())[..] else {
            let names = Vec::from_iter(self.selected().map(|stack| stack.name.as_str())).join(", ");
            return Err(Error::refused(format!("exec runs in one stack; name one of {names}")));
        };
        match self.prepare(stack, args, &Console::Direct) {
            // The command may be the remedy, as `workspace new` and `force-unlock` are.
            Err(Error::Failed { .. }) => Console::Direct.say("warning: `init` failed; the command is run all the same"),
            prepared => prepared?,
        }
        let subcommand = args.first().map(|word| word.to_string_lossy()).unwrap_or_default();
        self.inherit(stack, &subcommand, stack.folder.command(args)).map(code)
    }

    /// Hands the streams over as they are: values are data, whatever they look like, and `console` wants a terminal.
    fn inherit(&self, stack: &Stack, subcommand: &str, mut command: std::process::Command) -> Result<ExitStatus> {
        self.proceed(stack)?;
        command.status().map_err(|cause| stack.folder.io_error(subcommand, cause))
    }
}

fn code(status: ExitStatus) -> u8 {
    status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(FAILED)
}
