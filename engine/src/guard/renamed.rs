//! A resource with `prevent_destroy` that gets a new address. The old one then has no block, and so no guard.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::addresses::{block, guarded_blocks, kind_and_name, let_go, named, resource};
use super::inquiry;
use super::last_apply::LastApply;
use super::rename::{Rename, enters, has_same_id};
use super::transferred;
use crate::arguments::Arguments;
use crate::printed::Step;
use crate::run::Run;
use crate::stack::Stack;
use crate::summary::Remark;
use crate::{ChangeKind, Error, Result};

/// What a plan destroys or creates of one block.
#[derive(Default)]
struct Objects {
    /// The type and name of each, which differ only in a module.
    resources: BTreeSet<String>,
    /// The values that the plan shows.
    values: HashSet<u64>,
    count: usize,
}

/// By block.
type Blocks = BTreeMap<String, Objects>;

/// Judges what an apply or a destroy would do. It costs a look at the state, and a plan if that finds a reason.
pub fn before_apply(run: &Run, stack: &Stack, arguments: &Arguments) -> Result<()> {
    let guarded = BTreeSet::from_iter(guarded_blocks(&stack.folder).into_keys().filter(|it| stack.declares(it)));
    if arguments.is_on("refresh-only") || (guarded.is_empty() && !transferred::is_possible(run)) {
        return Ok(());
    }
    let expected = inquiry::held(&stack.folder, arguments).ok().map(|held| expected_steps(stack, held, &guarded));
    // The successor may also be a new instance of a block that the state has.
    let kinds = HashSet::<&str>::from_iter(guarded.iter().map(|block| kind_and_name(block).0));
    let is_orphan = |step: &Step| step.kind == ChangeKind::Destroy && kinds.contains(kind_and_name(&step.address).0);
    let has_reason = |steps: &Vec<Step>| steps.iter().any(is_orphan) || gives_reason(run, stack, steps);
    // A saved plan may be of an earlier program, which lacked a `moved` and declared other things.
    let is_saved = run.plan_file(stack).is_some() && !run.destroys(stack);
    if !is_saved && !expected.as_ref().map_or(!guarded.is_empty(), has_reason) {
        return Ok(());
    }

    let ask = if is_saved { inquiry::steps } else { inquiry::plain_steps };
    let mut expected = expected.unwrap_or_default();
    let mut renames = match ask(run, stack, arguments) {
        // Such as for want of a variable that the engine is going to ask for.
        Err(Error::Failed { .. }) => {
            let moved = let_go(stack.folder.path(), &["moved"]);
            expected.retain(|step| !moved.contains(&block(&step.address)));
            find(run, stack, &expected, Values::Unknown)?
        }
        steps => find(run, stack, &with_imports(stack, steps?, &expected), Values::Shown)?,
    };
    if !renames.is_empty()
        && arguments.is_targeted()
        && let Ok(steps) = inquiry::steps(run, stack, arguments)
    {
        // Once the successor exists, nothing would tell the old one from one that is deleted on purpose.
        let touched = BTreeSet::from_iter(steps.iter().map(|step| block(&step.address)));
        renames.retain(|it| touched.contains(&it.from) || (it.to_stack.name == stack.name && touched.contains(&it.to)));
    }
    Rename::refuse(stack, &renames)
}

/// By addresses alone: what the state holds without a block goes, and the `guarded` blocks that it lacks come.
fn expected_steps(stack: &Stack, held: BTreeSet<String>, guarded: &BTreeSet<String>) -> Vec<Step> {
    let step = |address: String, kind| Step { address, kind, values: HashSet::new() };
    let blocks = BTreeSet::from_iter(held.iter().map(|it| block(it)));
    let orphans = held.into_iter().filter(|it| !stack.declares(it)).map(|it| step(it, ChangeKind::Destroy));
    orphans.chain(guarded.difference(&blocks).map(|it| step(it.clone(), ChangeKind::Add))).collect()
}

/// An import that changes something is printed as that change.
fn with_imports(stack: &Stack, mut steps: Vec<Step>, expected: &[Step]) -> Vec<Step> {
    let mut imported = named(stack.folder.path(), &["import"], "to");
    let absent = HashSet::<&String>::from_iter(expected.iter().filter(|it| enters(it.kind)).map(|it| &it.address));
    imported.retain(|block| absent.contains(block));
    let imports = steps.iter_mut().filter(|it| it.kind == ChangeKind::Change && imported.contains(&block(&it.address)));
    imports.for_each(|step| step.kind = ChangeKind::Import);
    steps
}

/// Judges a plan that was just printed.
pub fn after_plan(run: &Run, stack: &Stack, arguments: &Arguments, steps: &[Step]) -> Result<()> {
    if !gives_reason(run, stack, steps) {
        return Ok(());
    }
    // With `-json` the engine shows no values.
    let again = arguments.is_on("json").then(|| inquiry::steps(run, stack, arguments)).transpose()?;
    Rename::refuse(stack, &find(run, stack, again.as_deref().unwrap_or(steps), Values::Shown)?)
}

/// Names what a plan destroys that was guarded. It may be deleted on purpose, or left out by an `if` in the program.
pub fn remarks(run: &Run, stack: &Stack, steps: &[Step]) -> Vec<Remark> {
    let doomed = Vec::from_iter(doomed(stack, steps).into_keys());
    let guarded = (!doomed.is_empty()).then(|| remembered(run, stack).ok()).flatten().unwrap_or_default();
    doomed.into_iter().filter(|block| guarded.contains(block)).map(Remark::WasGuarded).collect()
}

fn remembered(run: &Run, stack: &Stack) -> Result<BTreeSet<String>> {
    let mut guarded = run.deployment.ledger.guarded(stack)?;
    guarded.extend(LastApply::find(run, stack).and_then(|it| it.guarded).unwrap_or_default());
    Ok(guarded)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Values {
    Shown,
    Unknown,
}

fn blocks<'a>(steps: impl Iterator<Item = &'a Step>) -> Blocks {
    let mut blocks = Blocks::new();
    for step in steps {
        let objects = blocks.entry(block(&step.address)).or_default();
        objects.resources.extend(resource(&step.address));
        objects.values.extend(&step.values);
        objects.count += 1;
    }
    blocks
}

/// What is destroyed since its block is gone, unless the program says that it is to go.
fn doomed(stack: &Stack, steps: &[Step]) -> Blocks {
    let mut doomed = blocks(steps.iter().filter(|it| it.kind == ChangeKind::Destroy && !stack.declares(&it.address)));
    if !doomed.is_empty() {
        let_go(stack.folder.path(), &["removed"]).iter().for_each(|block| _ = doomed.remove(block));
    }
    doomed
}

fn gives_reason(run: &Run, stack: &Stack, steps: &[Step]) -> bool {
    let doomed = doomed(stack, steps);
    let kinds = HashSet::<&str>::from_iter(doomed.keys().map(|block| kind_and_name(block).0));
    steps.iter().any(|step| enters(step.kind) && kinds.contains(kind_and_name(&step.address).0))
        || doomed.keys().any(|block| transferred::namesakes(run, stack, block).next().is_some())
}

fn find<'a>(run: &Run<'a>, stack: &'a Stack, steps: &[Step], values: Values) -> Result<Vec<Rename<'a>>> {
    let (mut doomed, guarded) = (doomed(stack, steps), guarded_blocks(&stack.folder));
    let mut new = blocks(steps.iter().filter(|it| enters(it.kind) && guarded.contains_key(&block(&it.address))));
    let (remembered, last) = (remembered(run, stack)?, LastApply::find(run, stack).and_then(|it| it.guarded));

    let mut pairs = Vec::new();
    for (from, old) in &doomed {
        let is_module = from.starts_with("module.");
        for (to, successor) in new.iter().filter(|(to, _)| kind_and_name(to).0 == kind_and_name(from).0) {
            if is_module && old.resources.is_disjoint(&guarded[to]) {
                continue;
            }
            let (was_guarded, is_namesake) = (is_module || remembered.contains(from), has_same_id(stack, from, to));
            let shared = successor.values.intersection(&old.values).count();
            let percent = (100 * shared).checked_div(successor.values.len());
            let is_likely = match (was_guarded, is_namesake) {
                (true, true) => true,
                (true, false) | (false, true) => percent.is_none_or(|percent| percent >= 50),
                // Nothing but the values speaks for it, and the last apply would know of a guard.
                (false, false) if last.is_some() || values == Values::Unknown => false,
                // What has no values has an id all the same.
                (false, false) => percent.map_or(old.values.len() <= old.count, |percent| percent == 100),
            };
            pairs.extend(is_likely.then(|| ((is_namesake, percent, shared_words(from, to)), from.clone(), to.clone())));
        }
    }
    pairs.sort_by_key(|pair| Reverse(pair.0));
    let mut renames = Vec::new();
    for (_, from, to) in pairs {
        if doomed.contains_key(&from) && new.remove(&to).is_some() {
            doomed.remove(&from);
            renames.push(Rename { from, to, to_stack: stack });
        }
    }
    // Without a memory of the guard, only the very same address in another stack is reason enough.
    let is_reason = |from: &str, to: &str| {
        remembered.contains(from) || (from == to && (last.is_none() || from.starts_with("module.")))
    };
    renames.extend(doomed.keys().filter_map(|from| transferred::successor(run, stack, from, |to| is_reason(from, to))));
    renames.sort_by(|a, b| a.from.cmp(&b.from));
    Ok(renames)
}

fn shared_words(a: &str, b: &str) -> usize {
    a.split(['.', '_', '-']).filter(|word| b.split(['.', '_', '-']).any(|other| other == *word)).count()
}
