//! What one file adds to a module's interface, in either syntax.

use super::interface::Declaration;

#[derive(Default)]
pub struct Contents {
    pub blocks: Vec<Block>,
    pub provider_aliases: Vec<String>,
}

pub struct Block {
    /// `variable` or `output`.
    pub keyword: &'static str,
    pub name: String,
    pub line: Option<usize>,
    pub declaration: Declaration,
}

pub const KEYWORDS: [&str; 2] = ["variable", "output"];
