use std::path::Path;

use terrabind::Module;
use terrabind::builtin::resource::TerraformData;
use terrabind::functions::{jsonencode, lower};
use terrabind::prelude::*;
use terrabind_preview::{Content, Instance, InstanceKey, Policies, Preview, Seen, require};
use terrabind_random::resource::Pet;
use terrabind_tls::TlsProvider;
use terrabind_tls::resource::PrivateKey;

use crate::module;

/// It overlooks an unknown value, as a careless policy would.
fn long_names() -> Policies {
    Policies::new().each::<Pet>("long", |pet| match pet.get(|p| p.length())? {
        Seen::Known(length) => require(length.as_u64() > Some(2), "too short"),
        _ => Ok(()),
    })
}

fn findings(policies: Policies, stack: &Stack) -> Vec<String> {
    let error = policies.enforce(stack).err();
    error
        .iter()
        .flat_map(|it| it.problems())
        .map(|it| format!("{}: {}", it.address(), it.message().lines().next().unwrap()))
        .collect()
}

#[test]
fn a_policy_sees_every_instance_and_passes_none_that_is_unknown() {
    let (_folder, source) = module(&[("main.tf", "resource \"random_pet\" \"inner\" { length = 1 }")]);
    let mut stack = Stack::new("s");
    let size = stack.variable::<Number>("size", |v| v);
    Pet::count(&mut stack, "counted", 2, |p, index| p.length(index + 2));
    Pet::new(&mut stack, "open", |p| p.length(&size));
    Pet::count(&mut stack, "some", &size, |p, _| p.length(1));
    stack.override_path("resource.random_pet.raw", value!({ "length": 1 }));
    Module::new(&mut stack, "local", |m| m.source(&source));
    Module::new(&mut stack, "remote", |m| m.source("git::file:///modules/pets"));

    let mut found = findings(long_names(), &stack);
    found.sort();
    let expected = [
        "module.local.random_pet.inner: policy `long`: too short",
        "module.remote: policy `unseen-module`: no policy can look into this module, since its source is not a local folder",
        "random_pet.counted[0]: policy `long`: too short",
        "random_pet.open: policy `long`: it cannot be judged, since random_pet.open.length is unknown. If it is left to the provider, set it. If it comes from a variable, give that a value. In a test, `assume` a value",
        "random_pet.raw: policy `long`: too short",
        "random_pet.some[*]: policy `long`: too short",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_waiver_names_an_element_and_must_be_needed() {
    let mut stack = Stack::new("s");
    let pets = Pet::count(&mut stack, "pet", 3, |p, index| p.length(index + 1));
    Pet::new(&mut stack, "pet_too", |p| p.length(3));
    assert_eq!(findings(long_names().waive("long", &pets, "Old names."), &stack), [""; 0]);
    assert_eq!(
        findings(long_names().waive("long", &pets.get(0), "Old."), &stack),
        ["random_pet.pet[1]: policy `long`: too short"]
    );

    let all = || long_names().waive("long", "random_pet.pet", "Old names.");
    assert!(findings(all().waive("long", "random_pet.pet_too", "Why?"), &stack)[0].contains("no longer needed"));
    assert!(findings(all().waive("lang", &pets, "Typo."), &stack)[0].contains("Did you mean `long`?"));
    assert!(findings(long_names().waive("long", &pets, " "), &stack)[0].contains("needs a reason"));
    assert_eq!(findings(long_names().waive("long", "random_pet", "All."), &stack).len(), 3);
}

#[test]
fn a_policy_can_judge_providers_and_what_is_set() {
    let mut stack = Stack::new("s");
    TlsProvider::new(&mut stack, |p| p.proxy(|p| p.from_env(true)));
    let first = Pet::new(&mut stack, "first", |p| p);
    Pet::new(&mut stack, "second", |p| p.separator(first.id()));
    let policies = Policies::new()
        .each_provider::<TlsProvider>("no-proxy", |tls| {
            require(tls.members().at("proxy").is_set().is(false), "has a proxy")
        })
        .each::<Pet>("separator", |pet| require(pet.is_set(|p| p.separator())?.is(true), "has none"));
    let expected = ["provider.tls: policy `no-proxy`: has a proxy", "random_pet.first: policy `separator`: has none"];
    assert_eq!(findings(policies, &stack), expected);

    let preview = Preview::of(&stack).run().unwrap();
    let pets = preview.instances::<Pet>();
    assert!(pets[1].content(|p| p.separator()).unwrap().is_attribute_of(&pets[0]));
}

/// Whether a policy passes the `input` that `make` gives, if it passes whatever `is_bad` does not object to.
fn passes(make: fn(Token<String>, &Pet) -> Token<Dynamic>, is_bad: fn(Content) -> bool) -> bool {
    let mut stack = Stack::new("s");
    let open = stack.variable::<String>("open", |v| v);
    let input = make(Token::of(open), &Pet::new(&mut stack, "pet", |p| p));
    TerraformData::new(&mut stack, "d", |d| d.input(input));
    let policy = move |data: &Instance<TerraformData>| require(!is_bad(data.members().at("input")), "bad");
    Policies::new().each("p", policy).enforce(&stack).is_ok()
}

#[test]
fn no_way_of_reading_lets_an_unknown_or_a_bad_value_pass() {
    let has_star = |text: Content| text.pieces().contains(&Seen::Known("*".to_owned()));
    assert!(!passes(|open, _| value!(template!("s3:{open}")), has_star));
    assert!(!passes(|_, pet| value!(pet.id()), has_star));

    let is_star = |text: Content| text.contains("*").unwrap().is(true);
    assert!(passes(|_, pet| value!(template!("{}/*", pet.id())), is_star));
    assert!(!passes(|open, _| value!(template!("{open}*")), is_star));
    assert!(!passes(|_, _| value!("22"), |port| port.contains(22).unwrap().is(true)));

    let is_on = |block: Content| block.at("on").get::<bool>().unwrap().is(true);
    assert!(passes(|_, _| value!([{ "on": false }]), is_on));
    assert!(!passes(|_, _| value!([{ "on": true }]), is_on));
    assert!(!passes(|_, _| value!([{ "on": false }, { "on": true }]), is_on));
    assert!(!passes(|_, pet| value!(jsonencode(value!({ "on": pet.prefix() }))), is_on));
    assert!(!passes(|_, _| value!("*"), |actions| actions.at(0).get::<String>().unwrap().is("*")));

    let is_missing = |key: Content| key.is_set().is(false);
    assert!(passes(|_, pet| value!(pet.id()), is_missing));
    assert!(passes(|open, _| value!(template!("alias/{open}")), is_missing));
    assert!(!passes(|_, _| value!(""), is_missing));
    assert!(!passes(|_, _| value!([]), is_missing));
    assert!(!passes(|open, _| value!(lower(open)), is_missing));
}

#[test]
fn an_unknown_key_does_not_pass() {
    let mut stack = Stack::new("s");
    let names = stack.variable::<Vec<String>>("names", |v| v);
    Pet::for_each(&mut stack, "pet", &names, |p, _| p);
    let policies = Policies::new().each::<Pet>("p", |pet| require(*pet.key() != InstanceKey::Key("a".into()), "no"));
    assert!(findings(policies, &stack)[0].contains("the key of random_pet.pet[*] is unknown"));
}

fn needs_proxy() -> Policies {
    Policies::new()
        .each_provider::<TlsProvider>("proxy", |tls| require(tls.members().at("proxy").is_set().is(true), "none"))
}

#[test]
fn a_provider_without_a_block_is_judged_too() {
    let mut stack = Stack::new("s");
    PrivateKey::count(&mut stack, "key", 2, |k, _| k.algorithm("RSA"));
    assert_eq!(findings(needs_proxy(), &stack), ["provider.tls: policy `proxy`: none"]);

    // A module may have a name of its own for the root module's provider.
    let text = "terraform {\n required_providers {\n keys = { source = \"hashicorp/tls\" }\n }\n}\n\
                resource \"tls_private_key\" \"k\" {\n provider = keys\n algorithm = \"RSA\"\n}";
    let (_folder, source) = module(&[("main.tf", text)]);
    Module::new(&mut stack, "m", |m| m.source(&source));
    TlsProvider::new(&mut stack, |p| p.proxy(|p| p.from_env(true)));
    let has_proxy = |key: &Instance<PrivateKey>| key.provider().unwrap().members().at("proxy").is_set().is(true);
    assert_eq!(findings(needs_proxy().each("key", move |key| require(has_proxy(key), "none")), &stack), [""; 0]);
}

#[test]
fn only_the_waiver_of_a_module_reaches_further_than_its_address() {
    let text = "resource \"random_pet\" \"inner\" { length = 1 }";
    let (_folder, source) = module(&[("main.tf", text)]);
    let mut stack = Stack::new("s");
    Module::count(&mut stack, "m", 1, |m, _| m.source(&source));
    for address in ["module.m", "module.m[0]", "module.m[0].random_pet.inner"] {
        assert_eq!(findings(long_names().waive("long", address, "Old."), &stack), [""; 0]);
    }
    assert_eq!(findings(long_names().waive("long", "module.m[0].random_pet", "All."), &stack).len(), 2);

    TlsProvider::new(&mut stack, |p| p);
    TlsProvider::new(&mut stack, |p| p.alias("other"));
    let found = findings(needs_proxy().waive("proxy", "provider.tls", "It is local."), &stack);
    assert_eq!(found, ["provider.tls.other: policy `proxy`: none"]);
}

#[test]
fn a_policy_reads_a_modules_inputs_with_their_defaults_and_its_outputs() {
    let text = "variable \"name\" { default = \"in\" }\noutput \"name\" { value = \"out\" }";
    let (_folder, source) = module(&[("main.tf", text)]);
    let mut stack = Stack::new("s");
    Module::new(&mut stack, "m", |m| m.source(&source));
    let preview = Preview::of(&stack).run().unwrap();
    let [call] = &preview.instances::<Module>()[..] else { panic!() };
    call.members().at("name").assert_equals("in");
    call.content(|m| m.output("name")).unwrap().assert_equals("out");
}

/// Runs the `test` again in a process of its own, as the command would run a program in `project`.
fn run_again(test: &str, project: &Path, arguments: &[[&str; 2]], variables: &[(&str, &str)]) {
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    again.arg(test).env("CARGO_MANIFEST_DIR", project).envs(variables.iter().copied());
    again.env("TERRABIND_VARIABLES", serde_json::json!(arguments).to_string());
    let printed = String::from_utf8(again.output().unwrap().stdout).unwrap();
    assert!(printed.contains("1 passed"), "{printed}");
}

#[test]
fn enforce_judges_the_values_that_a_run_would_give() {
    if std::env::var_os("TERRABIND_VARIABLES").is_none() {
        let (project, _) = module(&[
            ("prod.auto.tfvars", "from_file = 1\nfrom_var = 3\nfrom_var_file = 3"),
            ("terraform.tfvars", "from_file = 3"),
            ("named.json", r#"{ "from_var_file": 1, "from_var": 3 }"#),
        ]);
        let named = project.path().join("named.json");
        let arguments = [
            ["var", "from_var_file=3"],
            ["var-file", named.to_str().unwrap()],
            ["var", "from_var=1"],
            ["var", "by_default_too=1"],
        ];
        let variables = [("TF_VAR_from_environment", "1"), ("TF_VAR_from_file", "3"), ("TF_VAR_list", "[1]")];
        return run_again("enforce_judges_the_values", project.path(), &arguments, &variables);
    }
    let mut stack = Stack::new("s");
    for name in ["from_environment", "from_file", "from_var", "from_var_file", "by_default"] {
        let length = stack.variable::<Number>(name, |v| v.default(3));
        Pet::new(&mut stack, name, |p| p.length(length));
    }
    let list = stack.variable::<Vec<Number>>("list", |v| v.default([3]));
    Pet::new(&mut stack, "list", |p| p.length(list.get(0)));
    let expected = ["from_environment", "from_file", "from_var", "from_var_file", "list"]
        .map(|it| format!("random_pet.{it}: policy `long`: too short"));
    assert_eq!(findings(long_names(), &stack), expected);
    assert!(long_names().check(&Preview::of(&stack).run().unwrap()).is_ok());
}

#[cfg(unix)]
#[test]
fn a_variable_that_a_pipe_could_set_passes_no_policy() {
    if std::env::var_os("TERRABIND_VARIABLES").is_none() {
        let arguments = [["var", "before=3"], ["var-file", "/dev/stdin"], ["var", "after=3"]];
        return run_again("a_variable_that_a_pipe", module(&[]).0.path(), &arguments, &[]);
    }
    let mut stack = Stack::new("s");
    for name in ["before", "after"] {
        let length = stack.variable::<Number>(name, |v| v.default(3));
        Pet::new(&mut stack, name, |p| p.length(length));
    }
    let found = findings(long_names(), &stack);
    assert!(
        matches!(&found[..], [only] if only.starts_with("random_pet.before:") && only.contains("unknown")),
        "{found:?}"
    );
}

#[test]
fn a_violation_in_an_app_names_its_stack() {
    let stacks = ["dev", "prod"].map(|name| {
        let mut stack = Stack::new(name);
        Pet::new(&mut stack, "cat", |p| p.length(if name == "dev" { 3 } else { 1 }));
        stack
    });
    let error = long_names().enforce(&App::new(stacks)).unwrap_err().to_string();
    assert!(error.contains("stack \"prod\": random_pet.cat: policy `long`") && !error.contains("\"dev\""), "{error}");
}
