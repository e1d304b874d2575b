//! The program's modules: their names, what each takes from earlier ones, and what it gives to later ones.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use super::context::Context;
use super::imports::token_name;
use crate::convert::parts::Part;
use crate::convert::rust::program::{Exports, Module, Statement};
use crate::generate::name::reserved::is_device;
use crate::model::ident::{pascal_case, value_name};
use terrabind_hcl::Role;

/// What cargo, the compiler and the program have another use for.
const TAKEN: [&str; 10] = ["alloc", "bin", "core", "declare", "lib", "main", "stack", "std", "terrabind", "types"];

pub fn modules(cx: &mut Context, parts: &[Part], statements: Vec<Vec<Statement>>) -> Vec<Module> {
    let (parts, statements): (Vec<_>, Vec<_>) = parts.iter().zip(statements).filter(|(_, all)| !all.is_empty()).unzip();
    let (mut owners, mut exported) = (HashMap::new(), HashSet::new());
    let mut modules = Vec::new();
    for (at, ((path, variable), mut statements)) in paths(cx, &parts).into_iter().zip(statements).enumerate() {
        let mut reads = BTreeMap::<usize, BTreeSet<_>>::new();
        for name in statements.iter().flat_map(|statement| statement.code.free_names()) {
            if let Some(owner) = owners.get(name) {
                reads.entry(*owner).or_default().insert(name.to_owned());
            }
        }
        let references = HashSet::from_iter(reads.values().flatten().cloned());
        statements.iter_mut().for_each(|statement| statement.code.unborrow(&references));
        exported.extend(references);
        owners.extend(statements.iter().filter_map(|statement| Some((statement.name.clone()?, at))));
        let source = Path::new(&*parts[at].file).file_name().unwrap_or_default().to_string_lossy().into_owned();
        modules.push(Module { path, variable, source, reads, statements, exports: None, closing_comments: Vec::new() });
    }
    for (module, part) in modules.iter_mut().zip(&parts).rev() {
        module.closing_comments = cx.comments.take_file(&part.file);
    }
    for module in &mut modules {
        let names = module.statements.iter().filter_map(|it| it.name.clone()).filter(|name| exported.contains(name));
        let field = |name: String| {
            let value = cx.scope.declared[cx.names.item(&name)?].clone()?;
            Some((name, token_name(cx, &value.ty)))
        };
        let fields = Vec::from_iter(names.filter_map(field));
        if !fields.is_empty() {
            let name = cx.names.declare_in(&module.path.join("::"), &pascal_case(&module.variable), "Values");
            module.exports = Some(Exports { name, fields });
        }
    }
    modules
}

/// For each part, the path of its module, and the name that `main` has for what it gives.
fn paths(cx: &Context, parts: &[&Part]) -> Vec<(Vec<String>, String)> {
    let mut counts = BTreeMap::<_, usize>::new();
    parts.iter().for_each(|part| *counts.entry(&part.file).or_default() += 1);
    let (mut tops, mut variables) = (HashSet::new(), HashSet::new());
    // `main.tf` is named last, since it cannot have its own name anyway.
    let mut files = Vec::from_iter(counts.keys().map(|file| (stem(file), *file)));
    files.sort_by_key(|(stem, _)| stem == "main");
    let top = |(stem, file): (String, _)| {
        let preferred_names = if stem == "main" {
            ["resources".to_owned(), "main_tf".to_owned()]
        } else {
            [stem.clone(), format!("{stem}_tf")]
        };
        (file, first_free(&preferred_names, &mut tops))
    };
    let top_names: HashMap<_, _> = files.into_iter().map(top).collect();
    variables.extend(top_names.iter().filter(|(file, _)| counts[*file] == 1).map(|(_, name)| name.clone()));
    let path = |part: &&Part| {
        let top = top_names[&part.file].clone();
        if counts[&part.file] == 1 {
            return (vec![top.clone()], top);
        }
        let subject = subject(cx, part);
        let own = first_free(&[subject.clone(), format!("{top}_{subject}")], &mut variables);
        (vec![top, own.clone()], own)
    };
    parts.iter().map(path).collect()
}

fn stem(file: &str) -> String {
    let name = Path::new(file).file_name().unwrap_or_default().to_string_lossy();
    let stem = name.trim_end_matches(".json").rsplit_once('.').map_or(&*name, |(stem, _)| stem);
    // Numbers only put the files in order.
    let unnumbered = stem.trim_start_matches(|c: char| c.is_ascii_digit() || "-_.".contains(c));
    (if unnumbered.is_empty() { stem } else { unnumbered }).to_owned()
}

/// What one of the parts of a file is about: its first element, or else the sort of its first item.
fn subject(cx: &Context, part: &Part) -> String {
    let is_element = |index: &&usize| {
        cx.config.items[**index].type_name().is_some() || cx.config.items[**index].role == Role::Module
    };
    match (part.items.iter().find(is_element), &cx.config.items[part.items[0]]) {
        (Some(index), _) => cx.names.items[*index].clone(),
        (None, first) if first.role == Role::Settings => "settings".to_owned(),
        (None, first) => format!("{}s", first.block.keyword.trim_end_matches('s')),
    }
}

fn first_free(preferred_names: &[String], taken: &mut HashSet<String>) -> String {
    let preferred_names = Vec::from_iter(preferred_names.iter().map(|preferred| value_name(preferred, |_| false)));
    let is_usable =
        |name: &String| !TAKEN.contains(&name.as_str()) && !is_device(name) && !name.starts_with("terrabind_");
    let stem = preferred_names.iter().find(|name| is_usable(name)).map_or("part", |name| name.trim_end_matches('_'));
    let mut names = preferred_names.iter().cloned().chain((2..).map(|number| format!("{stem}_{number}")));
    names.find(|name| is_usable(name) && taken.insert(name.clone())).unwrap_or_default()
}
