//! Several stacks that read each other's values.

mod shared_state;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::path::Path;
use std::sync::OnceLock;

use terrabind_untyped::StackData;
use terrabind_untyped::link::{self, Linked};
use terrabind_untyped::tree::deep;
use terrabind_untyped::tree::node::Node;
use terrabind_untyped::tree::path::is_identifier;

use crate::output::{self, Format, Layout, Placed, Role};
use crate::{Error, Finding, Result, Stack, review};

/// Stacks that are synthesized together, each with a folder and a state of its own.
///
/// When one stack uses a token of another, the value becomes an output of the stack that it comes from, and an input
/// variable of the stack that uses it. Only the used parts of the value are passed, and a sensitive value stays
/// sensitive.
///
/// ```
/// use terrabind::prelude::*;
///
/// let mut network = Stack::new("network");
/// let cidr = network.local("cidr", "10.0.0.0/16");
///
/// let mut shop = Stack::new("shop");
/// shop.output("subnet", functions::cidrsubnet(&cidr, 8, 1));
///
/// let app = App::new([shop, network]);
/// assert!(app.to_hcl("shop")?.contains(r#"variable "terrabind_local_cidr_"#));
/// # terrabind::Result::Ok(())
/// ```
pub struct App {
    stacks: Vec<Stack>,
    /// The index of the first stack of each name.
    indexes: HashMap<String, usize>,
    /// The linked stacks by name. They are worked out when the text of a stack is first asked for.
    linked: OnceLock<Result<HashMap<String, Stack>>>,
}

impl fmt::Debug for App {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("App").field("stacks", &self.stacks).finish()
    }
}

impl App {
    /// An app of these stacks, in any order.
    pub fn new(stacks: impl IntoIterator<Item = Stack>) -> Self {
        let (stacks, mut indexes) = (Vec::from_iter(stacks), HashMap::new());
        for (index, stack) in stacks.iter().enumerate() {
            stack.data.id.place_in_app.get_or_init(|| index);
            indexes.entry(stack.name().to_owned()).or_insert(index);
        }
        Self { stacks, indexes, linked: OnceLock::new() }
    }

    /// The stack of this name, as [`State::from_json`](crate::State::from_json) needs it.
    pub fn stack(&self, name: &str) -> Option<&Stack> {
        self.indexes.get(name).map(|index| &self.stacks[*index])
    }

    /// Does what [`Stack::synth`] does for each stack, in `stacks/NAME` under `folder`, and lists them in the manifest.
    ///
    /// A stack that was once synthesized on its own directly into `folder`, and has been run there, stays in `folder`.
    #[track_caller]
    pub fn synth(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.write(folder.as_ref(), Format::Json)
    }

    /// Like [`synth`](Self::synth), in HCL.
    #[track_caller]
    pub fn synth_hcl(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.write(folder.as_ref(), Format::Hcl)
    }

    /// The text of the `main.tf.json` of the stack `name`. It fails on an error in any stack, as `synth` does.
    #[track_caller]
    pub fn to_json(&self, name: &str) -> Result<String> {
        self.linked(name)?.to_json()
    }

    /// The text of the `main.tf` of the stack `name`.
    #[track_caller]
    pub fn to_hcl(&self, name: &str) -> Result<String> {
        self.linked(name)?.to_hcl()
    }

    /// What [`Stack::warnings`] gives for each stack, and the warnings about them together.
    #[track_caller]
    pub fn warnings(&self) -> Result<Vec<Finding>> {
        Ok(self.reviewed()?.1)
    }

    /// The linked stacks, and all findings that need no output folder.
    #[track_caller]
    pub(crate) fn reviewed(&self) -> Result<(Vec<Linked>, Vec<Finding>)> {
        let (stacks, mut warnings) = self.place(&|stack| Layout::own_folder(stack.name()))?;
        warnings.extend(shared_state::warnings(stacks.iter().map(|it| &it.stack)));
        let all = self.data();
        for Linked { stack, .. } in &stacks {
            Error::if_any(&stack.contested_names(&all))?;
            Error::if_any(&stack.impossible_arrivals(&all))?;
            warnings.extend(output::warnings(stack)?);
        }
        Ok((stacks, warnings))
    }

    #[track_caller]
    fn write(&self, root: &Path, format: Format) -> Result<()> {
        let layout = output::blamed(Layout::read(root))?;
        let quotable = |error: Error| error.quotable_unless(self.data().into_iter().any(review::holds_secret));
        let (linked, mut warnings) = self.place(&|stack| layout.folder_in_app(stack)).map_err(quotable)?;
        let placed = linked.iter().map(|Linked { stack, folder, depends_on, reads }| Placed {
            stack,
            folder,
            depends_on,
            reads,
        });
        let placed: Vec<_> = placed.collect();
        warnings.extend(shared_state::warnings(linked.iter().map(|it| &it.stack)));
        warnings.extend(placed.iter().filter_map(|placed| layout.warning_in_app(placed)));
        output::write(root, format, Role::Root, &placed, warnings)
    }

    #[track_caller]
    fn linked(&self, name: &str) -> Result<&Stack> {
        let all = self.linked.get_or_init(|| {
            let (stacks, findings) = self.reviewed()?;
            Error::if_any(&findings)?;
            Ok(stacks.into_iter().map(|placed| (placed.stack.name().to_owned(), Stack::of(placed.stack))).collect())
        });
        match all.as_ref().map_err(Error::clone)?.get(name) {
            Some(stack) => Ok(stack),
            None => Err(Error::here("the app", format_args!("there is no stack {name:?}"))),
        }
    }

    /// The stacks in the order of their dependencies, linked, and the warnings about their links.
    #[track_caller]
    fn place(&self, folder_of: &dyn Fn(&StackData) -> String) -> Result<(Vec<Linked>, Vec<Finding>)> {
        let originals = self.data();
        Error::if_any(&[self.misnamed(), link::shared_calls(&originals)].concat())?;
        let has_arrivals = originals.iter().any(|stack| !stack.arrivals.is_empty());
        let (mut stacks, mut folders, mut levels) = (Vec::new(), Vec::new(), 0);
        for original in &originals {
            let mut stack = original.validated();
            if has_arrivals {
                stack.let_departures_go(&originals);
            }
            stacks.push(stack);
            folders.push(folder_of(original));
            // A value that is past the limits is not linked, and synthesis refuses it.
            levels += original.values().filter(|value| value.check_limits().is_ok()).map(Node::depth).sum::<usize>();
        }
        deep::with_room(levels, || {
            let linked = link::link(&stacks, &folders).map_err(Error::of)?;
            let readers = linked.iter().filter(|linked| !linked.reads.is_empty());
            let readers = readers.map(|reader| &stacks[self.indexes[reader.stack.name()]]);
            let warnings = review::between(readers, &stacks);
            Ok((linked, warnings))
        })?
    }

    fn data(&self) -> Vec<&StackData> {
        self.stacks.iter().map(|stack| &stack.data).collect()
    }

    fn misnamed(&self) -> Vec<Finding> {
        let mut seen = HashSet::new();
        let problems = self.stacks.iter().filter_map(|stack| {
            let message = match stack.name() {
                name if !is_identifier(name) => "in an app its name is a folder's: use letters, digits, `_` and `-`",
                name if !seen.insert(name.to_lowercase()) => "another stack has this name, but for its case at most",
                _ => return None,
            };
            Some(Finding::new(stack.data.subject(), message, stack.data.settings.site))
        });
        problems.collect()
    }
}
