//! Synthesis: from a stack to a document, with every problem found on the way.

mod applied;
mod blocks;
mod check;
pub mod document;
mod loops;
mod lower;
mod manifest;
mod mention;
pub mod outline;
mod overrides;
mod part;
mod patch;
mod providers;
mod resolve;
mod sensitivity;
mod single_calls;
mod survey;
mod target;

pub use self::loops::is_splat;
pub use self::lower::Lowering;
pub use self::mention::Mention;
use self::outline::Top;
pub use self::outline::settings;
use self::providers::Providers;
pub use self::sensitivity::Sensitivity;
pub use self::survey::Survey;
use crate::StackData;

/// The stack's top-level blocks, with the overrides applied and nothing checked.
pub fn tops(stack: &StackData) -> Vec<Top<'_>> {
    outline::of(stack, &Providers::of(stack)).tops
}
