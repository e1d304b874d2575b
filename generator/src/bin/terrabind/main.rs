//! The `terrabind` command.
//!
//! All that it tells its user is a [`Message`](terrabind_engine::Message), and long work is a [`Work`](terrabind_engine::Work).

// The print macros would bypass `Message` and `Work`, and panic if the stream is closed or full.
#![warn(clippy::print_stderr, clippy::print_stdout)]

mod cli;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use terrabind_engine::{Operation, show_progress};

use self::cli::deploy::{self, Deploy};

/// With the system's allocator, half of a run's time would go to allocating the tokens of syntax trees.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXIT_STATUS: &str = "\
Exit status: 0 done, 1 failed or out of date, 2 bad usage.
validate, plan, apply, destroy, output and exec exit with the engine's status.";

/// Typed Rust bindings for Terraform and OpenTofu providers
#[derive(Parser)]
#[command(name = "terrabind", version, after_help = EXIT_STATUS)]
struct Terrabind {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(cli::init::Init),
    Convert(cli::convert::Convert),
    Add(cli::add::Add),
    Remove(cli::remove::Remove),
    Sync(cli::sync::Synchronize),
    Generate(cli::generate::Generate),
    Diff(cli::diff::Compare),
    Synth(cli::synth::Synth),
    List(cli::synth::List),
    /// Synthesize, and have the engine check each stack, without its backend
    #[command(after_help = deploy::VALIDATE_EXAMPLES)]
    Validate(Deploy),
    /// Synthesize, and show what the engine would change
    #[command(after_help = deploy::PLAN_EXAMPLES)]
    Plan(deploy::Plan),
    /// Synthesize, and apply each stack after those that it depends on
    #[command(after_help = deploy::APPLY_EXAMPLES)]
    Apply(deploy::Apply),
    /// Synthesize, and destroy each stack before those that it depends on
    #[command(after_help = deploy::DESTROY_EXAMPLES)]
    Destroy(Deploy),
    /// Synthesize, and show what was changed or deleted behind the program's back
    #[command(after_help = deploy::DRIFT_EXAMPLES)]
    Drift(deploy::Drift),
    /// Synthesize, and show the outputs of what is deployed
    #[command(after_help = deploy::OUTPUT_EXAMPLES)]
    Output(deploy::Output),
    /// Synthesize, and run any command of the engine in one stack
    #[command(after_help = deploy::EXEC_EXAMPLES)]
    Exec(deploy::Exec),
    /// Synthesize, and write the values that a stack reads into its folder, to run the engine yourself
    #[command(after_help = deploy::INPUTS_EXAMPLES)]
    Inputs(deploy::Inputs),
    Import(cli::import::Import),
    Forget(cli::forget::Forget),
    Completions(cli::completions::Completions),
    #[command(hide = true)]
    ApplyPatch(cli::apply_patch::ApplyPatch),
}

fn main() -> ExitCode {
    show_progress();
    let outcome = match cli::usage::parse::<Terrabind>().command {
        Command::Init(init) => init.run(),
        Command::Convert(convert) => convert.run(),
        Command::Add(add) => add.run(),
        Command::Remove(remove) => remove.run(),
        Command::Sync(sync) => sync.run(),
        Command::Diff(compare) => compare.run(),
        Command::Generate(generate) => generate.run(),
        Command::Synth(synth) => synth.run(),
        Command::List(list) => list.run(),
        Command::Validate(deploy) => deploy.run(&Operation::Validate),
        Command::Plan(plan) => plan.run(),
        Command::Apply(apply) => apply.run(),
        Command::Destroy(deploy) => deploy.run(&Operation::Destroy),
        Command::Drift(drift) => drift.run(),
        Command::Output(output) => output.run(),
        Command::Exec(exec) => exec.run(),
        Command::Inputs(inputs) => inputs.run(),
        Command::ApplyPatch(patch) => patch.run(),
        Command::Import(import) => import.run(),
        Command::Forget(forget) => forget.run(),
        Command::Completions(completions) => completions.run(Terrabind::command()),
    };
    outcome.unwrap_or_else(|error| {
        cli::message_of(&*error).show();
        ExitCode::FAILURE
    })
}
