use std::fs;
use std::path::Path;

use tempfile::tempdir;
use terrabind::backend::Local;
use terrabind::prelude::*;

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn copying(name: &str, files: impl AsRef<Path>) -> Stack {
    let mut stack = Stack::new(name);
    stack.copy_files(files);
    stack
}

#[test]
fn files_reach_their_own_stacks_folder_and_follow_changes() {
    let (files, out) = (tempdir().unwrap(), tempdir().unwrap());
    let (app, copy) = (App::new([copying("shop", &files), Stack::new("net")]), out.path().join("stacks/shop/bin/boot"));
    let modified = ["old", "new", "new"].map(|text| {
        write(&files.path().join("bin/boot"), text);
        app.synth(&out).unwrap();
        assert_eq!(fs::read_to_string(&copy).unwrap(), text);
        copy.metadata().unwrap().modified().unwrap()
    });
    assert_eq!(modified[1], modified[2]);
    assert!(!out.path().join("stacks/net/bin").exists());
}

#[test]
fn no_copy_takes_the_place_of_state_or_output() {
    let names = [
        "terraform.tfstate",
        "Terraform.tfstate.backup",
        "terraform.tfstate.d/dev/terraform.tfstate",
        "kept/state.json",
        ".terraform/environment",
        ".terraform.lock.hcl",
        "main.tf.json",
        "main.tf",
        "main.tofu.json",
        "terrabind-manifest.json",
        "terrabind-assets/a",
    ];
    for name in names {
        let (files, out) = (tempdir().unwrap(), tempdir().unwrap());
        [name, "fine"].iter().for_each(|name| write(&files.path().join(name), "text"));
        let mut stack = copying("shop", &files);
        stack.backend(Local::new().path("./kept/state.json"));
        let error = stack.synth(&out).unwrap_err();
        assert!(files.path().join(name).starts_with(error.problems()[0].address()), "{error}");
        assert!(error.problems()[0].message().contains("take the place of state"), "{error}");
        assert_eq!(fs::read_dir(&out).unwrap().count(), 0, "{name}");
    }
}

#[test]
fn with_any_problem_nothing_is_copied() {
    let (files, out) = (tempdir().unwrap(), tempdir().unwrap());
    write(&files.path().join("a"), "text");
    let mut stack = copying("shop", &files);
    let error = stack.synth(files.path().join("out")).unwrap_err();
    assert_eq!(error.problems()[0].message(), "a copied folder cannot hold the output folder");

    stack.copy_files("no/such/folder");
    assert_eq!(stack.synth(&out).unwrap_err().problems()[0].address(), "no/such/folder");
    stack.output("not a name", 1);
    assert_eq!(stack.synth(&out).unwrap_err().problems()[0].address(), "output.not a name");
    assert_eq!(fs::read_dir(&out).unwrap().count(), 0);
}

#[test]
fn two_folders_cannot_make_one_name_a_file_and_a_folder() {
    let [first, second, out] = [(); 3].map(|()| tempdir().unwrap());
    write(&first.path().join("x"), "text");
    write(&second.path().join("x/y"), "text");
    let mut stack = copying("shop", &first);
    stack.copy_files(&second);
    assert!(stack.synth(&out).unwrap_err().problems()[0].message().contains("rename one"));
    assert_eq!(fs::read_dir(&out).unwrap().count(), 0);
}
