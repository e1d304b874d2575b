//! The guard holds inside modules, whose text the program never sees.

use std::process::Command;
use std::{env, fs};

use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind::{Module, Removal};
use terrabind_e2e::output_of;

use super::package::Package;
use super::{assert_applies_without_changes, assert_stopped};

const GUARDED: &str = "resource \"terraform_data\" \"disk\" {\n  lifecycle {\n    prevent_destroy = true\n  }\n}\n";
const EMPTIED: &str = "# The disk has been taken out.\n";
const DISK: &str = "module.store.terraform_data.disk";

fn calling(id: &str, source: &str) -> Stack {
    let mut stack = Stack::new("shop");
    Module::new(&mut stack, id, |m| m.source(source));
    stack
}

/// Writes a module, and returns its source. That is relative, since the engines treat an absolute path as a download.
fn local_module(package: &Package, name: &str, text: &str) -> String {
    package.project.write(&format!("modules/{name}/main.tf"), text);
    let up_to_root = vec![".."; env::current_dir().unwrap().components().count()].join("/");
    format!("{up_to_root}{}", package.path("modules").join(name).display())
}

/// Commits and tags a version of a module, and returns its source.
fn git_module(package: &Package, tag: &str, text: &str) -> String {
    let folder = package.outside("store");
    fs::create_dir_all(&folder).unwrap();
    fs::write(format!("{folder}/main.tf"), text).unwrap();
    for arguments in ["init", "add --all", "commit --message=Edit", &format!("tag {tag}")] {
        let mut git = Command::new("git");
        git.env_clear().envs(package.project.environment()).current_dir(&folder);
        output_of(git.args(["-c", "user.name=test", "-c", "user.email="]).args(arguments.split(' ')));
    }
    format!("git::file://{folder}?ref={tag}")
}

/// `version` publishes the module's text under a tag, and returns its source.
fn check_edits_of_a_module(package: &Package, version: impl Fn(&str, &str) -> String) {
    let source = version("v1", GUARDED);
    package.synth([calling("store", &source)]).apply(&[]).unwrap();
    let before = package.state("shop");
    assert_eq!(before.addresses(), [DISK]);
    package.delete_output();
    assert_stopped(package.synth([calling("archive", &source)]).apply(&[]), &[DISK]);
    assert_stopped(package.synth([Stack::new("shop")]).apply(&[]), &[DISK]);
    assert_stopped(package.synth([calling("store", &version("v2", EMPTIED))]).apply(&[]), &[DISK]);

    let mut moved = calling("archive", &version("v3", GUARDED));
    moved.moved("module.store", "module.archive");
    assert_applies_without_changes(&package.synth([moved]));
    assert_eq!(package.state("shop").ids(), before.ids());

    let mut removed = Stack::new("shop");
    removed.removed("module.archive", Removal::Destroy);
    package.synth([removed]).apply(&[]).unwrap();
    assert_eq!(package.state("shop").addresses(), [""; 0]);
}

#[test]
fn a_local_module_is_not_renamed_dropped_or_emptied_without_a_word() {
    for package in Package::on_each_engine() {
        check_edits_of_a_module(&package, |_, text| local_module(&package, "store", text));
    }
}

#[test]
fn a_module_from_git_is_not_renamed_dropped_or_emptied_without_a_word() {
    for package in Package::on_each_engine() {
        check_edits_of_a_module(&package, |tag, text| git_module(&package, tag, text));
    }
}

#[test]
fn a_move_into_a_module_is_stopped_unless_the_module_has_that_resource() {
    for package in Package::on_each_engine() {
        let mut stack = Stack::new("shop");
        TerraformData::new(&mut stack, "disk", |d| d.prevent_destroy(true));
        package.synth([stack]).apply(&[]).unwrap();
        let before = package.state("shop");
        let moved_into = |text: &str| {
            let mut stack = calling("store", &local_module(&package, "store", text));
            stack.moved("terraform_data.disk", DISK);
            package.synth([stack])
        };
        assert_stopped(moved_into(EMPTIED).apply(&[]), &[DISK]);

        assert_applies_without_changes(&moved_into(GUARDED));
        assert_eq!(package.state("shop").ids(), before.ids());
    }
}

/// Either the engine or terrabind may be the one that stops it.
#[test]
fn an_instance_of_a_module_is_not_dropped_without_a_word() {
    for package in Package::on_each_engine() {
        local_module(&package, "store", GUARDED);
        let with_count = |count: usize| {
            let call = format!("module \"store\" {{\n  source = \"../store\"\n  count = {count}\n}}\n");
            package.synth([calling("pool", &local_module(&package, "pool", &call))])
        };
        with_count(2).apply(&[]).unwrap();
        let before = package.state("shop");
        let error = with_count(1).apply(&[]).unwrap_err().to_string();
        assert!(error.contains("prevent_destroy") && error.contains("module.pool.module.store[1]"), "{error}");
        assert_eq!(package.state("shop"), before);
    }
}
