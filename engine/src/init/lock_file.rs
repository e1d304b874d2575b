//! The engine's lock file, which pins each provider.

use std::path::Path;

use serde_json::json;
use terrabind_hcl::files::{self as hcl, Syntax};
use terrabind_hcl::tree::{Entry, Expr};

use crate::files;
use crate::judge::registries::REGISTRIES;
use crate::program::{Stack, on_a_large_stack};
use crate::report::Result;

pub const LOCK_FILE: &str = ".terraform.lock.hcl";

/// The file in a stack's folder that [`keep_providers`] writes. It is an override file, since a module's ordinary
/// files may have only one `required_providers` block.
pub const KEPT_PROVIDERS: &str = "terrabind-providers_override.tf.json";

pub struct Locked {
    /// `HOST/NAMESPACE/NAME`
    pub source: String,
    pub version: String,
    /// Sorted.
    pub checksums: Vec<String>,
}

/// Reads the providers that the lock file in `folder` pins. A missing or damaged file pins nothing, and the engine says
/// what is wrong with it.
pub fn read(folder: &Path) -> Vec<Locked> {
    let file = folder.join(LOCK_FILE);
    let locked = |entry: &Entry| {
        let Entry::Block(block) = entry else { return None };
        let hashes = block.body.get("hashes").map(Expr::children).unwrap_or_default();
        let mut checksums = Vec::from_iter(hashes.into_iter().filter_map(Expr::text).map(str::to_owned));
        checksums.sort();
        let version = block.body.get("version")?.text()?.to_owned();
        Some(Locked { source: block.labels.first()?.clone(), version, checksums })
    };
    on_a_large_stack(&file, || Ok(hcl::read(&file, Syntax::Native)?.body.0.iter().filter_map(locked).collect()))
        .unwrap_or_default()
}

/// The sources of the providers that `init` chose for a stack and its modules.
pub fn installed_providers(stack: &Stack) -> Vec<String> {
    read(&stack.path).into_iter().map(|locked| locked.source).collect()
}

/// Writes a file that goes on requiring each pinned provider of Terraform's registry that the program no longer names
/// in either registry.
///
/// The provider's last resources may still have to be destroyed. Without the requirement, OpenTofu would use the newest
/// provider of that name in its own registry for them.
pub fn keep_providers(stack: &Stack) -> Result<()> {
    let is_named = |name: &str| {
        let mut sources = stack.init.providers.iter();
        sources.any(|source| REGISTRIES.iter().find_map(|host| source.strip_prefix(host)).unwrap_or(source) == name)
    };
    let is_left = |it: &Locked| it.source.strip_prefix(REGISTRIES[0]).is_some_and(|name| !is_named(name));
    let requirement =
        |it: Locked| (format!("terrabind-{}", &files::digest(&it.source)[..8]), json!({ "source": it.source }));
    let required = serde_json::Map::from_iter(read(&stack.path).into_iter().filter(is_left).map(requirement));
    let file = stack.path.join(KEPT_PROVIDERS);
    if required.is_empty() {
        return files::remove(&file);
    }
    let configuration = json!({ "//": files::HEADER, "terraform": { "required_providers": required } });
    files::replace(&file, format!("{configuration:#}\n").as_bytes())
}
