//! The checks that look at whole elements.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::outline::Top;
use super::providers::Providers;
use crate::stack::declaration::Declaration;

use crate::tree::path::is_identifier;
use crate::tree::provider::ProviderInfo;
use crate::{Engine, Finding, Kind, StackData};

/// Names that no variable can have, since a module call has meta-arguments of these names.
const RESERVED_VARIABLES: [&str; 10] =
    ["source", "version", "providers", "provider", "count", "for_each", "lifecycle", "depends_on", "locals", "_"];

/// Names that the engine refuses, addresses that are taken twice, and a provider in two versions.
pub fn names(stack: &StackData, providers: &Providers) -> Vec<Finding> {
    let mut first_with = HashMap::<_, &Declaration>::with_capacity(stack.declarations.len());
    let mut problems = mixed_versions(stack);
    for declaration in &stack.declarations {
        let provider = if declaration.kind == Kind::Provider { declaration.provider } else { None };
        let taken = match first_with.entry((declaration.address(), provider.map(|info| providers.local_name(info)))) {
            Entry::Occupied(first) => Some(taken(declaration, first.get())),
            Entry::Vacant(free) => {
                free.insert(declaration);
                None
            }
        };
        problems.extend(reserved_inputs(declaration));
        for message in [invalid(declaration, stack.engine.map(|target| target.engine)), taken].into_iter().flatten() {
            problems.push(
                Finding::new(declaration.address(), message, declaration.site).called_from(declaration.callers()),
            );
        }
    }
    problems
}

fn reserved_inputs(module: &Declaration) -> impl Iterator<Item = Finding> {
    let inputs =
        module.body.entries().iter().filter(|entry| module.kind == Kind::Module && !entry.key.member.is_meta());
    inputs.filter(|input| RESERVED_VARIABLES.contains(&input.key.name())).map(|input| {
        let address = format!("{}.{}", module.address(), input.key.name());
        Finding::new(address, "this is a meta-argument, so no module has such a variable", input.site)
    })
}

fn taken(declaration: &Declaration, first: &Declaration) -> String {
    let callers = first.callers();
    let remedy = match declaration.kind {
        Kind::Provider => "give one of them another `alias`",
        _ if first.site == declaration.site => {
            "give one of them another id, or put each call of the helper into a `stack.scope` of its own"
        }
        _ => "give one of them another id",
    };
    let called = if callers.is_empty() { String::new() } else { format!(" (called from {})", callers.join(", ")) };
    format!("duplicate of the element declared at {}{called}; {remedy}", first.site)
}

fn invalid(declaration: &Declaration, engine: Option<Engine>) -> Option<String> {
    let name = declaration.name();
    let has_empty_id = declaration.renamed.is_none() && declaration.ids.iter().any(|id| id.is_empty());
    let is_reserved = RESERVED_VARIABLES.contains(&name)
        || (name == "ignore_nested_deprecations" && engine == Some(Engine::Terraform));
    match declaration.kind {
        Kind::Provider if declaration.body.meta("alias").is_none() => None,
        Kind::Variable if is_reserved => Some(format!("invalid id: {name:?} is reserved, and cannot name a variable")),
        kind if kind != Kind::Provider && has_empty_id => Some("invalid id: it, or the id of a scope, is empty".into()),
        _ => (!is_identifier(name))
            .then(|| format!("invalid id {name:?}: use letters, digits, `_` and `-`, and start with a letter or `_`")),
    }
}

/// Values that are too deep or too large to lower.
pub fn limits(tops: &[Top]) -> Vec<Finding> {
    let mut problems = Vec::new();
    for top in tops {
        for entry in top.body.entries() {
            if let Err(message) = entry.value.check_limits() {
                problems.push(Finding::new(
                    format_args!("{}.{}", top.address(), entry.key.name()),
                    message,
                    entry.site,
                ));
            }
        }
        problems.append(&mut limits(&top.inner));
    }
    problems
}

/// One error for each provider whose elements come from bindings of two versions, unless the stack chooses a version
/// with `provider_version`.
fn mixed_versions(stack: &StackData) -> Vec<Finding> {
    let (mut first_pinned, mut reported, mut problems) = (HashMap::new(), Vec::new(), Vec::new());
    for element in &stack.declarations {
        let Some(ProviderInfo { source, version: Some(version) }) = element.provider else { continue };
        let (earlier, first) = *first_pinned.entry(source).or_insert((version, element));
        let is_chosen = || stack.constraints.iter().any(|(chosen, _)| chosen.source == *source);
        if earlier == version || is_chosen() || reported.contains(source) {
            continue;
        }
        let message = format!(
            "its bindings are for {source} {version}, but those of {} at {} are for {earlier}, and a stack has one \
             version. Run `terrabind sync`, or choose with `provider_version`",
            first.address(),
            first.site
        );
        problems.push(Finding::new(element.address(), message, element.site).called_from(element.callers()));
        reported.push(*source);
    }
    problems
}
