//! Writing stacks into an output folder.

use std::cell::LazyCell;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::copy::Copies;
use super::files::{Changes, Failure, blame, sweep};
use super::layout::Layout;
use super::manifest::{self, Entry, MANIFEST, Placed};
use super::state_folder::{self, BACKEND_FILES, LocalPaths, StateFolder};
use super::{Format, Synthesized, assets, lock, modules, privacy};
use crate::stack::artifact::ARTIFACTS_FOLDER;
use crate::{Error, Finding, Result, Severity, report, review};

/// Whether an engine runs in the output, or a configuration calls it as a module.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Root,
    Module,
}

/// Synthesizes `stacks` into `root`. If any stack has an error, nothing is written. `warnings` are the findings about
/// the stacks together.
#[track_caller]
pub fn write(root: &Path, format: Format, role: Role, stacks: &[Placed], mut warnings: Vec<Finding>) -> Result<()> {
    let (mut made, mut problems) = (Vec::new(), Vec::new());
    let all = Vec::from_iter(stacks.iter().map(|placed| placed.stack));
    for Placed { stack, folder, .. } in stacks {
        match Synthesized::of(stack, format, Some(&root.join(folder))) {
            Ok(mut one) => {
                warnings.append(&mut one.warnings);
                made.push(one);
            }
            Err(error) => problems.extend_from_slice(error.problems()),
        }
        if role == Role::Module {
            problems.extend(modules::artifacts(stack));
        }
        problems.extend(stack.contested_names(&all));
        problems.extend(stack.impossible_arrivals(&all));
    }
    let may_hold_secret = LazyCell::new(|| {
        made.iter().any(|one| one.inventory.holds_secret)
            || stacks.iter().any(|placed| review::holds_secret(placed.stack))
    });
    let [problems, mut warnings] = [problems, warnings]
        .map(|findings| Vec::from_iter(findings.into_iter().map(|it| it.quotable_unless(*may_hold_secret))));
    Error::if_any(problems.iter().chain(&warnings)).inspect_err(|_| tell(&warnings))?;

    let mut writing = blamed(Writing::begin(root, role, stacks))?;
    warnings.extend(blamed(writing.copies.compare_with_earlier(&writing.abandoned))?);
    Error::if_any(&warnings)?;
    blamed(writing.finish(format, made, &warnings))?;
    tell(&warnings);
    Ok(())
}

/// Prints the warnings among `findings`, unless the command does. A closed standard error is no reason to fail.
fn tell(findings: &[Finding]) {
    let warnings = findings.iter().filter(|it| it.severity() == Severity::Warning);
    if report::hand_over(warnings.clone()) {
        return;
    }
    for warning in warnings {
        _ = writeln!(std::io::stderr(), "warning: {warning}");
    }
}

#[track_caller]
pub fn blamed<T>(outcome: std::result::Result<T, Failure>) -> Result<T> {
    match outcome {
        Ok(value) => Ok(value),
        Err(Failure(path, error)) => Err(Error::here(path.display(), error)),
    }
}

/// An output folder that this synthesis has to itself.
struct Writing<'a> {
    root: &'a Path,
    role: Role,
    stacks: &'a [Placed<'a>],
    layout: Layout,
    state_folder: Option<StateFolder>,
    abandoned: Vec<PathBuf>,
    copies: Copies<'a>,
    _lock: File,
}

impl<'a> Writing<'a> {
    fn begin(root: &'a Path, role: Role, stacks: &'a [Placed<'a>]) -> std::result::Result<Self, Failure> {
        for placed in stacks {
            assets::check(root, &placed.stack.assets)?;
        }
        let copies = Copies::of(root, stacks)?;
        let _lock = lock::take(root).map_err(blame(root))?;
        let layout = Layout::read(root)?;
        let state_folder = if role == Role::Root { StateFolder::of(&layout.real("."))? } else { None };
        layout.renames(stacks, state_folder.as_ref())?.run()?;
        let abandoned = layout.abandoned(stacks);
        Ok(Self { root, role, stacks, layout, state_folder, abandoned, copies, _lock })
    }

    /// Writes the output. The files that the new configuration uses are written before it, and the files that only the
    /// earlier configuration used are removed after it.
    ///
    /// A state is moved only after the backend file names its new place, since the engine asks the user if it then
    /// finds a state at the old place. The manifest is written last, since until then the earlier manifest is needed to
    /// tell which stack each state belongs to.
    fn finish(self, format: Format, made: Vec<Synthesized>, warnings: &[Finding]) -> std::result::Result<(), Failure> {
        let Self { root, role, stacks, layout, state_folder, abandoned, copies, _lock } = self;
        let migration = layout.migration(stacks, state_folder.as_ref())?;
        let (mut entries, mut backends) = (Vec::new(), Vec::new());
        for (placed, made) in stacks.iter().zip(&made) {
            let local_state = local_state(placed, &layout, state_folder.as_ref());
            backends.push(local_state.as_ref().map(|it| state_folder::backend_file(it, &layout.real(placed.folder))));
            let state_folder = state_folder.as_ref().map(|all| all.of_stack(placed.stack.name()));
            entries.push(Entry {
                placed,
                made,
                state_folder,
                local_state,
                copies: copies.names_in(&root.join(placed.folder)),
            });
        }
        let (mut documents, mut manifest) = (Changes::default(), Changes::default());
        let text = manifest::text(format, &layout, state_folder.as_ref(), &entries, warnings);
        manifest.add(root.join(MANIFEST), Some(text.into()))?;

        let keeps_state = backends.iter().any(Option::is_some);
        for ((placed, Synthesized { main, query, .. }), backend) in stacks.iter().zip(made).zip(backends) {
            let ([main_name, query_name], mut wanted) = (format.file_names(), Vec::new());
            if let Some(backend) = backend {
                wanted.push((state_folder::backend_file_name(placed.stack), backend.into()));
            }
            wanted.push((main_name, main.text));
            if let Some(query) = query {
                wanted.push((query_name, query.text));
            }
            replace_documents(&mut documents, &root.join(placed.folder), wanted)?;
        }
        for folder in &abandoned {
            replace_documents(&mut documents, folder, Vec::new())?;
        }

        if role == Role::Root {
            privacy::protect(root).map_err(blame(root))?;
        }
        sweep(root);
        for Placed { stack, folder, .. } in stacks {
            sweep(&root.join(folder));
            assets::copy(&root.join(folder), &stack.assets)?;
        }
        copies.copy()?;
        if let Some(state_folder) = state_folder.filter(|it| keeps_state || !migration.is_empty() || it.path().exists())
        {
            state_folder.create()?;
        }
        documents.apply()?;
        migration.run()?;
        manifest.apply()?;
        copies.prune()?;
        for Placed { stack, folder, .. } in stacks {
            assets::prune(&root.join(folder), &stack.assets)?;
        }
        for folder in &abandoned {
            assets::prune(folder, &[])?;
            _ = fs::remove_dir_all(folder.join(ARTIFACTS_FOLDER));
        }
        let names = Vec::from_iter(stacks.iter().map(|placed| placed.stack.name()));
        let line = json!({ "folder": layout.real(".").to_string_lossy(), "stacks": names });
        report::add([line]).map(drop).map_err(blame(Path::new(report::VARIABLE)))
    }
}

/// Where the stack's local state is, if any of it would otherwise lie in the output.
fn local_state(placed: &Placed, layout: &Layout, state_folder: Option<&StateFolder>) -> Option<LocalPaths> {
    let folder = layout.real(placed.folder);
    let declared = LocalPaths::declared(placed.stack, &folder)?;
    let relocated = state_folder?.relocated(&declared, placed.stack.name(), &folder);
    (relocated != declared).then_some(relocated)
}

/// Adds the changes that write the `wanted` files and remove terrabind's other configuration files in `folder`. The new
/// files are written first, since to the engine a folder without configuration means that no resource should exist.
fn replace_documents(
    changes: &mut Changes,
    folder: &Path,
    wanted: Vec<(&str, terrabind_untyped::print::Pieces)>,
) -> std::result::Result<(), Failure> {
    let mut stale = [Format::Json.file_names(), Format::Hcl.file_names(), BACKEND_FILES].concat();
    for (name, text) in wanted {
        stale.retain(|other| *other != name);
        changes.add(folder.join(name), Some(text))?;
    }
    for name in stale {
        changes.add(folder.join(name), None)?;
    }
    Ok(())
}
