//! The order in which the program made its loops, and its calls of functions such as `uuid`.
//!
//! A call that was made before a loop began has one value for all of the loop's items. A call that the loop's closure
//! made has a separate value for each item. Both give the same expression tree, so only this order tells them apart.
//! The order never appears in the output.

use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Moment(u64);

impl Moment {
    /// A moment after all earlier ones.
    pub fn now() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
