//! Room to recurse over deep expressions.

/// Synthesis and reads refuse an expression that is nested deeper than this.
pub const MAX_DEPTH: usize = 50_000;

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
