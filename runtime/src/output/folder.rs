//! Writing stacks into an output folder.

use std::path::{Path, PathBuf};

use super::copy::Copies;
use super::files::{Changes, Failure, blame};
use super::layout::Layout;
use super::lock::Lock;
use super::manifest::{self, MANIFEST, Placed, ROOT};
use super::{Format, Synthesized, assets, modules, takeover};
use crate::{Error, Result, Warning};

/// With any problem in any stack, nothing is written. `warnings` are those about the stacks together.
#[track_caller]
pub fn write(root: &Path, format: Format, stacks: &[Placed], mut warnings: Vec<Warning>) -> Result<()> {
    let (mut made, mut problems) = (Vec::new(), Vec::new());
    for Placed { stack, folder, .. } in stacks {
        let folder = root.join(folder);
        match Synthesized::of(modules::relocated(stack, &folder)?.as_ref().unwrap_or(stack), format, Some(&folder)) {
            Ok(mut one) => {
                warnings.extend(one.warnings.drain(..).chain(modules::warnings(stack)));
                made.push(one);
            }
            Err(error) => problems.extend_from_slice(error.problems()),
        }
    }
    let stoppers = |all: &[Warning]| Vec::from_iter(all.iter().filter(|it| it.stops).map(Warning::to_problem));
    let tell = |all: &[Warning]| all.iter().filter(|it| !it.stops).for_each(|warning| eprintln!("warning: {warning}"));
    Error::unless_empty([problems, stoppers(&warnings)].concat()).inspect_err(|_| tell(&warnings))?;
    blamed(stacks.iter().try_for_each(|placed| assets::check(root, &placed.stack.assets)))?;
    let mut copies = blamed(Copies::of(root, stacks))?;

    let _lock = blamed(Lock::take(root).map_err(blame(root)))?;
    let layout = Layout::read(root)?;
    let abandoned = layout.abandoned(stacks)?;
    let in_root = stacks.iter().zip(&made).find(|(placed, _)| placed.folder == ROOT);
    let (takeovers, warning) =
        in_root.map(|(placed, made)| takeover::find(&layout, placed.stack, &made.main.text)).unwrap_or_default();
    warnings.extend(warning.into_iter().chain(blamed(copies.compare_with_earlier(&abandoned))?));
    Error::unless_empty(stoppers(&warnings))?;

    let manifest = manifest::text(format, stacks, &made, &takeovers, &warnings);
    let mut changes = blamed(documents(root, format, stacks, made, &abandoned))?;
    blamed(
        changes
            .add(root.join(MANIFEST), Some(manifest.into()))
            .and_then(|()| apply(root, stacks, &abandoned, copies, changes)),
    )?;
    tell(&warnings);
    Ok(())
}

#[track_caller]
fn blamed<T>(outcome: std::result::Result<T, Failure>) -> Result<T> {
    match outcome {
        Ok(value) => Ok(value),
        Err(Failure(path, error)) => Err(Error::here(path.display(), error)),
    }
}

/// A folder gets its new files before it loses its old ones: to the engine, no configuration means no resources.
fn documents(
    root: &Path,
    format: Format,
    stacks: &[Placed],
    made: Vec<Synthesized>,
    abandoned: &[PathBuf],
) -> std::result::Result<Changes, Failure> {
    let mut changes = Changes::default();
    for (Placed { folder, .. }, Synthesized { main, query, .. }) in stacks.iter().zip(made) {
        let wanted = format.file_names().into_iter().zip([Some(main.text), query.map(|query| query.text)]);
        let stale = Format::ALL.into_iter().filter(|other| *other != format).flat_map(Format::file_names);
        wanted
            .chain(stale.map(|name| (name, None)))
            .try_for_each(|(name, text)| changes.add(root.join(folder).join(name), text))?;
    }
    for folder in abandoned {
        Format::ALL
            .into_iter()
            .flat_map(Format::file_names)
            .try_for_each(|name| changes.add(folder.join(name), None))?;
    }
    Ok(changes)
}

/// What a configuration names is there before it, and what the earlier one named goes after it.
fn apply(
    root: &Path,
    stacks: &[Placed],
    abandoned: &[PathBuf],
    copies: Copies,
    changes: Changes,
) -> std::result::Result<(), Failure> {
    let folders: Vec<_> = stacks.iter().map(|placed| (root.join(placed.folder), &placed.stack.assets)).collect();
    folders.iter().try_for_each(|(folder, assets)| assets::copy(folder, assets))?;
    copies.copy()?;
    changes.apply()?;
    copies.prune()?;
    folders.iter().try_for_each(|(folder, assets)| assets::prune(folder, assets))?;
    abandoned.iter().try_for_each(|folder| assets::prune(folder, &[]))
}
