//! The configuration that is to be converted, as its engine reads it.

use std::path::Path;
use std::{env, fs};

use terrabind_engine::Engine;

use super::lock_file::LockFile;
use crate::support::error::Error;
use crate::support::paths::list;
use terrabind_hcl::files::{self, Dialect, FileName};
use terrabind_hcl::tree::{Block, Body, Expr};
use terrabind_hcl::{Configuration, Item, Role};
use terrabind_hcl::{Location, Note};

/// The keyword of the blocks that stand for `configuration_aliases`.
pub const PASSED_IN: &str = "passed provider";

/// Where the engine notes the workspace that is selected.
pub const WORKSPACE_FILE: &str = ".terraform/environment";

pub struct Input {
    pub config: Configuration,
    pub lock_file: LockFile,
    /// The one that was asked for, or OpenTofu if the folder is made for that.
    pub engine: Option<Engine>,
    pub dialect: Dialect,
    pub notes: Vec<Note>,
}

impl Input {
    pub fn read(folder: &Path, named: Option<&Engine>) -> Result<Self, Error> {
        Self::read_files(folder, named, |_| true)
    }

    /// What a program has synthesized, without the backend that only keeps its local state out of the output folder.
    pub fn read_output(folder: &Path, named: Option<&Engine>) -> Result<Self, Error> {
        Self::read_files(folder, named, |name| !name.starts_with("terrabind-backend"))
    }

    fn read_files(folder: &Path, named: Option<&Engine>, counts: fn(&str) -> bool) -> Result<Self, Error> {
        let (lock_file, mut notes) = (LockFile::in_folder(folder)?, Vec::new());
        let is_chosen = named.is_some() || env::var_os("TERRABIND_ENGINE").is_some_and(|name| !name.is_empty());
        let (whole, mut engine) = (Location::of_file(folder), named.cloned());
        let sign = match lock_file.is_opentofus() {
            true => Some("its lock file is OpenTofu's"),
            false => is_encrypted(folder).then_some("only OpenTofu has its `encryption`"),
        };
        if !is_chosen && let Some(sign) = sign {
            let missing = |_| Error::in_file(folder, format!("{sign}, but `tofu` is not in PATH. Give --engine."));
            engine = Some(Engine::new("tofu").map_err(missing)?);
            notes.push(
                whole.note(format_args!("{sign}, so that is used. Set TERRABIND_ENGINE=tofu for the project too.")),
            );
        }
        let dialect = dialect(folder, engine.as_ref());
        if dialect == Dialect::Terraform
            && let Some(sign) = sign
        {
            notes.push(whole.note(format_args!("{sign}, but the engine is Terraform")));
        }
        let mut config = configuration(folder, dialect, counts, &mut notes)?;
        let passed = config.requirements.iter().flat_map(|it| it.aliases.iter().map(move |alias| (it, alias)));
        let passed = passed.filter_map(|(requirement, alias)| {
            let (span, address) = (requirement.span.clone(), format!("provider.{alias}"));
            let body = Body::with("alias", Expr::of_text(alias.split_once('.')?.1, &span));
            let block = Block { keyword: PASSED_IN.to_owned(), labels: vec![requirement.name.clone()], body, span };
            Some(Item { role: Role::Provider, address: Some(address), block })
        });
        // That fails, as it should, for an alias that has a block.
        Vec::from_iter(passed).into_iter().for_each(|item| _ = config.add(item, false));
        Ok(Self { config, lock_file, engine, dialect, notes })
    }
}

fn is_encrypted(folder: &Path) -> bool {
    let files = files::in_folder(folder, Dialect::OpenTofu).unwrap_or_default();
    let settings = Configuration::read(&files, |role| role == Role::Settings).unwrap_or_default();
    settings.items.iter().flat_map(|item| &item.block.body.0).any(|entry| entry.name() == "encryption")
}

fn configuration(
    folder: &Path,
    dialect: Dialect,
    counts: fn(&str) -> bool,
    notes: &mut Vec<Note>,
) -> Result<Configuration, Error> {
    let mut tofu_files = list(folder)?;
    tofu_files.retain(|name| FileName::parse(name).is_some_and(|name| name.is_tofu));
    if dialect == Dialect::Terraform {
        let message = "only OpenTofu reads this file, so it is left out. To take it, convert with `--engine tofu`.";
        notes.extend(tofu_files.iter().map(|name| Location::of_file(&folder.join(name)).note(message)));
    }
    let mut files = files::in_folder(folder, dialect).map_err(Error::noted)?;
    files.retain(|file| counts(&file.path.file_name().unwrap_or_default().to_string_lossy()));
    if files.is_empty() {
        let remedy = match tofu_files[..] {
            [] => "For CDK for Terraform, name a folder in cdktf.out/stacks.",
            _ => "For its .tofu files, convert with `--engine tofu`.",
        };
        return Err(Error::in_file(folder, format!("it has no .tf or .tf.json file. {remedy}")));
    }
    let mut config = Configuration::read(&files, |_| true).map_err(Error::unconvertible)?;
    notes.extend(unfaithful(&config));
    let problems = std::mem::take(&mut config.unknown);
    if problems.is_empty() { Ok(config) } else { Err(Error::unconvertible(problems)) }
}

/// Where the tree is not what the engines make of the files.
pub fn unfaithful(config: &Configuration) -> impl Iterator<Item = Note> {
    let line_ends =
        "heredocs here end their lines in CRLF, and now in LF. If this very file was applied, the plan shows it.";
    let retyping = "the engines still take `optional` defaults from the type that this overrides, and convert the \
        default to that first. The program has only this type.";
    let heredocs = config.crlf_heredocs.iter().map(move |heredoc| heredoc.note(line_ends));
    heredocs.chain(config.retypings.iter().map(move |place| place.note(retyping)))
}

/// Without an engine that answers it is Terraform's, as that is what would be looked for first.
fn dialect(folder: &Path, engine: Option<&Engine>) -> Dialect {
    let version =
        engine.cloned().or_else(|| Engine::find().ok()).and_then(|it| it.in_folder(folder).run("-version", &[]).ok());
    if version.is_some_and(|text| text.starts_with("OpenTofu")) { Dialect::OpenTofu } else { Dialect::Terraform }
}

/// The workspace that is selected in the folder. The environment may name another, but does so for any folder.
pub fn workspace(folder: &Path) -> String {
    let data_folder = env::var_os("TF_DATA_DIR").filter(|path| !path.is_empty());
    let file = data_folder.map_or(folder.join(WORKSPACE_FILE), |path| folder.join(path).join("environment"));
    let name = fs::read_to_string(file).unwrap_or_default();
    Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("default").to_owned()
}

/// The version of a registry's module that `init` has installed for the call of this name.
pub fn installed_version(folder: &Path, call: &str) -> Option<String> {
    let record: serde_json::Value =
        serde_json::from_slice(&fs::read(folder.join(".terraform/modules/modules.json")).ok()?).ok()?;
    record["Modules"].as_array()?.iter().find(|module| module["Key"] == call)?["Version"].as_str().map(str::to_owned)
}
