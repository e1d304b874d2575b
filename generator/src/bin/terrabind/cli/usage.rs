//! Parses the command line, and mends clap's tips where they mislead.

use clap::error::{ContextKind, ContextValue, Error, ErrorKind};
use clap::{Arg, Parser};
use terrabind_engine::plain;

/// Exits with status 2 on bad usage.
pub fn parse<Terrabind: Parser>() -> Terrabind {
    let (command, words) = (Terrabind::command(), std::env::args_os().skip(1));
    let words = Vec::from_iter(words.map(|it| it.to_string_lossy().into_owned()).take_while(|word| word != "--"));
    let subcommand = words.first().and_then(|name| command.find_subcommand(name));
    let runs_engine = subcommand.is_some_and(|subcommand| subcommand.get_arguments().any(Arg::is_last_set));
    // An option's value is left out, since it may be a secret.
    let option_like = |start: &str| {
        let word = words.iter().find(|word| runs_engine && word.starts_with(start) && !word.starts_with("--"))?;
        word.split('=').next().map(plain)
    };

    // clap would accept `-parallelism=3` as `-p arallelism=3`.
    if let Some(option) = option_like("-parallelism") {
        misplaced(Error::new(ErrorKind::UnknownArgument).with_cmd(&command), option).exit();
    }
    let mut error = match Terrabind::try_parse() {
        Ok(parsed) => return parsed,
        Err(error) => error,
    };
    // clap takes `-auto-approve` for the short option `-a`, and would advise `-- -a`.
    if let (ErrorKind::UnknownArgument, Some(ContextValue::String(short))) =
        (error.kind(), error.get(ContextKind::InvalidArg))
        && short.starts_with('-')
        && let Some(option) = option_like(short)
    {
        misplaced(error, option).exit();
    }
    // clap also suggests hidden subcommands.
    if let Some(ContextValue::Strings(mut similar)) = error.remove(ContextKind::SuggestedSubcommand) {
        similar.retain(|name| command.find_subcommand(name).is_some_and(|it| !it.is_hide_set()));
        if !similar.is_empty() {
            error.insert(ContextKind::SuggestedSubcommand, ContextValue::Strings(similar));
        }
    }
    error.exit()
}

/// Makes `error` say that `option` is the engine's, and so belongs after `--`.
fn misplaced(mut error: Error, option: String) -> Error {
    let tip = format!("options for the engine go after `--`, as in `-- {option}`");
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error.insert(ContextKind::InvalidArg, ContextValue::String(option));
    error
}
