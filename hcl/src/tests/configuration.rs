use std::fs;

use super::{gather, parse, shown};
use crate::files::{self, Dialect};
use crate::tree::{Body, Entry};

fn outline(body: &Body) -> String {
    let entry = |entry: &Entry| match entry {
        Entry::Attribute(attribute) => format!("{}={}", attribute.name, shown(&attribute.value)),
        Entry::Block(block) => format!("{}{{{}}}", block.keyword, outline(&block.body)),
    };
    Vec::from_iter(body.0.iter().map(entry)).join(" ")
}

fn items(files: &[(&str, &str)]) -> Vec<String> {
    let items = gather(files).unwrap().items.into_iter();
    items.map(|item| format!("{}: {}", item.address.unwrap_or_default(), outline(&item.block.body))).collect()
}

#[test]
fn both_syntaxes_give_one_tree() {
    let native = r#"
variable "a" {
  type      = list
  default   = "$${b}"
  sensitive = 1 < 2
}
resource t a {
  input      = var.a
  depends_on = ["t.b"]
  lifecycle { ignore_changes = all }
}
resource "t" "b" {}"#;
    let json = r#"[
{"//": "note", "variable": {"a": {"type": "list", "default": "${b}", "sensitive": "true"}}},
{"resource": [{"t": {
  "a": [[{"input": "${var.a}"}, {"depends_on": ["t.b"], "lifecycle": {"ignore_changes": "all"}}]],
  "b": [null], "c": null}}]}]"#;
    let expected = [
        r#"var.a: type=list default="${b}" sensitive=true"#,
        "t.a: input=var.a depends_on=[t.b] lifecycle{ignore_changes=all}",
        "t.b: ",
    ];
    assert_eq!(items(&[("a.tf", native)]), expected);
    assert_eq!(items(&[("a.json", json)]), expected);
}

#[test]
fn an_override_merges_a_lifecycle_as_the_engines_do() {
    for (original, changes, expected) in [
        ("ignore_changes = [a]", "ignore_changes = []", "ignore_changes=[a]"),
        ("ignore_changes = [a]", "ignore_changes = [b]", "ignore_changes=[b]"),
        ("ignore_changes = all", "ignore_changes = [b]", "ignore_changes=all"),
        ("replace_triggered_by = [t.b]", "replace_triggered_by = [t.c]", "replace_triggered_by=[t.b]"),
        ("prevent_destroy = true", "create_before_destroy = true", "prevent_destroy=true create_before_destroy=true"),
    ] {
        let [original, changes] = [original, changes].map(|it| format!("resource t a {{\nlifecycle {{ {it} }}\n}}"));
        assert_eq!(items(&[("a.tf", &original), ("override.tf", &changes)]), [format!("t.a: lifecycle{{{expected}}}")]);
    }
}

#[test]
fn an_override_replaces_what_it_names_unless_that_is_empty() {
    let original = "module m {\nproviders = { p = p.a }\ndepends_on = [t.a]\nsize = 1\n}\n\
        output o {\ndescription = \"Kept.\"\nvalue = 1\n}\nresource t a {\nrule {}\ndynamic rule {}\nother {}\n}";
    let changes = "module m {\nproviders = {}\ndepends_on = []\nsize = []\n}\n\
        output o {\ndescription = \"\"\nvalue = \"\"\n}\nresource t a {\nrule { port = 1 }\n}";
    let expected = [
        r#"module.m: providers={"p":p.a} depends_on=[t.a] size=[]"#,
        r#"output.o: description="Kept." value="""#,
        "t.a: other{} rule{port=1}",
    ];
    assert_eq!(items(&[("a.tf", original), ("override.tf", changes)]), expected);
}

#[test]
fn what_cannot_be_overridden_is_refused() {
    for changes in ["resource t a { depends_on = [t.b] }", "variable a {\nvalidation {}\n}", "removed { from = t.c }"] {
        let problem = gather(&[("a.tf", "resource t a {}\nvariable a {}"), ("override.tf", changes)]).err().unwrap();
        assert!(problem.starts_with("override.tf:") && problem.contains("cannot be overridden"), "{problem}");
    }
}

#[test]
fn an_override_replaces_the_whole_of_a_required_provider() {
    let requiring = |entry| format!("terraform {{\nrequired_providers {{ p = {{ {entry} }} }}\n}}\n");
    let original = requiring("source = \"acme/p\", configuration_aliases = [p.a]") + "provider p { version = \"< 3\" }";
    let kept = gather(&[("a.tf", &original)]).unwrap().requirements;
    assert_eq!(
        (kept.source("p"), &kept.iter().next().unwrap().aliases),
        ("acme/p".to_owned(), &vec!["p.a".to_owned()])
    );

    let changed =
        gather(&[("a.tf", &original), ("override.tf", &requiring("version = \"> 1\""))]).unwrap().requirements;
    assert_eq!((changed.source("p"), changed.version("p")), ("hashicorp/p".to_owned(), Some("> 1, < 3")));
}

#[test]
fn each_dialect_has_its_files() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a_override.tf", "b.tf", "b.tofu", "b.tofu.json", "c.tofu", ".d.tf", "e.tf~", "f.tfvars"] {
        fs::write(folder.path().join(name), "").unwrap();
    }
    fs::create_dir(folder.path().join("c.tf")).unwrap();
    for (dialect, expected) in [
        (Dialect::Terraform, "b.tf a_override.tf"),
        (Dialect::OpenTofu, "b.tofu b.tofu.json c.tofu a_override.tf"),
        (Dialect::Either, "b.tf b.tofu.json c.tofu a_override.tf"),
    ] {
        let files = files::in_folder(folder.path(), dialect).unwrap();
        let names = files.iter().map(|file| file.path.file_name().unwrap().to_str().unwrap());
        assert_eq!(Vec::from_iter(names).join(" "), expected);
    }
}

#[test]
fn a_comment_speaks_of_its_own_line_or_the_next_with_code() {
    let text = "# one\n\n/* two\n * three */\na = \"# no\" // four\nb = <<X\n# no ${1 /* five */}\nX\n# six";
    let comments = parse("a.tf", text).unwrap().comments;
    let found = comments.iter().map(|it| format!("{}{}", it.about.line, it.text.as_deref().unwrap_or("-")));
    assert_eq!(Vec::from_iter(found), ["5 one", "5-", "5two", "5 three", "5 four", "7five", "9 six"]);
}
