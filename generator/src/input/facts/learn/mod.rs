//! Learns a provider's rules by giving its validation wrong values. A complaint only proposes a rule, and further probes
//! confirm it. The method is in `docs/rules.md`.

mod attribution;
mod combination;
mod inquiry;
mod layout;
mod outline;
mod pattern;
mod probe;
mod validator;
mod values;
mod wording;

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use self::inquiry::{Inquiry, Question};
use self::outline::Outline;
pub use self::probe::PROVIDER;
use self::validator::Outcome;
pub use self::validator::Validator;
use super::Facts;
use crate::model::{Provider, Root};
use crate::support::error::Error;

/// Goes up when the same provider would give other facts, so that a cache of earlier ones is not used.
pub const METHOD: u32 = 1;

/// What is not confirmed by then is dropped.
const MAX_ROUNDS: usize = 4;

/// An engine that holds a large provider's schema takes a gigabyte.
const MAX_ENGINES: usize = 4;

/// Starting the engine costs as much as some thousand probes, and in a long run each costs more.
const PROBES_IN_A_RUN: std::ops::Range<usize> = 1500..6000;

/// How far learning has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Learning {
    /// The round of probes, from 1.
    pub round: usize,
    /// The most rounds that there can be.
    pub rounds: usize,
    /// The types that need no more probes.
    pub done: usize,
    /// The types in all.
    pub total: usize,
}

pub enum Failure {
    /// The engine validates nothing, for this reason.
    NoAnswer(String),
    Other(Error),
}

pub fn can_learn(root: &Root) -> bool {
    root.head.kind.is_readable() && outline::is_plain(&root.head.wire_name)
}

/// Adds `roots` to `facts`, each with its rules or as unanswered. Returns whether some were given up for taking too long.
pub fn learn(
    validator: &Validator,
    provider: &Provider,
    roots: &[&Root],
    facts: &mut Facts,
    progress: &dyn Fn(Learning),
) -> Result<bool, Failure> {
    let mut open = Vec::from_par_iter(roots.par_iter().map(|root| Inquiry::new(Outline::of(root, &provider.shapes))));
    let examiner = Examiner { validator, overhead: Mutex::new(None), timeouts: AtomicUsize::new(0) };
    let mut finished = Vec::new();
    for round in 1..=MAX_ROUNDS {
        progress(Learning { round, rounds: MAX_ROUNDS, done: roots.len() - open.len(), total: roots.len() });
        let turns = open.into_par_iter().map(|mut inquiry| Turn {
            questions: inquiry.questions(),
            inquiry,
            is_answered: false,
        });
        let (done, mut turns): (Vec<_>, Vec<_>) = turns.partition(|turn| turn.questions.is_empty());
        finished.extend(done.into_iter().map(|turn| turn.inquiry));
        examiner.round(&mut turns)?;
        let (answered, lost): (Vec<_>, Vec<_>) = turns.into_iter().partition(|turn| turn.is_answered);
        facts.unanswered.extend(lost.iter().map(|turn| turn.inquiry.outline.root.head.path()));
        open = answered.into_iter().map(|turn| turn.inquiry).collect();
    }
    finished.extend(open);
    facts.types.par_extend(finished.par_iter().map(|inquiry| (inquiry.outline.root.head.path(), inquiry.rules())));
    facts.unanswered.sort();
    Ok(examiner.timeouts.into_inner() > 0)
}

/// One type's part in a round.
struct Turn<'a> {
    inquiry: Inquiry<'a>,
    questions: Vec<Question>,
    is_answered: bool,
}

struct Examiner<'a> {
    validator: &'a Validator<'a>,
    /// How long a run without probes takes. It is measured once a run has failed.
    overhead: Mutex<Option<Duration>>,
    timeouts: AtomicUsize,
}

impl Examiner<'_> {
    fn round(&self, turns: &mut [Turn]) -> Result<(), Failure> {
        let probes: usize = turns.iter().map(|turn| turn.questions.len()).sum();
        let engines = rayon::current_num_threads().min(MAX_ENGINES).min(probes.div_ceil(PROBES_IN_A_RUN.start)).max(1);
        let runs = probes.div_ceil(PROBES_IN_A_RUN.end * engines);
        let mut lanes = Vec::from_iter((0..engines).map(|_| Vec::new()));
        turns.iter_mut().enumerate().for_each(|(index, turn)| lanes[index % engines].push(turn));
        lanes.into_par_iter().filter(|lane| !lane.is_empty()).try_for_each(|mut lane| {
            let size = lane.len().div_ceil(runs);
            let threads = rayon::current_num_threads() / engines;
            let mut batches = lane.chunks_mut(size).map(|batch| batch.iter_mut().map(|turn| &mut **turn).collect());
            batches.try_for_each(|batch| self.examine(batch, threads))
        })
    }

    /// Gets the answers, in ever smaller batches while the provider crashes or hangs.
    fn examine(&self, mut batch: Vec<&mut Turn>, threads: usize) -> Result<(), Failure> {
        let questions =
            batch.iter().flat_map(|turn| turn.questions.iter().map(|it| (&turn.inquiry.outline, &it.probe)));
        let probes = Vec::from_iter(
            questions.enumerate().map(|(index, (outline, it))| probe::print(outline, it, &format!("p{index}"))),
        );
        let size = batch.len();
        let trace = match self.validator.run(&probes, threads, self.patience(probes.len())).map_err(Failure::Other)? {
            Outcome::Report(answers, trace) => {
                let mut answers = answers.into_iter();
                for turn in &mut batch {
                    let own = Vec::from_iter(answers.by_ref().take(turn.questions.len()));
                    let Some(own) = own.into_iter().collect::<Option<Vec<_>>>() else { continue };
                    turn.questions
                        .iter()
                        .zip(own)
                        .for_each(|(question, refusals)| turn.inquiry.record(question, &refusals));
                    turn.is_answered = true;
                }
                trace
            }
            Outcome::Silence(_) => self.check_engine().map(|()| String::new())?,
            Outcome::Timeout => {
                self.timeouts.fetch_add(1, Ordering::Relaxed);
                self.check_engine().map(|()| String::new())?
            }
        };
        batch.retain(|turn| !turn.is_answered);
        if size == 1 || batch.is_empty() {
            return Ok(());
        }
        let rest = match suspect(&batch, &trace) {
            Some(at) => {
                batch.swap(0, at);
                batch.split_off(1)
            }
            None => batch.split_off(batch.len() / 2),
        };
        [batch, rest].into_par_iter().filter(|part| !part.is_empty()).try_for_each(|part| self.examine(part, threads))
    }

    fn patience(&self, probes: usize) -> Duration {
        let overhead = self.overhead.lock().ok().and_then(|overhead| *overhead).unwrap_or(self.validator.grace);
        self.validator.grace + 5 * overhead + Duration::from_millis(40) * probes as u32
    }

    /// Fails if the engine does no better without probes, since smaller batches would then not help.
    fn check_engine(&self) -> Result<(), Failure> {
        let Ok(mut overhead) = self.overhead.lock() else { return Ok(()) };
        if overhead.is_none() {
            let start = Instant::now();
            match self.validator.run(&[], 1, Duration::from_secs(60)).map_err(Failure::Other)? {
                Outcome::Report(..) => *overhead = Some(start.elapsed()),
                Outcome::Silence(reason) => return Err(Failure::NoAnswer(reason)),
                Outcome::Timeout => return Err(Failure::NoAnswer("it did not end".to_owned())),
            }
        }
        Ok(())
    }
}

/// The type whose whole name, but for the provider's, is in a crash's stack trace. Go's files are mostly named after them.
fn suspect(batch: &[&mut Turn], trace: &str) -> Option<usize> {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let trace = letters(trace);
    let stems = batch.iter().map(|turn| letters(&turn.inquiry.outline.root.head.stem)).enumerate();
    stems
        .filter(|(_, stem)| stem.len() > 8 && trace.contains(stem))
        .max_by_key(|(_, stem)| stem.len())
        .map(|(at, _)| at)
}
