//! How the time of calls that are made for each of many things grows with their number.

use std::env::consts::EXE_SUFFIX;
use std::process::Command;

use anyhow::{Context, Result};

use super::measure::{self, Cost, cargo_in};
use super::subject;
use crate::workspace;

pub const FEW: usize = 2_000;

/// The name of the work that grows fastest, and its cost for [`FEW`] things and for ten times as many.
pub fn steepest() -> Result<(String, [Cost; 2])> {
    let package = subject::program("growth", "xtask/bench/growth.rs", "kubernetes")?;
    workspace::run(cargo_in(&package, "build").arg("--release"))?;
    let program = package.join(format!("target/release/growth{EXE_SUFFIX}"));
    let mut all = Vec::new();
    for name in String::from_utf8(Command::new(&program).output()?.stdout)?.lines() {
        let cost = |count: usize| measure::median(Command::new(&program).args([name, &count.to_string()]), || Ok(()));
        let (few, many) = (cost(FEW)?, cost(10 * FEW)?);
        eprintln!("  {name}: {:.1}x the time", many.seconds / few.seconds);
        all.push((name.to_owned(), [few, many]));
    }
    let growth = |[few, many]: &[Cost; 2]| many.seconds / few.seconds;
    all.into_iter().max_by(|a, b| growth(&a.1).total_cmp(&growth(&b.1))).context("the program names no work")
}
