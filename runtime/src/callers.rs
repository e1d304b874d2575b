//! The calls that led to a helper, so that a mistake in a component can be traced to its user.

use std::backtrace::Backtrace;
use std::sync::Arc;

use crate::expr::body::Site;

/// Recording takes some microseconds, so a stack does it for only this many elements.
const RECORDED_ELEMENTS: usize = 1000;

const SHOWN: usize = 4;

/// Empty in a release build, which has no lines to show.
#[derive(Clone, Default)]
pub struct Callers(Option<Arc<Backtrace>>);

impl Callers {
    /// Of the current call, which declares the element with this index.
    pub fn record(index: usize) -> Self {
        Self((cfg!(debug_assertions) && index < RECORDED_ELEMENTS).then(|| Arc::new(Backtrace::force_capture())))
    }

    /// The places in the user's code whose calls led to the function that holds `site`, innermost first.
    pub fn above(&self, site: Site) -> Vec<String> {
        // A backtrace shows its frames only as text: a line with the function, and then one with its place.
        let text = self.0.as_ref().map(ToString::to_string).unwrap_or_default();
        let here = std::env::current_dir().unwrap_or_default();
        let frames = text.lines().zip(text.lines().skip(1)).filter_map(|(function, place)| {
            let function = function.split_once(": ")?.1.split("::{").next()?;
            Some((function, here.join(place.trim_start().strip_prefix("at ")?.trim_start_matches("./"))))
        });
        let frames = frames.map(|(function, place)| (function, place.display().to_string()));
        let own = format!("{}:{}:", site.file(), site.line());
        let is_users = |(function, place): &(&str, String)| {
            !place.starts_with("/rustc/")
                && !["std::", "core::", "alloc::", "test::", "terrabind::"]
                    .iter()
                    .any(|library| function.trim_start_matches('<').starts_with(library))
        };
        let mut frames = Vec::from_iter(frames.skip_while(|(_, place)| !place.contains(&own)).filter(is_users));
        // A closure and the function around it are one place to the reader.
        frames.dedup_by_key(|(function, _)| *function);
        // The compiler names files from the workspace's root, and so do these.
        let root = frames.first().and_then(|(_, place)| Some(place.split_once(&own)?.0)).unwrap_or_default();
        frames
            .iter()
            .skip(1)
            .take(SHOWN)
            .map(|(_, place)| place.strip_prefix(root).unwrap_or(place).to_owned())
            .collect()
    }
}
