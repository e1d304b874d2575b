//! Works out the values of a [terrabind] stack or app with no engine, provider or network.
//!
//! ```
//! use terrabind::builtin::resource::TerraformData;
//! use terrabind::prelude::*;
//! use terrabind_preview::{Preview, Seen};
//!
//! let mut stack = Stack::new("network");
//! let range = stack.variable::<String>("range", |v| v.default("10.0.0.0/16"));
//! let subnets = TerraformData::count(&mut stack, "subnet", 2, |s, index| s.input(functions::cidrsubnet(&range, 8, index)));
//!
//! let preview = Preview::of(&stack).variable(&range, "172.16.0.0/16").run()?;
//! assert_eq!(preview.get(&subnets.get(1).input().cast::<String>())?, Seen::Known("172.16.1.0/24".to_owned()));
//! assert_eq!(preview.get(&subnets.get(1).id())?, Seen::Unknown);
//! # terrabind::Result::Ok(())
//! ```
//!
//! [`Setup::run`] fails for what a plan would refuse. [`Preview`] reads values, [`Content`] compares documents, and
//! [`Policies`] hold every instance to a team's rules.

mod command;
mod content;
mod instance;
mod matching;
mod nodes;
mod plan;
mod policy;
mod preview;
mod seen;
mod setup;
mod view;
mod written;

pub use content::Content;
pub use instance::{Instance, InstanceKey};
pub use policy::{Policies, Verdict, Violation, require};
pub use preview::Preview;
pub use seen::Seen;
pub use setup::{Program, Setup};
pub use view::View;
