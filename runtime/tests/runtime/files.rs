//! Synthesis touches only the files that it wrote.

use std::fs;
use std::path::Path;

use tempfile::tempdir;
use terrabind::prelude::*;

const MANIFEST: &str = "terrabind-manifest.json";

fn stack(value: f64) -> Stack {
    let mut stack = Stack::new("files");
    stack.output("value", value);
    stack
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn one_format_replaces_the_other_and_nothing_else() -> terrabind::Result<()> {
    let root = tempdir()?;
    let folder = root.path().join("made/on demand");
    stack(1.0).synth(&folder)?;
    fs::write(folder.join("terraform.tfstate"), "state")?;
    stack(1.0).synth_hcl(&folder)?;
    assert_eq!(names(&folder), ["main.tf", MANIFEST, "terraform.tfstate"]);
    assert_eq!(fs::read_to_string(folder.join("main.tf"))?, stack(1.0).to_hcl()?);

    // As an editor on Windows saves it.
    fs::write(folder.join("main.tf"), format!("\u{feff}{}", stack(1.0).to_hcl()?.replace('\n', "\r\n")))?;
    stack(2.0).synth(&folder)?;
    assert_eq!(names(&folder), ["main.tf.json", MANIFEST, "terraform.tfstate"]);
    Ok(())
}

#[test]
fn a_file_of_the_users_is_neither_removed_nor_overwritten() -> terrabind::Result<()> {
    let folder = tempdir()?;
    fs::write(folder.path().join("main.tf"), "# mine")?;
    stack(1.0).synth(&folder)?;

    let error = stack(1.0).synth_hcl(&folder).unwrap_err();
    assert!(error.problems()[0].address().ends_with("main.tf") && error.to_string().contains("did not write"));
    assert_eq!(names(folder.path()), ["main.tf", "main.tf.json", MANIFEST]);
    assert_eq!(fs::read_to_string(folder.path().join("main.tf"))?, "# mine");
    Ok(())
}

#[test]
fn a_stack_with_problems_changes_nothing() -> terrabind::Result<()> {
    let folder = tempdir()?;
    stack(1.0).synth(&folder)?;
    stack(f64::NAN).synth(&folder).unwrap_err();
    stack(f64::NAN).synth_hcl(&folder).unwrap_err();
    assert_eq!(fs::read_to_string(folder.path().join("main.tf.json"))?, stack(1.0).to_json()?);
    Ok(())
}

#[test]
fn an_unchanged_file_is_not_rewritten() -> terrabind::Result<()> {
    let folder = tempdir()?;
    stack(1.0).synth(&folder)?;
    let file = folder.path().join("main.tf.json");
    fs::File::options().write(true).open(&file)?.set_modified(std::time::UNIX_EPOCH)?;
    stack(1.0).synth(&folder)?;
    assert_eq!(file.metadata()?.modified()?, std::time::UNIX_EPOCH);
    Ok(())
}

#[test]
fn a_folder_that_cannot_be_made_is_named() -> terrabind::Result<()> {
    let root = tempdir()?;
    fs::write(root.path().join("taken"), "")?;
    let error = stack(1.0).synth(root.path().join("taken")).unwrap_err();
    assert!(error.problems()[0].address().contains("taken"), "{error}");
    assert_eq!(error.problems()[0].location().file(), file!());
    Ok(())
}
