//! What a stack's state holds.

use serde::Deserialize;

use crate::Result;
use crate::arguments::Arguments;
use crate::report::KnownFormat;
use crate::stack::Stack;

impl Stack {
    /// Whether it manages anything. It must have had its `init`.
    pub fn is_deployed(&self, arguments: &Arguments) -> Result<bool> {
        let shown = self.folder.query("show", arguments, None).map_err(|error| self.annotated(error))?;
        let state: ShownState = self.folder.parse("show", &shown)?;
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
