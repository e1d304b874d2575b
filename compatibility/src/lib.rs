//! Checks that what the first release made and ran still works. Nothing in `first/` is ever changed.

/// What today's generator makes of the first release's schema.
pub mod current;

#[cfg(test)]
mod tests;
