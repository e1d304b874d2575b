//! Names every item by a public path, so that no fact tells of a private module.

use std::collections::{BTreeMap, BTreeSet};

use rustdoc_types::{Crate, Id, ItemEnum, Visibility};

use super::WITH_FEATURE;
use super::sealed::SEALED;
use crate::freeze::Facts;

/// Leaves each item once in the root, with a path for its name. Returns the facts of which path leads to which item.
pub fn rename_to_public_paths(library: &mut Crate, recorded: &Facts) -> Facts {
    let (mut paths, mut facts) = (BTreeMap::new(), Facts::new());
    collect(library, library.root, "", &mut paths, &mut facts);

    let known: BTreeSet<_> = recorded.iter().filter_map(|fact| main_path(fact)).collect();
    for (id, item) in library.index.iter().filter(|(_, it)| it.crate_id == 0 && matches!(it.inner, ItemEnum::Trait(_)))
    {
        let sealed = format!("{SEALED}{}", item.name.as_deref().unwrap_or_default());
        if !paths.contains_key(id) || known.contains(sealed.as_str()) {
            paths.entry(*id).or_default().push(sealed);
        }
    }

    for (id, paths) in &paths {
        let rank =
            |path: &&String| (!known.contains(path.as_str()), path.starts_with('_'), path.len(), path.to_string());
        let main = paths.iter().min_by_key(rank).expect("an item is entered with a path");
        facts.extend(paths.iter().map(|path| format!("path {path} = {main}")));
        library.index.entry(*id).and_modify(|item| item.name = Some(main.clone()));
    }
    library.index.entry(library.root).and_modify(|root| {
        root.name = Some("crate".to_owned());
        if let ItemEnum::Module(module) = &mut root.inner {
            module.items = paths.keys().copied().collect();
        }
    });
    library.paths.values_mut().for_each(|summary| summary.path = shortened(&summary.path, summary.crate_id == 0));
    facts
}

pub fn main_path(fact: &str) -> Option<&str> {
    fact.split(WITH_FEATURE).next()?.strip_prefix("path ")?.split_once(" = ").map(|(_, main)| main)
}

fn collect(library: &Crate, module: Id, prefix: &str, paths: &mut BTreeMap<Id, Vec<String>>, facts: &mut Facts) {
    let Some(ItemEnum::Module(module)) = library.index.get(&module).map(|item| &item.inner) else { return };
    for item in
        module.items.iter().filter_map(|id| library.index.get(id)).filter(|it| it.visibility == Visibility::Public)
    {
        let (id, name) = match &item.inner {
            ItemEnum::Use(import) if import.is_glob => {
                import.id.into_iter().for_each(|id| collect(library, id, prefix, paths, facts));
                continue;
            }
            ItemEnum::Use(import) => (import.id, Some(&import.name)),
            _ => (Some(item.id), item.name.as_ref()),
        };
        let (Some(id), Some(name)) = (id, name) else { continue };
        let path = format!("{prefix}{name}");
        match library.index.get(&id).filter(|item| item.crate_id == 0).map(|item| &item.inner) {
            Some(ItemEnum::Module(_)) => collect(library, id, &format!("{path}::"), paths, facts),
            Some(_) => paths.entry(id).or_default().push(path),
            None => {
                let foreign = library.paths.get(&id).filter(|summary| summary.crate_id != 0);
                facts.extend(foreign.map(|it| format!("path {path} = {}", shortened(&it.path, false).join("::"))));
            }
        }
    }
}

/// The path of an item that this crate does not export, without the modules that its own crate may rearrange.
fn shortened(path: &[String], is_local: bool) -> Vec<String> {
    match path {
        [.., name] if is_local => vec![format!("{SEALED}{name}")],
        [library, module, .., name] if ["std", "core", "alloc"].contains(&library.as_str()) => {
            vec![module.clone(), name.clone()]
        }
        [library, .., name] => vec![library.clone(), name.clone()],
        _ => path.to_vec(),
    }
}
