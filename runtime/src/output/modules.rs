//! Calls of modules, as seen from the folder that the engine runs in.

use std::path::{Path, PathBuf};
use std::{env, fs};

use terrabind_untyped::stack::declaration::Declaration;
use terrabind_untyped::stack::grammar;
use terrabind_untyped::tree::body::Key;
use terrabind_untyped::tree::node::Node;
use terrabind_untyped::{StackData, synth};

use super::files::configuration;
use crate::paths::{physical, relative};
use crate::storage::Storage;
use crate::{Engine, Finding, Kind, WarningKind};

fn local_source(module: &Declaration) -> Option<&str> {
    let source = module.body.meta("source").and_then(Node::as_text).filter(|_| module.kind == Kind::Module)?;
    (source.starts_with("./") || source.starts_with("../")).then_some(source)
}

/// The `copy_files` folder that contains the folder `module`, if any does.
fn copied_folder_of(stack: &StackData, module: &Path) -> Option<PathBuf> {
    stack.copied_folders.iter().flat_map(|folder| physical(folder)).find(|folder| module.starts_with(folder))
}

/// A copy of the stack in which the sources of local modules are relative to `folder`. `None` if the stack has no local
/// module.
pub fn relocated(stack: &StackData, folder: &Path) -> std::io::Result<Option<StackData>> {
    let mut copy = None;
    for (index, module) in stack.declarations.iter().enumerate() {
        if let Some(source) = local_source(module) {
            let source = physical(Path::new(source))?;
            let moved = relative(&copied_folder_of(stack, &source).map_or_else(|| physical(folder), Ok)?, &source);
            // The engine recognizes a local source by its leading `./` or `../`.
            let moved = Node::text(&if moved.contains('/') { moved } else { moved + "/" });
            let body = copy.get_or_insert_with(|| stack.validated()).declarations[index].body_mut();
            body.set(Key::of(grammar::MODULE_META, "source"), moved, module.site);
        }
    }
    Ok(copy)
}

/// A copy of the stack for others to call, whose providers are those of the calling engine's own registry.
pub fn as_module(stack: &StackData) -> StackData {
    let mut copy = stack.validated();
    copy.is_module = true;
    copy
}

/// An error for each artifact of a stack that is written as a module. The command gives artifacts only to the
/// stacks that it runs.
pub fn artifacts(stack: &StackData) -> impl Iterator<Item = Finding> {
    let message =
        "a module cannot have a binary or a zip; make it in the calling stack, and pass its path as a variable";
    stack
        .declarations
        .iter()
        .filter(|it| it.recipe.is_some())
        .map(move |it| Finding::new(stack.subject(), message, it.site))
}

pub fn warnings<'a>(stack: &'a StackData) -> Vec<Finding> {
    let modules = Vec::from_iter(stack.declarations.iter().filter(|it| it.kind == Kind::Module));
    if modules.is_empty() {
        return Vec::new();
    }
    let mut warnings = other_registry(stack, &modules).unwrap_or_default();
    if Storage::of(stack).is_hosted() {
        let message = "a remote run gets only the stack's folder, and this module is outside it; give the workspace a \
                       working directory, or bring the module along with `copy_files`";
        let is_copied =
            |source| physical(Path::new(source)).is_ok_and(|folder| copied_folder_of(stack, &folder).is_some());
        let is_outside = |it: &&'a Declaration| {
            local_source(it).is_some_and(|source| !is_copied(source))
                && it.overrides.iter().all(|it| it.path != "source")
        };
        let warning = |it: &Declaration| stack.warning(WarningKind::ModuleNotUploaded, &it.address(), message, it.site);
        warnings.extend(modules.into_iter().filter(is_outside).filter_map(warning));
    }
    warnings
}

/// Warns about each provider from the other engine's registry that one of `modules` may name without a host.
///
/// Nearly all modules write a provider's source without a host, which means the registry of the engine that runs.
/// Dropping the host in the stack too would hand existing resources to another provider configuration, so that is left
/// to the user.
fn other_registry(stack: &StackData, modules: &[&Declaration]) -> Option<Vec<Finding>> {
    let chosen = || match Path::new(&env::var_os("TERRABIND_ENGINE")?).file_stem()?.to_str()? {
        name if name.contains("tofu") => Some(Engine::OpenTofu),
        name => name.contains("terraform").then_some(Engine::Terraform),
    };
    let engine = stack.engine.map(|target| target.engine).or_else(chosen)?;
    let other_host = if engine == Engine::OpenTofu { "registry.terraform.io/" } else { "registry.opentofu.org/" };
    let settings = synth::tops(stack).into_iter().find(|top| top.keyword == "terraform")?.body;
    let Node::Body(required) = settings.get("required_providers")? else { return None };

    let warnings = required.entries().iter().filter_map(|entry| {
        let (name, source) = (entry.key.name(), entry.value.part_named("source")?);
        let (source, short) = source.as_text().and_then(|source| Some((source, source.strip_prefix(other_host)?)))?;
        let may_mean_short = |module: &&&Declaration| {
            let Some(folder) = local_source(module) else { return true };
            let text: String = configuration(Path::new(folder)).flat_map(fs::read_to_string).collect();
            !text.contains(source) && [short, &format!("\"{name}_"), "module \""].iter().any(|it| text.contains(it))
        };
        let (module, address) = (modules.iter().find(may_mean_short)?, format!("terraform.required_providers.{name}"));
        let message = format!(
            "this is {source}, but to {engine} {short:?} in {} is another provider, which gets neither this stack's \
             configuration nor its version; make them one with `override_path(\"{address}.source\", {short:?})`",
            module.address()
        );
        stack.warning(WarningKind::OtherRegistry, &address, message, module.site)
    });
    Some(warnings.collect())
}
