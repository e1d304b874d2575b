//! Which of a command's arguments each of several stacks gets.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::arguments::{Argument, Arguments};
use crate::stack::Stack;
use crate::{Deployment, Error, Result};

/// The address that a stack must declare for this argument to mean something there.
///
/// A `-target` is not among them: a stack without one would be applied whole.
fn subject(argument: &Argument) -> Option<String> {
    argument.variable().map(|name| format!("var.{name}")).or(argument.value_of("replace").map(str::to_owned))
}

/// Refuses an argument that would reach none of several stacks. Of one stack, the engine is the judge.
pub fn check(stacks: &[&Stack], arguments: &Arguments) -> Result<()> {
    let mut subjects = arguments.iter().filter(|_| stacks.len() > 1).filter_map(subject);
    let Some(subject) = subjects.find(|subject| !stacks.iter().any(|stack| stack.declares(subject))) else {
        return Ok(());
    };
    let names = Vec::from_iter(stacks.iter().map(|stack| stack.name.as_str())).join(", ");
    let option = if subject.starts_with("var.") { "-var" } else { "-replace" };
    Err(Error::refused(format!("{option} names {subject}, which none of the stacks {names} declares")))
}

/// Leaves out what is meant for other stacks, unless the command is for this one alone.
pub fn for_stack(deployment: &Deployment, stack: &Stack, arguments: &Arguments, is_alone: bool) -> Arguments {
    let is_for_others =
        |subject: String| !stack.declares(&subject) && deployment.stacks.iter().any(|other| other.declares(&subject));
    arguments.keeping(|argument| is_alone || !subject(argument).is_some_and(is_for_others))
}

/// Reads each `-var-file` that is a pipe into a private file, which lasts as long as the folder that is returned.
/// The first stack would drain the pipe, and the others would take their defaults without a word.
pub fn keep_pipes(arguments: &mut Arguments) -> Result<Vec<TempDir>> {
    let is_pipe =
        |file: &&str| Path::new(file).is_absolute() && fs::metadata(file).is_ok_and(|it| !it.is_file() && !it.is_dir());
    let mut pipes = Vec::from_iter(arguments.values("var-file").filter(is_pipe).map(str::to_owned));
    pipes.sort();
    pipes.dedup();
    let keep = |pipe: &String| {
        let path = Path::new(pipe);
        let folder = tempfile::tempdir().map_err(Error::file(path))?;
        // The name tells the engine whether it is JSON.
        let copy = folder.path().join(path.file_name().unwrap_or_default());
        crate::files::replace(&copy, |file| std::io::copy(&mut fs::File::open(path)?, file).map(drop))?;
        arguments.replace("var-file", pipe, &copy);
        Ok(folder)
    };
    pipes.iter().map(keep).collect()
}
