//! Text, and where each of its lines is.

use std::sync::Arc;

use crate::support::note::Place;

pub struct Source<'a> {
    pub text: &'a str,
    file: Arc<str>,
    first_line: usize,
    line_breaks: Vec<usize>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, file: &Arc<str>) -> Self {
        let line_breaks = text.match_indices('\n').map(|(offset, _)| offset).collect();
        Self { text, file: file.clone(), first_line: 1, line_breaks }
    }

    /// The content of a string, all of which counts as being where the string is.
    pub fn within(text: &'a str, place: &Place) -> Self {
        Self { text, file: place.file.clone(), first_line: place.line, line_breaks: Vec::new() }
    }

    pub fn place(&self, offset: usize) -> Place {
        let line = self.first_line + self.line_breaks.partition_point(|&line_break| line_break < offset);
        Place { file: self.file.clone(), line }
    }
}
