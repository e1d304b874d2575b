//! Terraform's own language.

pub mod tf_file;
