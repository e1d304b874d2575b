//! Runs `init` when something that it reads has changed.

mod fingerprint;
mod lock_file;
mod providers;

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use self::fingerprint::Fingerprint;
use self::lock_file::KEPT_PROVIDERS;
pub use self::lock_file::{LOCK_FILE, installed_providers};
use self::providers::Store;
pub use self::providers::has_own_cache;
use crate::console::{Console, Questions};
use crate::files::{self, Cache, Stored, digest, locked, resolved};
use crate::process::{Arguments, Engine, Folder, UNATTENDED};
use crate::program::{Backend, DEFAULT_WORKSPACE, LOCAL, Program, Stack};
use crate::report::{Error, Message, Result};
use crate::terminal::Work;

/// The options that `TF_CLI_ARGS` may hold for the main command, and that are kept from `init`: it would refuse them,
/// or it gets them from the command by another way.
#[rustfmt::skip]
const NOT_FOR_INIT: &[&str] = &[
    "auto-approve", "backup", "compact-warnings", "concise", "destroy", "detailed-exitcode", "exclude", "exclude-file",
    "generate-config-out", "invoke", "json", "json-into", "out", "parallelism", "raw", "refresh", "refresh-only", "replace",
    "show-sensitive", "state", "state-out", "target", "target-file", "var", "var-file",
];

/// The options of `init` that would change a stack's backend or its providers permanently.
const LASTING: [&str; 5] = ["backend-config", "force-copy", "migrate-state", "reconfigure", "upgrade"];

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// Anything that needs the state.
    Work,
    /// `validate`, which needs no backend.
    Validation,
    /// Reading a stack that the command does not name. The stack keeps its backend and its providers' versions.
    Reading,
    /// Like `Reading`, but with these `-backend-config` options, and in a second data folder.
    ReadingWith(&'a Arguments),
}

/// The fingerprint from when `init` last succeeded.
#[derive(Serialize, Deserialize)]
struct Record {
    fingerprint: String,
}

impl Stored for Record {
    const FORMAT_VERSION: u64 = 1;
}

/// The lock file that `init` wrote for the first of several stacks with equal requirements. It is `None` until that
/// `init` has finished, and empty if that stack already had a lock file.
type FirstLockFile = Arc<Mutex<Option<Vec<u8>>>>;

/// Runs `init` for the stacks of one command.
pub struct Installer<'a> {
    program: &'a Program,
    engine: &'a Engine,
    cache: Cache,
    /// The arguments that every `init` is given.
    pub arguments: Arguments,
    /// Whether the lock file must be as a fresh clone's `init` would leave it. An earlier command's `init` may have
    /// kept a provider that only the state of that time needed.
    pub needs_pruned_lock_file: bool,
    /// The path of the record of each `init` that this command has run.
    done: Mutex<HashSet<PathBuf>>,
    first_lock_files: Mutex<HashMap<String, FirstLockFile>>,
    warnings: Mutex<HashMap<String, Vec<String>>>,
}

impl<'a> Installer<'a> {
    pub fn new(program: &'a Program, engine: &'a Engine, line: &[String]) -> Result<Self> {
        let general =
            Arguments::in_variable(&engine.environment, "TF_CLI_ARGS")?.keeping(|it| !it.is_any(NOT_FOR_INIT));
        let arguments = Arguments::in_variable(&engine.environment, "TF_CLI_ARGS_init")?.and(&general).before(line);
        let (needs_pruned_lock_file, done, first_lock_files, warnings) = Default::default();
        let cache = Cache::of(&program.root);
        Ok(Self { program, engine, cache, arguments, needs_pruned_lock_file, done, first_lock_files, warnings })
    }

    /// Runs `init` if it is due, and returns the engine in the stack's folder, ready for a command. Backends,
    /// encryption and modules' sources can read variables, so `init` gets the command's `variables`.
    ///
    /// `init` first runs with its output captured, since it mostly has nothing to say. When it fails, it may have a
    /// question, such as whether to move the state, so it runs again on the `console`.
    pub fn prepare(&self, stack: &Stack, purpose: Purpose, variables: &Arguments, console: &Console) -> Result<Folder> {
        let _lock = self.cache.lock(&format!("init-{}", stack.file_name()))?;
        self.ready_workspace(stack)?;
        let is_ready = |folder: &Folder, record: &PathBuf, init: &Arguments| {
            let is_recorded = |record: Record| {
                let now = Fingerprint::new(stack, folder, init);
                record.fingerprint == now.digest && !now.has_pipe && !init.is_on("upgrade")
            };
            let is_due = self.needs_pruned_lock_file && matches!(purpose, Purpose::Work);
            locked(&self.done).contains(record) || (!is_due && Record::load(record).is_ok_and(is_recorded))
        };
        let (mut folder, mut record) = (stack.folder(self.engine), self.record(stack, "work"));
        let mut init = self.arguments_for(stack, purpose).and(variables);
        if !matches!(purpose, Purpose::ReadingWith(_)) && is_ready(&folder, &record, &init) {
            return Ok(folder);
        }
        match purpose {
            Purpose::Validation => {
                (init, record) = (init.before(&["-backend=false"]), self.record(stack, "validation"));
                // Even with `-backend=false`, `init` logs in to the backend that an earlier `init` set up.
                if Backend::record(&stack.data_folder).exists() {
                    folder = self.aside(stack, "validation")?;
                }
            }
            Purpose::ReadingWith(settings) => {
                let name = format!("reading-{}", &digest(settings.quoted())[..12]);
                (init, record) = (init.and(settings).before(&["-reconfigure"]), self.record(stack, &name));
                folder = self.aside(stack, &name)?;
            }
            Purpose::Work | Purpose::Reading => {}
        }
        if record != self.record(stack, "work") && is_ready(&folder, &record, &init) {
            return Ok(folder);
        }

        files::remove(&record)?;
        if self.engine.is_opentofu() {
            lock_file::keep_providers(stack)?;
        } else {
            // A run with OpenTofu may have left the file. A plan made with it would fail in a checkout that lacks it.
            files::remove(&stack.path.join(KEPT_PROVIDERS))?;
        }
        let follows_state = self.has_state_moved(stack, &folder, &init);
        let arguments = if follows_state { init.before(&["-reconfigure"]) } else { init.clone() };
        let outcome = self.run(stack, &folder, &arguments, console);
        if outcome.is_err() && stack.init.is_encrypted && !self.engine.is_opentofu() {
            let name = &stack.name;
            console.say(Message::help(format!(
                "the stack {name:?} has `encryption`, which only OpenTofu has; pass --engine tofu"
            )));
        }
        outcome?;
        Record { fingerprint: Fingerprint::new(stack, &folder, &init).digest }.store(&record)?;
        locked(&self.done).insert(record);
        Ok(folder)
    }

    /// After a command has failed, runs the stack's `init` if that was skipped, and returns whether it installed
    /// anything. A state may need a provider that the configuration does not name.
    pub fn repeat(&self, stack: &Stack, variables: &Arguments) -> bool {
        let record = self.record(stack, "work");
        let Ok(before) = Record::load(&record) else { return false };
        !locked(&self.done).contains(&record)
            && files::remove(&record)
                .and_then(|()| self.prepare(stack, Purpose::Work, variables, &Console::Captured))
                .is_ok()
            && Record::load(&record).is_ok_and(|after| after.fingerprint != before.fingerprint)
    }

    /// After an apply of the whole stack, stops requiring the providers that only its state had needed.
    pub fn release_providers(&self, stack: &Stack, variables: &Arguments) -> Result<()> {
        let file = stack.path.join(KEPT_PROVIDERS);
        if file.exists() {
            files::remove(&file)?;
            // This `init` takes the providers out of the lock file. If it fails, they are kept for one more run.
            _ = self.quietly(
                stack,
                &stack.folder(self.engine),
                &self.arguments_for(stack, Purpose::Reading).and(variables),
            );
        }
        Ok(())
    }

    /// Prepares the stack for an `init` that does not go through this installer, such as the user's own. That `init`
    /// must not write through a link into the providers that stacks share.
    pub fn make_way(&self, stack: &Stack) -> Result<()> {
        self.ready_workspace(stack)?;
        self.store(stack).map_or(Ok(()), |store| store.lend())
    }

    /// Whether `init` is given an option by which it upgrades providers, or changes the backend of a folder.
    pub fn upgrades_or_migrates(&self) -> bool {
        self.arguments.iter().any(|it| it.is_any(&LASTING) && !it.is("backend-config"))
    }

    /// Takes the warnings of the stack's `init` that have not been shown yet.
    pub fn take_warnings(&self, stack: &Stack) -> Vec<String> {
        locked(&self.warnings).remove(&stack.name).unwrap_or_default()
    }

    /// The arguments of the stack's `init` for this `purpose`. `-backend-config` is for a backend that the program
    /// declares, and never for the local backend that synthesis adds.
    pub fn arguments_for(&self, stack: &Stack, purpose: Purpose) -> Arguments {
        self.arguments.keeping(|it| match purpose {
            Purpose::Reading | Purpose::ReadingWith(_) => !it.is_any(&LASTING),
            Purpose::Work | Purpose::Validation => !it.is("backend-config") || stack.declared_backend().is_some(),
        })
    }

    /// Restores the stack's selected workspace, and makes the workspace's folder if synthesis has added the backend.
    /// Without a backend the engines accept any workspace, but the added backend would want it to be created first.
    fn ready_workspace(&self, stack: &Stack) -> Result<()> {
        stack.keep_workspace()?;
        let workspace = stack.workspace()?;
        let is_name = workspace != DEFAULT_WORKSPACE && !workspace.contains(['/', '\\']);
        if is_name && stack.local_state.is_some() && stack.declared_backend().is_none() {
            let folder = stack.configured_backend().workspaces_folder(&stack.path).join(workspace);
            fs::create_dir_all(&folder).map_err(Error::file(&folder))?;
        }
        Ok(())
    }

    /// Whether the last `init` set up a local backend with other paths than the present ones, and each of those old
    /// paths is in a folder that synthesis looks after: the output folder or the state folder.
    fn has_state_moved(&self, stack: &Stack, folder: &Folder, init: &Arguments) -> bool {
        let recorded =
            Backend::recorded(&folder.data_folder()).filter(|it| it.kind == LOCAL && stack.local_state.is_some());
        let Some((recorded, now)) = recorded.zip(stack.configured_backend().completed(init, &stack.path)) else {
            return false;
        };
        let paths = |it: &Backend| [it.local_file(&stack.path, DEFAULT_WORKSPACE), it.workspaces_folder(&stack.path)];
        let pairs = paths(&recorded).into_iter().zip(paths(&now));
        let moved = Vec::from_iter(pairs.filter(|(before, now)| before != now).map(|(before, _)| resolved(&before)));
        let ours = Vec::from_iter([resolved(&self.program.root)].into_iter().chain(self.program.state_folder.clone()));
        let is_ours = |path: &PathBuf| ours.iter().any(|folder| path.starts_with(folder));
        !moved.is_empty() && moved.iter().all(is_ours) && !init.is_on("migrate-state") && !init.is_on("force-copy")
    }

    fn record(&self, stack: &Stack, name: &str) -> PathBuf {
        self.cache.path(format!("init/{}/{name}.json", stack.file_name()))
    }

    /// The engine with a second data folder, called `name`, which shares the providers of the stack's own data folder.
    fn aside(&self, stack: &Stack, name: &str) -> Result<Folder> {
        let own = self.cache.prepare(format!("init/{}/{name}", stack.file_name()))?;
        let (providers, link) = (stack.data_folder.join("providers"), own.join("providers"));
        if fs::read_link(&link).ok().as_ref() != Some(&providers) || !link.exists() {
            // Without the link, the providers are installed once more.
            _ = fs::remove_file(&link);
            _ = fs::create_dir_all(&providers).and_then(|()| files::link(&providers, &link));
        }
        let folder = stack.folder(self.engine).with_env("TF_DATA_DIR", own);
        Ok(match stack.workspace()? {
            workspace if workspace == DEFAULT_WORKSPACE => folder,
            workspace => folder.with_env("TF_WORKSPACE", workspace),
        })
    }

    fn store(&self, stack: &Stack) -> Option<Store> {
        (cfg!(unix) && self.program.stacks.len() > 1).then(|| Store::new(&self.cache, stack))
    }

    fn run(&self, stack: &Stack, folder: &Folder, init: &Arguments, console: &Console) -> Result<()> {
        stack.proceed(self.engine)?;
        match self.quietly(stack, folder, init) {
            Ok(printed) => {
                let warnings = warnings(&printed).into_iter().map(|warning| stack.sites.annotate(&warning));
                locked(&self.warnings).entry(stack.name.clone()).or_default().extend(warnings);
            }
            Err(error) if console.is_captured() => return stack.proceed(self.engine).and(Err(stack.annotated(error))),
            Err(_) => {
                stack.proceed(self.engine)?;
                console.run(stack, folder, "init", init, Questions::Possible)?;
                self.store(stack).map_or(Ok(()), |store| store.adopt())?;
            }
        }
        if !console.is_captured() {
            for warning in self.take_warnings(stack) {
                console.say_of(stack, Message::text(warning + "\n"));
            }
        }
        Ok(())
    }

    /// Runs `init` with its output captured, and returns that output. The stack is first lent the providers that other
    /// stacks have installed.
    fn quietly(&self, stack: &Stack, folder: &Folder, init: &Arguments) -> Result<String> {
        let _work = Work::start(format_args!("Running `init` for {}", stack.name));
        let run = || folder.captured("init", &init.after(&UNATTENDED));
        let Some(store) = self.store(stack) else { return run() };

        // Without a lock file the engine downloads every provider anew. So the stack borrows the lock file of the first
        // stack with equal requirements, which is what the engine would arrive at.
        let requirements = Fingerprint::new(stack, folder, init).requirements;
        let first = Arc::clone(locked(&self.first_lock_files).entry(requirements).or_default());
        let first = locked(&first);
        let lock_file = stack.path.join(LOCK_FILE);
        let is_unlocked = !lock_file.exists() && init.values("lockfile").next().is_none();
        let borrowed = first.clone().filter(|text| is_unlocked && !text.is_empty());
        // Only the first stack keeps the mutex during its `init`, so the others wait for it but not for each other.
        let first = first.is_none().then_some(first);
        if let Some(text) = &borrowed {
            fs::write(&lock_file, text).map_err(Error::file(&lock_file))?;
        }

        let _cache = has_own_cache(&stack.environment).then(|| self.cache.lock("plugin-cache")).transpose()?;
        store.lend()?;
        // The borrowed lock file or providers may be the cause of a failure, so `init` is tried again without them.
        let printed = run().or_else(|error| {
            if borrowed.is_some() {
                files::remove(&lock_file)?;
            }
            if store.take_back()? || borrowed.is_some() {
                stack.proceed(self.engine).and_then(|()| run())
            } else {
                Err(error)
            }
        })?;
        store.adopt()?;
        if let Some(mut first) = first {
            *first = Some(if is_unlocked { fs::read(&lock_file).unwrap_or_default() } else { Vec::new() });
        }
        Ok(printed)
    }
}

/// Finds the warnings in what `init` printed. Without colours a diagnostic has no frame, so a warning is taken to reach
/// to the next line of `init`'s progress.
fn warnings(printed: &str) -> Vec<String> {
    const PROGRESS: [&str; 3] =
        [" has been successfully initialized", " has created a lock file", " has made some changes"];
    let (mut found, mut is_open) = (Vec::<String>::new(), false);
    for line in printed.lines() {
        if line.starts_with("Warning: ") || line == "Warnings:" {
            found.push(String::new());
            is_open = true;
        }
        is_open &= !line.starts_with("Initializing ") && !PROGRESS.iter().any(|words| line.contains(words));
        found.last_mut().filter(|_| is_open).into_iter().for_each(|warning| warning.extend([line, "\n"]));
    }
    found
}
