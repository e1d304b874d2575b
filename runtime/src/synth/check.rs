//! The checks that look at whole elements.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::outline::Top;
use super::providers::Providers;
use crate::expr::body;
use crate::expr::path::is_identifier;
use crate::stack::declaration::Declaration;
use crate::{Engine, Kind, Problem, Stack};

/// A module call has arguments of these names, so no variable can.
const RESERVED_VARIABLES: [&str; 10] =
    ["source", "version", "providers", "provider", "count", "for_each", "lifecycle", "depends_on", "locals", "_"];

/// Names that the engine refuses, and addresses that are taken twice.
pub fn names(stack: &Stack, providers: &Providers) -> Vec<Problem> {
    let mut first_with = HashMap::<_, &Declaration>::new();
    let mut problems = Vec::new();
    for declaration in &stack.declarations {
        let provider = declaration.provider.filter(|_| declaration.kind == Kind::Provider);
        let taken = match first_with.entry((declaration.address(), provider.map(|info| providers.local_name(info)))) {
            Entry::Occupied(first) => Some(taken(declaration, first.get())),
            Entry::Vacant(free) => {
                free.insert(declaration);
                None
            }
        };
        let messages = invalid(declaration, stack.engine).into_iter().chain(taken);
        problems.extend(reserved_inputs(declaration));
        problems.extend(messages.map(|message| Problem::new(declaration.address(), message, declaration.site)));
    }
    problems
}

fn reserved_inputs(module: &Declaration) -> impl Iterator<Item = Problem> {
    let inputs =
        module.body.entries().iter().filter(|entry| module.kind == Kind::Module && !entry.key.member.is_meta());
    inputs.filter(|input| RESERVED_VARIABLES.contains(&input.key.name())).map(|input| {
        let address = format!("{}.{}", module.address(), input.key.name());
        Problem::new(address, "this is a meta-argument, so no module has such a variable", input.site)
    })
}

fn taken(declaration: &Declaration, first: &Declaration) -> String {
    let remedy = if declaration.kind == Kind::Provider { "another `alias`" } else { "another id" };
    format!("duplicate of the element declared at {}; give one of them {remedy}", first.site)
}

fn invalid(declaration: &Declaration, engine: Option<Engine>) -> Option<String> {
    let name = declaration.name();
    let has_empty_id = declaration.renamed.is_none() && declaration.ids.iter().any(|id| id.is_empty());
    let is_reserved = RESERVED_VARIABLES.contains(&name.as_str())
        || (name == "ignore_nested_deprecations" && engine == Some(Engine::Terraform));
    match declaration.kind {
        Kind::Provider if declaration.body.meta("alias").is_none() => None,
        Kind::Variable if is_reserved => Some(format!("invalid id: {name:?} is reserved, and cannot name a variable")),
        kind if kind != Kind::Provider && has_empty_id => Some("invalid id: it, or the id of a scope, is empty".into()),
        _ => (!is_identifier(&name))
            .then(|| format!("invalid id {name:?}: use letters, digits, `_` and `-`, and start with a letter or `_`")),
    }
}

/// Values that are too deep or too large to lower.
pub fn limits(tops: &[Top]) -> Vec<Problem> {
    let excesses = |top: &Top| {
        let excess = |entry: &body::Entry| {
            let message = entry.value.check_limits().err()?;
            Some(Problem::new(format_args!("{}.{}", top.address(), entry.key.name()), message, entry.site))
        };
        top.body.entries().iter().filter_map(excess).chain(limits(&top.inner)).collect::<Vec<_>>()
    };
    tops.iter().flat_map(excesses).collect()
}
