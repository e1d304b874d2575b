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
    Ok(side_by_side(levels, [work])?.swap_remove(0))
}

/// Runs each of `works` on a thread of its own, with such a stack.
pub fn side_by_side<T: Send>(
    levels: usize,
    works: impl IntoIterator<Item = impl FnOnce() -> T + Send>,
) -> std::io::Result<Vec<T>> {
    let bytes = (levels + 4 * SHALLOW).saturating_mul(BYTES_PER_LEVEL).min(MOST_BYTES);
    std::thread::scope(|scope| {
        let spawn = |work| std::thread::Builder::new().stack_size(bytes).spawn_scoped(scope, work);
        let workers = works.into_iter().map(spawn).collect::<std::io::Result<Vec<_>>>()?;
        Ok(workers.into_iter().map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect())
    })
}
