//! The bindings that the program needs: made by `terrabind add`, and kept as the generator's named model.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use terrabind_engine::Engine;

use super::config::{Config, Kind, implied_source};
use super::files::Files;
use super::note::{Note, Place};
use super::syntax::{Expr, Form};
use super::types::{Object, Ty};
use crate::address::Address;
use crate::bindings::{Bindings, Field, Module};
use crate::error::{Error, SchemaError};
use crate::filter::Filter;
use crate::job::{Job, Layout, SchemaSource};
use crate::model;
use crate::modules::ModuleSource;
use crate::project::{Addition, Edits, Project, RESERVED_NAMES};

/// The schema that `terrabind::builtin` was generated from.
const BUILT_IN_SCHEMA: &str = include_str!("builtin.json");

pub struct Crate {
    /// How Rust names it.
    pub path: String,
    pub bindings: Bindings,
}

pub enum ModuleCall {
    /// By the index of its crate.
    Typed(usize),
    Untyped {
        source: String,
        version: Option<String>,
    },
}

#[derive(Default)]
pub struct Crates {
    pub all: Vec<Crate>,
    /// By local name, the index of the crate.
    pub providers: HashMap<String, usize>,
    /// By the index of the item.
    pub modules: HashMap<usize, ModuleCall>,
}

impl Crates {
    /// A root of a provider, with the indexes of its crate and of its module there.
    pub fn find(&self, provider: &str, kind: model::Kind, wire_name: &str) -> Option<(usize, usize, &Module)> {
        let krate = *self.providers.get(provider)?;
        let mut modules = self.all[krate].bindings.modules.iter().enumerate();
        let (index, module) = modules.find(|(_, it)| it.head.kind == kind && it.head.wire_name == wire_name)?;
        Some((krate, index, module))
    }

    /// The indexes of the crate and the module that hold the handle of an item.
    pub fn root_of(&self, config: &Config, index: usize) -> Option<(usize, usize)> {
        let item = &config.items[index];
        let kind = match (item.kind, self.modules.get(&index)) {
            (_, Some(ModuleCall::Typed(krate))) => return Some((*krate, 0)),
            (Kind::Provider, _) => return Some((*self.providers.get(item.name())?, 0)),
            (Kind::Data, _) => model::Kind::Data,
            (Kind::Ephemeral, _) => model::Kind::Ephemeral,
            (Kind::Action, _) => model::Kind::Action,
            _ => model::Kind::Resource,
        };
        self.find(&item.provider_name()?, kind, item.type_name()?).map(|(krate, module, _)| (krate, module))
    }

    /// What can be read from a generated type.
    pub fn getters(&self, ty: &Ty) -> &[Field] {
        match *ty {
            Ty::Object(Object::Shape(krate, shape)) => &self.all[krate].bindings.shapes[shape].fields,
            Ty::Object(Object::Root(krate, module)) => match &self.all[krate].bindings.modules[module] {
                module if module.head.kind == model::Kind::Module => &module.outputs,
                module => &module.fields,
            },
            _ => &[],
        }
    }
}

/// What a configuration asks of one provider.
#[derive(Default)]
struct Need {
    local_names: BTreeSet<String>,
    version: Option<String>,
    /// With the first use of each.
    types: BTreeMap<String, Place>,
}

pub struct Installer<'a> {
    pub project: &'a Project,
    pub edits: &'a mut Edits,
    pub engine: Option<Engine>,
    pub notes: &'a mut Vec<Note>,
}

impl Installer<'_> {
    pub fn install(mut self, config: &Config, files: &Files) -> Result<Crates, Error> {
        let mut crates = Crates::default();
        for (source, need) in needs(config) {
            crates.providers.extend(need.local_names.iter().map(|name| (name.clone(), crates.all.len())));
            let krate = self.provider(&source, &need, files, &crates)?;
            crates.all.push(krate);
        }
        let mut installed = HashMap::new();
        for (index, item) in config.items.iter().enumerate().filter(|(_, item)| item.kind == Kind::Module) {
            let [source, version] = ["source", "version"].map(|name| item.block.body.get(name).and_then(Expr::text));
            let place = &item.block.place;
            let source = source.ok_or_else(|| refusal(place, "a module needs a `source` that is a plain string"))?;
            let krate = match installed.get(&(source, version)) {
                Some(known) => *known,
                None => {
                    self.module(ModuleSource::new(source, version.map(str::to_owned)), place, files, &mut crates)?
                }
            };
            installed.insert((source, version), krate);
            let untyped = ModuleCall::Untyped { source: source.to_owned(), version: version.map(str::to_owned) };
            crates.modules.insert(index, krate.map_or(untyped, ModuleCall::Typed));
        }
        Ok(crates)
    }

    fn provider(&mut self, source: &str, need: &Need, files: &Files, crates: &Crates) -> Result<Crate, Error> {
        let address = Address::parse(source).ok_or_else(|| Error::setting("source", source, "write NAMESPACE/NAME"))?;
        if address.is_built_in() {
            let job = Job { layout: Layout::Module, ..Job::new(SchemaSource::Stdin, "") };
            let bindings = job.bind(BUILT_IN_SCHEMA.into(), &Filter::new(&[], &[])?);
            let bindings = bindings.map_err(|problem| Error::Schema { input: source.to_owned(), problem })?;
            return Ok(Crate { path: "terrabind::builtin".to_owned(), bindings });
        }
        let version = files.locked_version(&address).or(need.version.as_deref());
        let mut addition = Addition::new(version.map_or(source.to_owned(), |version| format!("{source}@{version}")));
        addition.include = need.types.keys().map(|name| glob::Pattern::escape(name)).collect();
        addition.exclude = Vec::from_iter(need.types.is_empty().then(|| "*".to_owned()));
        self.add(addition, &address.name, crates).map_err(|error| match error {
            Error::Schema { problem: SchemaError::UnmatchedGlob { glob, suggestions }, .. }
                if need.types.contains_key(&glob) =>
            {
                let closest = suggestions.join(", ");
                refusal(&need.types[&glob], format_args!("{source} has no type `{glob}`. The closest are {closest}."))
            }
            error => error,
        })
    }

    /// The index of the module's crate, unless the module cannot be fetched.
    fn module(
        &mut self,
        module: ModuleSource,
        place: &Place,
        files: &Files,
        crates: &mut Crates,
    ) -> Result<Option<usize>, Error> {
        let source = match &module.version {
            _ if module.is_local() => {
                let folder = files.module_folder(Path::new(&module.source))?;
                if !folder.is_dir() {
                    return Err(refusal(place, format_args!("there is no folder {}", module.source)));
                }
                folder.to_string_lossy().into_owned()
            }
            Some(version) => format!("{}@{version}", module.source),
            None => module.source.clone(),
        };
        // Only a version tells `default_name` that the source is in a registry.
        let is_registry = !module.is_local() && !module.source.contains([':', '?']);
        let name = ModuleSource::new(&module.source, is_registry.then(String::new)).default_name();
        match self.add(Addition::new(source), &name, crates) {
            Ok(krate) => crates.all.push(krate),
            Err(Error::Engine(error)) => {
                let reason = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
                self.notes
                    .push(place.note(format_args!("the module is called untyped, as it was not fetched: {reason}")));
                return Ok(None);
            }
            Err(error) => return Err(error),
        }
        Ok(Some(crates.all.len() - 1))
    }

    fn add(&mut self, mut addition: Addition, wish: &str, crates: &Crates) -> Result<Crate, Error> {
        let path = |name: &str| format!("terrabind_{}", name.to_lowercase().replace('-', "_"));
        let is_free = |name: &String| {
            !RESERVED_NAMES.contains(&name.as_str()) && crates.all.iter().all(|it| it.path != path(name))
        };
        let name = [wish.to_owned()].into_iter().chain((2..).map(|number| format!("{wish}-{number}"))).find(is_free);
        (addition.name, addition.engine) = (name.clone(), self.engine.clone());
        let (added, bindings) = self.project.add_within(&addition, self.edits)?;
        if added.has_features {
            self.project.enable_all_features(&added.package, self.edits)?;
        }
        Ok(Crate { path: path(&name.unwrap_or_default()), bindings })
    }
}

fn refusal(place: &Place, message: impl ToString) -> Error {
    Error::Unconvertible { problems: vec![place.note(message)] }
}

/// By source.
fn needs(config: &Config) -> BTreeMap<String, Need> {
    let declared = config
        .items
        .iter()
        .filter_map(|item| Some((item.provider_name()?, item.type_name().zip(Some(&item.block.place)))));
    let called = config.expressions().filter_map(|expr| match &expr.form {
        Form::Call(call) => Some((call.name.strip_prefix("provider::")?.split_once("::")?.0.to_owned(), None)),
        _ => None,
    });
    let mut needs = BTreeMap::<_, Need>::new();
    for (name, used_type) in declared.chain(called) {
        let requirement = config.requirements.iter().find(|it| it.name == name);
        let need =
            needs.entry(requirement.map_or_else(|| implied_source(&name), |it| it.source.to_lowercase())).or_default();
        need.version = need.version.take().or(requirement.and_then(|it| it.version.clone()));
        need.local_names.insert(name);
        if let Some((type_name, place)) = used_type {
            need.types.entry(type_name.to_owned()).or_insert_with(|| place.clone());
        }
    }
    needs
}
