//! What is checked and known of a stack as a whole, before any of it is lowered.

use super::lower::{self, Lowering, RootNames};
use super::outline::{self, Configuration, Top};
use super::providers::Providers;
use super::{check, single_calls};
use crate::{Finding, Kind, StackData};

pub struct Survey {
    providers: Providers,
    root_names: RootNames,
    single_calls: single_calls::Locals,
    problems: Vec<Finding>,
    /// The depth of recursion to make room for. It is the sum of all bodies' depths, since the analysis of an output's
    /// sensitivity follows references from one element to the next.
    pub levels: usize,
}

impl Survey {
    /// Checks the stack, and returns the survey, the top-level blocks and the warnings. It fails only if something is
    /// too large to lower. Other problems are kept, and reported together with those that lowering finds.
    pub fn of(stack: &StackData) -> Result<(Self, Vec<Top<'_>>, Vec<Finding>), Vec<Finding>> {
        let providers = Providers::of(stack);
        let mut problems =
            if stack.validations.is_empty() { stack.problems.to_vec() } else { stack.validated().problems.to_vec() };
        problems.extend(check::names(stack, &providers));
        problems.extend(stack.malformed_arrivals().chain(stack.repeated_names()));
        let Configuration { mut tops, problems: unapplied, warnings } = outline::of(stack, &providers);
        problems.extend(unapplied);
        let excesses = check::limits(&tops);
        if !excesses.is_empty() {
            return Err([problems, excesses].concat());
        }
        let single_calls = single_calls::name(&mut tops, &mut problems);
        let locals = stack.declarations.iter().filter(|it| it.kind == Kind::Local).map(|local| &local.body);
        let levels = tops.iter().map(|top| &top.body).chain(locals).map(|it| it.depth()).sum();
        Ok((Self { providers, root_names: lower::root_names(stack), single_calls, problems, levels }, tops, warnings))
    }

    /// Starts a lowering, which handles one block at a time so that a large stack is never in memory twice.
    pub fn lowering<'a>(&'a self, stack: &'a StackData) -> Lowering<'a> {
        Lowering::new(stack, &self.providers, &self.single_calls, self.root_names.clone())
    }

    /// The problems that the survey and `lowering` have found.
    pub fn problems(&self, lowering: &Lowering) -> Vec<Finding> {
        [self.problems.as_slice(), &lowering.problems].concat()
    }
}
