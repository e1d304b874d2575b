//! Learns a provider's rules by giving its validation wrong values. A complaint only proposes a rule, and further probes
//! confirm it. The method is in `docs/architecture.md`.

mod attribution;
mod combination;
mod inquiry;
mod layout;
mod pattern;
mod probe;
mod slots;
mod strays;
mod validator;
mod values;
mod wording;

use std::cmp::Reverse;
use std::mem::take;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use terrabind_engine::Work;

use self::inquiry::{Inquiry, Question};
pub use self::probe::PROVIDER;
use self::slots::FlatSchema;
use self::validator::Outcome;
pub use self::validator::{LOCK, Validator};
use crate::input::facts::Facts;
use crate::model::{Provider, Root};
use crate::support::error::Error;

/// The most rounds of probes. A rule that is not confirmed by then is dropped.
const MAX_ROUNDS: usize = 4;

/// The most engines that run at once. An engine that holds a large provider's schema takes a gigabyte.
const MAX_ENGINES: usize = 4;

/// How many probes go into one run of the engine. Starting the engine costs as much as a thousand probes, and a longer
/// run takes too much memory.
const PROBES_IN_A_RUN: std::ops::Range<usize> = 1500..8500;

pub enum Failure {
    /// The engine validates nothing, for this reason.
    NoAnswer(String),
    Other(Error),
}

/// Adds `roots` to `facts`, each with its rules or as unanswered. Returns whether some were given up for taking too long.
pub fn learn<'a>(
    validator: &Validator,
    provider: &'a Provider,
    roots: &[&'a Root],
    facts: &mut Facts,
) -> Result<bool, Failure> {
    let types = if roots.len() == 1 { "type" } else { "types" };
    let _work =
        Work::announce(format_args!("Learning the rules of {} {types} from the provider's validation", roots.len()));
    let start = |root: &&'a Root| Turn::next(Inquiry::new(FlatSchema::of(root, &provider.shapes)));
    let mut turns = Vec::from_par_iter(roots.par_iter().map(start));
    let examiner = Examiner { validator, overhead: Mutex::new(None), timeouts: AtomicUsize::new(0) };
    loop {
        let (ended, mut open): (Vec<_>, Vec<_>) =
            turns.into_iter().partition(|turn| turn.questions.is_empty() || turn.state == State::GivenUp);
        for Turn { inquiry, state, .. } in ended {
            match state {
                State::GivenUp => facts.unanswered.push(inquiry.schema.root.head.path()),
                _ => drop(facts.types.insert(inquiry.schema.root.head.path(), inquiry.rules())),
            }
        }
        let Some(round) = open.iter().map(|turn| turn.inquiry.rounds).min() else { break };
        let work = Work::start(format_args!("Learning rules, round {round} of at most {MAX_ROUNDS}"));
        examiner.round(&mut open, &work)?;
        let advance = |turn: Turn<'a>| if turn.state == State::Answered { Turn::next(turn.inquiry) } else { turn };
        turns = open.into_par_iter().map(advance).collect();
    }
    facts.unanswered.sort();
    Ok(examiner.timeouts.into_inner() > 0)
}

/// One type's part in a round.
struct Turn<'a> {
    inquiry: Inquiry<'a>,
    questions: Vec<Question>,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Open,
    Answered,
    /// The provider crashes or hangs on this type alone.
    GivenUp,
}

impl<'a> Turn<'a> {
    fn next(mut inquiry: Inquiry<'a>) -> Self {
        let questions = if inquiry.rounds < MAX_ROUNDS { inquiry.questions() } else { Vec::new() };
        Self { inquiry, questions, state: State::Open }
    }

    /// Roughly what its probes cost.
    fn weight(&self) -> usize {
        self.questions.iter().map(|question| 10 + question.probe.len()).sum()
    }
}

struct Examiner<'a> {
    validator: &'a Validator<'a>,
    /// How long a run without probes takes. It is measured once a run has failed.
    overhead: Mutex<Option<Duration>>,
    timeouts: AtomicUsize,
}

impl Examiner<'_> {
    fn round(&self, turns: &mut [Turn], work: &Work) -> Result<(), Failure> {
        let (types, done) = (turns.len(), AtomicUsize::new(0));
        let probes: usize = turns.iter().map(|turn| turn.questions.len()).sum();
        let engines = rayon::current_num_threads().min(MAX_ENGINES).min(probes.div_ceil(PROBES_IN_A_RUN.start)).max(1);
        let runs = engines * probes.div_ceil(PROBES_IN_A_RUN.end * engines);
        let mut batches = Vec::from_iter((0..runs).map(|_| (0, Vec::new())));
        turns.sort_by_cached_key(|turn| Reverse(turn.weight()));
        for turn in turns {
            let Some((weight, lightest)) = batches.iter_mut().min_by_key(|(weight, _)| *weight) else { break };
            *weight += turn.weight();
            lightest.push(turn);
        }
        let threads = rayon::current_num_threads() / engines;
        let lanes = batches.par_chunks_mut(runs / engines);
        lanes.try_for_each(|lane| {
            for (_, batch) in lane {
                let size = batch.len();
                self.examine(take(batch), threads)?;
                work.reach(done.fetch_add(size, Ordering::Relaxed) + size, types);
            }
            Ok(())
        })
    }

    /// Gets the answers for `batch`, in ever smaller batches while the provider crashes or hangs. Once a crash is
    /// traced to its type, the other types wait for the next round, which saves starting an engine for them.
    fn examine(&self, mut batch: Vec<&mut Turn>, threads: usize) -> Result<(), Failure> {
        let size = batch.len();
        let trace = if size == 0 { String::new() } else { self.ask(&mut batch, threads)? };
        batch.retain(|turn| turn.state == State::Open);
        if size == 1 || batch.is_empty() {
            batch.into_iter().for_each(|turn| turn.state = State::GivenUp);
            return Ok(());
        }
        if let Some(at) = suspect(&batch, &trace) {
            let suspect = batch.swap_remove(at);
            self.examine(vec![&mut *suspect], threads)?;
            if suspect.state == State::GivenUp {
                return Ok(());
            }
        }
        let rest = batch.split_off(batch.len() / 2);
        [batch, rest].into_par_iter().try_for_each(|part| self.examine(part, threads))
    }

    /// Runs the engine once, and records the answers. Returns what the engine printed about a crash.
    fn ask(&self, batch: &mut [&mut Turn], threads: usize) -> Result<String, Failure> {
        let questions = batch.iter().flat_map(|turn| turn.questions.iter().map(|it| (&turn.inquiry.schema, &it.probe)));
        let probes = Vec::from_iter(
            questions.enumerate().map(|(index, (schema, it))| probe::print(schema, it, &format!("p{index}"))),
        );
        match self.validator.run(&probes, threads, self.patience(probes.len())).map_err(Failure::Other)? {
            Outcome::Report(answers, trace) => {
                let mut answers = answers.into_iter();
                for turn in batch {
                    let own = Vec::from_iter(answers.by_ref().take(turn.questions.len()));
                    let Some(own) = own.into_iter().collect::<Option<Vec<_>>>() else { continue };
                    let answered = turn.questions.iter().zip(own);
                    answered.for_each(|(question, refusals)| turn.inquiry.record(question, &refusals));
                    turn.state = State::Answered;
                }
                Ok(trace)
            }
            Outcome::Silence(_) => self.check_engine().map(|()| String::new()),
            Outcome::Timeout => {
                self.timeouts.fetch_add(1, Ordering::Relaxed);
                self.check_engine().map(|()| String::new())
            }
        }
    }

    fn patience(&self, probes: usize) -> Duration {
        let overhead = self.overhead.lock().ok().and_then(|overhead| *overhead).unwrap_or(self.validator.grace);
        self.validator.grace + 5 * overhead + Duration::from_millis(40) * probes as u32
    }

    /// Fails if the engine gives no report even without probes, since smaller batches would then not help.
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

/// Finds the type whose name, without the provider's prefix, is in a crash's stack trace. A provider's Go files are
/// mostly named after their types.
fn suspect(batch: &[&mut Turn], trace: &str) -> Option<usize> {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let trace = letters(trace);
    let stems = batch.iter().map(|turn| letters(&turn.inquiry.schema.root.head.stem)).enumerate();
    stems
        .filter(|(_, stem)| stem.len() > 8 && trace.contains(stem))
        .max_by_key(|(_, stem)| stem.len())
        .map(|(at, _)| at)
}
