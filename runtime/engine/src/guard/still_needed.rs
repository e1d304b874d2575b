//! Without the state that it reads, a stack can no longer be planned.

use serde::Deserialize;

use crate::console::Console;
use crate::init::Purpose;
use crate::report::KnownFormat;
use crate::run::Run;
use crate::{Error, Result};

/// Refuses to destroy a stack under a deployed one that depends on it and is not destroyed too.
pub fn check(run: &Run) -> Result<()> {
    for dependent in run.deployment.stacks.iter().filter(|stack| run.operation.applies() && !run.destroys(stack)) {
        let Some(needed) = run.stacks.iter().find(|it| run.destroys(it) && dependent.depends_on.contains(&it.name))
        else {
            continue;
        };
        let arguments = run.arguments_of(dependent);
        let folder = run.installer.prepare(dependent, Purpose::Work, &arguments, &Console::Captured)?;
        let shown = folder.query("show", &arguments, None).map_err(|error| dependent.annotated(error))?;
        let state: ShownState = folder.parse("show", &shown)?;
        if state.values.is_some_and(|values| values.root_module.manages_something()) {
            return Err(Error::StillNeeded { stack: needed.name.clone(), dependent: dependent.name.clone() });
        }
    }
    Ok(())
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
