//! Which stack was last applied to a state from this output folder. Unlike the ledger, this knows the state that
//! `-backend-config`, the environment and the workspace lead to, and so it stays on this machine.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::addresses::guarded_resources;
use super::backend::{Backend, STATE, local_state_id};
use crate::files::{self, Cache, children};
use crate::run::Run;
use crate::stack::Stack;
use crate::{Manifest, Result};

const FOLDER: &str = "applied";

#[derive(Serialize, Deserialize)]
pub struct LastApply {
    pub stack: String,
    /// The resources that had `prevent_destroy`, unless the apply is only presumed.
    pub guarded: Option<BTreeSet<String>>,
}

impl LastApply {
    /// That of the state that the stack uses now.
    pub fn find(run: &Run, stack: &Stack) -> Option<Self> {
        files::load(&run.deployment.cache().path(file(stack)?)).ok()
    }

    /// Takes down that the stack's state is as it declares, or with `is_empty` that it is nobody's.
    pub fn store(run: &Run, stack: &Stack, is_empty: bool) -> Result<()> {
        let Some(file) = file(stack) else { return Ok(()) };
        let file = run.deployment.cache().prepare(file)?;
        if is_empty {
            _ = fs::remove_file(file);
            return Ok(());
        }
        files::store(&file, &Self { stack: stack.name.clone(), guarded: Some(guarded_resources(stack.folder.path())) })
    }

    /// The first release left no record, and its runtime keeps none. A lone stack's state is most likely that of the
    /// stack that was last synthesized beside it.
    pub fn presume(output_folder: &Path) -> Option<()> {
        let state = Some(output_folder.join(STATE)).filter(|state| state.exists())?;
        let (cache, file) = (Cache::of(output_folder), format!("{FOLDER}/{}.json", local_state_id(&state)));
        let mut stacks = (!cache.path(&file).exists()).then(|| Manifest::read(output_folder).ok())??.stacks.into_iter();
        let lone = stacks.find(|stack| stack.folder == Path::new(".") && stack.documents.is_empty())?;
        files::store(&cache.prepare(file).ok()?, &Self { stack: lone.name, guarded: None }).ok()
    }

    /// Whether there was any of this stack.
    pub fn forget(output_folder: &Path, name: &str) -> bool {
        let all = children(&Cache::of(output_folder).path(FOLDER)).into_iter();
        let own = all.filter(|file| files::load::<Self>(file).is_ok_and(|it| it.stack == name));
        own.filter(|file| fs::remove_file(file).is_ok()).count() > 0
    }
}

fn file(stack: &Stack) -> Option<PathBuf> {
    Some(format!("{FOLDER}/{}.json", Backend::in_use(&stack.folder).state_id(&stack.folder)?).into())
}
