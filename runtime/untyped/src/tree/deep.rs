//! The limits of expressions, and threads with room to recurse over deep ones.

use std::sync::{Mutex, PoisonError};
use std::{io, thread};

use super::node::Node;

const MAX_DEPTH: usize = 50_000;
/// The most nodes that an expression may have when written out. A token that is used twice is written twice, so a short
/// Rust loop can make more nodes than any file could hold.
const MAX_PARTS: u64 = 10_000_000;

impl Node {
    /// Fails if the expression is too deep or too large. Synthesis and reads of values refuse such an expression.
    pub fn check_limits(&self) -> Result<(), String> {
        let remedy = "give parts of it names with `Stack::local`";
        match (self.depth(), self.size()) {
            (depth, _) if depth > MAX_DEPTH => Err(format!("an expression is over {MAX_DEPTH} levels deep; {remedy}")),
            (_, size) if size > MAX_PARTS => Err(format!("written out, this has over {MAX_PARTS} parts; {remedy}")),
            _ => Ok(()),
        }
    }
}

/// Any thread's stack holds this many levels.
const SHALLOW: usize = 64;
/// The stack space for one level of recursion: enough for several frames of an unoptimized build.
const BYTES_PER_LEVEL: usize = 8 << 10;
const MOST_BYTES: usize = 1 << 30;

/// A piece of work for another thread. It is not generic, since each instantiation of `std::thread` is much code to
/// compile.
pub type Work<'a> = Box<dyn FnOnce() + Send + 'a>;

/// Runs `work` on a stack that holds `levels` of recursion. Only the pages that it touches take memory.
pub fn with_room<T: Send>(levels: usize, work: impl FnOnce() -> T + Send) -> io::Result<T> {
    if levels <= SHALLOW {
        return Ok(work());
    }
    let mut outcome = None;
    side_by_side(levels, vec![Box::new(|| outcome = Some(work()))])?;
    Ok(outcome.expect("the thread has run the work"))
}

/// Runs `works` on all cores, on threads whose stacks hold `levels` of recursion.
pub fn side_by_side(levels: usize, works: Vec<Work>) -> io::Result<()> {
    let cores = if works.len() > 1 { thread::available_parallelism().map_or(1, usize::from) } else { 1 };
    let (threads, queue) = (cores.min(works.len()), Mutex::new(works.into_iter()));
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work_through_queue = || {
        while let Some(work) = next() {
            work();
        }
    };
    let bytes = (levels + 4 * SHALLOW).saturating_mul(BYTES_PER_LEVEL).min(MOST_BYTES);
    thread::scope(|scope| {
        let mut workers = Vec::new();
        for _ in 0..threads {
            workers.push(thread::Builder::new().stack_size(bytes).spawn_scoped(scope, work_through_queue)?);
        }
        for worker in workers {
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
        Ok(())
    })
}
