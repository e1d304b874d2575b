use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{fs, io};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::arguments::Arguments;
use crate::printed::Printed;
use crate::{Engine, Error, Plan, Result, Validation, Version};

/// Options that keep a captured command from asking questions or printing colour codes.
pub const UNATTENDED: [&str; 2] = ["-input=false", "-no-color"];

/// What `plan -detailed-exitcode` ends with when there are changes.
pub const HAS_CHANGES: u8 = 2;

/// How the `remote` and `cloud` backends refuse `-out`.
const CANNOT_SAVE: [&str; 2] = ["Saving a generated plan is currently not supported", "Saved plans not allowed"];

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
        self.run("init", &[&UNATTENDED, args].concat()).map(drop)
    }

    /// Checks the configuration. An invalid one is a [`Validation`] that says so, not an `Err`.
    pub fn validate(&self, args: &[&str]) -> Result<Validation> {
        self.report("validate", &[&["-json", "-no-color"], args].concat())
    }

    /// Works out what [`apply`](Self::apply) would do.
    pub fn plan(&self, args: &[&str]) -> Result<Plan> {
        Ok(self.plan_with(&Arguments::new(&self.engine, "plan", args))?.0)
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
        self.run("output", &["-json", "-no-color"]).map(only_json)
    }

    /// The state as JSON, sensitive values in clear text.
    pub fn show(&self) -> Result<String> {
        self.run("show", &["-json", "-no-color"])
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

    pub(crate) fn engine(&self) -> &Engine {
        &self.engine
    }

    pub(crate) fn with_env(&self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.engine.clone().env(name, value.as_ref()).in_folder(&self.path)
    }

    pub(crate) fn plan_with(&self, arguments: &Arguments) -> Result<(Plan, Printed)> {
        // A saved plan holds secrets, so it does not outlive this call.
        let scratch = tempfile::tempdir().map_err(|cause| self.io_error("plan", cause))?;
        let own = scratch.path().join("plan");
        let plan = |out: &[&OsStr]| {
            let arguments = arguments.after(&UNATTENDED).after(out).after(&["-detailed-exitcode"]);
            let output = self.capture("plan", &mut arguments.command(self))?;
            match output.status.code() {
                Some(code) if code == 0 || code == i32::from(HAS_CHANGES) => {
                    let printed = Printed::from_captured(&arguments, &output);
                    printed.deny_errors().inspect_err(|_| self.remove_plan(&arguments)).map(|()| (code != 0, printed))
                }
                _ => Err(self.failure("plan", &output)),
            }
        };
        let given = arguments.file("out");
        let out = if given.is_some() { &[][..] } else { &["-out".as_ref(), own.as_ref()] };
        let (json, (has_changes, printed)) = match plan(out) {
            Err(Error::Failed { message, .. }) if CANNOT_SAVE.iter().any(|words| message.contains(words)) => {
                let planned = plan(&[])?;
                (planned.1.as_plan_json(), planned)
            }
            planned => {
                let planned = planned?;
                (self.query("show", arguments, Some(given.unwrap_or(&own)))?, planned)
            }
        };
        Ok((Plan { has_changes, json, changing_reads: Vec::new() }, printed))
    }

    /// Removes what a plan with these `arguments` wrote, so that nobody applies it.
    pub(crate) fn remove_plan(&self, arguments: &Arguments) {
        _ = arguments.file("out").map(|file| self.path.join(file)).filter(|file| file.is_file()).map(fs::remove_file);
    }

    /// The JSON of `show` or `output`, asked for on behalf of a command with these `arguments`.
    ///
    /// Backends, encryption and modules' sources can read variables, so it gets that command's. If that fails, it runs
    /// without: Terraform refuses those that are not declared, and before 1.15 any.
    pub(crate) fn query(&self, subcommand: &'static str, arguments: &Arguments, file: Option<&Path>) -> Result<String> {
        let ask = |variables: &Arguments| {
            let mut command = variables.after(&["-json", "-no-color"]).command(self);
            self.text(subcommand, command.args(file))
        };
        let variables = arguments.variables_for(subcommand, self);
        let answer = ask(&variables).or_else(|error| match variables.iter().next() {
            Some(_) => ask(&variables.keeping(|_| false)).map_err(|_| error),
            None => Err(error),
        });
        answer.map(only_json)
    }

    pub(crate) fn parse<'a, T: Deserialize<'a>>(&self, subcommand: &str, json: &'a str) -> Result<T> {
        serde_json::from_str(json)
            .map_err(|reason| Error::Unreadable { command: self.name(subcommand), reason: reason.to_string() })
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

    pub(crate) fn text(&self, subcommand: &str, command: &mut Command) -> Result<String> {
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

/// OpenTofu prints the backend's warnings after the JSON.
fn only_json(mut printed: String) -> String {
    let mut values = serde_json::Deserializer::from_str(&printed).into_iter::<IgnoredAny>();
    if let Some(Ok(_)) = values.next() {
        printed.truncate(values.byte_offset());
    }
    printed
}
