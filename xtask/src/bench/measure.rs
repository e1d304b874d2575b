//! The time and memory that a command takes.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fmt, fs};

use anyhow::{Context, Result, ensure};

use super::scratch;
use crate::workspace;

const MOST_RUNS: usize = 5;
const REPEAT_WITHIN: Duration = Duration::from_secs(15);

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// The resident memory of the largest process.
    pub peak_bytes: u64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = if self.seconds < 10.0 { 2 } else { 1 };
        write!(f, "{:.decimals$} s, {}", self.seconds, megabytes(self.peak_bytes))
    }
}

pub fn megabytes(bytes: u64) -> String {
    let decimals = usize::from(bytes < 100_000_000);
    format!("{:.decimals$} MB", bytes as f64 / 1e6)
}

/// The median run of `command`, which is repeated while that is cheap. `reset` precedes each run and is not timed.
pub fn median(command: &Command, mut reset: impl FnMut() -> Result<()>) -> Result<Cost> {
    let (started, mut runs) = (Instant::now(), Vec::new());
    while runs.len() < MOST_RUNS && started.elapsed() < REPEAT_WITHIN {
        reset()?;
        runs.push(once(command)?);
    }
    Ok(middle(runs))
}

/// The median first `cargo run` of each package. The runs take turns, since a machine's speed drifts by more than two
/// similar builds differ.
pub fn first_runs(packages: [&Path; 2]) -> Result<[Cost; 2]> {
    let mut runs = [Vec::new(), Vec::new()];
    for _ in 0..MOST_RUNS {
        for (package, runs) in packages.iter().zip(&mut runs) {
            workspace::remove(&package.join("target"))?;
            runs.push(once(&cargo_in(package, "run"))?);
        }
        eprintln!("  {}; {}", runs[0][runs[0].len() - 1], runs[1][runs[1].len() - 1]);
    }
    Ok(runs.map(middle))
}

fn middle(mut runs: Vec<Cost>) -> Cost {
    runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    runs[runs.len() / 2]
}

/// The cost of building the library in `package` and its parts from scratch, once its dependencies are built.
pub fn library_build(package: &Path, features: &str) -> Result<Cost> {
    let mut build = cargo_in(package, "build");
    build.args(["--features", features]);

    let libraries = [vec![package.join("src/lib.rs")], workspace::files(package, "parts/*/src/lib.rs")?].concat();
    let sources = libraries.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?;
    libraries.iter().try_for_each(|library| fs::write(library, ""))?;
    workspace::run(&mut build)?;
    // Writing the files makes cargo build again, and without its cache rustc reuses nothing.
    median(&build, || {
        libraries.iter().zip(&sources).try_for_each(|(library, source)| fs::write(library, source))?;
        workspace::remove(&package.join("target/debug/incremental"))
    })
}

/// A cargo command with a user's default settings, which builds into the package's own `target`.
pub fn cargo_in(package: &Path, subcommand: &str) -> Command {
    let mut cargo = workspace::cargo();
    cargo.current_dir(package).args([subcommand, "--quiet"]);
    cargo.env("CARGO_TARGET_DIR", package.join("target")).env_remove("CARGO_INCREMENTAL");
    cargo
}

pub fn folder_bytes(folder: &Path) -> Result<u64> {
    let size = |entry: fs::DirEntry| match entry.metadata()? {
        metadata if metadata.is_dir() => folder_bytes(&entry.path()),
        metadata => Ok(metadata.len()),
    };
    fs::read_dir(folder)?.map(|entry| size(entry?)).sum()
}

/// Runs under GNU time: a direct child would count this process's own memory as its starting peak.
fn once(command: &Command) -> Result<Cost> {
    let report = scratch("peak-kib.txt");
    let mut timed = Command::new("time");
    timed.args(["--format=%M", "--output"]).arg(&report).arg(command.get_program()).args(command.get_args());
    timed.current_dir(command.get_current_dir().unwrap_or(Path::new(".")));
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => timed.env(name, value),
            None => timed.env_remove(name),
        };
    }

    let started = Instant::now();
    let output = timed.output().context("cannot run GNU `time`, which measures peak memory; install it")?;
    let seconds = started.elapsed().as_secs_f64();
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(Cost { seconds, peak_bytes: fs::read_to_string(report)?.trim().parse::<u64>()? * 1024 })
}
