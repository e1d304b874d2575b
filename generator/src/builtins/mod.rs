//! The language's built-in functions: from both engines' `metadata functions -json` to `terrabind::functions`.

mod emit;
mod lower;
mod refinements;

use std::path::Path;

use crate::generate::job::Layout;
use crate::generate::write::{Mode, Report, write};
use crate::support::error::Error;

/// Generates the runtime's functions, and the HCL reader's table of them, in the repository at `root`.
pub fn generate_builtins(root: &Path, mode: Mode) -> Result<Vec<Report>, Error> {
    let dumps = root.join("schemas/functions");
    let signatures = lower::lower(&dumps.join("terraform.json"), &dumps.join("opentofu.json"))?;
    let outputs = [
        ("runtime/src/functions", emit::functions(&signatures)),
        ("hcl/src/functions/table", emit::table(&signatures)),
    ];
    outputs
        .into_iter()
        .map(|(out, file)| write(&root.join(out), Layout::Module, &[file], mode, &mut |_| Ok(())))
        .collect()
}
