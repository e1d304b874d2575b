//! The variables among a command's arguments. Backends, encryption and modules' sources can read them, so the commands
//! that are run on its behalf need them too.

use std::ffi::OsStr;

use crate::{Folder, Result};

impl Folder {
    /// The options `-var` and `-var-file` among `args`, in their order.
    pub(crate) fn variables<'a>(&self, args: &'a [impl AsRef<OsStr>]) -> Vec<&'a OsStr> {
        let (mut args, mut found) = (args.iter().map(AsRef::as_ref), Vec::new());
        while let Some(arg) = args.next() {
            let text = arg.to_string_lossy();
            let (option, joined) = text.split_once('=').map_or((&*text, None), |(option, value)| (option, Some(value)));
            let is_file = match option {
                "-var" | "--var" => false,
                "-var-file" | "--var-file" => true,
                _ => continue,
            };
            let next = if joined.is_none() { args.next() } else { None };
            // A pipe can be read only once, and that is for the command itself.
            if !is_file || next.or(joined.map(OsStr::new)).is_some_and(|file| self.path().join(file).is_file()) {
                found.extend([arg].into_iter().chain(next));
            }
        }
        found
    }
}

/// Runs `show` with `variables`, or else without: Terraform refuses those that are not declared, and before 1.15 any.
pub fn showing(variables: &[&OsStr], show: impl Fn(&[&OsStr]) -> Result<String>) -> Result<String> {
    show(variables).or_else(|error| if variables.is_empty() { Err(error) } else { show(&[]).map_err(|_| error) })
}
