//! What crosses between stacks is never missing unawares, and stays as hidden as it was.

use serde_json::{Value, json};
use terrabind::builtin::resource::TerraformData;
use terrabind::encryption::{Encryption, KeyProvider, Method, Target};
use terrabind::prelude::*;
use terrabind::{Engine, Module, WarningKind};
use terrabind_e2e::{Format, Project};
use terrabind_engine::Folder;
use terrabind_tls::resource::{CertRequest, PrivateKey};

const SECRET: &str = "hunter2";

fn folder(project: &Project, name: &str) -> Folder {
    let folder = project.driver().in_folder(project.path().join("stacks").join(name));
    folder.init(&[]).unwrap();
    folder
}

/// What the engine printed, and the outputs.
fn apply(project: &Project, name: &str) -> (String, Value) {
    let folder = folder(project, name);
    let printed = folder.run("apply", &["-auto-approve", "-no-color"]).unwrap();
    (printed, serde_json::from_str(&folder.output().unwrap()).unwrap())
}

fn synth(project: &Project, format: Format, app: &App) {
    if format == Format::Json { app.synth(project.path()) } else { app.synth_hcl(project.path()) }.unwrap();
    project.check_format();
}

/// Each engine with one of the formats.
fn each_engine() -> impl Iterator<Item = (Project, Format)> {
    Project::on_each_engine().zip([Format::Json, Format::Hcl])
}

#[test]
fn an_error_in_a_reader_shows_no_secret() {
    let [mut first, mut middle, mut last] = ["first", "middle", "last"].map(Stack::new);
    let password = first.variable::<String>("password", |v| v.sensitive(true));
    let holder = TerraformData::new(&mut first, "holder", |d| d.triggers_replace(&password));
    let holders = TerraformData::for_each(&mut first, "holders", ["a"], |d, _| d.triggers_replace(&password));
    let object = first.local("object", map![("secret", password), ("plain", "1")]);
    let list = first.local("list", list![password]);
    let lists = first.local("lists", list![list![password]]);
    let any = first.local("any", value!({ "list": list, "object": object, "number": 1 }));
    let own = last.local("own", list![functions::sensitive("1")]);
    let passed_on = middle.local("passed_on", template!("<{password}>"));

    let number = |text: Token<String>| text.cast::<Number>();
    let whole = last.local("whole", &holder);
    let failures = [
        value!(number(password.clone())),
        value!(holder.triggers_replace().cast::<Number>()),
        value!(whole.triggers_replace().cast::<Number>()),
        value!(number(object.get("secret"))),
        value!(number(passed_on)),
        value!(list.map(number)),
        value!(object.map(|key, text| template!("{key}{}", number(text)))),
        value!(holders.values().map(|one| one.triggers_replace().cast::<Number>())),
        value!(lists.map(|list| list.map(number))),
        value!(functions::concat([own, list.clone()]).map(number)),
        value!(functions::flatten(&lists).map(|item| item.cast::<Number>())),
        value!(any.get("list").entries().to_list(|_, item| item.cast::<Number>())),
        value!(any.get("object").entries().to_list(|_, item| item.cast::<Number>())),
    ];
    failures.iter().zip(0..).for_each(|(failure, index)| _ = last.output(format!("failure{index}"), failure));
    let app = App::new([first, middle, last]);

    for (project, format) in each_engine() {
        let project = project.env("TF_VAR_password", SECRET);
        synth(&project, format, &app);
        let printed = ["first", "middle"].map(|name| apply(&project, name).0).concat();
        let error = folder(&project, "last").run("plan", &["-no-color"]).unwrap_err().to_string();
        assert_eq!(error.matches("Error: Invalid function argument").count(), failures.len(), "{error}");
        assert!(!printed.contains(SECRET) && !error.contains(SECRET), "{printed}{error}");
    }
}

#[test]
fn a_loop_over_values_with_secret_parts_gives_what_it_does_within_a_stack() {
    let [mut source, mut reader] = ["source", "reader"].map(Stack::new);
    let object = source.local("object", map![("secret", functions::sensitive("s")), ("plain", "p")]);
    let list = source.local("list", list![functions::sensitive("s"), "p"]);
    reader.output("entries", object.map(|key, text| template!("{key}={text}")));
    reader.output("filtered", list.filter(|text| text.ne("s")));
    reader.output("keyed", list.key_by(|text| text));
    reader.output("indexed", list.enumerate().to_list(|index, text| template!("{index}{text}")));
    let any = source.local("any", value!([object, list, functions::toset(&list), 1]));
    reader.output("keys", [0, 1, 2].map(|at| any.get(at).entries().to_list(|key, _| key)));
    let key = PrivateKey::new(&mut reader, "key", |k| k.algorithm("ED25519"));
    let request = CertRequest::new(&mut reader, "request", |r| {
        let only = list.filter(|text| text.eq("s"));
        r.private_key_pem(key.private_key_pem()).when_one(only, |r, name| r.subject(|s| s.common_name(name)))
    });
    reader.output("block", request.subject().get(0).common_name()).sensitive(true);
    let app = App::new([source, reader]);

    for (project, format) in each_engine() {
        synth(&project, format, &app);
        let [_, (_, outputs)] = ["source", "reader"].map(|name| apply(&project, name));
        assert_eq!(outputs["block"]["value"], "s");
        assert_eq!(outputs["keys"]["value"], json!([["plain", "secret"], [0, 1], ["p", "s"]]));
        assert_eq!(
            json!(["entries", "filtered", "keyed", "indexed"].map(|name| &outputs[name]["value"])),
            json!([{ "secret": "secret=s", "plain": "plain=p" }, ["p"], { "s": "s", "p": "p" }, ["0s", "1p"]])
        );
    }
}

#[test]
fn a_loop_beside_a_secret_keeps_its_type_and_hides_no_more() {
    let [mut source, mut reader] = ["source", "reader"].map(Stack::new);
    let secret = source.local("secret", functions::sensitive("s"));
    let users = source.local("users", functions::tolist(list![map![("name", "a"), ("password", secret)]]));

    let settings = map![("secret", secret), ("plain", "p")];
    let loud = settings.map(|_, text| functions::upper(text));
    TerraformData::for_each(&mut reader, "each", &loud, |d, _| d);
    reader.output("hidden", functions::issensitive(loud.get("plain")));
    reader.output("still_hidden", functions::issensitive(functions::nonsensitive(&settings).get("secret")));
    let logins = users.map(|user| value!([user.get("name"), functions::sensitive("own")]));
    reader.output("own", functions::issensitive(functions::nonsensitive(logins).get(0).get(1)));
    reader.allow_warning(WarningKind::UncoveredSecret, "output.own");
    reader.output("names", users.map(|user| user.get("name")));
    let app = App::new([source, reader]);
    assert_eq!(app.warnings().unwrap(), []);

    for (project, format) in each_engine() {
        synth(&project, format, &app);
        let [_, (_, outputs)] = ["source", "reader"].map(|name| apply(&project, name));
        assert_eq!(
            json!(["hidden", "still_hidden", "own"].map(|name| &outputs[name]["value"])),
            json!([false, true, true])
        );
        // To the engine a tuple in place of a list is a change.
        assert_eq!(outputs["names"]["type"], json!(["list", "string"]));
    }
}

#[test]
fn a_modules_output_crosses_with_the_mark_that_the_engine_gives_it() {
    let mut module = Stack::new("module");
    let id = TerraformData::new(&mut module, "made", |d| d).id();
    module.output("plain", list!["a", "b"]);
    module.output("nothing", Null);
    module.output("declared", template!("{SECRET}{}", functions::substr(id, 0, 0))).sensitive(true);
    module.output("within", value!({ "secret": functions::sensitive(SECRET) })).sensitive(false);

    let [mut first, mut middle, mut last] = ["first", "middle", "last"].map(Stack::new);
    let call = Module::new(&mut first, "call", |m| m.source("acme/module/local"));
    first.override_element(&call, "source", "../../module");
    let passed_on = middle.local("passed_on", call.output("declared"));
    let secrets = [call.output("declared"), call.output("within"), value!(call), passed_on];
    TerraformData::new(&mut last, "holder", |d| d.triggers_replace(&secrets));
    TerraformData::for_each(&mut last, "each", call.output("plain").cast::<Vec<String>>(), |d, _| d);
    last.output("marks", secrets.each_ref().map(functions::issensitive));
    last.output("plain", [call.output("plain"), call.output("nothing")]);
    last.output("guarded", functions::try_(list![call.output("nothing").get("deeper"), value!("fallback")]));
    last.output("secret", &secrets[3]).sensitive(true);
    let app = App::new([first, middle, last]);

    for (project, format) in each_engine() {
        synth(project.write("module/main.tf.json", module.to_json().unwrap()), format, &app);
        let [(a, _), (b, _), (c, outputs)] = ["first", "middle", "last"].map(|name| apply(&project, name));
        assert!([&a, &b, &c].iter().all(|printed| !printed.contains(SECRET)), "{a}{b}{c}");
        assert_eq!(
            json!(["marks", "plain", "guarded", "secret"].map(|name| &outputs[name]["value"])),
            json!([[true, true, true, true], [["a", "b"], null], "fallback", SECRET])
        );
        assert!(!folder(&project, "first").plan(&[]).unwrap().has_changes);
    }
}

#[test]
fn try_does_not_swallow_an_export_that_is_not_applied() {
    let app = |id: &str| {
        let [mut source, mut reader] = ["source", "reader"].map(Stack::new);
        let zone = TerraformData::new(&mut source, id, |d| d.input("north")).output().cast::<String>();
        let secret = source.local(id, functions::sensitive("north"));
        let guarded = [zone, secret].map(|value| functions::try_(list![value, "south"]));
        TerraformData::new(&mut reader, "disk", |d| d.triggers_replace(guarded));
        App::new([source, reader])
    };
    for (project, format) in each_engine() {
        synth(&project, format, &app("old"));
        _ = ["source", "reader"].map(|name| apply(&project, name));
        synth(&project, format, &app("new"));
        let reader = folder(&project, "reader");
        let error = reader.run("plan", &["-no-color"]).unwrap_err().to_string();
        assert!(error.contains(r#"the stack "source" does not export yet"#), "{error}");

        apply(&project, "source");
        assert!(!reader.plan(&[]).unwrap().has_changes);
        synth(&project, format, &app("never"));
        reader.destroy(&[]).unwrap();
    }
}

#[test]
fn encrypted_stacks_read_each_other() {
    let encrypted = |name: &str, variable: &str| {
        let mut stack = Stack::new(name);
        let passphrase = stack.variable::<String>(variable, |v| v.sensitive(true));
        let salted = stack.local("salted", template!("{name}-{passphrase}"));
        let [method, older] =
            [("main", salted), ("older", Token::of("an older passphrase"))].map(|(name, passphrase)| {
                let settings = value!({ "passphrase": passphrase, "iterations": 200_000 });
                Method::aes_gcm(name, KeyProvider::named("pbkdf2", name, settings))
            });
        stack.encryption(Encryption::new().state(Target::new(&method).fallback(&older).enforced(true)));
        stack
    };
    let (mut first, mut second) = (encrypted("first", "shared"), encrypted("second", "own"));
    let (mut reader, mut clear) = (encrypted("reader", "shared"), Stack::new("clear"));
    let values = [first.local("value", 1), second.local("value", 2)];
    reader.output("values", &values);
    clear.output("values", &values[..1]);
    let app = App::new([first, second, reader, clear]);
    let [warning] = &app.warnings().unwrap()[..] else { panic!() };
    assert_eq!((warning.kind(), warning.stack()), (WarningKind::UnencryptedCopy, "clear"));

    for format in [Format::Json, Format::Hcl] {
        let project =
            Project::on(Engine::OpenTofu).env("TF_VAR_shared", "a".repeat(16)).env("TF_VAR_own", "b".repeat(16));
        synth(&project, format, &app);
        let [.., (_, reader), (_, clear)] = ["first", "second", "reader", "clear"].map(|name| apply(&project, name));
        assert_eq!([&reader["values"]["value"], &clear["values"]["value"]], [&json!([1, 2]), &json!([1])]);
        assert!(project.read("stacks/first/terraform.tfstate").contains("encrypted_data"));
    }
}

#[test]
fn a_function_runs_in_the_stack_that_uses_it_and_a_local_in_its_own() {
    let [mut source, mut reader] = ["source", "reader"].map(Stack::new);
    let folder = functions::basename(functions::abspath(source.local("path", ".")));
    reader.output("where", [source.local("folder", &folder), folder]);
    let app = App::new([source, reader]);
    for (project, format) in each_engine() {
        synth(&project, format, &app);
        let [_, (_, outputs)] = ["source", "reader"].map(|name| apply(&project, name));
        assert_eq!(outputs["where"]["value"], json!(["source", "reader"]));
    }
}
