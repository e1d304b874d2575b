//! The review of a stack: what the engine would refuse, and what is likely wrong though no engine says so.

mod arguments;
mod cycles;
mod files;
mod kinds;
mod moves;
mod pasted;
mod rules;
mod secrets;
mod sources;

use std::path::Path;

use terrabind_untyped::StackData;
use terrabind_untyped::synth::Lowering;
use terrabind_untyped::synth::outline::Top;

use self::arguments::Arguments;
pub use self::arguments::between;
use self::rules::Rules;
pub use self::rules::breaches;
pub use self::secrets::{is_in_block as block_holds_secret, is_in_stack as holds_secret};
use crate::Finding;

pub struct Review<'a> {
    place: Place<'a>,
    tops: &'a [Top<'a>],
    rules: Rules<'a>,
    arguments: Arguments<'a>,
    /// The findings, each with the index of its element.
    warnings: Vec<(usize, Finding)>,
}

/// A stack, and the folder that it is written to, if that is known.
#[derive(Clone, Copy)]
struct Place<'a> {
    stack: &'a StackData,
    folder: Option<&'a Path>,
}

impl<'a> Review<'a> {
    /// Starts a review. `tops` must have their overrides applied, and be within the limits of depth and size.
    pub fn of(stack: &'a StackData, tops: &'a [Top<'a>], folder: Option<&'a Path>) -> Self {
        let place = Place { stack, folder };
        Self { place, tops, rules: Rules::new(place, tops), arguments: Arguments::of(stack), warnings: Vec::new() }
    }

    /// Reviews one top-level block. Call it just before `top` is lowered, since most of a walk's time goes to fetching
    /// the block from memory.
    pub fn look_at(&mut self, top: &'a Top<'a>) {
        for top in top.with_inner() {
            let index = top.element.map_or(usize::MAX, |(index, _)| index);
            let mut found = files::findings(self.place, top);
            found.extend(moves::finding(self.place.stack, top));
            if let Some((_, element)) = top.element {
                for warning in [self.rules.warnings(element, top), self.arguments.warnings(element, &top.body)].concat()
                {
                    found.push(warning.called_from(element.callers()));
                }
            }
            self.warnings.extend(found.into_iter().map(|finding| (index, finding)));
        }
    }

    pub fn append(&mut self, mut later: Self) {
        self.warnings.append(&mut later.warnings);
    }

    /// All findings, given the references and the documents that were written.
    pub fn finish(mut self, Lowering { mentions, documents, .. }: &Lowering) -> Vec<Finding> {
        self.warnings.sort_by_key(|(index, _)| *index);
        let mut findings = Vec::from_iter(rules::unlearnt(self.place.stack));
        findings.extend(self.warnings.into_iter().map(|(_, warning)| warning));
        for (address, body) in documents {
            findings.append(&mut self.rules.of_document(address, body));
        }
        findings.append(&mut self.arguments.in_locals());
        let implied = cycles::default_providers(self.tops);
        findings.append(&mut cycles::warnings(self.place, implied.iter().chain(mentions)));
        findings
    }
}

impl Place<'_> {
    /// Whether the engine will find an override file of the user's beside the configuration. It may replace any
    /// argument.
    fn has_override_file(self) -> bool {
        let folders = self.stack.copied_folders.iter().map(AsRef::as_ref).chain(self.folder);
        folders.flat_map(std::fs::read_dir).flatten().flatten().any(|file| {
            let name = file.file_name().to_string_lossy().into_owned();
            let name = name.trim_end_matches(".json");
            let stem = name.strip_suffix(".tf").or(name.strip_suffix(".tofu"));
            !name.starts_with("terrabind-")
                && stem.is_some_and(|stem| stem == "override" || stem.ends_with("_override"))
        })
    }
}
