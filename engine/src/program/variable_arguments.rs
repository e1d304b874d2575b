//! How a program learns of a run's `-var` and `-var-file`, so that its policies judge the values that will be deployed.

use std::ffi::OsString;
use std::path::Path;

use crate::process::{Arguments, Environment};
use crate::report::{Error, Operation, Result};

/// What a run's arguments say about the values that it deploys.
#[derive(Clone, Default)]
pub struct VariableArguments {
    /// The name and the value of each `-var` and `-var-file`, in the order in which the engine reads them.
    options: Vec<(String, String)>,
    /// Whether the run applies saved plans, which already hold their values.
    pub are_in_saved_plans: bool,
    /// Whether an option such as `-target` may leave a stack's outputs as they were.
    pub is_targeted: bool,
}

impl VariableArguments {
    /// Takes the options from the command's `line`, and from the `TF_CLI_ARGS` variables that apply to the `operation`.
    pub fn new(operation: Option<&Operation>, line: &[OsString]) -> Result<Self> {
        let all = Arguments::new(&Environment::default(), operation.map_or("", Operation::subcommand), line)?;
        let applies_plan_file = operation == Some(&Operation::Apply) && all.operands().next().is_some();
        let options = all.iter().filter(|it| it.sets_variables()).filter_map(|argument| {
            let name = argument.name()?;
            Some((name.to_owned(), argument.value_of(name)?.to_owned()))
        });
        // A policy would report a missing file once for each variable that it reads.
        if let Some(file) = all.values("var-file").map(Path::new).find(|file| file.is_absolute() && !file.exists()) {
            return Err(Error::file(file)("-var-file names it, but there is no such file"));
        }
        Ok(Self {
            options: options.collect(),
            are_in_saved_plans: applies_plan_file || matches!(operation, Some(Operation::ApplySaved(_))),
            is_targeted: all.is_targeted(),
        })
    }

    /// The environment variable to give the program, and its value.
    pub fn variable(&self) -> (&'static str, String) {
        let options = (!self.are_in_saved_plans).then_some(&self.options);
        ("TERRABIND_VARIABLES", serde_json::json!(options).to_string())
    }
}
