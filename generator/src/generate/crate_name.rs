//! The `NAME` in `terrabind-NAME`.

use crate::generate::parts::Part;
use crate::support::error::Error;

/// The names for which `terrabind-NAME` would be one of terrabind's own crates.
const RESERVED: [&str; 5] = ["engine", "generator", "macros", "service-settings", "untyped"];

pub fn check(name: &str) -> Result<(), Error> {
    let is_valid = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let path = rust_path(name);
    if !is_valid {
        Err(Error::setting("crate name", name, "use letters, digits, `-` and `_`"))
    } else if Part::all().any(|part| path.ends_with(&format!("_{}", part.dependency()))) {
        Err(Error::setting("crate name", name, "the parts of a large crate are named so; choose another"))
    } else {
        Ok(())
    }
}

pub fn package(name: &str) -> String {
    format!("terrabind-{}", name.to_lowercase())
}

/// Returns the crate's name in Rust code. Two names clash if they give the same result.
pub fn rust_path(name: &str) -> String {
    package(name).replace('-', "_")
}

pub fn is_reserved(name: &str) -> bool {
    RESERVED.iter().any(|reserved| reserved.eq_ignore_ascii_case(name))
}
