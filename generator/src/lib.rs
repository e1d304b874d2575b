//! Generates typed Rust crates from Terraform provider schemas.
