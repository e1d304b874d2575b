//! `terrabind convert`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use terrabind_generator::Conversion;

use super::Result;
use super::options::{EngineChoice, Placing, RuntimeChoice};

const EXAMPLES: &str = "\
Examples:
  terrabind convert infra --out infra-rs
  terrabind convert cdktf.out/stacks/shop --out shop";

/// Turn a Terraform configuration into a cargo project that synthesizes the same
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Convert {
    /// The folder with the .tf and .tf.json files; it is never changed
    #[arg(value_name = "DIR")]
    input: PathBuf,

    /// The project's folder, which must be empty or absent
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// Do without the providers' rules
    #[arg(long)]
    no_facts: bool,

    #[command(flatten)]
    placing: Placing,

    #[command(flatten)]
    runtime: RuntimeChoice,

    #[command(flatten)]
    engine: EngineChoice,
}

impl Convert {
    pub fn run(self) -> Result {
        let mut conversion = Conversion::new(self.input, self.out);
        conversion.runtime = self.runtime.resolve();
        conversion.engine = self.engine.named()?;
        conversion.facts = !self.no_facts;
        conversion.joins_workspace = self.placing.workspace;
        conversion.ignores_generated = self.placing.ignore_generated;
        let converted = conversion.run()?;
        converted.raw.iter().for_each(|raw| eprintln!("raw: {raw}"));
        converted.notes.iter().for_each(|note| eprintln!("note: {note}"));
        let (expressions, raw, out) = (converted.expressions, converted.raw.len(), conversion.out.display());
        eprintln!("Converted {expressions} expressions, with {raw} left raw, into {out}.");
        eprintln!("With the state in place, `terrabind plan` there should show no changes.");
        Ok(ExitCode::SUCCESS)
    }
}
