//! Where the tests find what is outside this package.

use std::env;
use std::path::{Path, PathBuf};

/// A path in this repository.
pub fn repository(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(relative)
}

/// A path among the pinned tools, such as `bin/terraform`.
#[track_caller]
pub fn tool(relative: &str) -> PathBuf {
    under("TERRABIND_TOOLS", relative, "run these tests with `cargo xtask e2e`")
}

/// A path among the reference stacks and third-party schemas. Only tests in a module named `shared` may ask for one.
#[track_caller]
pub fn shared(relative: &str) -> PathBuf {
    under("TERRABIND_SHARED", relative, "run this test with `cargo xtask e2e --shared DIR`")
}

#[track_caller]
fn under(variable: &str, relative: &str, remedy: &str) -> PathBuf {
    let Some(folder) = env::var_os(variable) else { panic!("{variable} is not set: {remedy}") };
    let path = Path::new(&folder).join(relative);
    assert!(path.exists(), "{} is missing (the folder comes from {variable})", path.display());
    path
}
