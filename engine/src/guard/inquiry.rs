//! What guards ask the engine. Each question costs a run of it, so they ask only with a reason.

use std::collections::BTreeSet;
use std::path::Path;

use super::addresses;
use crate::arguments::{Arguments, TARGETING};
use crate::folder::UNATTENDED;
use crate::printed::{Printed, Step};
use crate::run::Run;
use crate::stack::Stack;
use crate::{Error, Folder, Result};

/// The address of each object that the state manages.
pub fn held(folder: &Folder, arguments: &Arguments) -> Result<BTreeSet<String>> {
    let elsewhere = arguments.file("state").map(|file| format!("-state={}", file.display()));
    match ask(folder, arguments, "state", &Vec::from_iter(["list"].into_iter().chain(elsewhere.as_deref())), None) {
        Err(Error::Failed { message, .. }) if message.contains("No state file was found") => Ok(BTreeSet::new()),
        listed => Ok(listed?.lines().filter(|it| addresses::resource(it).is_some()).map(str::to_owned).collect()),
    }
}

/// Whether no workspace of the backend is found to manage anything, and all could be read.
pub fn is_empty_everywhere(folder: &Folder, arguments: &Arguments) -> bool {
    let is_empty = |folder: &Folder| held(folder, arguments).is_ok_and(|held| held.is_empty());
    is_empty(folder)
        && match ask(folder, arguments, "workspace", &["list"], None) {
            // The selected one has a star.
            Ok(listed) => listed
                .lines()
                .take_while(|line| !line.is_empty())
                .filter_map(|line| line.strip_prefix("  "))
                .all(|name| is_empty(&folder.with_env("TF_WORKSPACE", name))),
            Err(error) => error.to_string().contains("not supported"),
        }
}

/// The steps that the run would take in the stack: those of its saved plan, or of one that is made and thrown away.
pub fn steps(run: &Run, stack: &Stack, arguments: &Arguments) -> Result<Vec<Step>> {
    if let Some(file) = run.plan_file(stack) {
        return read(run, stack, |folder| ask(folder, arguments, "show", &["-no-color"], Some(&file)));
    }
    let modes = [("-destroy", run.destroys(stack)), ("-refresh-only", arguments.is_on("refresh-only"))];
    let modes = modes.into_iter().filter(|it| it.1).map(|it| it.0.to_owned());
    plan(run, stack, arguments, options(arguments, &TARGETING).chain(modes))
}

/// The steps of a plain apply of the whole stack as it is now, whatever the run does.
pub fn plain_steps(run: &Run, stack: &Stack, arguments: &Arguments) -> Result<Vec<Step>> {
    plan(run, stack, arguments, std::iter::empty())
}

fn options<'a>(arguments: &'a Arguments, names: &'a [&str]) -> impl Iterator<Item = String> {
    names.iter().flat_map(|name| arguments.values(name).map(move |value| format!("-{name}={value}")))
}

fn plan(run: &Run, stack: &Stack, arguments: &Arguments, own: impl Iterator<Item = String>) -> Result<Vec<Step>> {
    let fixed = UNATTENDED.into_iter().chain(["-lock=false"]).map(str::to_owned);
    let all = Vec::from_iter(options(arguments, &["replace", "refresh", "state"]).chain(own).chain(fixed));
    read(run, stack, |folder| {
        folder.text("plan", &mut arguments.variables_for("plan", folder).after(&all).command(folder))
    })
}

fn read(run: &Run, stack: &Stack, print: impl FnOnce(&Folder) -> Result<String>) -> Result<Vec<Step>> {
    run.deployment.proceed(stack)?;
    let text = print(&stack.folder);
    // An engine that was interrupted has failed, which is no answer.
    run.deployment.proceed(stack)?;
    let mut printed = Printed::default();
    text.map_err(|error| stack.annotated(error))?.lines().for_each(|line| _ = printed.read(line));
    Ok(printed.planned)
}

/// A backend or its encryption may need the command's variables, which most versions of these subcommands refuse.
fn ask(
    folder: &Folder,
    arguments: &Arguments,
    subcommand: &'static str,
    words: &[&str],
    file: Option<&Path>,
) -> Result<String> {
    let variables = arguments.variables_for(subcommand, folder);
    let run = |variables: Arguments| {
        let mut command = folder.command([subcommand]);
        // The engine puts these after the whole subcommand. On the line, other users could read them.
        command.env("TF_CLI_ARGS", variables.quoted()).env_remove(format!("TF_CLI_ARGS_{subcommand}"));
        folder.text(subcommand, command.env_remove(format!("TF_CLI_ARGS_{subcommand}_list")).args(words).args(file))
    };
    match run(variables.keeping(|_| false)) {
        Err(error) if variables.iter().next().is_some() && error.to_string().to_lowercase().contains("var") => {
            run(variables)
        }
        answer => answer,
    }
}
