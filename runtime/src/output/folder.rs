//! Writing stacks into an output folder.

use std::path::{Path, PathBuf};

use super::copy::Copies;
use super::files::{Changes, Failure};
use super::layout::Layout;
use super::manifest::{self, MANIFEST, Placed};
use super::paths::{physical, relative};
use super::{Format, Synthesized, assets};
use crate::expr::body::Key;
use crate::expr::node::Node;
use crate::stack::grammar;
use crate::{Error, Kind, Result, Stack, Warning};

/// With any problem in any stack, nothing is written.
#[track_caller]
pub fn write(layout: &Layout, format: Format, stacks: &[Placed]) -> Result<()> {
    let (mut texts, mut problems) = (Vec::new(), Vec::new());
    for Placed { stack, folder, .. } in stacks {
        match relocated(stack, &layout.root.join(folder))?.as_ref().unwrap_or(stack).synthesized(format) {
            Ok(text) => texts.push(text),
            Err(error) => problems.extend_from_slice(error.problems()),
        }
    }
    let warnings: Vec<_> = texts.iter().flat_map(|made| made.warnings.clone()).collect();
    problems.extend(warnings.iter().filter(|warning| warning.stops).map(Warning::to_problem));
    Error::unless_empty(problems)?;
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    match write_files(layout, format, stacks, texts, &layout.abandoned(stacks)?) {
        Ok(()) => Ok(()),
        Err(Failure(path, error)) => Err(Error::here(path.display(), error)),
    }
}

fn write_files(
    layout: &Layout,
    format: Format,
    stacks: &[Placed],
    texts: Vec<Synthesized>,
    abandoned: &[PathBuf],
) -> std::result::Result<(), Failure> {
    let folders: Vec<_> = stacks.iter().map(|placed| (layout.root.join(placed.folder), &placed.stack.assets)).collect();
    let (mut changes, manifest) = (Changes::default(), manifest::text(format, stacks, &texts));
    for ((folder, assets), Synthesized { main, query, .. }) in folders.iter().zip(texts) {
        assets::check(&layout.root, assets)?;
        let wanted = format.file_names().into_iter().zip([Some(main.text), query.map(|query| query.text)]);
        let stale = Format::ALL.into_iter().filter(|other| *other != format).flat_map(Format::file_names);
        wanted
            .chain(stale.map(|name| (name, None)))
            .try_for_each(|(name, text)| changes.add(folder.join(name), text))?;
    }
    for folder in abandoned {
        Format::ALL
            .into_iter()
            .flat_map(Format::file_names)
            .try_for_each(|name| changes.add(folder.join(name), None))?;
    }
    changes.add(layout.root.join(MANIFEST), Some(manifest))?;

    Copies::of(&layout.root, stacks)?.apply()?;
    folders.iter().try_for_each(|(folder, assets)| assets::copy(folder, assets))?;
    changes.apply()?;
    folders.iter().try_for_each(|(folder, assets)| assets::prune(folder, assets))?;
    abandoned.iter().try_for_each(|folder| assets::prune(folder, &[]))
}

/// A copy of the stack whose local modules are named from `folder`, if it has any.
fn relocated(stack: &Stack, folder: &Path) -> std::io::Result<Option<Stack>> {
    let mut copy = None;
    for (index, module) in stack.declarations.iter().enumerate().filter(|(_, it)| it.kind == Kind::Module) {
        let source = module.body.meta("source").and_then(Node::as_text).unwrap_or_default();
        if source.starts_with("./") || source.starts_with("../") {
            let moved = relative(&physical(folder)?, &physical(Path::new(source))?);
            // The engine knows a local source by a dot and a slash.
            let moved = Node::text(&if moved.contains('/') { moved } else { moved + "/" });
            let body = copy.get_or_insert_with(|| stack.validated()).declarations[index].body_mut();
            body.set(Key::of(grammar::MODULE_META, "source"), moved, module.site);
        }
    }
    Ok(copy)
}
