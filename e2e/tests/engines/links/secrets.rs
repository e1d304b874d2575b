//! A secret is at least as hidden in a reader as in its source.

use serde_json::json;
use terrabind::Module;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind::provisioner::LocalExec;
use terrabind_tls::resource::{CertRequest, PrivateKey};

use super::{applied, each_engine, empty_plans, held_by, outputs, synthesized};

const SECRET: &str = "hunter2";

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

    let mut module = Stack::new("module");
    module.output("within", list![list![functions::sensitive(SECRET)]]).sensitive(false);
    let call = Module::new(&mut first, "call", |m| m.source("acme/module/local"));
    first.override_element(&call, "source", "../../module");
    let from_module = call.output("within").cast::<Vec<Vec<String>>>();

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
        value!(from_module.map(|list| list.map(number))),
        value!(call.output("within").get(0).entries().to_list(|_, item| item.cast::<Number>())),
        value!(number(functions::nonsensitive(&object).get("secret"))),
        value!(functions::nonsensitive(&from_module).map(|list| list.map(number))),
        value!(any.get("list").entries().to_list(|_, item| item.cast::<Number>())),
        value!(any.get("object").entries().to_list(|_, item| item.cast::<Number>())),
    ];
    failures.iter().zip(0..).for_each(|(failure, index)| _ = last.output(format!("failure{index}"), failure));
    let app = App::new([first, middle, last]);

    for (project, format) in each_engine() {
        let project = project.env("TF_VAR_password", SECRET);
        let error = synthesized(project.write("module/main.tf.json", module.to_json().unwrap()), format, &app)
            .apply(&["-no-color"])
            .unwrap_err()
            .to_string();
        assert_eq!(error.matches("Error: Invalid function argument").count(), failures.len(), "{error}");
        assert!(!error.contains(SECRET), "{error}");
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
        let outputs = outputs(&applied(&project, format, &app), "reader");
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
    reader.output("names", users.map(|user| user.get("name")));
    let app = App::new([source, reader]);
    assert_eq!(app.warnings().unwrap(), []);

    for (project, format) in each_engine() {
        let outputs = outputs(&applied(&project, format, &app), "reader");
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
    let loud = call.output("plain").entries().to_map(|_, name| (name.cast::<String>(), "x"));
    TerraformData::for_each(&mut last, "looped", &loud, |d, _| d);
    last.output("loud", loud);
    last.output("marks", secrets.each_ref().map(functions::issensitive));
    last.output("plain", [call.output("plain"), call.output("nothing")]);
    last.output("guarded", functions::try_(list![call.output("nothing").get("deeper"), value!("fallback")]));
    last.output("secret", &secrets[3]).sensitive(true);
    let app = App::new([first, middle, last]);

    for (project, format) in each_engine() {
        let deployment = applied(project.write("module/main.tf.json", module.to_json().unwrap()), format, &app);
        let outputs = outputs(&deployment, "last");
        assert_eq!(
            json!(["marks", "plain", "guarded", "secret"].map(|name| &outputs[name]["value"])),
            json!([[true, true, true, true], [["a", "b"], null], "fallback", SECRET])
        );
        empty_plans(&deployment);
    }
}

#[test]
fn nonsensitive_leaves_the_inner_marks_on_over_any_number_of_stacks() {
    let [mut first, mut middle, mut last] = ["first", "middle", "last"].map(Stack::new);
    let user = |name: &str| map![("name", name), ("code", functions::sensitive(SECRET))];
    let users = first.local("users", functions::tomap(map![("a", user("ann")), ("b", user("bob"))]));
    let passed_on = middle.local("passed_on", &users);
    for (stack, users) in [(&mut first, &users), (&mut last, &passed_on)] {
        let plain = stack.local("plain", functions::nonsensitive(users));
        TerraformData::for_each(stack, "user", &plain, |d, each| d.triggers_replace(each.value()));
        stack.output("name", plain.get("a").get("name"));
        stack.output("whole", &plain);
        let parts = [value!(plain), value!(plain.get("a")), value!(plain.get("a").get("code"))];
        stack.output("marks", parts.map(functions::issensitive));
    }
    let app = App::new([first, middle, last]);

    for (project, format) in each_engine() {
        let deployment = applied(&project, format, &app);
        let [within, across] = ["first", "last"].map(|name| outputs(&deployment, name));
        assert_eq!(across["marks"]["value"], json!([false, false, true]));
        assert_eq!([&across["name"]["sensitive"], &across["whole"]["sensitive"]], [false, true]);
        assert_eq!([&across["name"], &across["whole"]], [&within["name"], &within["whole"]]);
    }
}

#[test]
fn a_module_that_calls_nonsensitive_gets_the_inner_marks() {
    let [mut source, mut reader] = ["source", "reader"].map(Stack::new);
    let login = source.local("login", map![("name", "ann"), ("code", functions::sensitive(SECRET))]);
    let call = Module::new(&mut reader, "call", |m| m.source("acme/module/local").input("login", login));
    reader.override_element(&call, "source", "../../module");
    reader.output("marks", call.output("marks"));
    let app = App::new([source, reader]);

    let module = json!({
        "variable": { "login": {} },
        "output": { "marks": { "value": "${[for part in nonsensitive(var.login) : issensitive(part)]}" } },
    });
    for (project, format) in each_engine() {
        let deployment = applied(project.write("module/main.tf.json", module.to_string()), format, &app);
        assert_eq!(outputs(&deployment, "reader")["marks"]["value"], json!([true, false]));
    }
}

#[test]
fn a_reader_holds_only_the_secrets_that_it_uses() {
    let [mut source, mut reader, mut other] = ["source", "reader", "other"].map(Stack::new);
    let keys = PrivateKey::count(&mut source, "host", 2, |k, _| k.algorithm("ED25519"));
    let password = source.variable::<String>("password", |v| v.sensitive(true));
    other.output("private", keys.get(0).private_key_pem());
    TerraformData::new(&mut reader, "known_hosts", |d| {
        let command = LocalExec::new(r#"test "${#PASSWORD}" = 7"#).environment(map![("PASSWORD", password)]);
        d.input(keys.map(|key| key.public_key_openssh())).provisioner(|_| command)
    });
    let app = App::new([source, reader, other]);

    for (project, format) in each_engine() {
        let project = project.env("TF_VAR_password", SECRET);
        let deployment = applied(&project, format, &app);
        let held = held_by(&project, &deployment, &empty_plans(&deployment), "reader");
        assert!(held.contains("ssh-ed25519") && !held.contains("PRIVATE KEY"));
        assert!(["source", "reader"].iter().all(|name| !deployment.show(name).unwrap().contains(SECRET)));
    }
}
