//! `terrabind generate`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use terrabind_generator::{CONFIG_FILE, DriftKind, Error, Job, Mode, Report, Runtime, SchemaSource, read_config};

use super::environment::{bad_usage, folder_with};

const EXAMPLES: &str = "\
Examples:
  terraform providers schema -json | terrabind generate --schema - --out terrabind-aws
  terrabind generate --schema aws.json --out terrabind-aws --include 'aws_s3_*'
  terrabind generate --check";

/// Generate a crate from a provider's schema, or all that terrabind.toml lists
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Generate {
    /// The output of `terraform providers schema -json`; `-` is standard input
    #[arg(long, value_name = "FILE", requires = "out", conflicts_with = "config")]
    schema: Option<PathBuf>,

    /// The crate's own folder
    #[arg(long, value_name = "DIR", requires = "schema")]
    out: Option<PathBuf>,

    /// The provider to take, if the schema has several
    #[arg(long, value_name = "ADDRESS", requires = "schema")]
    provider: Option<String>,

    /// The provider's version, which stacks will then require
    #[arg(long, value_name = "VERSION", requires = "schema")]
    provider_version: Option<String>,

    /// Generate only the types that match, such as 'aws_s3_*' (repeatable)
    #[arg(long, value_name = "GLOB", requires = "schema")]
    include: Vec<String>,

    /// Leave out the types that match (repeatable)
    #[arg(long, value_name = "GLOB", requires = "schema")]
    exclude: Vec<String>,

    /// Call the crate terrabind-NAME [default: the provider's name]
    #[arg(long, requires = "schema")]
    name: Option<String>,

    /// Give each service a cargo feature [default: only in a large crate]
    #[arg(long, value_name = "BOOL", requires = "schema")]
    features: Option<bool>,

    /// Where the crate finds the runtime [default: the one built with this program]
    #[arg(long, value_name = "PATH|GIT-URL|VERSION", requires = "schema")]
    runtime: Option<String>,

    /// The settings to use [default: terrabind.toml, here or in a folder above]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Write nothing; name changed, missing and leftover files, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
}

impl Generate {
    pub fn run(self) -> Result<ExitCode, Error> {
        let mode = if self.check { Mode::Check } else { Mode::Write };
        let mut has_drifted = false;
        for job in self.jobs()? {
            let report = run_with_bar(&job, mode)?;
            has_drifted |= mode == Mode::Check && !report.drift.is_empty();
            describe(&report, mode);
        }
        if has_drifted {
            eprintln!("error: the generated files are out of date. Run the same `terrabind generate` without --check.");
            return Ok(ExitCode::FAILURE);
        }
        Ok(ExitCode::SUCCESS)
    }

    fn jobs(self) -> Result<Vec<Job>, Error> {
        let Some((schema, out)) = self.schema.zip(self.out) else {
            let Some(config) = self.config.or_else(|| Some(folder_with(CONFIG_FILE)?.join(CONFIG_FILE))) else {
                bad_usage(&format!("there is no {CONFIG_FILE} here or above. Give --schema and --out, or --config."));
            };
            return read_config(&config);
        };
        let schema = match schema.to_str() {
            Some("-") if io::stdin().is_terminal() => bad_usage("`--schema -` expects a schema to be piped in."),
            Some("-") => SchemaSource::Stdin,
            _ => SchemaSource::File(schema),
        };
        let mut job = Job::new(schema, out);
        job.provider = self.provider;
        job.provider_version = self.provider_version;
        job.include = self.include;
        job.exclude = self.exclude;
        job.name = self.name;
        job.features = self.features;
        job.runtime = self.runtime.map(|text| Runtime::parse(&text, Path::new(""))).unwrap_or_default();
        Ok(vec![job])
    }
}

/// The bar draws itself only on a terminal.
fn run_with_bar(job: &Job, mode: Mode) -> Result<Report, Error> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}").expect("the template is valid");
    let bar = ProgressBar::no_length().with_style(style).with_message(job.out.display().to_string());
    let report = job.run_with_progress(mode, &|progress| {
        bar.set_length(progress.total as u64);
        bar.set_position(progress.done as u64);
    });
    bar.finish_and_clear();
    report
}

fn describe(report: &Report, mode: Mode) {
    let count = |kinds: &[DriftKind]| report.drift.iter().filter(|drift| kinds.contains(&drift.kind)).count();
    let (written, removed) = (count(&[DriftKind::Changed, DriftKind::Missing]), count(&[DriftKind::Leftover]));
    let (out, files) = (report.out.display(), report.files);
    for drift in report.drift.iter().filter(|drift| mode == Mode::Check || drift.kind == DriftKind::Foreign) {
        eprintln!("{drift}");
    }
    if report.drift.is_empty() {
        eprintln!("{out}: all {files} files are up to date");
    } else if mode == Mode::Write {
        eprintln!("{out}: wrote {written} of {files} files, removed {removed}");
    }
}
