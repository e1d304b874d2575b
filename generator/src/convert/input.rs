//! The configuration that is to be converted, as its engine reads it.

use std::path::Path;

use terrabind_engine::Engine;

use crate::hcl::Configuration;
use crate::hcl::files::{self, Dialect, FileName};
use crate::support::error::Error;
use crate::support::note::{Location, Note};
use crate::support::paths::list;

pub fn read(folder: &Path, engine: Option<&Engine>, notes: &mut Vec<Note>) -> Result<Configuration, Error> {
    let mut tofu_files = list(folder)?;
    tofu_files.retain(|name| FileName::parse(name).is_some_and(|name| name.is_tofu));
    let dialect = if tofu_files.is_empty() { Dialect::Terraform } else { dialect(folder, engine)? };
    if dialect == Dialect::Terraform {
        let message = "only OpenTofu reads this file, so it is left out. To take it, convert with `--engine tofu`.";
        notes.extend(tofu_files.iter().map(|name| Location::of_file(&folder.join(name)).note(message)));
    }
    let files = files::in_folder(folder, dialect)?;
    if files.is_empty() {
        let remedy = match tofu_files[..] {
            [] => "For CDK for Terraform, name a folder in cdktf.out/stacks.",
            _ => "For its .tofu files, convert with `--engine tofu`.",
        };
        return Err(Error::in_file(folder, format!("it has no .tf or .tf.json file. {remedy}")));
    }

    let mut configuration = Configuration::read(&files, |_| true).map_err(Error::unconvertible)?;
    let mut problems = std::mem::take(&mut configuration.unknown);
    let with_aliases = configuration.requirements.iter().filter(|requirement| !requirement.aliases.is_empty());
    problems
        .extend(with_aliases.map(|requirement| requirement.span.note("`configuration_aliases` cannot be converted")));
    let message =
        "heredocs here end their lines in CRLF, and now in LF. If this very file was applied, the plan shows it.";
    notes.extend(configuration.crlf_heredocs.iter().map(|heredoc| heredoc.note(message)));
    let message = "the engines still take `optional` defaults from the type that this overrides, and convert the \
        default to that first. The program has only this type.";
    notes.extend(configuration.retypings.iter().map(|retyping| retyping.note(message)));
    if problems.is_empty() { Ok(configuration) } else { Err(Error::unconvertible(problems)) }
}

/// Without an engine it is Terraform's, as that is what would be looked for first.
fn dialect(folder: &Path, engine: Option<&Engine>) -> Result<Dialect, Error> {
    let Some(engine) = engine.cloned().or_else(|| Engine::find().ok()) else { return Ok(Dialect::Terraform) };
    let is_tofu = engine.in_folder(folder).run("version", &[])?.starts_with("OpenTofu");
    Ok(if is_tofu { Dialect::OpenTofu } else { Dialect::Terraform })
}
