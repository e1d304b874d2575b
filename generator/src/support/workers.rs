//! Threads for work that recurses over its input.

use super::error::Error;

/// Every stage recurses once for each level of nesting, which at the limits is more than a default stack holds.
const STACK_BYTES: usize = 64 << 20;

/// Runs `work` on threads whose stacks are large enough for any input.
pub fn on_workers<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    let workers = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    workers.map_err(|error| Error::Threads { cause: error.to_string() })?.install(work)
}
