//! Bindings for local modules, which need no engine.

use std::process::Stdio;

use crate::support::Sandbox;

const VARIABLE: &str = "variable \"cidr\" {\n  type = string\n  description = <<-X\n    Größe\n  X\n}\n";

fn project_with(file: &str, contents: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("init . --runtime 0.2").succeeds();
    sandbox.write(&format!("modules/net/{file}"), contents);
    sandbox
}

#[test]
fn the_check_follows_a_local_modules_files() {
    let sandbox = project_with("main.tf", VARIABLE);
    sandbox.write("modules/net/.#main.tf", "an editor's litter");
    sandbox.write("modules/net/main.tofu", VARIABLE);
    sandbox.run("add modules/net").exits(1).says("write `./modules/net`");
    sandbox.run_in("modules", "add ./net/", Stdio::null()).succeeds().says("use terrabind_net::Net;");
    let entry = "[modules.net]\nsource = \"./modules/net\"\nout = \"generated/net\"\n";
    assert!(sandbox.read("terrabind.toml").ends_with(entry));
    sandbox.run("generate --check").succeeds();

    sandbox.write("modules/net/outputs.tofu", "output \"id\" { value = 1 }");
    sandbox.run("generate --check").exits(1).says("changed: generated/net/src/module.rs");
    assert!(!sandbox.run("add net").succeeds().message.contains("Nothing changes"));
    assert!(sandbox.read("generated/net/src/module.rs").contains("pub fn id(&self)"));
}

#[test]
fn files_as_people_save_them_give_the_same_crate() {
    let crlf = format!("\u{feff}{}", VARIABLE.replace('\n', "\r\n"));
    let utf16: Vec<_> = crlf.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let [clean, crlf, utf16] = [VARIABLE.as_bytes(), crlf.as_bytes(), &utf16].map(|contents| {
        let sandbox = project_with("main.tf", contents);
        sandbox.run("add ./modules/net").succeeds();
        sandbox.read("generated/net/src/module.rs")
    });
    assert!(clean.contains("/// Größe\n"));
    assert_eq!([&crlf, &utf16], [&clean; 2]);
}

#[test]
fn a_bad_module_is_refused_with_the_place() {
    let deep = |levels| format!("variable \"a\" {{ type = {}string{} }}", "list(".repeat(levels), ")".repeat(levels));
    for (file, contents, message) in [
        ("main.tf", "\nvariable \"a\" {\n  type = \n}", "main.tf:3:10: invalid HCL: expected an expression"),
        ("main.tf", "\n# a\nvariable \"a\" { type = list(strng) }", "main.tf:3:28: `strng` is not a type"),
        ("main.tf", "variable \"a\" { type = \"string\" }", "without quotes"),
        ("main.tf", "variable {}", "main.tf:1:1: a `variable` block takes one label"),
        ("main.tf", "output \"a\" {}\noutput \"a\" {}", "main.tf:2: `output.a` is already declared"),
        ("main.tf", &deep(33), "more than 32 collections"),
        ("main.tf", &deep(50_000), "deeper than 256 levels"),
        ("override.tf", "variable \"a\" {}", "there is no `var.a` to override"),
        ("main.tf.json", "{\"variable\": {\n", "main.tf.json:2:1: invalid JSON: EOF while parsing an object"),
        ("main.tf.json", "{\"variable\": {\"a\": {\n\"type\": \"${string}\"}}}", "main.tf.json:2:10: invalid HCL"),
        ("README.md", "", "there is no .tf or .tf.json file here"),
    ] {
        let sandbox = project_with(file, contents);
        let before = sandbox.tree("");
        sandbox.run("add ./modules/net").exits(1).says(message);
        assert!(sandbox.tree("") == before, "{message}");
    }
    project_with("main.tf", "").run("add ./modules/nte").exits(1).says("modules/nte");
}

#[test]
fn only_a_module_in_a_registry_has_a_version() {
    let sandbox = Sandbox::new();
    sandbox.write("net/main.tf", "");
    sandbox.write("terrabind.toml", "[modules.net]\nsource = './net'\nversion = '1.0.0'\nout = 'out'\n");
    sandbox.run("generate").exits(1).says("modules.net is in no registry, so it takes no `version`");
}

#[test]
fn no_variable_is_lost_after_an_empty_heredoc_or_beside_an_unknown_block() {
    let module = "variable \"first\" {\n  description = <<X\nX\n}\nlater {}\n\
        variable \"second\" {\n  description = <<X\nX marks it\nX\n  sensitive = !false\n}\n";
    let sandbox = project_with("main.tf", module);
    sandbox.run("add ./modules/net").succeeds();
    let bindings = sandbox.read("generated/net/src/module.rs");
    assert!(
        ["pub fn first(", "pub fn second(", "/// X marks it", ".sensitive()"].iter().all(|it| bindings.contains(it))
    );
}

#[test]
fn what_each_engine_declares_in_a_file_of_its_own_is_no_clash() {
    let sandbox = project_with("main.tf", VARIABLE.to_owned() + "locals { engine = 1 }");
    sandbox.write("modules/net/main.tofu", VARIABLE);
    sandbox.write("modules/net/own.tofu", "locals { engine = 2 }");
    sandbox.run("add ./modules/net").succeeds();
}
