//! The calls that led to a helper, so that a mistake in a component can be traced to its user.

use std::backtrace::Backtrace;
use std::sync::Arc;

use crate::tree::body::Site;

/// Recording a backtrace takes some microseconds, so a stack records one only for this many of its first elements.
const RECORDED_ELEMENTS: usize = 1000;

const SHOWN: usize = 4;

/// The backtrace of an element's declaration. It is empty in a release build, which has no line numbers to show.
#[derive(Clone, Default)]
pub struct Callers(Option<Arc<(Backtrace, &'static str)>>);

impl Callers {
    /// Records the backtrace of the current call, which declares the element with this index. The calls in the folder
    /// `runtime_sources` are not the user's.
    pub fn record(index: usize, runtime_sources: &'static str) -> Self {
        let is_recorded = cfg!(debug_assertions) && index < RECORDED_ELEMENTS;
        Self(is_recorded.then(|| Arc::new((Backtrace::force_capture(), runtime_sources))))
    }

    /// The places in the user's code whose calls led to the function that holds `site`, innermost first.
    pub fn above(&self, site: Site) -> Vec<String> {
        let Some((backtrace, runtime_sources)) = self.0.as_deref() else { return Vec::new() };
        // A backtrace shows its frames only as text: a line with the function, and then one with its place.
        let text = backtrace.to_string();
        let here = std::env::current_dir().unwrap_or_default();
        let lines = text.lines().take_while(|line| !line.contains("__rust_begin_short_backtrace"));
        let frames = lines.zip(text.lines().skip(1)).filter_map(|(function, place)| {
            let place = here.join(place.trim_start().strip_prefix("at ")?.trim_start_matches("./"));
            let is_users =
                !place.starts_with("/rustc") && !place.starts_with(runtime_sources) && !function.contains(": core::");
            is_users.then(|| (function.contains("{closure"), place.display().to_string()))
        });
        let own = format!("{}:{}:", site.file(), site.line());
        let frames = Vec::from_iter(frames.skip_while(|(_, place)| !place.contains(&own)));
        // The compiler names files relative to the workspace's root. Find that root, to name the callers the same way.
        let root = frames.first().and_then(|(_, place)| Some(place.split_once(&own)?.0)).unwrap_or_default();
        // To the reader, closures and the function around them are one place. The outermost closures, with no function
        // of the user's around them, belong to a test or a thread and are dropped.
        let calls = frames.split_inclusive(|(is_closure, _)| !is_closure).filter(|call| call.iter().any(|it| !it.0));
        calls.skip(1).take(SHOWN).map(|call| call[0].1.strip_prefix(root).unwrap_or(&call[0].1).to_owned()).collect()
    }
}
