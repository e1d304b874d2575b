//! Linked stacks, module calls and assets.

use serde_json::{Value, json};
use terrabind::Module;
use terrabind::backend::{Backend, Cloud, Gcs, Http, Kubernetes, Other, Pg, S3};
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind_e2e::{Format, Project};
use terrabind_engine::Folder;
use terrabind_random::RandomProvider;
use terrabind_random::resource::{Password, Pet};

/// The engine in the folder of one of an app's stacks.
fn stack_folder(project: &Project, name: &str) -> Folder {
    project.driver().in_folder(project.path().join("stacks").join(name))
}

fn apply(project: &Project, name: &str) -> Value {
    let folder = stack_folder(project, name);
    folder.init(&[]).unwrap();
    folder.apply(&[]).unwrap();
    serde_json::from_str(&folder.output().unwrap()).unwrap()
}

#[test]
fn values_of_every_kind_cross_two_stacks() {
    let [mut first, mut middle, mut last] = ["first", "middle", "last"].map(Stack::new);
    let pet = Pet::new(&mut first, "pet", |p| p.length(1).keepers([("a", "b")]));
    let password = Password::new(&mut first, "password", |p| p.length(12));
    let zones = first.variable::<std::collections::BTreeSet<String>>("zones", |v| v.default(["b", "a"]));
    let nobody = Pet::count(&mut first, "nobody", 0, |p, _| p);

    let passed_on = middle.local("passed_on", template!("<{}>", password.result()));

    let whole = last.local("whole", &pet);
    last.output("length", whole.length());
    last.output("is_null", pet.prefix().is_null());
    last.output("zone", zones.get(0));
    last.output("kept", pet.keepers().map(|key, value| template!("{key}={value}{}", pet.separator())));
    last.output("guarded", functions::try_(list![nobody.get(0).id(), "nobody"]));
    last.output("secret", functions::length(&passed_on));
    last.output("is_marked", functions::issensitive(&passed_on));
    TerraformData::for_each(&mut last, "per_zone", &zones, |d, zone| d.input(zone.key()).depends_on(&pet));
    let app = App::new([last, middle, first]);

    for (project, format) in Project::on_each_engine_and_format() {
        if format == Format::Json { app.synth(project.path()) } else { app.synth_hcl(project.path()) }.unwrap();
        project.check_format();
        let [.., outputs] = ["first", "middle", "last"].map(|name| apply(&project, name));
        let values =
            ["length", "is_null", "zone", "kept", "guarded", "secret", "is_marked"].map(|it| &outputs[it]["value"]);
        assert_eq!(json!(values), json!([1, true, "a", { "a": "a=b-" }, "nobody", 14, true]));
        assert_eq!((&outputs["secret"]["sensitive"], &outputs["length"]["sensitive"]), (&json!(true), &json!(false)));
    }
}

#[test]
fn the_engines_accept_the_remote_state_of_other_backends() {
    let backends: [Backend; 8] = [
        S3::new().bucket("state").key("net").region("eu-north-1").use_lockfile(true).into(),
        Gcs::new().bucket("state").prefix("net").into(),
        Http::new().address("http://127.0.0.1:1/state").into(),
        Pg::new().conn_str("postgres://127.0.0.1/state").into(),
        Kubernetes::new().secret_suffix("net").block("exec", [("api_version", "v1"), ("command", "login")]).into(),
        Cloud::new().organization("acme").workspace_name("net").into(),
        Other::new("oss").setting("bucket", "state").block("assume_role", [("role_arn", "acs:ram::1:role/r")]).into(),
        Other::new("cos")
            .setting("bucket", "state-1")
            .setting("region", "ap-guangzhou")
            .block("assume_role", value!({ "role_arn": "qcs::r", "session_name": "s", "session_duration": 60 }))
            .into(),
    ];
    for project in Project::on_each_engine() {
        let (mut reader, mut stacks) = (Stack::new("reader"), Vec::new());
        reader.target(project.engine());
        for (index, backend) in backends.iter().enumerate() {
            let mut producer = Stack::new(format!("producer{index}"));
            producer.backend(backend.clone());
            reader.output(format!("name{index}"), producer.local("name", "x"));
            stacks.push(producer);
        }
        let app = App::new(stacks.into_iter().chain([reader]));
        project.write("main.tf.json", app.to_json("reader").unwrap()).validate();
    }
}

#[test]
fn local_state_carries_over_from_a_lone_stack_to_an_app() {
    let shop = || {
        let mut stack = Stack::new("shop");
        let pet = Pet::new(&mut stack, "pet", |p| p);
        (stack, pet)
    };
    for project in Project::on_each_engine() {
        let before = project.synth(&shop().0).apply().state();
        let ((shop, pet), mut reader) = (shop(), Stack::new("reader"));
        let name = State::from_json(&shop, before).unwrap().get(&pet.id()).unwrap().unwrap();
        reader.output("name", pet.id());
        App::new([shop, reader]).synth(project.path()).unwrap();

        assert_eq!(project.plan().actions()["random_pet.pet"], "no-op");
        project.apply();
        assert_eq!(apply(&project, "reader")["name"]["value"], name);
    }
}

#[test]
fn a_synthesized_stack_is_a_module_for_rust_and_for_plain_hcl() {
    let mut module = Stack::new("named");
    let prefix = module.variable::<String>("prefix", |v| v);
    let pet = Pet::new(&mut module, "pet", |p| p.prefix(prefix).length(1));
    let asset = module.asset(file!().strip_prefix("e2e/").unwrap());
    module.output("prefix", pet.prefix());
    module.output("is_whole", functions::filesha256(asset.path()).eq(asset.hash()));

    // Tests run in their package's folder, which a local source starts from.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    module.synth(&folder).unwrap();
    let source =
        "../".repeat(std::env::current_dir().unwrap().iter().count() - 1) + &folder.path().to_string_lossy()[1..];

    let mut root = Stack::new("root");
    let other = RandomProvider::new(&mut root, |p| p.alias("other"));
    let single = Module::new(&mut root, "single", |m| m.source(&source).input("prefix", "${a}").pass_provider(&other));
    let each = Module::for_each(&mut root, "each", ["x", "y"], |m, each| {
        m.source(&source).input("prefix", each.key()).depends_on(&single)
    });
    let counted = Module::count(&mut root, "counted", 2, |m, index| m.source(&source).input("prefix", index));
    root.output("single", [single.output("prefix"), single.output("is_whole")]);
    root.output("each", each.values().map(|call| call.output("prefix")));
    root.output("counted", counted.get(1).output("prefix").cast::<Number>() + 1);

    for (project, format) in Project::on_each_engine_and_format() {
        let outputs = project.synth_as(format, &root).apply().outputs();
        assert_eq!(outputs, json!({ "single": ["${a}", true], "each": ["x", "y"], "counted": 2 }));
    }
    for project in Project::on_each_engine() {
        module.synth_hcl(project.path().join("named")).unwrap();
        let caller =
            "module \"a\" {\n  source = \"./named\"\n  prefix = \"p\"\n}\noutput \"a\" {\n  value = module.a\n}\n";
        assert_eq!(
            project.write("main.tf", caller).apply().outputs(),
            json!({ "a": { "prefix": "p", "is_whole": true } })
        );
    }
}

#[test]
fn a_lone_stack_stops_before_it_destroys_what_one_of_another_name_made() {
    let holding = |name: &str, id: &str| {
        let mut stack = Stack::new(name);
        TerraformData::new(&mut stack, id, |d| d.input(name));
        stack
    };
    for project in Project::on_each_engine() {
        project.synth(&holding("staging", "disk")).apply();
        project.synth(&holding("production", "disk")).plan();
        assert!(holding("production", "other").synth(project.path()).unwrap_err().to_string().contains("staging"));
        project.apply().synth(&holding("production", "other"));
    }
}

#[test]
fn a_short_source_hands_a_provider_to_a_module_under_opentofu() {
    let project = Project::on(terrabind::Engine::OpenTofu);
    project.write("named/main.tf", "resource \"random_pet\" \"pet\" {}\n");
    let mut stack = Stack::new("root");
    stack.target(project.engine());
    RandomProvider::new(&mut stack, |p| p);
    let call = Module::new(&mut stack, "call", |m| m.source("acme/named/random"));
    stack.override_element(&call, "source", "./named");
    let providers = |stack: &Stack| project.synth(stack).initialized().run("providers", &[]).unwrap();
    assert!(providers(&stack).contains("registry.terraform.io") && stack.warnings().unwrap().len() == 1);

    stack.override_path("terraform.required_providers.random.source", "hashicorp/random");
    assert!(!providers(&stack).contains("registry.terraform.io") && stack.warnings().unwrap().is_empty());
}
