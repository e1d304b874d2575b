//! Mends clap's tips where they mislead.

use clap::builder::StyledStr;
use clap::error::{ContextKind, ContextValue, Error};
use clap::{Arg, Command};
use terrabind_engine::plain;

pub fn with_own_tips(mut error: Error, terrabind: &Command) -> Error {
    let subcommand = std::env::args_os().nth(1).and_then(|name| terrabind.find_subcommand(name));
    let runs_engine = subcommand.is_some_and(|subcommand| subcommand.get_arguments().any(Arg::is_last_set));
    // clap takes the engine's `-auto-approve` for the short option `-a`, and would advise `-- -a`.
    if let Some(ContextValue::String(short)) = error.get(ContextKind::InvalidArg)
        && runs_engine
        && let Some(option) = std::env::args_os().skip(1).find_map(|word| engine_option(word.to_str()?, short))
    {
        let tip = format!("options for the engine go after `--`, as in `-- {option}`");
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![StyledStr::from(tip)]));
        error.insert(ContextKind::InvalidArg, ContextValue::String(option));
    }
    // clap also suggests hidden subcommands.
    if let Some(ContextValue::Strings(similar)) = error.get(ContextKind::SuggestedSubcommand) {
        let shown = Vec::from_iter(similar.iter().filter(|name| *name != "apply-patch").cloned());
        if shown.is_empty() {
            error.remove(ContextKind::SuggestedSubcommand);
        } else {
            error.insert(ContextKind::SuggestedSubcommand, ContextValue::Strings(shown));
        }
    }
    error
}

/// The name of the option in `word`, if `word` begins with the `short` option that clap has refused. Its value is left
/// out, since it may be a secret.
fn engine_option(word: &str, short: &str) -> Option<String> {
    let name = word.split('=').next()?;
    (!short.starts_with("--") && short.starts_with('-') && name.starts_with(short)).then(|| plain(name))
}
