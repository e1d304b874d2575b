//! `moved_scope` writes one chain of moves for each resource and module.

use terrabind::builtin::data::TerraformRemoteState;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind::{Module, WarningKind};

use crate::{assert_problems, json_at};

fn moves(stack: &Stack) -> Vec<String> {
    let all = json_at(stack, "/moved");
    let text = |one: &serde_json::Value| format!("{} > {}", one["from"].as_str().unwrap(), one["to"].as_str().unwrap());
    all.as_array().into_iter().flatten().map(|one| text(one).replace("terraform_data.", "")).collect()
}

fn disk(stack: &mut Stack) -> TerraformData {
    TerraformData::new(stack, "disk", |d| d)
}

#[test]
fn all_that_has_state_moves() {
    let mut stack = Stack::new("shop");
    stack.moved_scope("a", "b");
    stack.scope("b", |stack| {
        stack.scope("inner", disk);
        TerraformData::count(stack, "many", 2, |d, _| d);
        Module::for_each(stack, "call", ["x"], |m, _| m.source("acme/a/b"));
        TerraformRemoteState::new(stack, "read", |d| d.backend("local"));
        stack.local("value", 1);
        let named = disk(stack);
        stack.rename(&named, "fixed");
    });
    stack.scope("bb", disk);
    TerraformData::new(&mut stack, "b_outside", |d| d);
    assert_eq!(moves(&stack), ["a_inner_disk > b_inner_disk", "a_many > b_many", "module.a_call > module.b_call"]);
    assert_eq!(stack.warnings().unwrap(), []);
}

#[test]
fn a_scope_can_be_made_dissolved_or_moved_into_another() {
    let moved = |declare: fn(&mut Stack)| {
        let mut stack = Stack::new("shop");
        stack.scope("a", |stack| stack.scope("b", disk));
        declare(&mut stack);
        moves(&stack)
    };
    assert_eq!(moved(|stack| stack.moved_scope("", "a")), ["b_disk > a_b_disk"]);
    assert_eq!(moved(|stack| stack.moved_scope("old", "")), ["old_a_b_disk > a_b_disk"]);
    assert_eq!(moved(|stack| stack.moved_scope("old", ["a", "b"])), ["old_disk > a_b_disk"]);
    assert_eq!(moved(|stack| stack.scope("a", |stack| stack.moved_scope("old", "b"))), ["a_old_disk > a_b_disk"]);
    assert_eq!(moved(|stack| (0..40).for_each(|n| stack.moved_scope(format!("s{n}"), ""))).len(), 40);
}

#[test]
fn renames_form_one_chain_in_any_order() {
    for renames in [[("a", "b"), ("b", "c"), ("b", "c")], [("b", "c"), ("c", "b"), ("a", "b")]] {
        let mut stack = Stack::new("shop");
        stack.scope("c", disk);
        renames.into_iter().for_each(|(from, to)| stack.moved_scope(from, to));
        assert_eq!(moves(&stack), ["a_disk > b_disk", "b_disk > c_disk"]);
        assert_eq!(stack.warnings().unwrap(), []);
    }
}

#[test]
fn the_programs_own_moves_join_the_chain() {
    let mut stack = Stack::new("shop");
    let [first, second] = ["x", "y"].map(|id| stack.scope("b", |stack| TerraformData::new(stack, id, |d| d)));
    stack.moved("null_resource.older", &first);
    stack.moved("terraform_data.a_y", &second);
    stack.moved_scope("a", "b");
    assert_eq!(moves(&stack), ["null_resource.older > a_x", "a_y > b_y", "a_x > b_x"]);
}

#[test]
fn earlier_names_are_made_as_the_stack_makes_them() {
    let [mut before, mut after] = ["before", "after"].map(Stack::with_cdktf_ids);
    let (old, new) = (before.scope("data", disk), after.scope("storage", disk));
    after.moved_scope("data", "storage");
    let expected = format!("{} > {}", before.render(old).unwrap(), after.render(new).unwrap());
    assert_eq!(moves(&after), [expected.replace("terraform_data.", "")]);
}

#[test]
fn a_move_that_cannot_be_meant_is_reported() {
    let mut stack = Stack::new("shop");
    stack.scope("b", disk);
    stack.moved_scope("b", "a");
    let warnings = stack.warnings().unwrap();
    assert_eq!((warnings[0].kind(), warnings[0].address()), (WarningKind::UnmatchedMove, "a"));

    stack.scope("a", disk);
    assert_problems(&stack, &[("terraform_data.a_disk", "from terraform_data.b_disk, which another", "moved_scope")]);
}
