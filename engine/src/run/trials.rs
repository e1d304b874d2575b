//! Trial plans of blocks that a stack does not have yet. A trial uses the stack's providers and variables, and a
//! private copy of its state.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Deployment;
use super::added_files::AddedFiles;
use super::context::{Context, Ready};
use super::holdings::Holdings;
use super::state_copy::StateCopy;
use crate::address::Address;
use crate::console::Console;
use crate::files::{self, HEADER};
use crate::init::{LOCK_FILE, Purpose};
use crate::ledger::OpenLedger;
use crate::link::Missing;
use crate::plan::WholeState;
use crate::process::{Argument, Arguments, Diagnostic, Input, Severity, Streams, UNATTENDED};
use crate::program::matching_stacks;
use crate::report::{Error, Result};
use crate::terminal::Stream;

/// One stack, in which [`Trial`]s are planned. The trials leave nothing behind once this is dropped.
pub struct Trials<'a> {
    context: &'a Context<'a>,
    ledger: OpenLedger<'a>,
    ready: Ready<'a>,
    state: WholeState,
    copy: StateCopy,
    /// The name and the text of each file that the stack's folder has during every trial.
    files: Vec<(&'static str, String)>,
    /// The lock file from before a provider was installed for the trials. It is empty if there was none.
    former_lock_file: Option<Vec<u8>>,
}

/// Blocks to plan.
#[derive(Default)]
pub struct Trial {
    /// The blocks, in HCL.
    pub configuration: String,
    /// The resources to plan. The stack's own resources are planned too only where the providers of these targets read
    /// them.
    pub targets: Vec<String>,
    /// The values of the variables that the blocks declare.
    pub variables: Map<String, Value>,
    /// Whether an `import` may lack its resource.
    pub generates_configuration: bool,
}

/// The engine's answer to a [`Trial`]. Both parts may hold secrets.
pub struct Tried {
    /// The JSON of all that could be planned. There is none if the configuration is not valid.
    pub plan: Option<String>,
    /// Why the rest could not be planned.
    pub errors: Vec<Diagnostic>,
}

/// A line of `plan -json`.
#[derive(Deserialize)]
struct Message {
    diagnostic: Diagnostic,
}

impl Deployment {
    /// Has `work` plan trials in the one stack that is selected. `args` are for the engine.
    #[doc(hidden)]
    pub fn with_trials<T, E: From<Error>>(
        &self,
        args: &[OsString],
        work: impl FnOnce(&mut Trials) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        if !Arguments::of(args).iter().all(|it| it.sets_variables() || is_handed_on(it)) {
            let message = "of the engine's arguments, `import` takes only -var, -var-file, -target and -parallelism";
            return Err(Error::refused(message).into());
        }
        let stack = self.only_stack("import", " with --stack")?;
        let context = Context::new(self, Arguments::new(&stack.environment, "plan", args)?)?;
        // Another stack may need a variable to open its state.
        context.variables.check(&Vec::from_iter(&self.program.stacks))?;
        let ledger = self.ledger.open(&self.program)?;
        let ready = context.ready(stack, &Console::direct())?;
        context.do_without_artifacts(stack)?;
        let inputs = context.applied_inputs(&ready)?;
        if inputs.missing().any(|read| read.configures_provider) {
            return Err(Error::Waiting { stack: stack.name.clone(), sources: inputs.waits_for() }.into());
        }
        let state = ready.expected_state(&ledger)?;
        let copy = StateCopy::of(&state, &ready, &context)?;
        let mut files = inputs.files(Missing::Failure);
        files.push(copy.override_file());
        work(&mut Trials { context: &context, ledger, ready, state, copy, files, former_lock_file: None })
    }
}

fn is_handed_on(argument: &Argument) -> bool {
    argument.is_any(&["target", "parallelism"])
}

impl Trials<'_> {
    /// What diagnostics call a trial's configuration.
    pub const FILE: &'static str = "terrabind-plan-trial.tf";

    /// Whether the engine is OpenTofu.
    pub fn is_opentofu(&self) -> bool {
        self.context.engine.is_opentofu()
    }

    /// What the stack manages in the selected workspace.
    pub fn holdings(&self) -> Holdings {
        Holdings::new(self.ready.stack, None, &self.state)
    }

    /// The names of the program's stacks that match any of the `patterns`. It is an error if one matches none.
    pub fn stacks_matching(&self, patterns: &[String]) -> Result<Vec<String>> {
        matching_stacks(patterns, &Vec::from_iter(self.context.program.stacks.iter().map(|it| it.name.as_str())))
    }

    /// What all other states of the program hold, but for those of the `skipped` stacks.
    pub fn other_holdings(&self, skipped: &[String]) -> Result<Vec<Holdings>> {
        let stacks = self.context.program.stacks.iter().filter(|stack| !skipped.contains(&stack.name));
        self.context.other_holdings(&Vec::from_iter(stacks), &self.ledger)
    }

    /// Adds providers that the trials need and the stack does not require. Each is a local name, a source and a
    /// version.
    pub fn require(&mut self, providers: &[(&str, String, Option<&str>)]) -> Result<()> {
        let locked = fs::read(self.lock_file()).unwrap_or_default();
        let (mut required, mut needs_init) = (Map::new(), false);
        for (name, source, version) in providers {
            let mut requirement = json!({ "source": source });
            // One of the stack's modules may have chosen a version already.
            if !String::from_utf8_lossy(&locked).contains(&format!("provider \"{source}\"")) {
                needs_init = true;
                version.iter().for_each(|version| requirement["version"] = json!(version));
            }
            required.insert((*name).to_owned(), requirement);
        }
        if required.is_empty() {
            return Ok(());
        }
        let settings = json!({ "//": HEADER, "terraform": { "required_providers": required } });
        self.files.push(("terrabind-plan-providers_override.tf.json", settings.to_string()));
        if !needs_init {
            return Ok(());
        }
        let (stack, installer) = (self.ready.stack, &self.context.installer);
        self.former_lock_file = Some(locked);
        installer.make_way(stack)?;
        let _added = AddedFiles::write(stack, &self.context.cache, &self.files)?;
        let init = installer.arguments_for(stack, Purpose::Reading).and(&self.ready.variables.all());
        self.copy.folder.captured("init", &init.after(&UNATTENDED).after(&["-get=false"])).map(drop)
    }

    /// Plans a trial. What the engine or a provider refuses is part of the answer, and not an `Err`.
    pub fn plan(&self, trial: &Trial) -> Result<Tried> {
        let (stack, folder) = (self.ready.stack, &self.copy.folder);
        let [plan, generated, values] =
            ["trial.tfplan", "generated.tf", "trial.tfvars.json"].map(|name| self.context.scratch.path(name));
        [&plan, &generated].into_iter().try_for_each(|file| files::remove(file))?;
        files::replace(&values, Value::from(trial.variables.clone()).to_string().as_bytes())?;

        let mut words =
            vec![OsString::from("-json"), "-out".into(), plan.clone().into(), "-var-file".into(), values.into()];
        if trial.generates_configuration {
            words.extend(["-generate-config-out".into(), generated.into()]);
        }
        words.extend(trial.targets.iter().map(|address| format!("-target={address}").into()));
        words.extend(self.renamed_blocks().iter().map(|address| format!("-target={address}").into()));
        let arguments = self.ready.variables.all().and(&self.context.arguments.keeping(is_handed_on));

        let mut files = self.files.clone();
        files.push((Self::FILE, trial.configuration.clone()));
        let _added = AddedFiles::write(stack, &self.context.cache, &files)?;
        stack.proceed(self.context.engine)?;
        let (mut printed, mut complaints) = (Vec::new(), Vec::new());
        let running =
            folder.start("plan", &arguments.after(&UNATTENDED).before(&words), Input::None, Streams::Apart)?;
        let ended = running.follow(|stream, bytes| match stream {
            Stream::Output => printed.extend(bytes),
            Stream::Errors => complaints.extend(bytes),
        });
        let status = ended.map_err(|cause| folder.io_error("plan", cause))?;
        stack.proceed(self.context.engine)?;

        let messages =
            printed.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Message>(line).ok());
        let errors = Vec::from_iter(messages.map(|it| it.diagnostic).filter(|it| it.severity == Severity::Error));
        if !status.success() && errors.is_empty() {
            return Err(folder.failed("plan", status, String::from_utf8_lossy(&complaints).trim().to_owned()));
        }
        if !plan.exists() {
            return Ok(Tried { plan: None, errors });
        }
        let json = folder.query_json("show", &self.ready.early_variables, &["-json".as_ref(), plan.as_os_str()])?;
        Ok(Tried { plan: Some(json), errors })
    }

    /// The old and the new addresses of each `moved` that is not applied yet. The engine refuses targets without them.
    fn renamed_blocks(&self) -> BTreeSet<Address> {
        let (declarations, mut renamed) = (&self.ready.declarations, BTreeSet::new());
        let successors = declarations.successors();
        for object in &self.state.objects {
            if declarations.moves.iter().any(|moved| moved.from.contains(&object.address)) {
                let block = object.address.without_keys();
                renamed.extend(successors(&block).into_iter().chain([block]));
            }
        }
        renamed
    }

    fn lock_file(&self) -> PathBuf {
        self.ready.stack.path.join(LOCK_FILE)
    }
}

impl Drop for Trials<'_> {
    fn drop(&mut self) {
        // If this fails, the next `init` takes the trials' providers out of the lock file.
        _ = match self.former_lock_file.as_deref() {
            None => Ok(()),
            Some([]) => files::remove(&self.lock_file()),
            Some(text) => files::replace_with_mode(&self.lock_file(), 0o666, text),
        };
    }
}
