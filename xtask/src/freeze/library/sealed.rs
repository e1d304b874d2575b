//! Traits that no program can name. Where a public bound mentions one, its implementations decide what compiles.

use std::collections::{BTreeMap, BTreeSet};

use crate::freeze::Facts;

/// The start of the path of whatever has no public one.
pub const SEALED: &str = "sealed::";

/// Facts by the sealed trait that they declare or implement, if any.
#[derive(Default)]
pub struct BySealedTrait(BTreeMap<Option<String>, Facts>);

impl BySealedTrait {
    pub fn insert(&mut self, subject: Option<&str>, fact: String) {
        self.0.entry(subject.filter(|it| it.starts_with(SEALED)).map(str::to_owned)).or_default().insert(fact);
    }

    /// The public facts, and those of each sealed trait that they lead to.
    pub fn reachable(mut self) -> Facts {
        let traits: BTreeSet<_> = self.0.keys().flatten().cloned().collect();
        let (mut facts, mut pending) = (Facts::new(), vec![None]);
        while let Some(subject) = pending.pop() {
            for fact in self.0.remove(&subject).into_iter().flatten() {
                let block = fact.rsplit(" | in ").next().filter(|block| block.starts_with("impl"));
                // An implementation for a private type, or of `From` one, is of no use to a program.
                if block.is_none_or(|block| mentioned(block).all(|name| traits.contains(name))) {
                    pending.extend(mentioned(&fact).map(|name| Some(name.to_owned())));
                    facts.insert(fact);
                }
            }
        }
        facts
    }
}

fn mentioned(fact: &str) -> impl Iterator<Item = &str> {
    fact.match_indices(SEALED).map(|(start, _)| {
        let name = fact[start + SEALED.len()..].split(|c: char| !c.is_alphanumeric() && c != '_').next();
        &fact[start..start + SEALED.len() + name.map_or(0, str::len)]
    })
}
