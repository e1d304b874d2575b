//! Lowers one element or one value of a stack, for tests that look at each in turn.

use std::collections::HashMap;
use std::panic::Location;

use terrabind_untyped::synth::outline::{Detached, Top};
use terrabind_untyped::synth::{Lowering, Survey};
use terrabind_untyped::tree::deep;
use terrabind_untyped::tree::node::Node;
use terrabind_untyped::{StackData, print};

use crate::{Error, Kind, Result};

/// Calls `print` to lower a part of the stack, and passes it the block of the element `index` if there is such a block.
/// The checks of the whole stack run once, and are cached until the stack is edited.
///
/// `outsider` is the expression from outside the stack that `print` lowers, or unset.
#[track_caller]
pub fn lower_part<T: Send>(
    stack: &StackData,
    index: Option<usize>,
    outsider: &Node,
    print: impl FnOnce(Option<Top<'_>>, &mut Lowering<'_>) -> T + Send,
) -> Result<T> {
    let known = stack.remembered(|| -> Result<_> {
        let (survey, tops, _) = Survey::of(stack).map_err(Error::of)?;
        let all = tops.iter().flat_map(Top::with_inner);
        Ok((survey, HashMap::<_, _>::from_iter(all.filter_map(Detached::of))))
    });
    let (survey, blocks) = Result::as_ref(&known).map_err(Error::clone)?;
    if let Err(message) = outsider.check_limits() {
        return Err(Error::here(stack.subject(), message));
    }
    let top = index.and_then(|at| Detached::top(blocks, at, stack));
    let levels = match &top {
        Some(output) if output.kind() == Some(Kind::Output) => survey.levels,
        top => top.iter().flat_map(Top::with_inner).map(|top| top.body.depth()).sum(),
    };
    let mut lowering = survey.lowering(stack);
    let printed = deep::with_room(levels + outsider.depth(), || print(top, &mut lowering))?;
    Error::if_any(&survey.problems(&lowering)).map(|()| printed)
}

/// A value as the JSON of an argument.
#[track_caller]
pub fn value_to_json(stack: &StackData, value: &Node) -> Result<String> {
    let site = Location::caller();
    lower_part(stack, None, value, |_, lowering| print::json::argument(&lowering.value(value, site)))
}
