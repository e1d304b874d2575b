//! What only a plan of a reader can tell about its source. These plans refresh nothing and take no lock.

use super::inputs::Digests;
use super::prior_state::{PriorState, remote_state};
use crate::arguments::{Arguments, TARGETING};
use crate::folder::UNATTENDED;
use crate::stack::Stack;
use crate::{Error, Result};

/// The outputs that the reader gets from `source`, by a plan of nothing but the data source.
pub fn outputs(reader: &Stack, arguments: &Arguments, source: &str) -> Result<Digests> {
    let folder = &reader.folder;
    let scratch = tempfile::tempdir().map_err(|cause| folder.io_error("plan", cause))?;
    let file = scratch.path().join("plan");
    match plan(reader, arguments, &[format!("-target={}", remote_state(source)), format!("-out={}", file.display())]) {
        Err(Error::Failed { message, .. }) if message.contains("Unable to find remote state") => Ok(Digests::new()),
        planned => {
            let json = planned.and_then(|_| folder.query("show", arguments, Some(&file)))?;
            Ok(folder.parse::<PriorState>("show", &json)?.read_from(source).map(|it| it.outputs).unwrap_or_default())
        }
    }
}

/// Whether the `arguments` have targets, and those can be planned without reading `source`.
pub fn targets_do_without(reader: &Stack, arguments: &Arguments, source: &str) -> bool {
    let targets = TARGETING.iter().flat_map(|name| arguments.values(name).map(move |value| format!("-{name}={value}")));
    let (targets, reading) = (Vec::from_iter(targets), format!("{}: Read", remote_state(source)));
    !targets.is_empty() && plan(reader, arguments, &targets).is_ok_and(|printed| !printed.contains(&reading))
}

fn plan(reader: &Stack, arguments: &Arguments, options: &[String]) -> Result<String> {
    let plan = arguments.variables_for("plan", &reader.folder).after(options).after(&["-lock=false", "-refresh=false"]);
    let mut command = plan.after(&UNATTENDED).command(&reader.folder);
    reader.folder.text("plan", &mut command).map_err(|error| reader.annotated(error))
}
