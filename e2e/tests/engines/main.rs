//! The tests that need real programs, as one binary with a module per subject. Run them with `cargo xtask e2e`.

mod driver;
