//! What a conversion reports.

use terrabind_hcl::Note;

/// The outcome of a [`Conversion`](crate::Conversion).
#[derive(Debug)]
#[non_exhaustive]
pub struct Converted {
    /// How many values the configuration gives to arguments, at any depth of blocks.
    pub expressions: usize,
    /// The expressions that have no typed form, and are passed on as HCL.
    pub raw: Vec<Note>,
    /// Whatever else differs from the original, or is left for the user to do.
    pub notes: Vec<Note>,
}
