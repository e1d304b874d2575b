//! `cargo xtask e2e`: the tests that need real programs.

use std::ffi::OsString;
use std::path::{self, PathBuf};

use anyhow::{Result, ensure};

use crate::{tools, workspace};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    tools: tools::Location,
    /// The folder of reference stacks and third-party schemas; without it, the tests that read it are filtered out
    #[arg(long, value_name = "DIR", env = "TERRABIND_SHARED")]
    shared: Option<PathBuf>,
    /// Passed to the test binary: name filters, --nocapture, --list, ...
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    test_args: Vec<OsString>,
}

pub fn run(options: &Options) -> Result<()> {
    let mut test = workspace::cargo();
    // The whole workspace resolves features as `cargo test --workspace` does, so the two share their builds.
    test.args(["test", "--workspace", "--features", "terrabind-e2e/engines", "--test", "engines", "--"]);
    match &options.shared {
        Some(shared) => {
            ensure!(shared.is_dir(), "{} (from --shared or TERRABIND_SHARED) is not a folder", shared.display());
            test.env("TERRABIND_SHARED", path::absolute(shared)?);
        }
        None => {
            eprintln!("warning: neither --shared nor TERRABIND_SHARED is set, so the `shared::` tests will not run");
            test.args(["--skip", "shared::"]);
        }
    }
    workspace::run(test.env("TERRABIND_TOOLS", options.tools.provide()?.folder()).args(&options.test_args))
}
