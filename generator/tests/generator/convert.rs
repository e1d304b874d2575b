//! `terrabind convert`. The engines' tests compile and run what it writes; these pin its words and its refusals.

use crate::support::{Outcome, Sandbox};

fn converting(files: &[(&str, &[u8])]) -> (Sandbox, Outcome) {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(name, content)| sandbox.write(&format!("in/{name}"), content));
    let before = sandbox.tree("in");
    let outcome = sandbox.run("convert in --out out");
    assert_eq!(sandbox.tree("in"), before);
    (sandbox, outcome)
}

#[track_caller]
fn program(hcl: &str) -> String {
    let (sandbox, outcome) = converting(&[("main.tf", hcl.as_bytes())]);
    outcome.succeeds();
    sandbox.read("out/src/main.rs")
}

/// Whatever rustfmt, if there is one, did to the lines.
#[track_caller]
fn assert_has(program: &str, code: &str) {
    let dense = |text: &str| text.split_whitespace().collect::<String>().replace(",)", ")").replace(",]", "]");
    assert!(dense(program).contains(&dense(code)), "{code} is not in:\n{program}");
}

#[test]
fn a_program_is_in_dependency_order_and_keeps_names_and_comments() {
    let hcl = r#"
# The result.
output "id" {
  value = terraform_data.marker[0].id
}

resource "terraform_data" "marker" {
  count = var.copies
  // What it holds.
  input = "${local.type}-${count.index}" /* Trailing. */
  # Left at the end.
}

locals {
  type   = "a # b"
  unused = 1
}

variable "copies" {
  type = number
}
# The last word.
"#;
    let expected = r#"use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;

fn main() -> terrabind::Result<()> {
    let mut stack = Stack::new("out");

    let copies = stack.variable::<Number>("copies", |v| v);

    let type_ = stack.local("type", "a # b");

    // Left at the end.
    let marker = TerraformData::count(&mut stack, "marker", &copies, |t, index| {
        t
            // What it holds.
            // Trailing.
            .input(template!("{type_}-{index}"))
    });

    stack.local("unused", 1);

    // The result.
    stack.output("id", marker.get(0).id());

    // The last word.
    stack.synth("terraform.out")
}
"#;
    assert_eq!(program(hcl), expected);
}

#[test]
fn expressions_become_typed() {
    let cases = [
        ("var.text + 1", "text.cast::<Number>() + 1"),
        ("7 / 2", "Token::<Number>::of(7) / 2"),
        ("0 < length(var.names)", "length(&names).gt(0)"),
        ("var.text != null", "text.is_not_null()"),
        ("var.text == 1", "value!(text).eq(1)"),
        ("upper(var.any.name)", r#"upper(any.attribute::<String>("name"))"#),
        ("lookup(var.any, \"port\", 80)", r#"any.attribute_or::<Number>("port", 80)"#),
        ("[for name in var.names : name if name != \"\"]", r#"names.filter(|name| name.ne(""))"#),
        ("{ for at, name in var.names : name => at }", "names.enumerate().to_map(|at, name| (name, at))"),
        ("[for rule in var.any : rule]", "any.entries().to_list(|_, rule| rule)"),
        ("concat(var.names, var.any)", "concat(list![names, any.cast::<Vec<String>>()])"),
        ("{ a = 1, (\"a\") = \"last\", b = true }", r#"value!({ "a": "last", "b": true })"#),
        ("\"{$${${var.text}}\"", r#"template!("{{${{{text}}}")"#),
    ];
    let variables =
        "variable \"text\" { type = string }\nvariable \"names\" { type = list(string) }\nvariable \"any\" {}\n";
    let outputs = cases.iter().enumerate().map(|(at, (hcl, _))| format!("output \"o{at}\" {{ value = {hcl} }}\n"));
    let program = program(&(variables.to_owned() + &outputs.collect::<String>()));
    for (at, (_, rust)) in cases.iter().enumerate() {
        assert_has(&program, &format!("stack.output(\"o{at}\", {rust});"));
    }
}

#[test]
fn rustfmt_is_spared_what_would_take_it_minutes() {
    let loops = (0..20).fold("1".to_owned(), |inner, level| format!("[for item_{level} in var.list : {inner}]"));
    let program = program(&format!("variable \"list\" {{}}\nlocals {{ deep = {loops} }}"));
    assert_has(&program, r#"#[rustfmt::skip] stack.local("deep","#);

    let branches: String = (0..40).map(|at| format!("var.n == {at} ? {at} : ")).collect();
    let program = self::program(&format!("variable \"n\" {{ type = number }}\nlocals {{ many = {branches} 0 }}"));
    assert_has(&program, r#"#[rustfmt::skip] stack.local("many","#);
}

#[test]
fn a_backend_without_a_type_is_chained_like_the_others() {
    let (sandbox, outcome) = converting(&[("main.tf", b"terraform {\n  backend \"oss\" { bucket = \"state\" }\n}")]);
    outcome.succeeds();
    assert_has(&sandbox.read("out/src/main.rs"), r#"backend::Other::new("oss").setting("bucket", "state")"#);
}

#[test]
fn what_has_no_typed_form_is_listed() {
    let (sandbox, outcome) =
        converting(&[("main.tf", b"locals {\n  a = [for x in [\"x\"] : newer(x)]\n  b = terraform.applying\n}")]);
    outcome
        .succeeds()
        .says("raw: in/main.tf:2: `newer(..)`")
        .says("raw: in/main.tf:3: `terraform.applying`")
        .says("2 left raw");
    assert_has(&sandbox.read("out/src/main.rs"), r#"|x| terrabind::raw_call::<Dynamic>("newer", list![x])"#);
}

#[test]
fn a_mistake_is_named_with_its_place_and_nothing_is_written() {
    let deep = format!("locals {{\n  a = {}1{}\n}}", "[".repeat(5000), "]".repeat(5000));
    let long = format!("locals {{ a = b{} }}", ".c".repeat(5000));
    let deep_json = format!("{{\"locals\": {{\"a\": {}1{}}}}}", "[".repeat(5000), "]".repeat(5000));
    for (name, text, message) in [
        ("main.tf", "locals {\n  a = \n}", "in/main.tf:2:7: invalid HCL: expected an expression"),
        ("main.tf", &deep, "in/main.tf:2:263: this nests deeper than 256 levels"),
        ("main.tf", &long, "in/main.tf:1:14: this chains more than 2000 operators or steps"),
        ("a.tf.json", &deep_json, "in/a.tf.json:1:272: this nests deeper"),
        ("a.tf.json", "{\n\"locals\": {\"a\": \"${\"}}", "in/a.tf.json:2:20: invalid HCL"),
        ("a.tf.json", "{\n\"output\": 1}", "in/a.tf.json:2:11: `output` is a block"),
        (
            "main.tf",
            "resource \"terraform_data\" \"a\" {\n  imput = 1\n}",
            ":2: `terraform_data` has no argument `imput`. Did you mean `input`?",
        ),
        (
            "main.tf",
            "resource \"terraform_data\" \"a\" {\n  output = 1\n}",
            ":2: `output` of `terraform_data` is computed",
        ),
        ("main.tf", "resource \"terraform_data\" \"a\" {\n  input {}\n}", ":2: `input` is no block"),
        ("main.tf", "data \"terraform_remote_state\" \"a\" {}", ":1: `terraform_remote_state` needs `backend`"),
        ("main.tf", "data \"terraform_data\" \"a\" {}", ":1: the provider has no `data` of the type `terraform_data`"),
        (
            "main.tf",
            "locals {\n  a = local.b\n  b = local.a\n}",
            ":1: these refer to each other in a cycle: local.a -> local.b -> local.a",
        ),
        (
            "main.tf",
            "variable \"name\" {}\nlocals { a = var.nam }",
            ":2: `var.nam` is not declared here. Did you mean `var.name`?",
        ),
        ("main.tf", "locals { a = each.key }", ":1: `each.key` is not declared here"),
        ("main.tf", "variable \"a\" {}\nvariable \"a\" {}", ":2: `var.a` is already declared at in/main.tf:1"),
        ("main.tf", "variable \"a\" {\n  secret = true\n}", ":2: `secret` in `variable` is unknown"),
        (
            "main.tf",
            "terraform {\n  encryption {}\n}",
            ":2: `encryption` in `terraform` is unknown, or cannot be converted",
        ),
        ("main.tf", "resources {}", ":1: `resources` is no top-level block. Did you mean `resource`?"),
        ("main.tf", "module \"a\" {\n  source = \"./gone\"\n}", ":1: there is no folder ./gone"),
        ("main.tf", "variable \"a\" { default = upper(\"a\") }", ":1: a constant cannot call a function"),
        ("main.tf", "variable \"a\" { type = \"string\" }", "without quotes"),
        ("a.tf.json", r#"{"resource": {"terraform_data": {"a": {"input": 1, "input": 2}}}}"#, "`input` is already set"),
        ("README.md", "", "it has no .tf or .tf.json file"),
    ] {
        let (sandbox, outcome) = converting(&[(name, text.as_bytes())]);
        outcome.exits(1).says(message);
        assert!(!sandbox.path("out").exists(), "{message}");
    }
}

#[test]
fn the_output_folder_must_be_empty_and_elsewhere() {
    let sandbox = Sandbox::new();
    sandbox.write("in/main.tf", "");
    sandbox.write("out/mine", "kept");
    sandbox.run("convert in --out out").exits(1).says("out: it is not empty");
    sandbox.run("convert in --out in/rust").exits(1).says("it lies in the input folder");
    assert_eq!((sandbox.tree("in").len(), sandbox.tree("out").len()), (1, 1));
}

#[test]
fn files_as_people_save_them_give_the_same_program() {
    let clean = "# Grüße\nlocals {\n  text = <<-END\n    one\n    two\n  END\n}\n";
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [windows.as_bytes(), &utf16] {
        let (sandbox, outcome) = converting(&[("main.tf", saved)]);
        outcome.succeeds().says("CRLF");
        assert_eq!(sandbox.read("out/src/main.rs"), program(clean));
    }
    assert!(program(clean).contains("\"one\ntwo\n\""));
}

#[test]
fn named_files_come_along_and_the_rest_is_listed() {
    let (sandbox, outcome) = converting(&[
        ("main.tf", br#"locals { script = file("${path.module}/scripts/boot.sh") }"#),
        ("scripts/boot.sh", b"true"),
        ("prod.auto.tfvars", b""),
        ("notes.txt", b""),
        ("terraform.tfstate", b"{}"),
    ]);
    outcome.succeeds().says("no string names them: notes.txt").says("in/terraform.tfstate: state is never copied");
    assert_eq!(Vec::from_iter(sandbox.tree("out/files").into_keys()), ["prod.auto.tfvars", "scripts/boot.sh"]);
    assert_has(&sandbox.read("out/src/main.rs"), r#"stack.copy_files("files");"#);
}

#[test]
fn the_built_in_schema_is_the_one_that_the_runtime_was_generated_from() {
    assert_eq!(include_str!("../../src/input/provider/builtin.json"), include_str!("../../../schemas/terraform.json"));
}

#[test]
fn only_a_relative_state_path_is_said_to_move() {
    for (path, moves) in [("shop.tfstate", true), ("/srv/shop.tfstate", false)] {
        let hcl = format!("terraform {{\n  backend \"local\" {{\n    path = {path:?}\n  }}\n}}\n");
        let (sandbox, outcome) = converting(&[("main.tf", hcl.as_bytes())]);
        assert_eq!(outcome.message.contains("a relative path of the state"), moves, "{path}");
        assert_has(&sandbox.read("out/src/main.rs"), &format!("Local::new().path({path:?})"));
    }
}

#[test]
fn an_override_file_replaces_the_terraform_settings_that_it_has() {
    let (sandbox, outcome) = converting(&[
        ("main.tf", b"terraform {\n  required_version = \"< 1.0\"\n  backend \"local\" {}\n}"),
        ("a_override.tf", b"terraform {\n  required_version = \">= 1.5\"\n  cloud {}\n}"),
    ]);
    assert!(!outcome.succeeds().message.contains("path of the state"));
    let program = sandbox.read("out/src/main.rs");
    assert_has(&program, r#"stack.required_version(">= 1.5");"#);
    assert!(program.contains("Cloud::new()") && !program.contains("Local"), "{program}");
}

#[test]
fn constraints_on_a_provider_add_up_unless_they_override() {
    let required = |version| format!("terraform {{\n  required_providers {{\n    terraform = {version:?}\n  }}\n}}\n");
    let main = required(">= 1") + "provider \"terraform\" { version = \"< 3\" }";
    assert_has(&program(&main), r#"(">= 1, < 3");"#);
    let (sandbox, _) = converting(&[
        ("main.tf", required(">= 1").as_bytes()),
        ("override.tf", required("0.9").as_bytes()),
        ("a.tf", b"provider \"terraform\" {}"),
    ]);
    assert_has(&sandbox.read("out/src/main.rs"), r#"("0.9");"#);
}

#[test]
fn a_deprecation_keeps_its_message() {
    let hcl = r#"
variable "a" { deprecated = "Use b." }
output "o" {
  value      = var.a
  deprecated = "Gone soon."
}"#;
    let program = program(hcl);
    assert_has(&program, r#"v.untyped().deprecated("Use b.")"#);
    assert_has(&program, r#"stack.output("o", &a).deprecated("Gone soon.")"#);
}

#[test]
fn constants_are_worked_out_where_the_runtime_takes_only_literals() {
    let hcl = r#"
variable "timeouts" {
  type        = object({ short = optional(number, 60 * 5), long = list(number) })
  description = "In ${"seconds"}."
  sensitive   = 1 > 2
  default = {
    long = [
      # An hour.
      60 * 60,
    ]
  }
}
variable "zones" { default = true ? [for at in [1, 2] : "zone-${at}"] : [] }"#;
    let (sandbox, outcome) = converting(&[("main.tf", hcl.as_bytes())]);
    outcome.succeeds().says("main.tf:13: a conditional gave this default a type");
    let program = sandbox.read("out/src/main.rs");
    assert_has(
        &program,
        r#"v.description("In seconds.").default(value!({ "long": [// An hour.
        3600], })).sensitive(false)"#,
    );
    assert_has(&program, r#"["zone-1", "zone-2"]"#);
    assert_has(&sandbox.read("out/src/types.rs"), "short: Number = 300,");
}

#[cfg(unix)]
#[test]
fn the_engine_decides_whether_tofu_files_count() {
    use std::os::unix::fs::PermissionsExt;

    for (version, value, is_listed) in [("Terraform v1.15.5", 1, true), ("OpenTofu v1.11.5", 2, false)] {
        let sandbox = Sandbox::new();
        sandbox.write("in/main.tf", "locals { a = 1 }");
        sandbox.write("in/main.tofu", "locals { a = 2 }");
        sandbox.write("engine", format!("#!/bin/sh\necho {version}\n"));
        std::fs::set_permissions(sandbox.path("engine"), PermissionsExt::from_mode(0o755)).unwrap();
        let outcome = sandbox.run("convert in --out out --engine ./engine");
        assert_eq!(outcome.succeeds().message.contains("in/main.tofu: only OpenTofu reads this file"), is_listed);
        assert_has(&sandbox.read("out/src/main.rs"), &format!(r#"stack.local("a", {value})"#));
    }
}

#[test]
fn only_a_comment_may_hold_bytes_that_are_no_text() {
    let (sandbox, outcome) = converting(&[("main.tf", b"# Gr\xf6\xdfe\nlocals { a = 1 /* \xff */ }")]);
    outcome.succeeds();
    assert_has(&sandbox.read("out/src/main.rs"), r#"stack.local("a", 1)"#);

    let (_, outcome) = converting(&[("main.tf", b"# Gr\xf6\xdfe\nlocals { a = \"\xf6\" }")]);
    outcome.exits(1).says("in/main.tf:2:15: this is not valid UTF-8");
}

#[test]
fn an_override_of_a_variables_type_is_listed() {
    let retyping = b"variable a { type = object({ b = optional(number, 2) }) }";
    let (_, outcome) = converting(&[("main.tf", b"variable a { default = {} }"), ("override.tf", retyping)]);
    outcome.succeeds().says("in/override.tf:1: the engines still take `optional` defaults");
}
