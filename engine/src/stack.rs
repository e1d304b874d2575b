//! One stack of a deployment.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::files::digest;
use crate::manifest::Takeover;
use crate::sites::Sites;
use crate::{Engine, Error, Folder, ListedStack, Read, Result, configuration};

#[derive(Clone, Debug)]
pub struct Stack {
    pub name: String,
    pub folder: Folder,
    pub sites: Sites,
    pub depends_on: Vec<String>,
    pub reads: Vec<Read>,
    pub takes_over: Vec<Takeover>,
    /// Whether a runtime of the first release synthesized it, whose manifest tells less.
    pub is_of_first_release: bool,
    pub is_selected: bool,
    addresses: OnceLock<BTreeSet<String>>,
}

impl Stack {
    /// The stacks under `root`, each with a data folder of its own.
    pub fn all(engine: &Engine, root: &Path, listed: Vec<ListedStack>) -> Result<Vec<Self>> {
        let mut stacks = Vec::from_iter(listed.into_iter().map(|listed| Self::new(engine, root, listed)));
        let mut users = HashMap::<PathBuf, usize>::new();
        stacks.iter().for_each(|stack| *users.entry(stack.folder.data_folder()).or_default() += 1);
        // A stack in the root once ran alone, so what is in the shared folder is its own.
        for stack in stacks.iter_mut().filter(|stack| stack.folder.path() != root) {
            let shared = stack.folder.data_folder();
            if users[&shared] > 1 {
                stack.folder = stack.folder.with_data_folder(&shared.join("stacks").join(stack.file_name()))?;
            }
        }
        Ok(stacks)
    }

    fn new(engine: &Engine, root: &Path, listed: ListedStack) -> Self {
        let ListedStack { name, folder, depends_on, reads, documents, elements, takes_over } = listed;
        let is_of_first_release = documents.is_empty();
        let path = root.join(folder).components().as_path().to_owned();
        let sites = Sites::new(&path, documents, elements);
        let folder = engine.in_folder(path);
        Self {
            name,
            folder,
            sites,
            depends_on,
            reads,
            takes_over,
            is_of_first_release,
            is_selected: true,
            addresses: OnceLock::new(),
        }
    }

    /// Stands for the stack in a path. A lone stack's name may be any text.
    pub fn file_name(&self) -> String {
        let is_plain = self.name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
        if is_plain && (1..100).contains(&self.name.len()) { self.name.clone() } else { digest(&self.name) }
    }

    /// The address of all that its configuration declares, such as `var.size`.
    pub fn addresses(&self) -> &BTreeSet<String> {
        self.addresses.get_or_init(|| {
            let mut addresses = configuration::addresses(self.folder.path());
            addresses.extend(self.sites.elements().map(|element| element.address.clone()));
            addresses
        })
    }

    /// Whether it declares this, or the resource or the call of a module that this is in.
    pub fn declares(&self, address: &str) -> bool {
        crate::sites::owners(address).any(|owner| self.addresses().contains(&owner))
    }

    /// The configuration's text under a top-level keyword, whose elements' addresses have a prefix. It may have more.
    pub fn text_of(&self, (keyword, prefix): (&str, &str)) -> String {
        let part = |(path, text): (PathBuf, String)| {
            if let Some(members) = configuration::members(&text) {
                return members.into_iter().filter(|(key, _)| key == keyword).map(|(_, json)| json).collect();
            }
            let lines = Vec::from_iter(text.lines());
            match self.sites.lines_in(&path.file_name().unwrap_or_default().to_string_lossy()) {
                Some(elements) => elements
                    .filter(|(element, _)| element.address.starts_with(prefix))
                    .filter_map(|(_, [first, last])| Some(lines.get(first.checked_sub(1)?..last)?.join("\n")))
                    .collect(),
                None if lines.iter().any(|line| line.starts_with(keyword)) => text,
                None => String::new(),
            }
        };
        configuration::files(self.folder.path()).map(part).collect()
    }

    /// The names of the stacks whose values it reads.
    pub fn sources(&self) -> BTreeSet<&str> {
        self.reads.iter().map(|read| read.stack.as_str()).collect()
    }

    /// Adds the lines of Rust to the engine's words.
    pub fn annotated(&self, mut error: Error) -> Error {
        if let Error::Failed { message, .. } = &mut error {
            *message = self.sites.annotate(message);
        }
        error
    }
}
