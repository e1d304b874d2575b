//! A stack as plain data: all that a program has declared in it.

pub mod arrivals;
pub mod declaration;
pub mod grammar;
mod memo;
pub mod moved_scope;
pub mod recipe;
mod renamed;
pub mod rewrite;
pub mod source_state;
pub mod statement;
mod warnings;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::arrivals::Arrival;
use self::declaration::Declaration;
use self::memo::{Memo, Versioned};
use self::moved_scope::MovedScope;
use self::rewrite::Override;
use self::source_state::SourceState;
use self::statement::Statement;
use self::warnings::Policy;
use crate::tree::body::Body;
use crate::tree::layers::Layers;
use crate::tree::node::{ElementId, Form, Node, StackId};
use crate::tree::path::Step;
use crate::tree::provider::ProviderInfo;
use crate::{EngineVersion, Finding};

/// The folder beside the configuration that holds the copies of assets.
pub const ASSETS_FOLDER: &str = "terrabind-assets";

/// A file or folder that synthesis copies to `HASH/NAME` in the assets folder.
#[derive(Clone)]
pub struct AssetCopy {
    pub source: PathBuf,
    pub hash: String,
    pub name: String,
    /// The paths of its files and folders, relative to `source`. Each folder comes before its contents.
    pub contents: Vec<PathBuf>,
    /// The committed content of each file in `contents` whose line ends git has converted.
    pub converted: HashMap<PathBuf, Vec<u8>>,
    /// Hashes a file or folder. Synthesis uses it to check that a copy still matches `hash`.
    pub rehash: fn(&Path) -> std::io::Result<String>,
}

/// Two assets with the same name and hash are the same copy, wherever they come from.
impl PartialEq for AssetCopy {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.hash == other.hash
    }
}

/// A check that was added with `add_validation`. It returns the problems that it finds.
type Validation = Arc<dyn Fn(&StackData) -> Vec<Finding> + Send + Sync>;

/// The data of a `Stack`. A clone shares the original's handles. `Stack` itself is not `Clone`, since two copies that
/// each got new elements would disagree on what a handle names.
#[derive(Clone)]
pub struct StackData {
    pub id: Arc<StackId>,
    pub declarations: Versioned<Vec<Declaration>>,
    /// `import`, `moved`, `removed` and `language`.
    pub statements: Versioned<Vec<Statement>>,
    pub moved_scopes: Versioned<Vec<MovedScope>>,
    /// The `terraform` block, without `required_providers`.
    pub settings: Versioned<Body>,
    /// Version constraints of providers. If a provider has several, the last one counts.
    pub constraints: Versioned<Vec<(&'static ProviderInfo, Arc<str>)>>,
    /// The calls of `source_state`, by the name of the source stack.
    pub source_states: BTreeMap<String, SourceState>,
    pub overrides: Versioned<Vec<Override>>,
    /// For an element's address, the `overrides` whose paths lead into that element: the index of each override, and
    /// the steps of its path within the element.
    pub overrides_by_element: HashMap<String, Vec<(usize, Vec<Step>)>>,
    pub validations: Versioned<Vec<Validation>>,
    pub engine: Versioned<Option<EngineVersion>>,
    /// Edits that could not be made.
    pub problems: Versioned<Vec<Finding>>,
    pub policy: Versioned<Policy>,
    /// Whether the stack is written as a module for others to call. This is only true of a copy made for synthesis.
    pub is_module: bool,
    pub former_names: Versioned<Vec<String>>,
    pub arrivals: Versioned<Vec<Arrival>>,
    pub assets: Vec<AssetCopy>,
    /// Folders whose files go beside the output.
    pub copied_folders: Versioned<Vec<PathBuf>>,
    /// Makes an element's name from its ids.
    pub naming: fn(&[Arc<str>]) -> String,
    memo: Memo,
}

impl StackData {
    #[track_caller]
    pub fn new(name: &str) -> Self {
        Self {
            id: Arc::new(StackId { name: name.to_owned(), ..StackId::default() }),
            declarations: Versioned::default(),
            statements: Versioned::default(),
            moved_scopes: Versioned::default(),
            settings: Versioned::new(Body::here(grammar::TERRAFORM)),
            constraints: Versioned::default(),
            source_states: BTreeMap::new(),
            overrides: Versioned::default(),
            overrides_by_element: HashMap::new(),
            validations: Versioned::default(),
            engine: Versioned::default(),
            problems: Versioned::default(),
            policy: Versioned::default(),
            is_module: false,
            former_names: Versioned::default(),
            arrivals: Versioned::default(),
            assets: Vec::new(),
            copied_folders: Versioned::default(),
            naming: |ids| ids.join("_"),
            memo: Memo::default(),
        }
    }

    pub fn name(&self) -> &str {
        &self.id.name
    }

    /// Runs the validations, and returns a copy of the stack that has their findings as problems and no validations
    /// left. The validations get such a copy too, so they can synthesize it without calling themselves.
    pub fn validated(&self) -> Self {
        let mut stack = self.clone();
        stack.validations.clear();
        let found = Vec::from_iter(self.validations.iter().flat_map(|validation| validation(&stack)));
        stack.problems.extend(found);
        stack
    }

    /// The text of `path`: the address of an element of this stack, followed by the steps into the element if they are
    /// all literal.
    pub fn path_text(&self, path: &Node) -> String {
        let address = path.origin().and_then(|id| self.declaration(id)).map(Declaration::address).unwrap_or_default();
        path.place().into_iter().flat_map(|(_, steps)| steps).fold(address, |text, step| text + &step.to_string())
    }

    /// The text of an address that was given as text or as a handle.
    pub fn address_text(&self, address: &Node) -> String {
        address.as_text().map_or_else(|| self.path_text(address), str::to_owned)
    }

    /// The stack as the subject of a message.
    pub fn subject(&self) -> String {
        format!("stack {:?}", self.name())
    }

    pub fn reference(&self, index: usize, layers: Layers) -> Node {
        Node::tree(Form::Element(ElementId { stack: self.id.clone(), index }), Vec::new(), layers)
    }

    /// Every value that was given to the stack.
    pub fn values(&self) -> impl Iterator<Item = &Node> {
        let elements = self.declarations.iter().map(|declaration| &*declaration.body);
        let bodies = elements.chain(self.statements.iter().map(|statement| &statement.body)).chain([&*self.settings]);
        let overrides = self.declarations.iter().flat_map(|declaration| &declaration.overrides).chain(&self.overrides);
        bodies.flat_map(Body::values).chain(overrides.map(|one| &one.value))
    }

    /// The element, if it is one of this stack's.
    pub fn declaration(&self, id: &ElementId) -> Option<&Declaration> {
        Arc::ptr_eq(&id.stack, &self.id).then(|| &self.declarations[id.index])
    }

    /// Finds an element and the stack that declares it. `stacks` is either a single stack or all stacks of an app.
    pub fn declaring<'a>(stacks: &'a [Self], id: &ElementId) -> Option<(&'a Self, &'a Declaration)> {
        let stack = if let [only] = stacks { only } else { stacks.get(*id.stack.place_in_app.get()?)? };
        Some((stack, stack.declaration(id)?))
    }

    /// The index of the element of this stack that `path` leads into.
    pub fn own_index(&self, path: &Node) -> Option<usize> {
        path.origin().filter(|id| self.declaration(id).is_some()).map(|id| id.index)
    }
}
