use std::ffi::OsStr;
use std::fmt;
use std::path::Path;

use serde::Deserialize;

use crate::manifest::{self, Entry};
use crate::report::KnownFormat;
use crate::sites::Sites;
use crate::variables::showing;
use crate::{Engine, Error, Folder, Plan, Result};

const NO_ARGS: &[&str] = &[];

/// The stacks that a program synthesized into one folder, run in the order of their dependencies.
///
/// Every method runs `init` first, with the `-var` and `-var-file` among its `args`. It captures the output
/// and never prompts. An error about an element also names the Rust file and line that declared it.
///
/// ```no_run
/// use terrabind_engine::Engine;
///
/// let deployment = Engine::find()?.deployment("terraform.out")?;
/// deployment.apply(&[])?;
/// let shown = deployment.show("shop")?; // for `terrabind::State::from_json`
/// deployment.destroy(&[])?;
/// # Ok::<(), terrabind_engine::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Deployment {
    stacks: Vec<Stack>,
    init_args: InitArgs,
}

#[derive(Clone)]
struct InitArgs(Vec<String>);

/// A backend's settings may be secret.
impl fmt::Debug for InitArgs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("..")
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Stack {
    pub name: String,
    pub folder: Folder,
    pub sites: Sites,
    depends_on: Vec<String>,
    is_selected: bool,
}

impl Engine {
    /// This engine, at work on the stacks that were synthesized into `folder`.
    pub fn deployment(&self, folder: impl AsRef<Path>) -> Result<Deployment> {
        let stack = |Entry { name, folder: own, depends_on, elements }| {
            let path = folder.as_ref().join(own).components().as_path().to_owned();
            Stack {
                name,
                sites: Sites::new(&path, elements),
                folder: self.in_folder(path),
                depends_on,
                is_selected: true,
            }
        };
        Ok(Deployment {
            stacks: manifest::read(folder.as_ref())?.into_iter().map(stack).collect(),
            init_args: InitArgs(Vec::new()),
        })
    }
}

impl Deployment {
    /// Leaves out every stack but these, also those that they depend on.
    pub fn only(mut self, names: &[impl AsRef<str>]) -> Result<Self> {
        names.iter().try_for_each(|name| self.stack(name.as_ref()).map(drop))?;
        for stack in &mut self.stacks {
            stack.is_selected = names.iter().any(|name| name.as_ref() == stack.name);
        }
        Ok(self)
    }

    /// Gives every `init` these further options, such as `-upgrade` or `-backend-config=bucket=state`.
    #[must_use]
    pub fn init_args(mut self, args: &[&str]) -> Self {
        self.init_args.0.extend(args.iter().map(|arg| (*arg).to_owned()));
        self
    }

    /// The name and the folder of each stack, in the order in which they are applied.
    pub fn stacks(&self) -> impl Iterator<Item = (&str, &Folder)> {
        self.selected().map(|stack| (stack.name.as_str(), &stack.folder))
    }

    /// The name and the plan of each stack. One that reads another's state can be planned once that is applied.
    pub fn plan(&self, args: &[&str]) -> Result<Vec<(String, Plan)>> {
        self.selected()
            .map(|stack| Ok((stack.name.clone(), self.run(stack, args, |folder| folder.plan(args))?)))
            .collect()
    }

    /// Applies each stack, **without asking**, and stops at the first that fails.
    pub fn apply(&self, args: &[&str]) -> Result<()> {
        self.selected().try_for_each(|stack| self.run(stack, args, |folder| folder.apply(args)))
    }

    /// Destroys each stack in reverse order, **without asking**, unless a deployed one that is left out needs it.
    pub fn destroy(&self, args: &[&str]) -> Result<()> {
        self.check_destroyable(args)?;
        self.selected().rev().try_for_each(|stack| self.run(stack, args, |folder| folder.destroy(args)))
    }

    /// A stack's outputs as JSON, sensitive ones in clear text.
    pub fn output(&self, stack: &str) -> Result<String> {
        self.run(self.stack(stack)?, NO_ARGS, Folder::output)
    }

    /// A stack's state as JSON, sensitive values in clear text.
    pub fn show(&self, stack: &str) -> Result<String> {
        self.run(self.stack(stack)?, NO_ARGS, Folder::show)
    }

    pub(crate) fn selected(&self) -> impl DoubleEndedIterator<Item = &Stack> {
        self.stacks.iter().filter(|stack| stack.is_selected)
    }

    /// The arguments of the `init` that comes before a command with `args`.
    pub(crate) fn init_before<'a>(&'a self, stack: &Stack, args: &'a [impl AsRef<OsStr>]) -> Vec<&'a OsStr> {
        self.init_args.0.iter().map(OsStr::new).chain(stack.folder.variables(args)).collect()
    }

    /// Without the state that it reads, a stack can no longer be planned, nor even destroyed.
    pub(crate) fn check_destroyable(&self, args: &[impl AsRef<OsStr>]) -> Result<()> {
        for dependent in self.stacks.iter().filter(|stack| !stack.is_selected) {
            let Some(needed) = self.selected().find(|stack| dependent.depends_on.contains(&stack.name)) else {
                continue;
            };
            let shown = showing(&dependent.folder.variables(args), |variables| {
                self.run(dependent, variables, |folder| folder.show_with(variables))
            })?;
            let state: ShownState = serde_json::from_str(&shown).map_err(|reason| Error::Unreadable {
                command: dependent.folder.name("show"),
                reason: reason.to_string(),
            })?;
            if state.values.is_some_and(|values| values.root_module.manages_something()) {
                return Err(Error::StillNeeded { stack: needed.name.clone(), dependent: dependent.name.clone() });
            }
        }
        Ok(())
    }

    fn stack(&self, name: &str) -> Result<&Stack> {
        self.stacks.iter().find(|stack| stack.name == name).ok_or_else(|| Error::UnknownStack {
            name: name.to_owned(),
            known: self.stacks.iter().map(|stack| stack.name.clone()).collect(),
        })
    }

    fn run<T>(
        &self,
        stack: &Stack,
        args: &[impl AsRef<OsStr>],
        action: impl FnOnce(&Folder) -> Result<T>,
    ) -> Result<T> {
        stack.folder.init_with(&self.init_before(stack, args)).and_then(|()| action(&stack.folder)).map_err(
            |mut error| {
                if let Error::Failed { message, .. } = &mut error {
                    *message = stack.sites.annotate(message);
                }
                error
            },
        )
    }
}

#[derive(Deserialize)]
struct ShownState {
    #[serde(rename = "format_version")]
    _format: Option<KnownFormat>,
    values: Option<ShownValues>,
}

#[derive(Deserialize)]
struct ShownValues {
    #[serde(default)]
    root_module: ShownModule,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ShownModule {
    resources: Vec<ShownResource>,
    child_modules: Vec<ShownModule>,
}

#[derive(Deserialize)]
struct ShownResource {
    mode: String,
}

impl ShownModule {
    fn manages_something(&self) -> bool {
        self.resources.iter().any(|resource| resource.mode == "managed")
            || self.child_modules.iter().any(Self::manages_something)
    }
}
