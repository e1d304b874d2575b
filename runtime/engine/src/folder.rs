use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde::de::{DeserializeOwned, IgnoredAny};

use crate::variables::showing;
use crate::{Engine, Error, Plan, Result, Validation, Version};

/// Options that keep a captured command from asking questions or printing colour codes.
const UNATTENDED: [&str; 2] = ["-input=false", "-no-color"];

/// An engine at work on the configuration in one folder.
///
/// Every method but [`command`](Self::command) captures the output and never prompts. `args` are further options for
/// the engine, such as `-var=name=value`. JSON comes back as the text that was printed, so no number is rounded.
///
/// A variable that a backend, encryption or a module's source reads is needed by nearly every method. For those that
/// take no `args`, set `TF_VAR_name` with [`Engine::env`].
#[derive(Clone, Debug)]
pub struct Folder {
    engine: Engine,
    path: PathBuf,
}

impl Folder {
    pub(crate) fn new(engine: Engine, path: PathBuf) -> Self {
        Self { engine, path }
    }

    /// Where the engine runs.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Installs providers and modules, and sets up the backend.
    pub fn init(&self, args: &[&str]) -> Result<()> {
        self.init_with(args)
    }

    /// Checks the configuration. An invalid one is a [`Validation`] that says so, not an `Err`.
    pub fn validate(&self, args: &[&str]) -> Result<Validation> {
        self.report("validate", &[&["-json", "-no-color"], args].concat())
    }

    /// Works out what [`apply`](Self::apply) would do.
    pub fn plan(&self, args: &[&str]) -> Result<Plan> {
        // A saved plan holds secrets, so it does not outlive this call.
        let scratch = tempfile::tempdir().map_err(|cause| self.io_error("plan", cause))?;
        let saved = scratch.path().join("plan");

        let mut plan = self.command(["plan", "-detailed-exitcode", "-out"]);
        let output = self.capture("plan", plan.arg(&saved).args(UNATTENDED).args(args))?;
        let has_changes = match output.status.code() {
            Some(0) => false,
            Some(2) => true,
            _ => return Err(self.failure("plan", &output)),
        };
        let json =
            showing(&self.variables(args), |variables| self.show_with(&[variables, &[saved.as_ref()]].concat()))?;
        Ok(Plan { has_changes, json })
    }

    /// Creates, changes and destroys resources to match the configuration, **without asking**.
    pub fn apply(&self, args: &[&str]) -> Result<()> {
        self.run_approved("apply", args)
    }

    /// Destroys every resource in the state, **without asking**.
    pub fn destroy(&self, args: &[&str]) -> Result<()> {
        self.run_approved("destroy", args)
    }

    /// The outputs as JSON, sensitive ones in clear text.
    pub fn output(&self) -> Result<String> {
        let mut printed = self.run("output", &["-json", "-no-color"])?;
        // OpenTofu prints the backend's warnings after the JSON.
        let mut values = serde_json::Deserializer::from_str(&printed).into_iter::<IgnoredAny>();
        if let Some(Ok(_)) = values.next() {
            printed.truncate(values.byte_offset());
        }
        Ok(printed)
    }

    /// The state as JSON, sensitive values in clear text.
    pub fn show(&self) -> Result<String> {
        self.show_with(&[])
    }

    /// The schemas of the installed providers as JSON.
    pub fn providers_schema(&self) -> Result<String> {
        self.run("providers", &["schema", "-json", "-no-color"])
    }

    /// The version of the engine and, after [`init`](Self::init), of each provider.
    pub fn version(&self) -> Result<Version> {
        self.report("version", &["-json"])
    }

    /// Runs any subcommand and returns its standard output.
    pub fn run(&self, subcommand: &str, args: &[&str]) -> Result<String> {
        self.text(subcommand, self.command([subcommand]).args(args))
    }

    /// The engine's command line in this folder, for a caller that connects the streams itself.
    pub fn command(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        let mut command = self.engine.command();
        command.current_dir(&self.path).args(args);
        command
    }

    pub(crate) fn init_with(&self, args: &[impl AsRef<OsStr>]) -> Result<()> {
        self.text("init", self.command(["init"]).args(UNATTENDED).args(args)).map(drop)
    }

    pub(crate) fn show_with(&self, args: &[&OsStr]) -> Result<String> {
        self.text("show", self.command(["show", "-json", "-no-color"]).args(args))
    }

    fn run_approved(&self, subcommand: &str, args: &[&str]) -> Result<()> {
        self.run(subcommand, &[&UNATTENDED[..], &["-auto-approve"], args].concat()).map(drop)
    }

    /// Reads the JSON whatever the exit status, since `validate` fails when its report lists errors.
    fn report<T: DeserializeOwned>(&self, subcommand: &str, args: &[&str]) -> Result<T> {
        let output = self.capture(subcommand, self.command([subcommand]).args(args))?;
        serde_json::from_slice(&output.stdout).map_err(|reason| {
            if output.status.success() {
                Error::Unreadable { command: self.name(subcommand), reason: reason.to_string() }
            } else {
                self.failure(subcommand, &output)
            }
        })
    }

    fn text(&self, subcommand: &str, command: &mut Command) -> Result<String> {
        let output = self.capture(subcommand, command)?;
        if !output.status.success() {
            return Err(self.failure(subcommand, &output));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    pub(crate) fn capture(&self, subcommand: &str, command: &mut Command) -> Result<Output> {
        command.output().map_err(|cause| self.io_error(subcommand, cause))
    }

    pub(crate) fn failure(&self, subcommand: &str, output: &Output) -> Error {
        // Errors go to standard error, except from `fmt -check` and under `-json`.
        let words = if output.stderr.trim_ascii().is_empty() { &output.stdout } else { &output.stderr };
        let message = String::from_utf8_lossy(words).trim().to_owned();
        Error::Failed { command: self.name(subcommand), folder: self.path.clone(), status: output.status, message }
    }

    pub(crate) fn io_error(&self, subcommand: &str, cause: io::Error) -> Error {
        Error::Io { command: self.name(subcommand), folder: self.path.clone(), cause }
    }

    pub(crate) fn name(&self, subcommand: &str) -> String {
        format!("{} {subcommand}", self.engine.program().file_name().unwrap_or_default().display())
    }
}
