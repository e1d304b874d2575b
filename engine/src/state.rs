//! What a stack's state holds.

use serde::Deserialize;

use crate::Result;
use crate::arguments::{Arguments, Origin};
use crate::report::KnownFormat;
use crate::stack::Stack;

impl Stack {
    /// Whether it manages anything. It must have had its `init`.
    pub fn is_deployed(&self, arguments: &Arguments) -> Result<bool> {
        self.is_deployed_in(&self.folder.workspace(), arguments)
    }

    pub fn is_deployed_in(&self, workspace: &str, arguments: &Arguments) -> Result<bool> {
        let mut folder = self.folder.clone();
        if workspace != folder.workspace() {
            // Some backends create a workspace that is asked for, and some have none to list.
            let list =
                |variables: &Arguments| folder.text("workspace", &mut variables.after(&["list"]).command(&folder));
            let variables = arguments.variables_for("workspace", &folder).keeping(|it| it.origin() == Origin::Line);
            let listed = list(&variables).or_else(|_| list(&variables.keeping(|_| false))).unwrap_or_default();
            if !listed.lines().any(|line| line.trim() == workspace) {
                return Ok(false);
            }
            folder = folder.with_env("TF_WORKSPACE", workspace);
        }
        let shown = folder.query("show", arguments, None).map_err(|error| self.annotated(error))?;
        let state: ShownState = folder.parse("show", &shown)?;
        Ok(state.values.is_some_and(|values| values.root_module.manages_something()))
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
