//! `cargo xtask freeze`: checks that all that a release offered to programs is still there.
//!
//! A surface is listed as facts, one a line, each of which a program may rely on. A break loses a fact, and an addition
//! loses none.

mod command;
mod compare;
mod generated;
mod library;
mod record;

use std::collections::BTreeSet;
use std::path::{self, Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use self::compare::Rewrites;
use self::library::Library;
use self::record::{Record, Surface};
use crate::workspace;

type Facts = BTreeSet<String>;

const LIBRARIES: [&str; 3] = ["terrabind", "terrabind-engine", "terrabind-generator"];

#[derive(clap::Args)]
pub struct Options {
    /// Check only these [default: all]
    #[arg(value_name = "PART", conflicts_with = "record")]
    parts: Vec<Part>,
    /// Write the record of a new release to compatibility/RELEASE/surface
    #[arg(long, value_name = "RELEASE")]
    record: Option<String>,
    /// Take the libraries and the schemas from another checkout
    #[arg(long, value_name = "DIR", requires = "command")]
    checkout: Option<PathBuf>,
    /// Take this `terrabind` command, instead of building one
    #[arg(long, value_name = "FILE")]
    command: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// The public API of the three libraries
    Libraries,
    /// The commands and their options
    Command,
    /// The names that are generated
    Generated,
}

pub fn run(options: &Options) -> Result<()> {
    let checkout = path::absolute(options.checkout.clone().unwrap_or_else(|| workspace::path("")))?;
    match &options.record {
        Some(release) => record(options, &checkout, release),
        None => check(options, &checkout),
    }
}

fn record(options: &Options, checkout: &Path, release: &str) -> Result<()> {
    let record = Record::create(release)?;
    for name in LIBRARIES {
        record.write(Surface::Library(name), &Library::document(checkout, name)?.facts(&Facts::new())?)?;
    }
    let terrabind = options.command()?;
    record.write(Surface::Command, &command::facts(&terrabind)?)?;
    generated::inputs::store(checkout, &record.inputs())?;
    record.write(Surface::Generated, &generated::facts(&terrabind, checkout, &record.inputs())?)
}

fn check(options: &Options, checkout: &Path) -> Result<()> {
    let (records, rewrites) = (Record::all()?, Rewrites::read()?);
    let mut breaks = 0;
    let mut judge = |surface: Surface, today: &dyn Fn(&Record, &Facts) -> Result<Facts>| -> Result<()> {
        for record in &records {
            let recorded = record.read(surface)?;
            let today = today(record, &recorded)?;
            let lost = compare::lost(&recorded, &today, &rewrites);
            println!("{}: {} of {} facts are lost", record.file(surface).display(), lost.len(), recorded.len());
            print!("{}", compare::describe(&lost, &recorded, &today));
            breaks += lost.len();
        }
        Ok(())
    };

    for name in LIBRARIES.into_iter().filter(|_| options.includes(Part::Libraries)) {
        let library = Library::document(checkout, name)?;
        judge(Surface::Library(name), &|_, recorded| library.facts(recorded))?;
    }
    if options.includes(Part::Command) {
        judge(Surface::Command, &|_, _| command::facts(&options.command()?))?;
    }
    if options.includes(Part::Generated) {
        judge(Surface::Generated, &|record, _| generated::facts(&options.command()?, checkout, &record.inputs()))?;
    }
    ensure!(
        breaks == 0,
        "a program written against a release may no longer work. Restore what is lost, and add beside it.\n\
         If no program can tell the difference, say why in {}.",
        compare::REWRITES
    );
    Ok(())
}

impl Options {
    fn includes(&self, part: Part) -> bool {
        self.parts.is_empty() || self.parts.contains(&part)
    }

    fn command(&self) -> Result<PathBuf> {
        self.command.as_ref().map_or_else(build_command, |given| Ok(path::absolute(given)?))
    }
}

fn build_command() -> Result<PathBuf> {
    // With an example, features resolve as for `cargo test --workspace`, so the two share their builds.
    let targets = ["--workspace", "--bin=terrabind", "--example=certificate"];
    let mut build = workspace::cargo();
    build.args(["build", "--quiet", "--message-format=json-render-diagnostics"]).args(targets);
    let messages = workspace::output(build.stderr(Stdio::inherit()))?;
    let built = messages.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    let mut named = built.filter(|message| message["target"]["name"] == "terrabind");
    named.find_map(|message| message["executable"].as_str().map(PathBuf::from)).context("cargo built no `terrabind`")
}
