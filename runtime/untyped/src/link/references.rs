//! Which elements of a stack a value depends on.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::texts::{configuration_files, words};
use crate::stack::declaration::Declaration;
use crate::tree::body::Body;
use crate::tree::node::{Form, Node};
use crate::tree::path::Step;
use crate::{Kind, StackData, synth};

/// The index of an element and, for a local, the literal steps into its value.
type Place = (usize, Vec<Step>);

/// The elements that an earlier search found behind a place. A later search that meets the place stops there.
type Answers = HashMap<Place, Vec<usize>>;

/// A stack's blocks as the engine gets them, with the overrides applied.
pub struct References<'a> {
    stack: &'a StackData,
    /// The bodies of the elements, by index.
    bodies: HashMap<usize, Arc<Body>>,
    locals: Option<Arc<Body>>,
    /// The blocks that configure a provider, or may do so.
    providers: Vec<Arc<Body>>,
    /// The blocks that look something up while the engine plans, or may do so.
    lookups: Vec<Arc<Body>>,
    known_origins: Answers,
    known_artifacts: Answers,
}

impl<'a> References<'a> {
    pub fn of(stack: &'a StackData) -> Self {
        let (bodies, locals, providers, lookups, known_origins, known_artifacts) = Default::default();
        let mut all = Self { stack, bodies, locals, providers, lookups, known_origins, known_artifacts };
        for top in synth::tops(stack).iter().flat_map(|top| top.with_inner()) {
            if let Some((index, _)) = top.element {
                all.bodies.insert(index, top.body.clone());
            }
            let may_look_up = |(_, it): (_, &Declaration)| it.kind == Kind::Module && module_may_use(it, "data");
            if ["data", "ephemeral"].contains(&&*top.keyword) || top.element.is_some_and(may_look_up) {
                all.lookups.push(top.body.clone());
            }
            match (&*top.keyword, top.element) {
                ("locals", _) => all.locals = Some(top.body.clone()),
                ("module", Some((_, module))) if !may_configure_provider(module) => {}
                ("provider" | "module", _) => all.providers.push(top.body.clone()),
                _ => {}
            }
        }
        all
    }

    pub fn body(&self, index: usize) -> Option<&Body> {
        self.bodies.get(&index).map(|body| &**body)
    }

    /// The addresses of the managed resources and module calls that `value` comes from.
    pub fn origins(&mut self, value: &Node) -> Vec<String> {
        let is_origin = |element: &Declaration| matches!(element.kind, Kind::Resource | Kind::Module);
        let mut origins = Vec::from_iter(self.reached(vec![value.clone()], &self.known_origins, &|it| !is_origin(it)));
        origins.retain(|index| is_origin(&self.stack.declarations[*index]));
        let mut addresses = Vec::from_iter(origins.iter().map(|index| self.stack.declarations[*index].address()));
        addresses.sort();
        addresses.dedup();
        if let Some(place) = self.place_of(value) {
            self.known_origins.insert(place, origins);
        }
        addresses
    }

    /// The indexes of the artifacts' variables that `value` is made from through locals alone.
    pub fn artifacts(&mut self, value: &Node) -> Vec<usize> {
        let is_local = |element: &Declaration| element.kind == Kind::Local;
        let mut artifacts = Vec::from_iter(self.reached(vec![value.clone()], &self.known_artifacts, &is_local));
        artifacts.retain(|index| self.stack.declarations[*index].recipe.is_some());
        artifacts.sort_unstable();
        if let Some(place) = self.place_of(value) {
            self.known_artifacts.insert(place, artifacts.clone());
        }
        artifacts
    }

    /// The indexes of the elements that a provider's configuration may depend on.
    pub fn behind_providers(&self) -> HashSet<usize> {
        self.behind(&self.providers, "provider")
    }

    /// The indexes of the elements that the arguments of a data source may depend on.
    pub fn behind_lookups(&self) -> HashSet<usize> {
        self.behind(&self.lookups, "data")
    }

    /// The indexes of the elements that `blocks` may depend on. If a copied file may have a block with `keyword`, every
    /// element that the file names counts too.
    fn behind(&self, blocks: &[Arc<Body>], keyword: &str) -> HashSet<usize> {
        let files = self.stack.copied_folders.iter().flat_map(|folder| configuration_files(folder));
        let files = files.filter(|text| may_use(text, keyword)).map(|text| Node::of(Form::Raw(text.into()), []));
        let arguments = blocks.iter().flat_map(|body| body.values().cloned());
        self.reached(arguments.chain(files).collect(), &Answers::new(), &|_| true)
    }

    /// The place that `node` names, if it is a literal path into an element of this stack.
    fn place_of(&self, node: &Node) -> Option<Place> {
        let (id, steps) = node.place()?;
        Some((id.index, if self.stack.declaration(id)?.kind == Kind::Local { steps } else { Vec::new() }))
    }

    fn reached(
        &self,
        mut pending: Vec<Node>,
        known: &Answers,
        is_followed: &dyn Fn(&Declaration) -> bool,
    ) -> HashSet<usize> {
        let (mut reached, mut followed) = (HashSet::new(), HashSet::new());
        while let Some(node) = pending.pop() {
            let places = match (&node, node.form(), self.place_of(&node)) {
                _ if node.check_limits().is_err() => continue,
                (.., Some(place)) => vec![place],
                (_, Some(Form::Raw(text)), _) => {
                    named_in(self.stack, text).into_iter().map(|at| (at, Vec::new())).collect()
                }
                (Node::Body(body), ..) => {
                    pending.extend(body.values().cloned());
                    continue;
                }
                _ => {
                    pending.extend_from_slice(node.parts());
                    continue;
                }
            };
            for place in places {
                reached.insert(place.0);
                if !is_followed(&self.stack.declarations[place.0]) || !followed.insert(place.clone()) {
                    continue;
                }
                match known.get(&place) {
                    Some(found) => reached.extend(found),
                    None => pending.extend(self.values(place.0, &place.1)),
                }
            }
        }
        reached
    }

    /// The values that an element is made from. For a local that is written out, it is only the part at `steps`.
    fn values(&self, index: usize, steps: &[Step]) -> Vec<Node> {
        let element = &self.stack.declarations[index];
        if element.kind != Kind::Local {
            return self.body(index).into_iter().flat_map(Body::values).cloned().collect();
        }
        let mut value = self.locals.as_ref().and_then(|locals| locals.get(element.name())).cloned().unwrap_or_default();
        for step in steps {
            let part = match step {
                Step::Name(name) | Step::Key(name) => value.part_named(name),
                Step::Index(index) => value.part_named(&index.to_string()),
            };
            let Some(part) = part else { break };
            value = part;
        }
        vec![value]
    }
}

/// The indexes of the elements whose addresses stand in HCL text.
pub fn named_in(stack: &StackData, text: &str) -> Vec<usize> {
    struct Indexes(HashMap<String, usize>);
    let known = stack.remembered(|| Indexes(stack.declarations.iter().map(Declaration::address).zip(0..).collect()));
    let element = |word: &str| {
        let mut ends = word.match_indices('.').map(|(at, _)| at).chain([word.len()]);
        ends.find_map(|end| known.0.get(&word[..end]).copied())
    };
    words(text).filter_map(element).collect()
}

/// Whether the module may contain a `provider` block. The engine allows none in a module that is repeated or has
/// `depends_on`.
fn may_configure_provider(module: &Declaration) -> bool {
    !module.is_repeated() && module.body.meta("depends_on").is_none() && module_may_use(module, "provider")
}

/// Whether `word` may occur in the files of a module. Only a local module's files can be read, so for any other module
/// the answer is yes.
pub fn module_may_use(module: &Declaration, word: &str) -> bool {
    let source = module.body.meta("source").and_then(Node::as_text).unwrap_or_default();
    let is_local = source.starts_with("./") || source.starts_with("../");
    if !is_local || module.overrides.iter().any(|one| one.path == "source") {
        return true;
    }
    let files = configuration_files(Path::new(source));
    files.is_empty() || files.iter().any(|text| may_use(text, word))
}

/// Whether `text` has `word`, or calls a module that may have it.
fn may_use(text: &str, word: &str) -> bool {
    words(text).any(|it| it == word || it == "module")
}
