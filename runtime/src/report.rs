//! The program's report to the `terrabind` command, when the command runs it: lines of JSON in a file that an
//! environment variable names.

use std::io::{self, Write};
use std::{env, fs};

use serde_json::{Value, json};

use crate::{Finding, Severity};

pub const VARIABLE: &str = "TERRABIND_REPORT";

/// Appends `lines` to the report. Returns false if there is no report, since the command is not running the program.
pub fn add(lines: impl IntoIterator<Item = Value>) -> io::Result<bool> {
    let Some(path) = env::var_os(VARIABLE) else { return Ok(false) };
    let text = String::from_iter(lines.into_iter().map(|line| format!("{line}\n")));
    fs::OpenOptions::new().append(true).open(path)?.write_all(text.as_bytes())?;
    Ok(true)
}

/// Adds the `findings` to the report, so that the command shows each with its line of source. Returns whether they were
/// added.
pub fn hand_over<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> bool {
    add(findings.into_iter().map(line)).unwrap_or(false)
}

fn line(finding: &Finding) -> Value {
    let site = finding.location();
    json!({
        "is_error": finding.severity() == Severity::Error,
        "message": finding.headline(),
        "file": site.file(),
        "line": site.line(),
        "column": site.column(),
        "is_quotable": finding.is_quotable(),
        "notes": finding.notes(),
        "help": finding.way_to_allow(),
    })
}
