//! What comes out of a stack: text and files.

mod assets;
mod copy;
mod copy_record;
mod files;
mod folder;
mod inventory;
mod layout;
mod lock;
mod manifest;
mod migration;
mod modules;
mod part;
mod privacy;
mod state_folder;
mod synthesized;

use std::panic::Location;
use std::path::Path;

use terrabind_untyped::StackData;
use terrabind_untyped::print::{self, Piece, Printed};
use terrabind_untyped::synth::Survey;
use terrabind_untyped::synth::document::Block;
use terrabind_untyped::synth::outline::Top;
use terrabind_untyped::tree::deep;
use terrabind_untyped::tree::node::Node;

pub use self::folder::{Role, blamed, write};
pub use self::layout::Layout;
pub use self::manifest::Placed;
use self::part::lower_part;
pub use self::part::value_to_json;
use self::synthesized::Synthesized;
use crate::{Error, Finding, IntoValue, Reference, Result, Stack};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Json,
    Hcl,
}

impl Format {
    /// The names of the configuration and the query file.
    fn file_names(self) -> [&'static str; 2] {
        match self {
            Self::Json => ["main.tf.json", "main.tfquery.json"],
            Self::Hcl => ["main.tf", "main.tfquery.hcl"],
        }
    }

    fn sort(self, tops: &mut [&Top]) {
        if self == Self::Json {
            tops.sort_by_cached_key(|&top| (top.rank(), &top.keyword, &top.labels));
        }
    }

    fn print(self, piece: Piece, blocks: impl Iterator<Item = Block>) -> Printed {
        match self {
            Self::Json => print::json::document(piece, blocks),
            Self::Hcl => print::hcl::document(piece, blocks),
        }
    }

    fn print_alone(self, block: Block) -> String {
        self.print(Piece { comment: None, after: None, is_last: true }, [block].into_iter()).text.joined()
    }
}

/// The findings about `stack` that can be allowed and need no output folder.
#[track_caller]
pub fn warnings(stack: &StackData) -> Result<Vec<Finding>> {
    Ok(Synthesized::of(stack, Format::Json, None)?.warnings)
}

impl Stack {
    /// Writes `main.tf.json` and `terrabind-manifest.json` into `folder`, and creates the folder if it does not exist.
    ///
    /// List resources go into `main.tfquery.json`. Files from [`synth_hcl`](Self::synth_hcl) are removed, but the
    /// folder is never cleared. With any problem, nothing is written. Each [warning](Self::warnings) is printed on
    /// standard error.
    ///
    /// If `folder` is within a cargo package, local state is kept in a folder beside it, such as `terraform.state/` for
    /// `terraform.out`. A further file, `terrabind-backend.tf.json`, points the engine there.
    #[track_caller]
    pub fn synth(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.write(folder.as_ref(), Format::Json, Role::Root)
    }

    /// Like [`synth`](Self::synth), but writes `main.tf` and `main.tfquery.hcl`.
    #[track_caller]
    pub fn synth_hcl(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.write(folder.as_ref(), Format::Hcl, Role::Root)
    }

    /// Like [`synth`](Self::synth), for a stack that others call as a module. It has no state, and gets no backend file.
    ///
    /// Providers from the engines' own registries are written without a host, as in other modules.
    #[track_caller]
    pub fn synth_module(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.write(folder.as_ref(), Format::Json, Role::Module)
    }

    /// Like [`synth_module`](Self::synth_module), in HCL.
    #[track_caller]
    pub fn synth_module_hcl(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.write(folder.as_ref(), Format::Hcl, Role::Module)
    }

    /// Returns the text of `main.tf.json`. It fails in the same cases as [`synth`](Self::synth), except that it does
    /// not look at the output folder, or for the stack that a `moved_from` names.
    #[track_caller]
    pub fn to_json(&self) -> Result<String> {
        self.text(Format::Json)
    }

    /// The text of `main.tf`.
    #[track_caller]
    pub fn to_hcl(&self) -> Result<String> {
        self.text(Format::Hcl)
    }

    /// Returns the findings of the kinds that a stack can [allow](Self::allow_warning), each with its severity. It
    /// fails if there is an error that cannot be allowed.
    ///
    /// Findings that depend on the output folder are left out.
    #[track_caller]
    pub fn warnings(&self) -> Result<Vec<Finding>> {
        warnings(&self.data)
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

    /// Renders any value as an HCL expression. For a handle, that is its address.
    #[track_caller]
    pub fn render(&self, value: impl IntoValue) -> Result<String> {
        let (value, site) = (value.node(), Location::caller());
        lower_part(&self.data, None, &value, |_, lowering| print::expression::to_string(&lowering.value(&value, site)))
    }

    #[track_caller]
    fn text(&self, format: Format) -> Result<String> {
        let made = Synthesized::of(&self.data, format, None)?;
        Error::if_any(&made.warnings)?;
        Ok(made.main.text.joined())
    }

    #[track_caller]
    fn write(&self, root: &Path, format: Format, role: Role) -> Result<()> {
        let portable = (role == Role::Module).then(|| modules::as_module(&self.data));
        let alone = Placed {
            stack: portable.as_ref().unwrap_or(&self.data),
            folder: manifest::ROOT,
            depends_on: &[],
            reads: &[],
        };
        write(root, format, role, &[alone], Vec::new())
    }

    /// The index and block of each element that has one, as JSON.
    #[track_caller]
    pub(crate) fn element_texts(&self) -> Result<Vec<(usize, String)>> {
        let (survey, tops, _) = Survey::of(&self.data).map_err(Error::of)?;
        let (all, mut lowering) = (tops.iter().flat_map(Top::with_inner), survey.lowering(&self.data));
        let texts = all.filter_map(|top| Some((top.element?.0, Format::Json.print_alone(lowering.top(top)))));
        let texts = deep::with_room(survey.levels, || texts.collect())?;
        Error::if_any(&survey.problems(&lowering)).map(|()| texts)
    }

    #[track_caller]
    fn element_text(&self, element: &impl Reference, format: Format) -> Result<String> {
        struct Verdict(Result<()>);
        self.data.remembered(|| Verdict(self.warnings().and_then(|findings| Error::if_any(&findings)))).0.clone()?;
        let index = self.data.own_index(&element.node());
        let text =
            lower_part(&self.data, index, &Node::Unset, |top, lowering| Some(format.print_alone(lowering.top(&top?))));
        match text? {
            Some(text) => Ok(text),
            None => Err(Error::here(self.data.subject(), "this is no element with a block of its own here")),
        }
    }
}
