//! Synthesis: from a stack to a document, with every problem found on the way.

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
mod providers;
mod resolve;
mod sensitivity;

pub use self::loops::is_splat;
pub use self::lower::Lowering;
pub use self::mention::Mention;
pub use self::outline::settings;
use self::outline::{Outline, Top};
use self::providers::Providers;
pub use self::sensitivity::Sensitivity;
use crate::expr::deep;
use crate::expr::node::Node;
use crate::{Error, Kind, Result, Stack};

/// The stack's top-level blocks, with the overrides applied and nothing checked.
pub fn tops(stack: &Stack) -> Vec<Top<'_>> {
    outline::of(stack, &Providers::of(stack)).tops
}

/// Hands `print` the stack's top-level blocks, and what lowers them one at a time: a large stack is never held twice.
///
/// `outsider` is the expression from outside the stack that `print` lowers, or unset.
#[track_caller]
pub fn run<T: Send>(
    stack: &Stack,
    outsider: &Node,
    print: impl FnOnce(Vec<Top<'_>>, &mut Lowering<'_>) -> T + Send,
) -> Result<T> {
    let providers = Providers::of(stack);
    let mut problems = if stack.validations.is_empty() { stack.problems.clone() } else { stack.validated().problems };
    problems.extend(check::names(stack, &providers));
    let Outline { tops, problems: unapplied, warnings, .. } = outline::of(stack, &providers);
    problems.extend(unapplied);

    let excesses = check::limits(&tops);
    if !excesses.is_empty() {
        Error::unless_empty([problems.as_slice(), &excesses].concat())?;
    }
    if let Err(message) = outsider.check_limits() {
        return Err(Error::here(stack.subject(), message));
    }

    // Sensitivity follows references from one element to the next, so depths add up.
    let locals = stack.declarations.iter().filter(|it| it.kind == Kind::Local).map(|local| &local.body);
    let levels = outsider.depth() + tops.iter().map(|top| &top.body).chain(locals).map(|it| it.depth()).sum::<usize>();
    let mut lowering = Lowering::new(stack, &providers);
    lowering.warnings = warnings;
    let printed = deep::with_room(levels, || print(tops, &mut lowering))?;
    problems.append(&mut lowering.problems);
    Error::unless_empty(problems).map(|()| printed)
}
