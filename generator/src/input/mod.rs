//! Each kind of source, lowered to the model.

pub mod documents;
pub mod facts;
pub mod module;
pub mod pages;
pub mod provider;
pub mod typing;
