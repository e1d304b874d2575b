//! Commands that run on the user's terminal, with the engine's own prompts and output. Each returns an exit status.
//!
//! The caller must survive signals, so that the engines can finish their graceful stop. It reports the signals through
//! [`Deployment::interrupted_by`] and [`Deployment::terminated_by`].

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use super::added_files::AddedFiles;
use super::context::Context;
use super::{Audience, Deployment, run};
use crate::address::Address;
use crate::artifact::Artifacts;
use crate::console::Console;
use crate::files::{has_suffix, locked};
use crate::link::{Inputs, Missing, without_links_in_json, without_links_in_text};
use crate::process::{Argument, Arguments, Folder, GENERAL_VARIABLE, Input, Streams};
use crate::program::Stack;
use crate::report::{Error, Message, Operation, Outcome, Result};
use crate::terminal::{self, Stream};

const FAILED: u8 = 1;
/// What `plan -detailed-exitcode` ends with when there are changes.
const HAS_CHANGES: u8 = 2;

/// The subcommands that evaluate a configuration, and so need its variables.
const EVALUATING: [&str; 8] = ["apply", "console", "destroy", "import", "plan", "query", "refresh", "test"];

/// The subcommands of OpenTofu that take no variables. All others need those that the backend or encryption reads.
const WITHOUT_VARIABLES: [&[&str]; 6] =
    [&["fmt"], &["login"], &["logout"], &["metadata"], &["version"], &["workspace", "show"]];

impl Deployment {
    /// Like [`run`](Self::run), with `args` after the subcommand. The first stack that fails gives the status.
    #[doc(hidden)]
    pub fn attach(&self, operation: &Operation, args: &[OsString]) -> Result<u8> {
        let (summary, console) = (run(self, operation, args, Audience::Terminal)?, Console::direct());
        if self.engine.interrupts.any()
            && let Some(skipped) = summary.stacks.iter().find(|stack| matches!(stack.outcome, Outcome::Skipped))
        {
            console.say(Error::Interrupted { stack: skipped.name.clone() }.message());
        }
        if operation.is_drift() {
            let message = summary
                .message(|stack, change| Some(self.program.find(&stack.name)?.sites.excerpt(change.site.as_ref()?)));
            terminal::write(Stream::Output, format!("{}\n", message.coloured()).as_bytes());
            return Ok(match (summary.has_changes(), summary.is_complete()) {
                (true, _) => HAS_CHANGES,
                (false, true) => 0,
                (false, false) => FAILED,
            });
        }
        if self.program.stacks.len() > 1 && !summary.stacks.is_empty() {
            console.say(Message::text("").and(summary.message(|_, _| None)));
        } else if let Some(left) = summary.left_to_plan() {
            console.say(Message::text(left));
        }

        let is_detailed =
            operation.plans() && Arguments::new(&self.engine.environment, "plan", args)?.is_on("detailed-exitcode");
        Ok(match summary.errors().next() {
            // A failed engine's status is passed on unless it is 2, which would mean changes. A Go program that crashes
            // ends with 2 too.
            Some(Error::Failed { status, .. }) if code(*status) != HAS_CHANGES => code(*status),
            _ if !summary.is_complete() => FAILED,
            _ if is_detailed && summary.has_changes() => HAS_CHANGES,
            _ => 0,
        })
    }

    /// Prints the outputs of each stack. If `args` name an output, only the stacks that have it are asked.
    #[doc(hidden)]
    pub fn attach_output(&self, args: &[OsString]) -> Result<u8> {
        let (arguments, console) = (Arguments::new(&self.engine.environment, "output", args)?, Console::direct());
        let named = arguments.operands().next().map(OsStr::to_string_lossy);
        let having =
            Vec::from_iter(self.selected().filter(|it| named.as_ref().is_some_and(|name| has_output(it, name))));
        let stacks = if having.is_empty() { self.selected().collect() } else { having };
        if arguments.is_on("raw") && stacks.len() > 1 {
            return Err(Error::refused("with -raw the stacks' values would run together; name one stack"));
        }
        let context = Context::new(self, arguments.clone())?;
        context.variables.check(&stacks)?;
        for stack in &stacks {
            if stacks.len() > 1 {
                console.announce("output", stack);
            }
            let ready = match context.ready(stack, &console) {
                Err(Error::Failed { status, .. }) => return Ok(code(status)),
                ready => ready?,
            };
            let mut own = ready.early_variables.and(&arguments.keeping(|it| !it.sets_variables()));
            // Values are written as they are, so the engine itself must leave the colours out of its warnings.
            if !Stream::Output.has_colours() {
                own = own.and(&Arguments::hidden(&["-no-color"]));
            }
            let printed = match ready.folder.query("output", &own) {
                Err(error @ Error::Failed { status, .. }) => {
                    console.say(error.message());
                    return Ok(code(status));
                }
                printed => printed?,
            };
            let printed = match (&named, arguments.is_on("json")) {
                (Some(_), _) => printed,
                (None, true) => {
                    without_links_in_json(&printed).map_err(|it| ready.folder.unreadable("output", it))? + "\n"
                }
                (None, false) => without_links_in_text(&printed),
            };
            // A reader that has seen enough, such as `head`, is no error.
            _ = io::stdout().write_all(printed.as_bytes()).and_then(|()| io::stdout().flush());
        }
        Ok(0)
    }

    /// Whether a selected stack has an output of this name, and no stack has the name.
    #[doc(hidden)]
    pub fn means_output(&self, name: &str) -> bool {
        self.program.find(name).is_none() && self.selected().any(|stack| has_output(stack, name))
    }

    /// Like [`exec`](Self::exec), in the one stack that is selected.
    #[doc(hidden)]
    pub fn attach_exec(&self, args: &[OsString]) -> Result<u8> {
        // The streams are handed over as they are: values are data, whatever they look like, and `console` wants a
        // terminal.
        self.execute(self.only_stack("exec", "")?, args, &Console::direct(), |folder| {
            let mut folder = folder.clone();
            if terminal::forbids_colours() {
                let general = Arguments::in_variable(folder.environment(), GENERAL_VARIABLE)?;
                folder = folder.with_env(GENERAL_VARIABLE, general.and(&Arguments::hidden(&["-no-color"])).quoted());
            }
            let engine = folder.start_as_given(args, Input::Inherited, Streams::Inherited)?;
            engine.follow(|_, _| {}).map(code).map_err(|cause| folder.io_error("exec", cause))
        })
    }

    /// Like [`inputs`](Self::inputs), for the one stack that is selected.
    #[doc(hidden)]
    pub fn attach_inputs(&self, args: &[OsString]) -> Result<Vec<PathBuf>> {
        self.write_inputs(self.only_stack("inputs", "")?, args, &Console::direct())
    }

    /// `how` says how the `command` takes a stack's name, unless that is as an operand.
    pub(super) fn only_stack(&self, command: &str, how: &str) -> Result<&Stack> {
        match Vec::from_iter(self.selected())[..] {
            [stack] => Ok(stack),
            ref stacks => {
                let names = Vec::from_iter(stacks.iter().map(|stack| stack.name.as_str())).join(", ");
                Err(Error::refused(format!("{command} works on one stack; name one of {names}{how}")))
            }
        }
    }

    pub(super) fn write_inputs(
        &self,
        stack: &Stack,
        args: &[impl AsRef<OsStr>],
        console: &Console,
    ) -> Result<Vec<PathBuf>> {
        let alone = self.clone().only(&[&stack.name])?;
        let context = Context::new(&alone, Arguments::of(args))?;
        let stack = alone.program.stack(&stack.name)?;
        let project_files = context.variables.of(stack, &context.scratch)?.project_files;
        let mut copies = Vec::new();
        for (index, file) in project_files.values("var-file").map(Path::new).enumerate() {
            let suffix = if has_suffix(file, &[".json"]) { ".json" } else { "" };
            let text = fs::read_to_string(file).map_err(Error::file(file))?;
            copies.push((format!("terrabind-inputs-{index:02}.auto.tfvars{suffix}"), text));
        }
        let mut wanted = applied_files(&context, stack, console, false)?;
        wanted.extend(copies.iter().map(|(name, text)| (name.as_str(), text.clone())));
        Ok(AddedFiles::write(stack, &context.cache, &wanted)?.keep())
    }

    /// Has `action` run an engine command of the user's own, after `init` and with the variables that the command
    /// needs.
    pub(super) fn execute<T>(
        &self,
        stack: &Stack,
        words: &[impl AsRef<OsStr>],
        console: &Console,
        action: impl FnOnce(&Folder) -> Result<T>,
    ) -> Result<T> {
        let subcommand = words.first().map(|word| word.as_ref().to_string_lossy()).unwrap_or_default();
        let arguments = Arguments::new(&stack.environment, &subcommand, words)?;
        // A pipe can be read only once, so it is left for the user's command.
        let can_be_read_again =
            |it: &Argument| it.value_of("var-file").is_none_or(|file| stack.path.join(file).is_file());
        let alone = self.clone().only(&[&stack.name])?;
        let context = Context::new(&alone, arguments.keeping(|it| it.sets_variables() && can_be_read_again(it)))?;
        let (stack, mut folder) = (alone.program.stack(&stack.name)?, stack.folder(&self.engine));
        match &*subcommand {
            "init" => context.installer.make_way(stack)?,
            "fmt" | "version" | "login" | "logout" => {}
            _ => match context.ready(stack, console) {
                // The command may be the remedy, as `workspace new` and `force-unlock` are.
                Err(Error::Failed { .. }) if !console.is_captured() && !EVALUATING.contains(&&*subcommand) => {
                    console.say(Message::warning("`init` failed; the command is run all the same"));
                }
                ready => drop(ready?),
            },
        }
        if ["apply", "destroy"].contains(&&*subcommand) {
            console.say(Message::note("`exec` runs the engine as it is, and no guard of terrabind's applies"));
        }
        let (mut _inputs, evaluates) = (None, EVALUATING.contains(&&*subcommand));
        let needs_variables_early = self.engine.is_opentofu()
            && stack.reads_variables_early(&stack.with_local_modules())
            && !WITHOUT_VARIABLES.iter().any(|it| it.iter().map(OsStr::new).eq(arguments.operands().take(it.len())));
        if evaluates || needs_variables_early {
            let variable = if evaluates { format!("TF_CLI_ARGS_{subcommand}") } else { GENERAL_VARIABLE.to_owned() };
            let own = Arguments::in_variable(&stack.environment, &variable)?;
            folder = folder
                .with_env(&variable, context.variables.of(stack, &context.scratch)?.project_files.and(&own).quoted());
        }
        if evaluates {
            // A plan file names the artifacts that it was made with, so none are built.
            if subcommand == "apply" && arguments.operands().nth(1).is_some() {
                locked(&context.artifacts).insert(&stack.name, Artifacts::default());
            }
            let wanted = applied_files(&context, stack, console, subcommand == "destroy")?;
            _inputs = Some(AddedFiles::write(stack, &context.cache, &wanted)?);
        }
        stack.proceed(&self.engine)?;
        let outcome = action(&folder).map_err(|error| stack.annotated(error));
        stack.keep_workspace().and(outcome)
    }
}

/// The name and the text of each file that gives the stack the values which its sources have applied.
fn applied_files<'a>(
    context: &Context<'a>,
    stack: &'a Stack,
    console: &Console,
    destroys: bool,
) -> Result<Vec<(&'static str, String)>> {
    let artifacts = context.artifacts(stack, console)?;
    let inputs = match stack.reads.is_empty() {
        true => Inputs { artifacts, ..Inputs::default() },
        false => context.applied_inputs(&context.ready(stack, console)?)?,
    };
    if inputs.missing().any(|read| !destroys || read.configures_provider) {
        return Err(Error::Waiting { stack: stack.name.clone(), sources: inputs.waits_for() });
    }
    Ok(inputs.files(Missing::Null))
}

fn has_output(stack: &Stack, name: &str) -> bool {
    stack.declares(&Address::of_names(["output", name]))
}

fn code(status: ExitStatus) -> u8 {
    status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(FAILED)
}
