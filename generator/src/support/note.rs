//! Places in a configuration, and what there is to say about them.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: Arc<str>,
    /// From one. Zero stands for the whole file.
    pub line: usize,
}

impl Place {
    pub fn of_file(path: &Path) -> Self {
        Self { file: path.display().to_string().into(), line: 0 }
    }

    pub fn note(&self, message: impl ToString) -> Note {
        Note { place: self.clone(), message: message.to_string() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.line == 0 { f.write_str(&self.file) } else { write!(f, "{}:{}", self.file, self.line) }
    }
}

/// A remark about a place in a configuration. It prints as `FILE:LINE: MESSAGE`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    place: Place,
    message: String,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.message)
    }
}

/// A question to append to a message, if one of `known` is probably what `name` was meant to be.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let closest = known.into_iter().map(|known| (strsim::damerau_levenshtein(name, known), known)).min();
    let likely = closest.filter(|(distance, _)| *distance <= 2);
    likely.map(|(_, known)| format!(". Did you mean `{known}`?")).unwrap_or_default()
}
