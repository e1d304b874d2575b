//! The folder of `plan --save` and `apply --saved`.
//!
//! ```text
//! summary.json, summary.md    for anyone
//! private/index.json          the stacks, and what each plan was made from
//! private/NAME/               `plan`, `lock.hcl`, and the files that planning wrote, by number
//! ```

mod surroundings;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use self::surroundings::{Surroundings, Watch};
use crate::arguments::Arguments;
use crate::files::{self, file_digest, resolved};
use crate::init::LOCK_FILE;
use crate::run::PlanRecord;
use crate::stack::Stack;
use crate::{Deployment, Error, Result, Summary};

const PRIVATE: &str = "private";
const INDEX: &str = "index.json";
const SUMMARIES: [&str; 2] = ["summary.json", "summary.md"];
const PLAN: &str = "plan";
const LOCK: &str = "lock.hcl";

#[derive(Serialize, Deserialize)]
struct Index {
    /// By name. One that waited, failed or was skipped has no plan.
    stacks: BTreeMap<String, Option<SavedPlan>>,
}

#[derive(Serialize, Deserialize)]
struct SavedPlan {
    digest: String,
    #[serde(flatten)]
    record: PlanRecord,
    #[serde(flatten)]
    surroundings: Surroundings,
}

/// A folder that is being filled.
pub struct Saving {
    folder: PathBuf,
    index: Mutex<Index>,
}

impl Saving {
    /// Removes what an earlier run saved, so that none of it can pass for this run's.
    pub fn begin(folder: &Path, stacks: &[&Stack]) -> Result<Self> {
        let (folder, private) = (resolved(folder), resolved(folder).join(PRIVATE));
        // A checkout or a download may have the summaries alone.
        let [json, markdown] = SUMMARIES.map(|name| folder.join(name));
        let has = |path: &Path, words: &str| fs::read_to_string(path).is_ok_and(|text| text.contains(words));
        let earlier = [
            (has(&json, "\"changing_reads\""), &json),
            (has(&markdown, "### terrabind "), &markdown),
            (files::load::<Index>(&private.join(INDEX)).is_ok(), &private),
        ];
        if let Some((_, path)) = earlier.iter().find(|(is_ours, path)| !is_ours && path.exists()) {
            return Err(Error::file(path)("`plan --save` did not write this; move it away, or save in another folder"));
        }
        for (_, path) in earlier.iter().filter(|(is_ours, _)| *is_ours) {
            let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
            removed.map_err(Error::file(path))?;
        }
        fs::create_dir_all(&folder).map_err(Error::file(&folder))?;
        files::make_private_folder(&private)?;
        let index = Index { stacks: stacks.iter().map(|stack| (stack.name.clone(), None)).collect() };
        files::store(&private.join(INDEX), &index)?;
        Ok(Self { folder, index: Mutex::new(index) })
    }

    /// Has `plan` write the stack's plan to the file that it is given, and keeps what applying it will need.
    pub fn save(
        &self,
        deployment: &Deployment,
        stack: &Stack,
        arguments: &Arguments,
        plan: impl FnOnce(&Path) -> Result<PlanRecord>,
    ) -> Result<()> {
        let own = self.folder.join(PRIVATE).join(stack.file_name());
        let file = own.join(PLAN);
        files::make_private_folder(&own)?;
        let watch = Watch::begin(deployment, stack, &self.folder.join(PRIVATE), &own)?;
        // The engine keeps the mode of a file that is there.
        files::replace(&file, |_| Ok(()))?;
        let record = plan(&file).inspect_err(|_| _ = fs::remove_dir_all(&own))?;

        let surroundings = watch.end(arguments, &file)?;
        let lock_file = stack.folder.path().join(LOCK_FILE);
        if lock_file.exists() {
            copy(&lock_file, &own.join(LOCK))?;
        }
        let saved = SavedPlan { digest: file_digest(&file).map_err(Error::file(&file))?, record, surroundings };
        self.index.lock().unwrap_or_else(PoisonError::into_inner).stacks.insert(stack.name.clone(), Some(saved));
        Ok(())
    }

    pub fn finish(self, summary: &Summary) -> Result<()> {
        let index = self.index.into_inner().unwrap_or_else(PoisonError::into_inner);
        files::store(&self.folder.join(PRIVATE).join(INDEX), &index)?;
        SUMMARIES.into_iter().zip([summary.to_json(), summary.to_markdown()]).try_for_each(|(name, text)| {
            let path = self.folder.join(name);
            fs::write(&path, text).map_err(Error::file(&path))
        })
    }
}

/// A folder that is being applied.
pub struct SavedPlans {
    folder: PathBuf,
    index: Index,
}

impl SavedPlans {
    pub fn open(folder: &Path) -> Result<Self> {
        let index = folder.join(PRIVATE).join(INDEX);
        if !index.exists() {
            let remedy = "`terrabind plan --save` writes them, and git ignores them, so they travel by other means";
            return Err(Error::file(folder)(format!("it holds no saved plans; {remedy}")));
        }
        Ok(Self { folder: resolved(folder), index: files::load(&index)? })
    }

    /// The deployment of the stacks that were planned, or of those among them that it names.
    pub fn narrow(&self, deployment: &Deployment) -> Result<Deployment> {
        match deployment.is_narrowed {
            true => Ok(deployment.clone()),
            false => deployment
                .clone()
                .only(&Vec::from_iter(self.index.stacks.keys()))
                .map_err(|unknown| Error::file(&self.folder)(format!("its plans are of another program: {unknown}"))),
        }
    }

    /// What the stack's plan was made from, if it has one. Every plan is found whole before the first is applied.
    pub fn record(&self, stack: &Stack) -> Result<Option<PlanRecord>> {
        let Some(saved) = self.plan(stack) else { return Ok(None) };
        let file = self.own_folder(stack).join(PLAN);
        if file_digest(&file).map_err(Error::file(&file))? != saved.digest {
            return Err(Error::file(&file)(format!(
                "it is not the plan that was saved for the stack {:?}",
                stack.name
            )));
        }
        saved.surroundings.check_whole(&self.own_folder(stack))?;
        Ok(Some(saved.record.clone()))
    }

    /// A plan applies only with the providers that made it, and a fresh checkout may have no lock file.
    pub fn restore_lock_file(&self, stack: &Stack) -> Result<()> {
        let (saved, own) = (self.own_folder(stack).join(LOCK), stack.folder.path().join(LOCK_FILE));
        if saved.exists() && !own.exists() {
            fs::read(&saved).and_then(|text| fs::write(&own, text)).map_err(Error::file(&own))?;
        }
        Ok(())
    }

    /// Puts back what planning wrote. Gives the plan's file, and whether the configuration is still what was planned.
    pub fn restore(&self, stack: &Stack) -> Result<(PathBuf, bool)> {
        let own = self.own_folder(stack);
        let is_current = self.plan(stack).map_or(Ok(true), |saved| saved.surroundings.restore(stack, &own))?;
        Ok((own.join(PLAN), is_current))
    }

    pub fn plan_file(&self, stack: &Stack) -> PathBuf {
        self.own_folder(stack).join(PLAN)
    }

    fn plan(&self, stack: &Stack) -> Option<&SavedPlan> {
        self.index.stacks.get(&stack.name)?.as_ref()
    }

    fn own_folder(&self, stack: &Stack) -> PathBuf {
        self.folder.join(PRIVATE).join(stack.file_name())
    }
}

/// The copy is for this user alone.
fn copy(from: &Path, to: &Path) -> Result<()> {
    let mut source = File::open(from).map_err(Error::file(from))?;
    files::replace(to, |file| io::copy(&mut source, file).map(drop))
}
