//! Finding an entry by its name, in a map or a body of any size.

use std::collections::HashMap;
use std::sync::OnceLock;

/// Up to this many entries, a search is faster than a table.
pub const FEW: usize = 32;

/// A table of the first position of each name. It is built at the first look-up in a collection with many entries.
#[derive(Clone, Default)]
#[expect(clippy::box_collection, reason = "nearly every value has no table, and must stay small")]
pub struct Positions(OnceLock<Box<HashMap<Box<str>, usize>>>);

impl Positions {
    /// Returns the table, and builds it from `entries` if need be. An entry whose key is a token has no name, and is
    /// left out.
    pub fn table<T>(&self, entries: &[T], name_of: fn(&T) -> Option<&str>) -> &HashMap<Box<str>, usize> {
        let named = entries.iter().enumerate().rev().filter_map(|(at, entry)| Some((name_of(entry)?.into(), at)));
        self.0.get_or_init(|| Box::new(named.collect()))
    }

    /// Forgets `name`, whose position goes to `successor`.
    pub fn replace(&mut self, name: &str, successor: Option<&str>) {
        if let Some(table) = self.0.get_mut()
            && let (Some(at), Some(successor)) = (table.remove(name), successor)
        {
            table.insert(successor.into(), at);
        }
    }

    pub fn note(&mut self, name: &str, at: usize) {
        if let Some(table) = self.0.get_mut() {
            table.entry(name.into()).or_insert(at);
        }
    }
}
