//! The `NAME` in `terrabind-NAME`.

/// `terrabind-NAME` would be one of terrabind's own crates.
const RESERVED: [&str; 3] = ["engine", "generator", "macros"];

pub fn package(name: &str) -> String {
    format!("terrabind-{}", name.to_lowercase())
}

/// How Rust names the crate. Two names clash if this is the same.
pub fn rust_path(name: &str) -> String {
    package(name).replace('-', "_")
}

pub fn is_reserved(name: &str) -> bool {
    RESERVED.iter().any(|reserved| reserved.eq_ignore_ascii_case(name))
}
