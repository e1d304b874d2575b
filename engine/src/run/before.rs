//! What is judged once, before any stack starts. An error ends the command with nothing done.

use std::collections::{BTreeSet, HashMap};

use super::Run;
use super::applying::ERRORED_STATE;
use crate::console::Console;
use crate::files::{locked, resolved};
use crate::init::Purpose;
use crate::judge::named::Named;
use crate::judge::{guarded, ownership, variables};
use crate::program::{Backend, Stack, names_a_state};
use crate::report::{Error, Message, Result, plain, shell_word};

/// An argument that names an address whose existence only a plan can confirm.
pub struct Unconfirmed<'a> {
    pub named: Named,
    /// The stacks whose plans may still turn out to have the address.
    pub candidates: BTreeSet<&'a str>,
}

impl<'a> Run<'a> {
    /// Asks for the unset variables that are needed beyond the plan: ephemeral ones, which no plan holds, and those
    /// that are needed to open the plan. The engine asks for any other variable itself, while it plans.
    pub(super) fn ask_for_variables(&mut self) -> Result<()> {
        for stack in self.stacks.iter().copied().filter(|stack| self.can_ask(stack)).collect::<Vec<_>>() {
            let given = self.context.variables.of(stack, &self.context.scratch)?.origins;
            let is_planned = self.saved.is_none() && self.context.arguments.operands().next().is_none();
            let is_needed_early = is_planned && stack.reads_variables_early(&stack.with_local_modules());
            for (name, block) in stack.root.declarations.variables() {
                let is_unset = !block.has_default && !given.contains_key(name) && !stack.is_input(name);
                if is_unset
                    && (block.is_ephemeral || is_needed_early)
                    && let Some(value) = self.console.ask_for_secret(stack, self.context.engine, name)?
                {
                    self.context.variables.answer(name, &value);
                }
            }
        }
        Ok(())
    }

    pub(super) fn judge_program(&self, is_whole_program: bool) -> Result<()> {
        let program = self.context.program;
        let kept = self.stacks.iter().filter(|stack| !self.mode(stack).destroys);
        let kept = Vec::from_iter(kept.map(|stack| stack.name.as_str()));
        ownership::check_dropped(
            &self.ledger.dropped,
            &kept,
            is_whole_program && (!kept.is_empty() || self.stacks.is_empty()),
        )?;
        self.ledger.dropped.iter().for_each(|dropped| self.console.say(Message::warning(dropped)));
        let declared = program.stacks.iter().flat_map(|stack| stack.root.declarations.variables());
        let declared = BTreeSet::from_iter(declared.map(|(name, _)| name));
        for stack in &self.stacks {
            check_folder(stack, program.state_folder.is_some())?;
            self.check_backend_is_evaluated(stack)?;
            let given = self.context.variables.of(stack, &self.context.scratch)?;
            if !self.kept_plans.contains_key(stack.name.as_str()) {
                self.context.variables.check_outer_files(stack, &given)?;
            }
            let listed = self.ledger.variables(stack);
            variables::check(&stack.name, &listed, &given.origins)?;
            variables::check_spelling(&stack.name, &stack.root.declarations, &given.origins, &declared)?;
        }
        for (name, file) in self.context.variables.in_project_files().filter(|it| !declared.contains(&*it.0)) {
            let text = format!("{} sets {name}, which no stack declares", file.display());
            self.console.say(Message::warning(plain(&text)));
        }
        self.check_given_places()?;
        self.check_named()?;
        for stack in self.stacks.iter().filter(|stack| self.is_destroyed_whole(stack)) {
            self.check_dependents(stack, |dependent| dependent.depends_on.contains(&stack.name))?;
        }
        Ok(())
    }

    /// Refuses a backend that reads a variable if the engine is Terraform, which takes `${var.stage}` in JSON as
    /// literal text.
    fn check_backend_is_evaluated(&self, stack: &Stack) -> Result<()> {
        let place = stack.configured_backend().place();
        let is_token = |value: &str| value.contains("${") && (value.contains("var.") || value.contains("local."));
        let Some((setting, _)) = place.iter().find(|(_, value)| is_token(value)) else { return Ok(()) };
        let version = self.context.engine.in_folder(&stack.path).run("-version", &[]);
        if !version.is_ok_and(|text| text.starts_with("Terraform")) {
            return Ok(());
        }
        Err(Error::refused(format!(
            "the backend of the stack {:?} has a token in `{setting}`, which only OpenTofu evaluates. With Terraform, all of \
             its values would share one state. Set TERRABIND_ENGINE=tofu, or give the setting with -backend-config",
            stack.name
        )))
    }

    /// Refuses two stacks to which `-backend-config` or the environment gives the same state. This is checked again
    /// after each stack's `init`, but by then `init` would have left the mistake in the stack's data folder.
    fn check_given_places(&self) -> Result<()> {
        let mut users = HashMap::new();
        for stack in &self.stacks {
            let init = self.context.installer.arguments_for(stack, Purpose::Work);
            // Without `-backend-config`, the settings that an earlier `init` was given may still apply.
            let is_certain =
                init.values("backend-config").next().is_some() || !Backend::record(&stack.data_folder).exists();
            if let Some(backend) = stack.configured_backend().completed(&init, &stack.path)
                && let Some(state) = backend.state_id(&stack.path, &stack.environment, &stack.workspace()?)
                && is_certain
                && !backend.is_computed()
                && names_a_state(&state.backend, &state.place)
                && let Some(first) = users.insert(state.to_string(), &stack.name)
            {
                return Err(ownership::shared(first, &stack.name, &state));
            }
        }
        Ok(())
    }

    fn check_named(&self) -> Result<()> {
        let all = Named::all(&self.context.arguments)?;
        if all.is_empty() {
            return Ok(());
        }
        let declared =
            Vec::from_iter(self.stacks.iter().map(|it| (it.name.as_str(), it.with_local_modules().declarations)));
        let mut held = None;
        for named in all.into_iter().filter(|named| declared.iter().all(|(_, it)| named.needs_plan(it))) {
            let mut candidates =
                BTreeSet::from_iter(declared.iter().filter(|(_, it)| named.may_be_in(it)).map(|it| it.0));
            if candidates.is_empty() {
                let blocks =
                    |stack: &&'a Stack| Ok((&*stack.name, self.context.ready(stack, &self.console)?.state()?.blocks()));
                let held: &Vec<_> = match &mut held {
                    Some(held) => held,
                    None => held.insert(self.stacks.iter().map(blocks).collect::<Result<_>>()?),
                };
                candidates.extend(held.iter().filter(|(_, blocks)| named.is_in_state(blocks)).map(|it| it.0));
            }
            if candidates.is_empty() {
                return Err(named.refusal(&Vec::from_iter(declared.iter().map(|it| it.0))));
            }
            locked(&self.unconfirmed).push(Unconfirmed { named, candidates });
        }
        Ok(())
    }

    pub(super) fn is_destroyed_whole(&self, stack: &Stack) -> bool {
        self.context.is_selected(stack) && self.mode(stack).destroys && !self.mode(stack).is_targeted
    }

    /// Refuses to destroy the stack `needed` while a deployed stack `needs` it, unless that stack is destroyed too.
    pub(super) fn check_dependents(&self, needed: &Stack, needs: impl Fn(&Stack) -> bool) -> Result<()> {
        for dependent in self.context.program.stacks.iter().filter(|dependent| needs(dependent)) {
            // A reader reads the source's workspace of the same name as its own, unless the program names another.
            let choice = dependent.source_choices.iter().find(|it| it.stack == needed.name);
            let (selected, destroyed) = (dependent.workspace()?, needed.workspace()?);
            let workspace = match choice.and_then(|choice| choice.workspace.as_ref()) {
                Some(named) if *named != destroyed => continue,
                Some(_) => &selected,
                None => &destroyed,
            };
            let is_destroyed = self.is_destroyed_whole(dependent);
            if is_destroyed && *workspace == selected && choice.is_none_or(|it| it.workspace.is_none()) {
                continue;
            }
            let Some(ready) = self.context.ready(dependent, &Console::Captured)?.in_workspace(workspace)? else {
                continue;
            };
            if choice.is_some_and(|it| it.workspace.is_some()) && ready.is_deployed_elsewhere()? {
                return Err(needed_elsewhere(needed, dependent));
            }
            if ready.state()?.blocks().is_empty() || (is_destroyed && ready.workspace == selected) {
                continue;
            }
            let (stack, dependent) = (needed.name.clone(), dependent.name.clone());
            return Err(match ready.workspace == selected {
                true => Error::StillNeeded { stack, dependent },
                false => Error::refused(format!(
                    "the stack {dependent:?} is deployed in the workspace {workspace:?} and depends on {stack:?} there, \
                     but has {selected:?} selected; set TF_WORKSPACE, and destroy both"
                )),
            });
        }
        Ok(())
    }

    /// Checks the later stacks for guarded resources that they no longer declare, before the first stack is applied.
    /// Such a resource may have gone to an earlier stack, which would create it a second time.
    pub(super) fn check_guards_ahead(&self) -> Result<()> {
        for stack in self.stacks.iter().skip(1).filter(|stack| self.operation.applies() && self.mode(stack).is_whole())
        {
            let declarations = stack.with_local_modules().declarations;
            let listed = self.ledger.guarded(stack, &declarations)?;
            if !guarded::orphaned(&listed, &listed, &declarations).is_empty() {
                self.judge_state(&self.context.ready(stack, &self.console)?)?;
            }
        }
        Ok(())
    }
}

fn needed_elsewhere(needed: &Stack, dependent: &Stack) -> Error {
    let (needed, dependent) = (&needed.name, &dependent.name);
    Error::refused(format!(
        "every workspace of the stack {dependent:?} reads this state of {needed:?}, and one that is not selected is \
         deployed; set TF_WORKSPACE, and destroy {dependent:?} there first"
    ))
}

/// Refuses a stack's folder if the engine would read a file there that a fresh clone lacks, or would miss a part of the
/// state.
fn check_folder(stack: &Stack, is_in_project: bool) -> Result<()> {
    if is_in_project && let Some(file) = stack.foreign_file() {
        return Err(Error::file(&file)(
            "the program did not write it, so a fresh clone would deploy something else. Write it in Rust, or bring it along \
             with `copy_files`, and delete it here. A file of variables may also lie beside Cargo.toml",
        ));
    }
    if stack.has_copied_backend && stack.local_state.is_some() {
        let name = &stack.name;
        return Err(Error::refused(format!(
            "a copied file of the stack {name:?} has a backend; declare it with `stack.backend`"
        )));
    }
    let mut errored = stack.state_folder.iter().chain([&stack.path]).map(|folder| folder.join(ERRORED_STATE));
    errored.find(|file| file.exists()).map_or(Ok(()), |file| {
        Err(Error::file(&file)(format!(
            "the engine could not save this state, so the backend's lacks what an apply has done. Run `terrabind exec {} -- \
             state push {}`, and then delete the file",
            shell_word(&stack.name),
            shell_word(&resolved(&file).to_string_lossy())
        )))
    })
}
