//! Cycles of references. `e2e/` has the engines judge which are real.

use std::fs;

use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind::{Finding, WarningKind};
use terrabind_kubernetes::resource::ConfigMapV1;

fn data(stack: &mut Stack, id: &str) -> TerraformData {
    TerraformData::new(stack, id, |d| d)
}

fn pair() -> (Stack, TerraformData) {
    let mut stack = Stack::new("cycle");
    let a = data(&mut stack, "a");
    let b = TerraformData::new(&mut stack, "b", |d| d.input(a.id()));
    stack.set(&a.input(), b.id());
    (stack, a)
}

#[track_caller]
fn only_warning(stack: &Stack) -> Finding {
    let [warning] = <[_; 1]>::try_from(stack.warnings().unwrap()).unwrap();
    assert_eq!(warning.kind(), WarningKind::Cycle);
    warning
}

#[test]
fn a_cycle_lists_each_line_and_stops_synthesis() {
    let mut stack = Stack::new("cycle");
    let first = data(&mut stack, "first");
    let name = stack.local("name", "none");
    let line = line!();
    let last = TerraformData::new(&mut stack, "last", |d| d.input(&name));
    stack.set(&name, first.id());
    stack.update(&first, |d| d.depends_on(&last));

    let warning = only_warning(&stack);
    let steps = warning.message().lines().skip(1).map(|step| step.trim().rsplit_once(':').unwrap().0);
    let expected = [
        ("terraform_data.first.depends_on needs terraform_data.last", 3),
        ("terraform_data.last.input needs local.name", 1),
        ("local.name needs terraform_data.first", 2),
    ];
    assert_eq!(Vec::from_iter(steps), expected.map(|(step, at)| format!("{step}, at {}:{}", file!(), line + at)));

    let folder = tempfile::tempdir().unwrap();
    assert!(stack.to_json().is_err() && stack.element_to_hcl(&first).is_err() && stack.render(&name).is_ok());
    assert!(stack.synth(&folder).is_err() && stack.synth_hcl(&folder).is_err());
    assert!(App::new([stack]).synth(&folder).unwrap_err().to_string().contains(warning.message()));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn an_override_can_break_a_cycle() {
    let (mut stack, a) = pair();
    stack.override_element(&a, "input", "plain");
    assert_eq!(stack.warnings().unwrap(), []);

    let (mut stack, folder) = (pair().0, tempfile::tempdir().unwrap());
    fs::write(folder.path().join("terrabind-backend_override.tf.json"), "{}").unwrap();
    assert!(stack.synth(&folder).is_err(), "terrabind's own override files replace no argument");
    fs::write(folder.path().join("a_override.tf"), "").unwrap();
    stack.synth(&folder).unwrap();
    stack.copy_files(&folder);
    assert!(only_warning(&stack).severity() == terrabind::Severity::Warning);
}

#[test]
fn a_reference_that_is_never_written_makes_no_cycle() {
    let mut stack = Stack::new("cycle");
    let web = crate::ingress(&mut stack, "web");
    let map = ConfigMapV1::new(&mut stack, "map", |c| c.metadata(|m| m.name(web.id())));
    let no_hosts: [&str; 0] = [];
    stack.update(&web.spec(), |s| s.when(map.id().eq("x"), |s| s.tls_each(no_hosts, |t, host| t.hosts([host]))));
    assert!(!stack.to_json().unwrap().contains("kubernetes_config_map_v1.map"));
    assert_eq!(stack.warnings().unwrap(), []);
}

#[test]
fn each_cycle_is_one_finding_however_long_or_dense() {
    let mut stack = Stack::new("cycle");
    let ring = Vec::from_iter((0..5000).map(|at| data(&mut stack, &format!("ring{at}"))));
    for (at, element) in ring.iter().enumerate() {
        stack.update(element, |d| d.depends_on(&ring[(at + 1) % ring.len()]).input(ring[0].id().eq(ring[1].id())));
    }
    stack.reset(&ring[0].input());
    stack.reset(&ring[1].input());
    let mesh = Vec::from_iter((0..30).map(|at| data(&mut stack, &format!("mesh{at}"))));
    stack.update(&mesh[0], |d| d.depends_on(&mesh));
    mesh[1..].iter().for_each(|element| stack.update(element, |d| d.input(mesh[0].id())));
    let found = stack.warnings().unwrap();
    assert_eq!(Vec::from_iter(found.iter().map(Finding::address)), ["terraform_data.ring0", "terraform_data.mesh0"]);
}
