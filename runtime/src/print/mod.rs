//! The printers: a document as JSON or as HCL.

pub mod expression;
pub mod hcl;
pub mod json;
mod text;

use std::ops::Range;

/// The index of each element in a document, and the bytes that it takes.
type Spans = Vec<(usize, Range<usize>)>;

/// A printed document.
pub struct Printed {
    pub text: String,
    spans: Spans,
}

impl Printed {
    /// The index of each element, with its first and last line, from 1.
    pub fn lines(&self) -> Vec<(usize, [usize; 2])> {
        let breaks: Vec<_> = self.text.match_indices('\n').map(|(at, _)| at).collect();
        let line = |byte: usize| 1 + breaks.partition_point(|at| *at < byte);
        self.spans.iter().map(|(element, bytes)| (*element, [line(bytes.start), line(bytes.end - 1)])).collect()
    }
}

/// The first thing in every file. It is also how a file is known to be ours.
pub const HEADER: &str = "Synthesized by terrabind. Do not edit.";
