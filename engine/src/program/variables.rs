//! Files of variables.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::value::RawValue;
use terrabind_hcl::files::{self, Syntax};
use terrabind_hcl::tree::Entry;
use terrabind_hcl::{Evaluator, Span};

use super::modules::on_a_large_stack;
use crate::files::has_suffix;
use crate::report::{Error, Result};

/// Whether an engine loads a file of this name from the folder that it runs in.
pub fn is_loaded_by_itself(name: &str) -> bool {
    let name = name.strip_suffix(".json").unwrap_or(name);
    name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
}

/// The names that a file of variables sets, each with its value as a literal.
///
/// It is an error if the file holds anything but constants. Terraform 1.15 would report that, and then plan without the
/// file.
pub fn variables_in(file: &Path) -> Result<BTreeMap<String, String>> {
    let syntax = if has_suffix(file, &[".json"]) { Syntax::Json } else { Syntax::Native };
    on_a_large_stack(file, || {
        let (body, mut evaluator) = (files::read_verbatim(file, syntax)?.body, Evaluator::default());
        body.check_arguments()?;
        let definition = |entry: &Entry| match entry {
            Entry::Attribute(it) => Ok((it.name.clone(), evaluator.fold(&it.value)?.literal.to_string())),
            Entry::Block(block) => Err(block.span.note("a file of variables holds no blocks. Write `NAME = VALUE`")),
        };
        body.0.iter().map(definition).collect()
    })
}

/// The text of a valid file of variables, with only the names that are `wanted`. HCL keeps its line numbers.
pub fn variables_only(file: &Path, wanted: impl Fn(&str) -> bool + Sync) -> Result<String> {
    let text = std::fs::read_to_string(file).map_err(Error::file(file))?;
    if has_suffix(file, &[".json"]) {
        let mut values = serde_json::from_str::<BTreeMap<String, &RawValue>>(&text).map_err(Error::file(file))?;
        values.retain(|name, _| wanted(name));
        return serde_json::to_string(&values).map_err(Error::file(file));
    }
    on_a_large_stack(file, || {
        let blank = |entry: Entry| match entry {
            Entry::Attribute(it) if !wanted(&it.name) => {
                let lines = "\n".repeat(it.span.text().matches('\n').count());
                Some((it.span, lines))
            }
            _ => None,
        };
        let blanks = Vec::from_iter(files::read_verbatim(file, Syntax::Native)?.body.0.into_iter().filter_map(blank));
        Ok(if blanks.is_empty() { text } else { Span::replaced(blanks) })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_what_an_engine_finds_however_it_is_written() {
        let folder = tempfile::tempdir().unwrap();
        for (name, text, literal) in [
            ("a.tfvars", "b = (1 + 2) * (3 + 4) # why", "21"),
            ("a.tfvars", "b = <<END\r\nx\r\nEND\r\n", r#""x\u000d\n""#),
            ("a.tfvars", "b = [\r\n  1,\r\n  2,\r\n]\r\n", "[1, 2]"),
            ("a.tfvars.json", r#"{"b": [1, 2]}"#, "[1, 2]"),
        ] {
            let file = folder.path().join(name);
            std::fs::write(&file, text).unwrap();
            assert_eq!(variables_in(&file).unwrap()["b"], literal);
        }
    }

    #[test]
    fn the_wanted_values_stay_as_they_were_written() {
        let folder = tempfile::tempdir().unwrap();
        for (name, text, kept) in [
            ("a.tfvars", "x = <<-END\n  b = 1\n  END\nb = 1.10 # why\ny = (\n[1])", "\n\n\nb = 1.10 # why\n\n"),
            ("a.tfvars", "x = 1\r\nb = <<END\r\n$${a}\r\nEND\r\n", "\r\nb = <<END\r\n$${a}\r\nEND\r\n"),
            ("a.tfvars.json", r#"{"x": 1, "b": 1.10}"#, r#"{"b":1.10}"#),
        ] {
            let file = folder.path().join(name);
            std::fs::write(&file, text).unwrap();
            assert_eq!(variables_only(&file, |name| name == "b").unwrap(), kept);
        }
    }
}
