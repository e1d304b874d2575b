//! Runs `init` when something that it reads has changed.

mod essence;
mod fingerprint;
mod providers;

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use self::fingerprint::Fingerprint;
use self::providers::Store;
pub use self::providers::{LOCK_FILE, has_own_cache};
use crate::arguments::{Arguments, Origin};
use crate::console::Console;
use crate::files::{self, Cache};
use crate::folder::UNATTENDED;
use crate::run::routing;
use crate::stack::Stack;
use crate::{Deployment, Error, Folder, Result};

/// What `TF_CLI_ARGS` may hold for the command, and `init` would refuse.
#[rustfmt::skip]
const NOT_FOR_INIT: &[&str] = &[
    "auto-approve", "backup", "destroy", "detailed-exitcode", "exclude", "exclude-file", "generate-config-out", "json",
    "json-into", "out", "parallelism", "raw", "refresh", "refresh-only", "replace", "state", "state-out", "target",
    "target-file",
];

/// What would change a stack for good, and so is only for those that the command names.
const NOT_FOR_OTHERS: [&str; 3] = ["force-copy", "migrate-state", "upgrade"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// Anything that needs the state.
    Work,
    /// `validate`, which needs no backend.
    Validation,
    /// A look at the outputs of a stack that is not part of the run.
    Reading,
}

/// What was there when `init` last succeeded.
#[derive(Serialize, Deserialize)]
struct Record {
    fingerprint: String,
}

/// The lock file that the first of the stacks with equal requirements was given, once it is through. It is empty if that
/// stack had one before.
type FirstLockFile = Arc<Mutex<Option<Vec<u8>>>>;

/// The `init`s of one command.
pub struct Installer<'a> {
    deployment: &'a Deployment,
    cache: Cache,
    done: Mutex<HashSet<PathBuf>>,
    first_lock_files: Mutex<HashMap<String, FirstLockFile>>,
    warnings: Mutex<HashMap<String, Vec<String>>>,
}

impl<'a> Installer<'a> {
    pub fn new(deployment: &'a Deployment) -> Self {
        let (done, first_lock_files, warnings) = Default::default();
        Self { deployment, cache: deployment.cache(), done, first_lock_files, warnings }
    }

    /// The engine in the stack's folder, ready for a command with these `arguments`.
    ///
    /// Mostly `init` has nothing to say. When it fails, it may have a question, such as whether to move the state, so
    /// it runs again on the `console`.
    pub fn prepare(&self, stack: &Stack, purpose: Purpose, arguments: &Arguments, console: &Console) -> Result<Folder> {
        let mut init = self.arguments(stack, arguments);
        let _lock = self.cache.lock(&format!("init-{}", stack.file_name()))?;
        let is_upgrade = init.is_on("upgrade");
        let is_ready = |folder: &Folder, record: &PathBuf, init: &Arguments| {
            let is_recorded = |it: Record| it.fingerprint == Fingerprint::new(stack, folder, init).digest;
            guarded(&self.done).contains(record) || (!is_upgrade && files::load(record).is_ok_and(is_recorded))
        };
        let (mut folder, mut record) = (stack.folder.clone(), self.record(stack, "work"));
        if is_ready(&folder, &record, &init) {
            return Ok(folder);
        }
        let aside = match purpose {
            Purpose::Validation => {
                init = init.before(&["-backend=false"]);
                record = self.record(stack, "validation");
                // Even with `-backend=false`, `init` logs in to the backend that an earlier one set up.
                folder.backend_record().exists().then_some("validation")
            }
            // The settings may be meant for the run's stacks alone, and must not stay in another's folder.
            Purpose::Reading if init.is_on("reconfigure") || init.values("backend-config").next().is_some() => {
                init = init.before(&["-reconfigure"]);
                record = self.record(stack, "reading");
                Some("reading")
            }
            _ => None,
        };
        if let Some(name) = aside {
            folder = self.aside(stack, name)?;
        }
        if purpose != Purpose::Work && is_ready(&folder, &record, &init) {
            return Ok(folder);
        }

        _ = fs::remove_file(&record);
        self.deployment.proceed(stack)?;
        match self.quietly(stack, &folder, &init) {
            Ok(printed) => {
                let warnings = warnings(&printed).into_iter().map(|warning| stack.sites.annotate(&warning));
                guarded(&self.warnings).entry(stack.name.clone()).or_default().extend(warnings);
            }
            Err(error) if console.is_captured() => return Err(stack.annotated(error)),
            Err(_) => {
                self.deployment.proceed(stack)?;
                console.run((stack, &folder), &init, &[0], &mut |_, _| {})?;
                self.store(stack).map_or(Ok(()), |store| store.adopt())?;
            }
        }
        let fingerprint = Fingerprint::new(stack, &folder, &init).digest;
        files::store(&record, &Record { fingerprint })?;
        guarded(&self.done).insert(record);
        if !console.is_captured() {
            self.take_warnings(stack).iter().for_each(|warning| console.say_of(stack, &format!("{warning}\n")));
        }
        Ok(folder)
    }

    /// Before an `init` of the user's own, which must not write through a link into the providers that stacks share.
    pub fn make_way(&self, stack: &Stack) -> Result<()> {
        self.store(stack).map_or(Ok(()), |store| store.lend())
    }

    /// The warnings of the stack's `init` that nobody has been shown.
    pub fn take_warnings(&self, stack: &Stack) -> Vec<String> {
        guarded(&self.warnings).remove(&stack.name).unwrap_or_default()
    }

    /// Has the next command run `init`, since the engine found a reason that the fingerprint misses.
    pub fn forget(&self, stack: &Stack) {
        ["work", "validation"].into_iter().for_each(|name| _ = fs::remove_file(self.record(stack, name)));
    }

    fn record(&self, stack: &Stack, name: &str) -> PathBuf {
        self.cache.path(format!("init/{}/{name}.json", stack.file_name()))
    }

    /// Backends, encryption and modules' sources can read variables, so `init` gets those of the command.
    fn arguments(&self, stack: &Stack, command: &Arguments) -> Arguments {
        let variables = command.keeping(|it| it.sets_variables() && it.can_be_read_again(&stack.folder));
        let line = self.deployment.init_args.0.iter().map(OsString::from).chain(variables.on_the_line().cloned());
        let init = Arguments::new(stack.folder.engine(), "init", &Vec::from_iter(line)).keeping(|it| {
            let is_foreign = it.origin() == Origin::GeneralVariable && NOT_FOR_INIT.iter().any(|name| it.is(name));
            !is_foreign && (stack.is_selected || !NOT_FOR_OTHERS.iter().any(|name| it.is(name)))
        });
        routing::for_stack(self.deployment, stack, &init, self.deployment.stacks.len() == 1)
    }

    /// A second data folder, which has the same providers.
    fn aside(&self, stack: &Stack, name: &str) -> Result<Folder> {
        let own = self.cache.path(format!("init/{}/{name}", stack.file_name()));
        let (providers, link) = (stack.folder.data_folder().join("providers"), own.join("providers"));
        if fs::read_link(&link).ok().as_ref() != Some(&providers) || !link.exists() {
            // Without the link, the providers are installed once more.
            _ = fs::remove_file(&link);
            _ = fs::create_dir_all(&providers).and_then(|()| files::link(&providers, &link));
        }
        stack.folder.with_data_folder(&own)
    }

    fn store(&self, stack: &Stack) -> Option<Store> {
        (cfg!(unix) && self.deployment.stacks.len() > 1).then(|| Store::new(&self.cache, &stack.folder))
    }

    /// What a captured `init` prints, after it was handed the providers that other stacks have installed.
    fn quietly(&self, stack: &Stack, folder: &Folder, init: &Arguments) -> Result<String> {
        let run = || folder.text("init", &mut init.after(&UNATTENDED).command(folder));
        let Some(store) = self.store(stack) else { return run() };

        // Without a lock file the engine downloads every provider anew. The first stack's is what it would arrive at.
        let requirements = Fingerprint::new(stack, folder, init).requirements;
        let first = Arc::clone(guarded(&self.first_lock_files).entry(requirements).or_default());
        let first = guarded(&first);
        let lock_file = folder.path().join(LOCK_FILE);
        let is_unlocked = !lock_file.exists() && init.values("lockfile").next().is_none();
        let borrowed = first.clone().filter(|text| is_unlocked && !text.is_empty());
        // The others wait for the first alone.
        let first = first.is_none().then_some(first);
        if let Some(text) = &borrowed {
            fs::write(&lock_file, text).map_err(Error::file(&lock_file))?;
        }

        let _cache = has_own_cache(folder.engine()).then(|| self.cache.lock("plugin-cache")).transpose()?;
        store.lend()?;
        let printed = run().or_else(|error| {
            if borrowed.is_some() {
                fs::remove_file(&lock_file).map_err(Error::file(&lock_file))?;
            }
            let may_be_ours = borrowed.is_some() || error.to_string().contains("Failed to install provider");
            if may_be_ours && (store.take_back()? || borrowed.is_some()) {
                self.deployment.proceed(stack).and_then(|()| run())
            } else {
                Err(error)
            }
        })?;
        store.adopt()?;
        if let Some(mut first) = first {
            *first = Some(fs::read(&lock_file).ok().filter(|_| is_unlocked).unwrap_or_default());
        }
        Ok(printed)
    }
}

fn guarded<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Without colours a diagnostic has no frame, so a warning reaches to the next line of `init`'s progress.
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
