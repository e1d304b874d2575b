//! The limits of expressions, and room to recurse over deep ones.

use super::node::Node;

const MAX_DEPTH: usize = 50_000;
/// A token that is used twice is written twice, so a short Rust loop can make more parts than any file holds.
const MAX_PARTS: u64 = 10_000_000;

impl Node {
    /// Synthesis and reads refuse an expression that is past a limit.
    pub(crate) fn check_limits(&self) -> Result<(), String> {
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
/// Several frames of an unoptimized build.
const BYTES_PER_LEVEL: usize = 8 << 10;
const MOST_BYTES: usize = 1 << 30;

/// Runs `work` on a stack that holds `levels` of recursion. Only the pages that it touches take memory.
pub fn with_room<T: Send>(levels: usize, work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    if levels <= SHALLOW {
        return Ok(work());
    }
    let bytes = (levels + 4 * SHALLOW).saturating_mul(BYTES_PER_LEVEL).min(MOST_BYTES);
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(bytes).spawn_scoped(scope, work)?;
        Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
