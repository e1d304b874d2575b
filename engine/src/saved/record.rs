//! The record of what a plan was made from. It lies within the plan, as the default of a variable, so it travels and is
//! encrypted with the plan.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::artifact::Artifacts;
use crate::files::{HEADER, Stored};
use crate::plan::PlanJson;
use crate::program::{Place, Stack};
use crate::report::{Error, Result, plain, shell_word};

const VARIABLE: &str = "terrabind_plan";

/// What kind of plan it is, which its JSON does not say.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Mode {
    pub destroys: bool,
    pub is_refresh_only: bool,
    pub is_targeted: bool,
}

impl Mode {
    /// Whether an apply leaves the state as the program declares it.
    pub fn is_whole(self) -> bool {
        !self.is_refresh_only && !self.is_targeted
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PlanRecord {
    pub stack: String,
    pub mode: Mode,
    pub configuration: String,
    pub place: Place,
    pub workspace: String,
    /// The serial of the state.
    pub serial: u64,
    /// If objects move to or from another stack, a digest of the state as it will be after the move.
    pub moved_state: Option<String>,
    /// By variable, a digest of each value from another stack.
    pub inputs: BTreeMap<String, Option<String>>,
    pub artifacts: Artifacts,
    /// For each variable file beside `Cargo.toml`, a digest of the values that it gave the plan, if it gave any.
    pub variable_files: BTreeMap<String, Option<String>>,
}

impl Stored for PlanRecord {
    const FORMAT_VERSION: u64 = 1;
}

impl PlanRecord {
    /// The name and the text of the file that puts this record into a plan.
    pub fn file(&self) -> (&'static str, String) {
        let configuration = json!({ "//": HEADER, "variable": { VARIABLE: { "default": self.to_json() } } });
        ("terrabind-plan.tf.json", format!("{configuration:#}\n"))
    }

    pub fn of(plan: &PlanJson, stack: &Stack) -> Result<Self> {
        let value = plan.variables.get(VARIABLE).and_then(|variable| variable.value.as_deref());
        let record = value.and_then(|json| Self::from_json(&serde_json::from_str::<String>(json.get()).ok()?).ok());
        record.ok_or_else(|| outdated(stack, "this terrabind did not make it, and cannot tell what it was made from"))
    }

    /// Refuses the plan unless it is of this stack, as the program and its `variable_files` are now. A file may be
    /// absent now, since one that holds secrets is not committed.
    pub fn check_program(&self, stack: &Stack, variable_files: &BTreeMap<String, Option<String>>) -> Result<()> {
        if self.stack != stack.name {
            let (owner, name) = (&self.stack, &stack.name);
            return Err(Error::refused(format!(
                "this is a plan of the stack {owner:?}, and would be applied to {name:?}"
            )));
        }
        if self.configuration != stack.configuration_digest() {
            return Err(outdated(
                stack,
                "the program, a local module or a copied file has changed, or is missing here",
            ));
        }
        match variable_files.iter().find(|(file, digest)| self.variable_files.get(*file).unwrap_or(&None) != *digest) {
            Some((file, _)) => Err(outdated(stack, &plain(&format!("{file} gives it other values now")))),
            None => Ok(()),
        }
    }

    /// Refuses the plan unless the stack's state is the one that was planned with. `now` is the record that a new plan
    /// would have.
    pub fn check_state(&self, stack: &Stack, now: &Self) -> Result<()> {
        let name = &stack.name;
        if self.workspace != now.workspace {
            return Err(Error::refused(format!(
                "the plan of the stack {name:?} is for the workspace {:?}, but {:?} is selected; set TF_WORKSPACE, or run \
                 `terrabind exec {} -- workspace select {}`",
                self.workspace,
                now.workspace,
                shell_word(name),
                shell_word(&self.workspace)
            )));
        }
        if self.place != now.place {
            return Err(outdated(stack, "it was made with other settings of the backend"));
        }
        // A move stores the state anew once or twice, so the serial cannot tell, and the contents are compared.
        let is_same_state = if self.moved_state.is_some() || now.moved_state.is_some() {
            self.moved_state == now.moved_state
        } else {
            self.serial == now.serial
        };
        if !is_same_state {
            return Err(outdated(stack, "its state has changed, as by an earlier apply of it"));
        }
        Ok(())
    }

    /// Refuses the plan unless the stack's state and inputs are those that were planned with. `now` is the record that
    /// a new plan would have.
    pub fn check_current(&self, stack: &Stack, now: &Self) -> Result<()> {
        self.check_state(stack, now)?;
        match stack.reads.iter().find(|read| self.inputs.get(&read.variable) != now.inputs.get(&read.variable)) {
            Some(read) => Err(outdated(
                stack,
                &format!("{} of the stack {:?} is not as it was planned with", read.path, read.stack),
            )),
            None => Ok(()),
        }
    }
}

pub fn outdated(stack: &Stack, reason: &str) -> Error {
    Error::OutdatedPlan { stack: stack.name.clone(), reason: reason.to_owned() }
}
