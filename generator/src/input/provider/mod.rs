//! A provider's schema as an input: JSON → types that mirror it → the model.

pub mod lower;
pub mod parse;
