//! One stack of a program.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use terrabind_hcl::files::FileName;

use super::backend::{Backend, LOCAL};
use super::declarations::Declarations;
use super::manifest::{Arrival, InitInputs, ListedStack, SourceChoice};
use super::modules::{Installed, Module, Modules};
use super::recipe::Recipe;
use super::sites::Sites;
use super::variables::is_loaded_by_itself;
use crate::address::Address;
use crate::files::{children, digest, file_digest, resolved};
use crate::process::{Arguments, Engine, Environment, Folder};
use crate::report::{Error, Read, Result};

/// Where synthesis lists the files that it copied.
pub const COPIES: &str = "terrabind-copies.json";

/// The prefixes of the names of the files that a run adds to a stack's folder.
const RUN_FILES: [&str; 3] = ["terrabind-inputs", "terrabind-plan", "terrabind-providers"];

#[derive(Debug)]
pub struct Stack {
    pub name: String,
    /// Where the engine runs.
    pub path: PathBuf,
    /// The engine's environment, which gives this stack a data folder of its own.
    pub environment: Environment,
    pub data_folder: PathBuf,
    /// The folder that `TF_DATA_DIR` names, if other stacks would use the same folder.
    pub(super) shared_data_folder: Option<PathBuf>,
    pub state_folder: Option<PathBuf>,
    pub local_state: Option<BTreeMap<String, String>>,
    pub may_share_backend: bool,
    /// The sources of the providers that its modules may take from the other engine's registry.
    pub may_mix_registries: Vec<String>,
    pub renamed_from: Vec<String>,
    pub arrivals: Vec<Arrival>,
    pub depends_on: Vec<String>,
    pub reads: Vec<Read>,
    pub recipes: Vec<Recipe>,
    pub source_choices: Vec<SourceChoice>,
    pub sites: Sites,
    pub init: InitInputs,
    /// The declarations of the program and of the files that it copied, without those in the modules that they call.
    pub root: Module,
    /// The names of the files that synthesis printed.
    pub(super) printed: Vec<String>,
    /// The names of the files that synthesis copied directly into the stack's folder.
    pub copies: Vec<String>,
    /// A digest of the printed and the copied files, as they were when the manifest was read.
    synthesized: String,
    /// Whether a copied file declares the backend, and not the program.
    pub has_copied_backend: bool,
    has_policies: bool,
    modules: Arc<Modules>,
}

/// A stack's declarations together with those of its modules.
pub struct Whole {
    pub declarations: Declarations,
    pub modules: Vec<Arc<Module>>,
}

impl Stack {
    pub(super) fn new(
        root: &Path,
        listed: ListedStack,
        environment: &Environment,
        shares_data_folder: bool,
        modules: &Arc<Modules>,
    ) -> Result<Self> {
        let path = root.join(&listed.folder).components().as_path().to_owned();
        let (mut environment, mut shared_data_folder) = (environment.clone(), None);
        // A stack in the root of the output once ran alone, so the contents of the shared data folder are its own.
        if shares_data_folder && listed.folder != Path::new(".") {
            let shared = shared_data_folder.insert(environment.data_folder(&path));
            environment.set("TF_DATA_DIR", shared.join("stacks").join(file_name(&listed.name)));
        }
        let documents = listed.documents.iter().map(|document| &document.name).chain(&listed.backend_file);
        let printed = Vec::from_iter(documents.cloned());

        let (mut declarations, copies) = (listed.declarations, listed.copies);
        let own_backend = declarations.backend.take().map(Backend::normalized);
        let mut module = match copies.iter().any(|name| FileName::parse(name).is_some()) {
            true => Module::read(&path, declarations, |name| copies.iter().any(|copy| copy == name))?,
            false => Module { declarations, ..Module::default() },
        };
        let has_copied_backend = module.declarations.backend.is_some();
        module.declarations.backend = module.declarations.backend.or(own_backend);
        Ok(Self {
            name: listed.name,
            data_folder: environment.data_folder(&path),
            environment,
            shared_data_folder,
            state_folder: listed.state_folder.map(|folder| resolved(&root.join(folder))),
            local_state: listed.local_state,
            may_share_backend: listed.may_share_backend,
            has_policies: listed.has_policies,
            may_mix_registries: listed.may_mix_registries,
            renamed_from: listed.renamed_from,
            arrivals: listed.moved_from,
            depends_on: listed.depends_on,
            reads: listed.reads,
            recipes: listed.artifacts.into_iter().map(|recipe| recipe.anchored(root)).collect(),
            source_choices: listed.sources,
            sites: Sites::new(&path, listed.documents, listed.elements, listed.holds_secret),
            init: listed.init,
            root: module,
            synthesized: digest_of_files(&path, &printed),
            printed,
            copies,
            has_copied_backend,
            modules: modules.clone(),
            path,
        })
    }

    pub fn folder(&self, engine: &Engine) -> Folder {
        let mut engine = engine.clone();
        engine.environment = self.environment.clone();
        engine.in_folder(&self.path)
    }

    /// The name that stands for the stack in paths within the cache and within saved plans.
    pub fn file_name(&self) -> String {
        file_name(&self.name)
    }

    /// Whether the stack declares the top-level block that `address` belongs to: a resource, or the call of a module.
    pub fn declares(&self, address: &Address) -> bool {
        self.root.declarations.blocks.contains_key(&address.root_block())
    }

    /// The backend that the program or a copied file declares.
    pub fn declared_backend(&self) -> Option<&Backend> {
        self.root.declarations.backend.as_ref()
    }

    /// The backend that the engine finds in the configuration, with the paths that synthesis has added.
    pub fn configured_backend(&self) -> Backend {
        let backend = self.declared_backend().cloned().unwrap_or_else(|| Backend::new(LOCAL));
        backend.with_settings(self.local_state.iter().flatten())
    }

    /// Whether it runs on HCP Terraform or a service like it, where no plan can be read.
    pub fn runs_remotely(&self) -> bool {
        self.declared_backend().is_some_and(Backend::is_hosted)
    }

    /// The backend that a command with these `arguments` uses in `folder`, which has had its `init`.
    pub fn backend_in_use(&self, folder: &Folder, arguments: &Arguments) -> Backend {
        let has_block = self.declared_backend().is_some() || self.local_state.is_some();
        let recorded = if has_block { Backend::recorded(&folder.data_folder()) } else { None };
        recorded.unwrap_or_else(|| self.configured_backend()).with_state_option(arguments)
    }

    /// Whether a run gives the variable its value, for a link or an artifact.
    pub fn is_input(&self, variable: &str) -> bool {
        self.reads.iter().any(|read| read.variable == variable) || self.recipes.iter().any(|it| it.variable == variable)
    }

    /// The names of the stacks whose values it reads.
    pub fn sources(&self) -> BTreeSet<&str> {
        self.reads.iter().map(|read| read.stack.as_str()).collect()
    }

    /// The stack together with its local modules. A module that cannot be read counts as unread, since `init` will say
    /// what is wrong with it.
    pub fn with_local_modules(&self) -> Whole {
        self.with_modules(None).expect("only an installed module's failure is an error")
    }

    /// The stack together with all its modules, as `init` has installed them.
    pub fn with_installed_modules(&self, installed: &Installed) -> Result<Whole> {
        self.with_modules(Some(installed))
    }

    fn with_modules(&self, installed: Option<&Installed>) -> Result<Whole> {
        let calls = |declarations: &Declarations, caller: &Address, way: &[PathBuf]| {
            let calls = declarations.blocks.iter().filter(|(address, _)| address.first_name() == "module");
            Vec::from_iter(calls.map(|(address, block)| (caller.join(address), block.source.clone(), way.to_vec())))
        };
        let mut whole = Whole { declarations: self.root.declarations.clone(), modules: Vec::new() };
        // Each call with its source, and the folders that lead to it.
        let mut pending = calls(&self.root.declarations, &Address::of_names([]), &[resolved(&self.path)]);
        while let Some((call, source, mut way)) = pending.pop() {
            let local = source.filter(|source| ["./", "../", ".\\", "..\\"].iter().any(|it| source.starts_with(it)));
            let folder = match (local, way.last()) {
                (Some(source), Some(caller)) => Some(resolved(&caller.join(source))),
                _ => installed.and_then(|all| all.get(&call)).map(|folder| resolved(&self.path.join(folder))),
            };
            let folder = folder.filter(|folder| !way.contains(folder));
            match folder.as_ref().map(|folder| self.modules.get(folder)) {
                Some(Ok(module)) => {
                    way.extend(folder);
                    pending.extend(calls(&module.declarations, &call, &way));
                    whole.declarations.add_module(&call, &module.declarations);
                    whole.modules.push(module);
                }
                Some(Err(error)) if installed.is_some() => return Err(error),
                None if installed.is_some() => {
                    return Err(Error::refused(format!(
                        "{call} of the stack {:?} is not installed, so what it guards is not known; run again with --upgrade",
                        self.name
                    )));
                }
                _ => _ = whole.declarations.unread_modules.insert(call),
            }
        }
        Ok(whole)
    }

    /// Whether the engine needs the variables even to reach the state.
    pub fn reads_variables_early(&self, whole: &Whole) -> bool {
        let is_encrypted_from_outside = self.environment.var("TF_ENCRYPTION").is_some();
        let mut modules = whole.modules.iter().map(AsRef::as_ref).chain([&self.root]);
        self.init.reads_variables || is_encrypted_from_outside || modules.any(|module| module.reads_variables)
    }

    /// A digest of the configuration that the checkout gives the stack's plan: printed files, copied files and local
    /// modules. It is the same on every machine.
    pub fn configuration_digest(&self) -> String {
        let modules = self.with_local_modules().modules;
        let files = modules.iter().flat_map(|module| &module.files);
        // A plan that was made before the program enforced policies is outdated, since they have not judged it.
        let policies = if self.has_policies { "policies" } else { "" };
        digest(
            self.synthesized.clone() + policies + &String::from_iter(files.filter_map(|file| file_digest(file).ok())),
        )
    }

    /// Whether its folder still holds what it did when the manifest was read.
    pub fn is_as_synthesized(&self) -> bool {
        digest_of_files(&self.path, &self.printed) == self.synthesized
    }

    /// A file that the engine would read, and that neither synthesis nor a run has put there.
    pub fn foreign_file(&self) -> Option<PathBuf> {
        children(&self.path).into_iter().find(|file| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let is_ours = self.printed.iter().chain(&self.copies).any(|own| *own == name)
                || RUN_FILES.iter().any(|start| name.starts_with(start));
            !is_ours && (FileName::parse(&name).is_some() || is_loaded_by_itself(&name))
        })
    }

    /// Fails if the run has been interrupted, so that nothing more starts for this stack.
    pub fn proceed(&self, engine: &Engine) -> Result<()> {
        if engine.interrupts.any() { Err(Error::Interrupted { stack: self.name.clone() }) } else { Ok(()) }
    }

    /// Adds to the engine's diagnostics in `error` the lines of Rust that declared their subjects.
    pub fn annotated(&self, mut error: Error) -> Error {
        if let Error::Failed { message, .. } = &mut error {
            *message = self.sites.annotate(message);
        }
        error
    }
}

/// The stack's name if it is a plain file name, and otherwise its digest. The name of a lone stack may be any text.
fn file_name(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    if is_plain && (1..100).contains(&name.len()) { name.to_owned() } else { digest(name) }
}

/// A digest of the `printed` files and of the list of copies. The list stands for the copied files, since it has a
/// digest of each.
fn digest_of_files(folder: &Path, printed: &[String]) -> String {
    let names = printed.iter().map(String::as_str).chain([COPIES]);
    digest(String::from_iter(names.filter_map(|name| file_digest(&folder.join(name)).ok())))
}
