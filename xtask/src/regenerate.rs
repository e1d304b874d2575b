//! `cargo xtask regenerate`: `terrabind generate` on `schemas/terrabind.toml`, and the built-in functions.

use std::path::Path;

use anyhow::{Result, ensure};
use terrabind_generator::{CONFIG_FILE, DriftKind, Mode, Report, generate_all};

use crate::{builtins, workspace};

#[derive(clap::Args)]
pub struct Options {
    /// Write nothing; name changed, missing and leftover files, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(options: &Options) -> Result<()> {
    // From the root, the generator names files by short relative paths.
    std::env::set_current_dir(workspace::path(""))?;
    let mode = if options.check { Mode::Check } else { Mode::Write };
    let mut reports = generate_all(&Path::new("schemas").join(CONFIG_FILE), mode)?;
    reports.extend(builtins::generate(Path::new(""), mode)?);
    println!("{}", judge(&reports, mode)?);
    Ok(())
}

/// Returns a summary, or fails with the files that are still not as they should be.
fn judge(reports: &[Report], mode: Mode) -> Result<String> {
    let files: usize = reports.iter().map(|report| report.files).sum();
    let (remaining, repaired): (Vec<_>, Vec<_>) = reports
        .iter()
        .flat_map(|report| &report.drift)
        .partition(|drift| mode == Mode::Check || drift.kind == DriftKind::Foreign);

    let listing: String = remaining.iter().map(|drift| format!("\n  {drift}")).collect();
    ensure!(remaining.is_empty(), "the generated code has drifted:{listing}\nRepair it with `cargo xtask regenerate`.");
    Ok(format!("All {files} generated files are up to date; {} had to be written or removed.", repaired.len()))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn regenerate(config: &Path, mode: Mode) -> Result<String> {
        judge(&generate_all(config, mode)?, mode)
    }

    #[test]
    fn the_check_names_each_kind_of_drift_and_repairs_none() {
        let folder = tempfile::tempdir().unwrap();
        let (config, out) = (folder.path().join(CONFIG_FILE), folder.path().join("null"));
        fs::copy(workspace::path("schemas/null.json"), folder.path().join("null.json")).unwrap();
        fs::write(&config, "[providers.null]\nschema = 'null.json'\nout = 'null'\n").unwrap();

        assert!(regenerate(&config, Mode::Check).is_err() && !out.exists());
        regenerate(&config, Mode::Write).unwrap();
        assert!(regenerate(&config, Mode::Check).unwrap().ends_with("0 had to be written or removed."));

        let [changed, missing, leftover] = ["Cargo.toml", "src/lib.rs", "src/old.rs"].map(|file| out.join(file));
        let edited = fs::read_to_string(&changed).unwrap() + "# edited\n";
        fs::write(&changed, &edited).unwrap();
        fs::rename(&missing, &leftover).unwrap();

        let error = regenerate(&config, Mode::Check).unwrap_err().to_string();
        for (kind, file) in [("changed", &changed), ("missing", &missing), ("leftover", &leftover)] {
            assert!(error.contains(&format!("{kind}: {}", file.display())), "{error}");
        }
        assert!(error.ends_with("`cargo xtask regenerate`."), "{error}");
        assert_eq!(fs::read_to_string(&changed).unwrap(), edited);
        assert!(!missing.exists() && leftover.exists());

        assert!(regenerate(&config, Mode::Write).unwrap().ends_with("3 had to be written or removed."));
        regenerate(&config, Mode::Check).unwrap();

        fs::write(out.join("src/mine.rs"), "// by hand\n").unwrap();
        assert!(regenerate(&config, Mode::Write).unwrap_err().to_string().contains("mine.rs"));
    }
}
