//! A whole stack, reviewed, lowered and printed. A large one is shared out among the cores.

use std::path::Path;

use terrabind_untyped::StackData;
use terrabind_untyped::print::{HEADER, Piece, Printed};
use terrabind_untyped::synth::document::Block;
use terrabind_untyped::synth::outline::Top;
use terrabind_untyped::synth::{Lowering, Survey};
use terrabind_untyped::tree::deep;

use super::inventory::Inventory;
use super::{Format, copy, modules};
use crate::review::{self, Review};
use crate::{Error, Finding, Kind, Result};

/// The fewest blocks in one share of the work. Fewer are not worth a thread.
const LEAST_SHARE: usize = 500;
/// The most shares. There are more shares than most machines have cores, so that a slow core can take fewer of them.
const MOST_SHARES: usize = 20;

/// All that synthesis makes of one stack.
pub struct Synthesized {
    pub main: Printed,
    /// The query file, if the stack has list resources.
    pub query: Option<Printed>,
    pub inventory: Inventory,
    pub warnings: Vec<Finding>,
}

impl Synthesized {
    #[track_caller]
    pub fn of(stack: &StackData, format: Format, folder: Option<&Path>) -> Result<Self> {
        let relocated = folder.map(|folder| modules::relocated(stack, folder)).transpose()?.flatten();
        let (of_modules, stack) = (modules::warnings(stack), relocated.as_ref().unwrap_or(stack));
        copy::check_folders(stack)?;
        let (survey, tops, warnings) = Survey::of(stack).map_err(Error::of)?;
        let worker = || Worker {
            review: Review::of(stack, &tops, folder),
            lowering: survey.lowering(stack),
            inventory: Inventory::default(),
        };
        let mut all = worker();
        let mut document = |mut tops: Vec<_>| -> Result<Printed> {
            format.sort(&mut tops);
            let shares = (tops.len() / LEAST_SHARE).min(MOST_SHARES);
            if shares < 2 {
                return Ok(deep::with_room(survey.levels, || all.print(format, &tops, 0..tops.len()))?);
            }
            let size = tops.len().div_ceil(shares);
            let mut outcomes = Vec::from_iter((0..shares).map(|_| (worker(), Printed::default())));
            let mut works = Vec::<deep::Work>::new();
            for (at, (worker, piece)) in outcomes.iter_mut().enumerate() {
                let (tops, share) = (&tops, at * size..tops.len().min((at + 1) * size));
                works.push(Box::new(move || *piece = worker.print(format, tops, share)));
            }
            deep::side_by_side(survey.levels, works)?;
            let mut whole = Printed::default();
            for (worker, piece) in outcomes {
                all.append(worker);
                whole = whole.followed_by(piece);
            }
            Ok(whole)
        };
        let (queries, main): (Vec<_>, _) = tops.iter().partition(|top| top.keyword == Kind::Query.keyword());
        let (main, query) = (document(main)?, (!queries.is_empty()).then(|| document(queries)).transpose()?);

        let Worker { review, lowering, inventory } = all;
        Error::if_any(&survey.problems(&lowering))?;
        let warnings = [warnings, deep::with_room(survey.levels, || review.finish(&lowering))?, of_modules].concat();
        Ok(Self { main, query, inventory, warnings })
    }
}

/// Reviews, lowers and prints a run of blocks, and collects what it finds in them.
struct Worker<'a> {
    review: Review<'a>,
    lowering: Lowering<'a>,
    inventory: Inventory,
}

impl<'a> Worker<'a> {
    fn print(&mut self, format: Format, tops: &[&'a Top<'a>], share: std::ops::Range<usize>) -> Printed {
        let heading = |top: &&Top| Block {
            labels: top.labels.clone(),
            repeats: top.repeats(),
            ..Block::new(top.keyword.clone(), Vec::new())
        };
        let after = tops[..share.start].last().map(heading);
        let piece = Piece { comment: Some(HEADER), after, is_last: share.end == tops.len() };
        let blocks = tops[share].iter().map(|top| {
            self.review.look_at(top);
            let block = self.lowering.top(top);
            self.inventory.add(&block);
            self.inventory.holds_secret =
                self.inventory.holds_secret || top.with_inner().any(|top| review::block_holds_secret(&top.body));
            block
        });
        format.print(piece, blocks)
    }

    fn append(&mut self, later: Self) {
        self.review.append(later.review);
        self.lowering.append(later.lowering);
        self.inventory.append(later.inventory);
    }
}
