//! The providers that a configuration requires.

use crate::convert::syntax::{Body, Entry, Expr};
use crate::model::address::BUILT_IN;
use crate::support::note::{Note, Place};

pub struct Requirement {
    /// The provider's local name.
    pub name: String,
    pub source: String,
    pub version: Option<String>,
    pub place: Place,
}

#[derive(Default)]
pub struct Requirements(Vec<Requirement>);

impl Requirements {
    pub fn iter(&self) -> impl Iterator<Item = &Requirement> {
        self.0.iter()
    }

    /// The source of the provider with this local name, which need not be declared.
    pub fn source(&self, name: &str) -> String {
        match self.get(name) {
            Some(requirement) => requirement.source.to_lowercase(),
            None if name == "terraform" => BUILT_IN.to_owned(),
            None => format!("hashicorp/{name}"),
        }
    }

    pub fn version(&self, name: &str) -> Option<&str> {
        self.get(name)?.version.as_deref()
    }

    fn get(&self, name: &str) -> Option<&Requirement> {
        self.iter().find(|requirement| requirement.name == name)
    }

    /// Takes `required_providers` out of a `terraform` block.
    pub fn add_all(&mut self, settings: &mut Body, is_override: bool, problems: &mut Vec<Note>) {
        for entry in settings.take_blocks("required_providers").into_iter().flat_map(|block| block.body.0) {
            match entry {
                Entry::Attribute(attribute) => self.add(&attribute.name, &attribute.value, is_override, problems),
                Entry::Block(block) => problems.push(block.place.note("this is no block. Is a `=` missing?")),
            }
        }
    }

    /// `value` is a version constraint, or an object with `source` and `version`. Constraints add up, as they do for
    /// the engine, except that an override replaces those before it.
    pub fn add(&mut self, name: &str, value: &Expr, is_override: bool, problems: &mut Vec<Note>) {
        let mut settings = Body::of_object(value, false).unwrap_or_else(|| Body::with("version", value.clone()));
        let [source, version] = ["source", "version"].map(|name| {
            let value = settings.take(name)?;
            problems.extend(value.text().is_none().then(|| value.place.note(format!("`{name}` must be a string"))));
            value.text().map(str::to_owned)
        });
        let unsupported = |entry: &Entry| entry.place().note(format!("`{}` cannot be converted", entry.name()));
        problems.extend(settings.0.iter().map(unsupported));

        let source = source.unwrap_or_else(|| self.source(name));
        let version = match (self.version(name).filter(|_| !is_override), version) {
            (Some(earlier), Some(version)) if earlier != version => Some(format!("{earlier}, {version}")),
            (earlier, version) => version.or(earlier.map(str::to_owned)),
        };
        self.0.retain(|earlier| earlier.name != name);
        self.0.push(Requirement { name: name.to_owned(), source, version, place: value.place.clone() });
    }
}
