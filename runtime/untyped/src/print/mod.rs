//! The printers: a document as JSON or as HCL.

pub mod expression;
pub mod hcl;
pub mod json;
mod text;

use std::ops::Range;

use crate::synth::document::Block;

/// The index of each element in a document, and the bytes that it takes.
type Spans = Vec<(usize, Range<usize>)>;

/// Where a run of blocks stands in its document, which may be printed in several pieces.
pub struct Piece {
    pub comment: Option<&'static str>,
    /// The heading of the last block of the previous piece, if there is a previous piece.
    pub after: Option<Block>,
    pub is_last: bool,
}

/// A printed document, or a piece of one.
#[derive(Default)]
pub struct Printed {
    pub text: Pieces,
    /// The index of each element, with its first and last line, from 1.
    pub lines: Vec<(usize, [usize; 2])>,
    line_breaks: usize,
}

impl Printed {
    fn new(text: String, spans: Spans) -> Self {
        // Summing each chunk in a `u8` lets the compiler use vector instructions.
        let in_chunk = |chunk: &[u8]| usize::from(chunk.iter().fold(0_u8, |sum, byte| sum + u8::from(*byte == b'\n')));
        let breaks = |bytes: Range<usize>| text.as_bytes()[bytes].chunks(192).map(in_chunk).sum::<usize>();
        // Spans come in order, except that a span comes after the spans that it contains.
        let (mut at, mut number) = (0, 1);
        let mut line = |byte: usize| {
            number = if byte < at { number - breaks(byte..at) } else { number + breaks(at..byte) };
            at = byte;
            number
        };
        let lines = spans.iter().map(|(element, bytes)| (*element, [line(bytes.start), line(bytes.end - 1)])).collect();
        Self { lines, line_breaks: line(text.len()) - 1, text: text.into() }
    }

    pub fn followed_by(mut self, mut later: Self) -> Self {
        self.text.0.append(&mut later.text.0);
        self.lines.extend(later.lines.iter().map(|(element, lines)| (*element, lines.map(|it| it + self.line_breaks))));
        self.line_breaks += later.line_breaks;
        self
    }
}

/// A text, kept in the pieces in which it was printed. Joining them would double the memory that it takes.
#[derive(Default)]
pub struct Pieces(Vec<String>);

impl Pieces {
    pub fn bytes(&self) -> impl Iterator<Item = &[u8]> {
        self.0.iter().map(String::as_bytes)
    }

    pub fn equals(&self, other: &[u8]) -> bool {
        self.bytes().try_fold(other, <[u8]>::strip_prefix).is_some_and(<[u8]>::is_empty)
    }

    pub fn joined(self) -> String {
        self.0.into_iter().collect()
    }
}

impl From<String> for Pieces {
    fn from(text: String) -> Self {
        Self(vec![text])
    }
}

/// The first thing in every file. It is also how a file is known to be ours.
pub const HEADER: &str = "Synthesized by terrabind. Do not edit.";
