//! The printers: a document as JSON or as HCL.

pub mod expression;
pub mod hcl;
pub mod json;
mod text;

use std::ops::Range;

use crate::synth::document::Block;

/// The index of each element in a document, and the bytes that it takes.
type Spans = Vec<(usize, Range<usize>)>;

/// Where some blocks stand in their document.
pub struct Piece {
    pub comment: Option<&'static str>,
    /// The heading of the block before them, which another piece has.
    pub after: Option<Block>,
    pub is_last: bool,
}

/// A printed document, or a piece of one.
#[derive(Default)]
pub struct Printed {
    pub text: String,
    spans: Spans,
}

impl Printed {
    pub fn followed_by(mut self, later: Self) -> Self {
        let offset = self.text.len();
        self.text += &later.text;
        self.spans.extend(later.spans.into_iter().map(|(element, it)| (element, offset + it.start..offset + it.end)));
        self
    }

    /// The index of each element, with its first and last line, from 1.
    pub fn lines(&self) -> Vec<(usize, [usize; 2])> {
        // Counting in bytes lets the compiler use vector instructions.
        let in_chunk = |chunk: &[u8]| usize::from(chunk.iter().fold(0_u8, |sum, byte| sum + u8::from(*byte == b'\n')));
        let breaks = |bytes: Range<usize>| self.text.as_bytes()[bytes].chunks(192).map(in_chunk).sum::<usize>();
        // Spans come in order, but for one that holds others.
        let (mut at, mut number) = (0, 1);
        let mut line = |byte: usize| {
            number = if byte < at { number - breaks(byte..at) } else { number + breaks(at..byte) };
            at = byte;
            number
        };
        self.spans.iter().map(|(element, bytes)| (*element, [line(bytes.start), line(bytes.end - 1)])).collect()
    }
}

/// The first thing in every file. It is also how a file is known to be ours.
pub const HEADER: &str = "Synthesized by terrabind. Do not edit.";
