//! Threads for work that recurses over its input.

use terrabind_hcl::STACK_BYTES;

use super::error::Error;

/// Runs `work` on threads whose stacks are large enough for any input.
pub fn on_workers<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    let workers = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    workers.map_err(|error| Error::Threads { cause: error.to_string() })?.install(work)
}
