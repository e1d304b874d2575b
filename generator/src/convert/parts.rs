//! Divides the items among functions that can be called one after another: one for each file, where that is possible.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use super::order::{Needs, ranked};
use terrabind_hcl::{Configuration, Item, Role};

/// Files that refer to each other are cut this often. After that a file takes over what it needs of the others.
const MAX_CUTS: usize = 3;

/// The compiler's time grows with the square of a function's length. This is some sixty small resources.
const MAX_WEIGHT: usize = 320;

/// Items that one function declares, each after those that it needs.
pub struct Part {
    pub file: Arc<str>,
    pub items: Vec<usize>,
}

struct File {
    name: Arc<str>,
    /// What is not yet in a part.
    items: Vec<usize>,
    cuts: usize,
}

pub fn parts(config: &Configuration, needs: &Needs) -> Vec<Part> {
    let (mut files, mut positions, mut file_of) = (Vec::new(), BTreeMap::new(), vec![0; needs.len()]);
    for index in ranked(config) {
        let name = config.items[index].block.span.location().file;
        file_of[index] = *positions.entry(name.clone()).or_insert_with(|| {
            files.push(File { name, items: Vec::new(), cuts: 0 });
            files.len() - 1
        });
        files[file_of[index]].items.push(index);
    }
    let (mut is_done, mut parts) = (vec![false; needs.len()], Vec::new());
    while !files.is_empty() {
        let (at, wanted) = next(&mut files, needs, &is_done, &file_of);
        let items = in_order(&wanted, needs, &mut is_done);
        parts.extend(short_runs(config, &items).into_iter().map(|items| Part { file: files[at].name.clone(), items }));
        files.iter_mut().for_each(|file| file.items.retain(|index| !is_done[*index]));
        files.retain(|file| !file.items.is_empty());
    }
    parts
}

/// The file whose turn it is, and which of its items.
fn next(files: &mut [File], needs: &Needs, is_done: &[bool], file_of: &[usize]) -> (usize, Vec<usize>) {
    let is_foreign = |index: usize, other: usize| !is_done[other] && file_of[other] != file_of[index];
    let waits = |index: &usize| needs[*index].iter().any(|other| is_foreign(*index, *other));
    if let Some(at) = files.iter().position(|file| !file.items.iter().any(waits)) {
        return (at, files[at].items.clone());
    }
    let all = Vec::from_iter(files.iter().flat_map(|file| &file.items).copied());
    let (mut blocked, mut awaited) = (HashSet::new(), HashSet::<usize>::new());
    for index in in_order(&all, needs, &mut is_done.to_vec()) {
        if waits(&index) || needs[index].iter().any(|other| blocked.contains(other)) {
            blocked.insert(index);
        }
        awaited.extend(needs[index].iter().filter(|other| is_foreign(index, **other)));
    }
    let ready = |file: &File| Vec::from_iter(file.items.iter().copied().filter(|index| !blocked.contains(index)));
    // The cut that lets most of the others go on.
    let gain = |file: &File| ready(file).iter().filter(|index| awaited.contains(*index)).count();
    let at = (0..files.len()).rev().max_by_key(|at| gain(&files[*at])).unwrap_or_default();
    files[at].cuts += 1;
    (at, if files[at].cuts > MAX_CUTS { files[at].items.clone() } else { ready(&files[at]) })
}

/// The `wanted` items and all that they still need, each after what it needs.
fn in_order(wanted: &[usize], needs: &Needs, is_done: &mut [bool]) -> Vec<usize> {
    // A chain of references can be too long to recurse over.
    let (mut order, mut path) = (Vec::new(), vec![(None, wanted.iter())]);
    while let Some((item, pending)) = path.last_mut() {
        match pending.find(|next| !is_done[**next]) {
            Some(&next) => {
                is_done[next] = true;
                path.push((Some(next), needs[next].iter()));
            }
            None => {
                order.extend(*item);
                path.pop();
            }
        }
    }
    order
}

/// Runs of about equal weight. A cut moves back to a comment if one is near, since that often opens a section.
fn short_runs(config: &Configuration, items: &[usize]) -> Vec<Vec<usize>> {
    let total: usize = items.iter().map(|index| weight(&config.items[*index])).sum();
    if total <= MAX_WEIGHT {
        return vec![items.to_vec()];
    }
    let headed: BTreeSet<_> = config.comments.iter().filter(|it| it.text.is_none()).map(|it| &it.about).collect();
    let (share, mut runs, mut run, mut filled) = (total / total.div_ceil(MAX_WEIGHT), Vec::new(), Vec::new(), 0);
    for &index in items {
        let item = &config.items[index];
        let opens_section = headed.contains(&item.block.span.location());
        if filled >= MAX_WEIGHT || (filled >= share / 2 && opens_section) || (filled > share && headed.is_empty()) {
            runs.push(std::mem::take(&mut run));
            filled = 0;
        }
        run.push(index);
        filled += weight(item);
    }
    runs.into_iter().chain([run]).collect()
}

fn weight(item: &Item) -> usize {
    let size = item.block.body.expressions().count() / 20;
    size + if matches!(item.role, Role::Variable | Role::Local | Role::Output) { 1 } else { 5 }
}
