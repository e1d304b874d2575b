//! The compiler's errors are part of the API. After a deliberate change, `TRYBUILD=overwrite` records them anew.

#[test]
fn mistakes_do_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/mistakes/*.rs");
}

#[test]
fn a_missing_argument_is_named_on_the_first_line() {
    for (errors, name) in [
        (include_str!("mistakes/missing_argument.stderr"), "`algorithm`"),
        (include_str!("mistakes/missing_nested_argument.stderr"), "`port`"),
    ] {
        let first_line = errors.lines().next().unwrap();
        assert!(first_line.contains("missing required") && first_line.contains(name), "{first_line}");
    }
}
