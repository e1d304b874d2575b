//! What comes out of a stack: text and files.

mod assets;
mod copy;
mod copy_record;
mod files;
mod folder;
mod layout;
mod lock;
mod manifest;
mod modules;
mod takeover;

use std::collections::HashSet;
use std::panic::Location;
use std::path::Path;

pub use self::folder::write;
pub use self::layout::Layout;
pub use self::manifest::{Placed, Read};
use crate::expr::node::Node;
use crate::print::{self, HEADER, Printed};
use crate::review::Review;
use crate::synth::document::Block;
use crate::synth::outline::Top;
use crate::{Error, IntoValue, Kind, Reference, Result, Stack, Warning, synth};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Json,
    Hcl,
}

impl Format {
    const ALL: [Self; 2] = [Self::Json, Self::Hcl];

    /// The names of the configuration and the query file.
    fn file_names(self) -> [&'static str; 2] {
        match self {
            Self::Json => ["main.tf.json", "main.tfquery.json"],
            Self::Hcl => ["main.tf", "main.tfquery.hcl"],
        }
    }

    fn print<'a>(
        self,
        comment: Option<&str>,
        mut tops: Vec<&'a Top<'a>>,
        lower: impl FnMut(&'a Top<'a>) -> Block,
    ) -> Printed {
        if self == Self::Hcl {
            return print::hcl::document(comment, tops.into_iter().map(lower));
        }
        tops.sort_by(|a, b| (a.rank(), &a.keyword, &a.labels).cmp(&(b.rank(), &b.keyword, &b.labels)));
        print::json::document(comment, tops.into_iter().map(lower))
    }
}

/// All that synthesis makes of one stack.
struct Synthesized {
    main: Printed,
    /// Only if there are list resources.
    query: Option<Printed>,
    /// The indexes of the elements with `prevent_destroy`.
    guarded: HashSet<usize>,
    warnings: Vec<Warning>,
}

impl Stack {
    /// Writes `main.tf.json` and `terrabind-manifest.json` into `folder`, which is made if need be.
    ///
    /// List resources go into `main.tfquery.json`. Files from [`synth_hcl`](Self::synth_hcl) are removed, but the
    /// folder is never cleared, since state may live there. With any problem, nothing is written. Each
    /// [warning](Self::warnings) is printed on standard error.
    #[track_caller]
    pub fn synth(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.write(folder.as_ref(), Format::Json)
    }

    /// Like [`synth`](Self::synth), but writes `main.tf` and `main.tfquery.hcl`.
    #[track_caller]
    pub fn synth_hcl(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.write(folder.as_ref(), Format::Hcl)
    }

    /// The text of `main.tf.json`.
    #[track_caller]
    pub fn to_json(&self) -> Result<String> {
        Ok(self.synthesized(Format::Json, None)?.main.text)
    }

    /// The text of `main.tf`.
    #[track_caller]
    pub fn to_hcl(&self) -> Result<String> {
        Ok(self.synthesized(Format::Hcl, None)?.main.text)
    }

    /// What [`synth`](Self::synth) would warn of, but for what depends on the output folder.
    #[track_caller]
    pub fn warnings(&self) -> Result<Vec<Warning>> {
        Ok([self.synthesized(Format::Json, None)?.warnings, modules::warnings(self)].concat())
    }

    /// The block of one element, as a JSON document.
    #[track_caller]
    pub fn element_to_json(&self, element: &impl Reference) -> Result<String> {
        self.element_text(element, Format::Json)
    }

    /// The block of one element, in HCL.
    #[track_caller]
    pub fn element_to_hcl(&self, element: &impl Reference) -> Result<String> {
        self.element_text(element, Format::Hcl)
    }

    /// A handle's address, or any value as an HCL expression.
    #[track_caller]
    pub fn render(&self, value: impl IntoValue) -> Result<String> {
        let (value, site) = (value.node(), Location::caller());
        synth::run(self, &value, |_, lowering| print::expression::to_string(&lowering.value(&value, site)))
    }

    /// A value as the JSON of an argument.
    #[track_caller]
    pub(crate) fn value_to_json(&self, value: &Node) -> Result<String> {
        let site = Location::caller();
        synth::run(self, value, |_, lowering| print::json::argument(&lowering.value(value, site)))
    }

    #[track_caller]
    fn write(&self, root: &Path, format: Format) -> Result<()> {
        let alone = Placed { stack: self, folder: manifest::ROOT, depends_on: &[], reads: &[] };
        write(root, format, &[alone], Vec::new())
    }

    #[track_caller]
    fn synthesized(&self, format: Format, folder: Option<&Path>) -> Result<Synthesized> {
        synth::run(self, &Node::Unset, |tops, lowering| {
            let mut review = Review::of(self, &tops, folder);
            let (queries, main): (Vec<_>, _) = tops.iter().partition(|top| top.keyword == Kind::Query.keyword());
            let mut guarded = HashSet::new();
            let mut lower = |top| {
                review.look_at(top);
                let block = lowering.top(top);
                guarded.extend(block.element.filter(|_| block.prevents_destroy()));
                block
            };
            let main = format.print(Some(HEADER), main, &mut lower);
            let query = (!queries.is_empty()).then(|| format.print(Some(HEADER), queries, lower));
            let warnings = [std::mem::take(&mut lowering.warnings), review.finish(lowering)].concat();
            Synthesized { main, query, guarded, warnings }
        })
    }

    /// The index and block of each element that is `wanted` and has one.
    #[track_caller]
    pub(crate) fn element_texts(
        &self,
        wanted: impl Fn(usize) -> bool + Sync,
        format: Format,
    ) -> Result<Vec<(usize, String)>> {
        synth::run(self, &Node::Unset, |tops, lowering| {
            let all = tops.iter().flat_map(|top| top.inner.iter().chain([top]));
            let chosen = all.filter_map(|top| top.element.map(|(index, _)| (index, top)).filter(|it| wanted(it.0)));
            chosen.map(|(index, top)| (index, format.print(None, vec![top], |top| lowering.top(top)).text)).collect()
        })
    }

    #[track_caller]
    fn element_text(&self, element: &impl Reference, format: Format) -> Result<String> {
        let index = self.own_index(&element.node());
        let text = self.element_texts(|own| Some(own) == index, format)?.pop().map(|(_, text)| text);
        match text {
            Some(text) => Ok(text),
            None => Err(Error::here(self.subject(), "this is no element with a block of its own here")),
        }
    }
}
