//! The review of a stack: what the engine would refuse, and what is likely wrong though no engine says so.
//!
//! Every finding is a warning, so that a test can still print a stack of placeholders. One that is certain stops `synth`.

mod arguments;
mod cycles;
mod kinds;
mod rules;
mod secrets;
mod sources;

use std::path::Path;

pub use self::arguments::between;
use crate::synth::Mention;
use crate::synth::outline::Top;
use crate::{Stack, Warning};

pub struct Review<'a> {
    stack: &'a Stack,
    /// The folder that the stack is written to, if that is known.
    folder: Option<&'a Path>,
    /// The references that no expression shows.
    implied: Vec<Mention>,
    warnings: Vec<Warning>,
}

impl<'a> Review<'a> {
    /// Looks at the blocks before they are lowered. They have their overrides, and are within the limits.
    pub fn of(stack: &'a Stack, tops: &[Top<'_>], folder: Option<&'a Path>) -> Self {
        let mut review = Self { stack, folder, implied: cycles::default_providers(tops), warnings: Vec::new() };
        review.warnings.extend(rules::warnings(&review, tops));
        review.warnings.extend(arguments::warnings(stack, tops));
        review
    }

    /// All findings, given the references that were written.
    pub fn finish(mut self, mentions: &[Mention]) -> Vec<Warning> {
        let cycles = cycles::warnings(&self, self.implied.iter().chain(mentions));
        self.warnings.extend(cycles);
        self.warnings
    }

    /// Whether the engine will find an override file beside the configuration. It may replace any argument.
    fn has_override_file(&self) -> bool {
        let folders = self.stack.copied_folders.iter().map(AsRef::as_ref).chain(self.folder);
        folders.flat_map(std::fs::read_dir).flatten().flatten().any(|file| {
            let name = file.file_name().to_string_lossy().into_owned();
            let name = name.trim_end_matches(".json");
            let stem = name.strip_suffix(".tf").or(name.strip_suffix(".tofu"));
            stem.is_some_and(|stem| stem == "override" || stem.ends_with("_override"))
        })
    }
}
