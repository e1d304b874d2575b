//! `--include` and `--exclude`.

use std::collections::BTreeSet;

use glob::Pattern;

use crate::model::Root;
use crate::support::error::{Error, SchemaError};

const SUGGESTIONS: usize = 3;

pub struct Filter {
    include: Vec<Pattern>,
    exclude: Vec<Pattern>,
}

impl Filter {
    pub fn new(include: &[String], exclude: &[String]) -> Result<Self, Error> {
        let compile = |globs: &[String]| {
            globs
                .iter()
                .map(|glob| Pattern::new(glob).map_err(|error| Error::setting("glob", glob, error.msg)))
                .collect::<Result<_, _>>()
        };
        Ok(Self { include: compile(include)?, exclude: compile(exclude)? })
    }

    /// Fails if a glob matches none of `roots`, which is nearly always a slip.
    pub fn check<'a>(&self, roots: impl IntoIterator<Item = &'a Root>) -> Result<(), SchemaError> {
        let typed = roots.into_iter().map(|root| &root.head).filter(|head| head.kind.is_typed());
        let names: BTreeSet<_> = typed.map(|head| head.wire_name.as_str()).collect();
        let idle = self.include.iter().chain(&self.exclude).find(|glob| !names.iter().any(|name| glob.matches(name)));
        idle.map_or(Ok(()), |glob| Err(unmatched(glob.to_string(), names)))
    }

    /// Drops the types that are not wanted. The provider's configuration and its functions always stay.
    pub fn apply(&self, roots: &mut Vec<Root>) {
        roots.retain(|root| !root.head.kind.is_typed() || self.keeps(&root.head.wire_name));
    }

    pub fn keeps(&self, name: &str) -> bool {
        let matches = |globs: &[Pattern]| globs.iter().any(|glob| glob.matches(name));
        (self.include.is_empty() || matches(&self.include)) && !matches(&self.exclude)
    }
}

fn unmatched(glob: String, names: BTreeSet<&str>) -> SchemaError {
    if names.is_empty() {
        return SchemaError::NothingToMatch { glob };
    }
    // A name that contains the glob's text comes first, since the usual slip is to leave out the prefix.
    let text = glob.trim_matches('*');
    let mut names = Vec::from_iter(names);
    names.sort_by_cached_key(|name| {
        let compared = if glob.ends_with('*') { name.get(..text.len()).unwrap_or(name) } else { name };
        let distance = if name.contains(text) { 0 } else { strsim::damerau_levenshtein(text, compared) };
        (distance, name.len())
    });
    let suggestions = names.iter().take(SUGGESTIONS).map(|name| name.escape_debug().to_string()).collect();
    SchemaError::UnmatchedGlob { glob, suggestions }
}
