//! A harness for tests against real programs. Run them with `cargo xtask e2e`.
//!
//! Every method panics on failure, with the engine's own words. A failed test keeps its folder and prints where it is.

mod aws_mock;
mod cluster;
mod locations;
#[cfg(doctest)]
mod manual;
mod plan;
mod program;
mod project;
mod quick_key;
mod state_server;

pub use aws_mock::AwsMock;
pub use cluster::Cluster;
pub use locations::{repository, shared, tool};
pub use plan::Plan;
pub use program::{Program, cargo_settings, git_commit, git_url, output_of};
pub use project::{Format, Project};
pub use quick_key::quick_key;
pub use state_server::StateServer;
pub use terrabind::Engine;
