//! Large maps and stacks take other ways than small ones, and must come out the same.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind::testing::assert_element;
use terrabind::{Engine, WarningKind};
use terrabind_kubernetes::resource::{ConfigMapV1, IngressV1};

use crate::json_at;

/// Each of 100 keys comes three times, with another value.
fn assignments() -> impl Iterator<Item = (String, String)> {
    (0..300).map(|index| (format!("k{}", index * 7 % 100), format!("v{index}")))
}

#[test]
fn the_last_value_of_each_key_wins_however_it_is_given() {
    let mut stack = Stack::new("large");
    let map = ConfigMapV1::new(&mut stack, "map", |c| {
        assignments().fold(c.metadata(|m| m), |c, entry| c.data(adding([entry])))
    });
    for (key, value) in assignments() {
        stack.set(&map.metadata().labels().get(&key), &value);
        stack.override_element(&map, &format!("metadata[0].annotations.{key}"), &value);
        stack.override_path(&format!("locals.{key}"), &value);
    }
    let before = stack.input(&map.metadata().labels()).unwrap();
    stack.set(&map.metadata().labels().get("k1"), "later");
    stack.reset(&map.metadata().labels().get("k2"));

    let mut expected = BTreeMap::from_iter(assignments());
    let body = json_at(&stack, "/resource/kubernetes_config_map_v1/map");
    for written in [&body["data"], &body["metadata"]["annotations"], &json_at(&stack, "/locals")] {
        assert_eq!(*written, json!(expected));
    }
    assert_eq!(before.get("k1").literal(), expected.insert("k1".into(), "later".into()));
    expected.remove("k2");
    assert_eq!(body["metadata"]["labels"], json!(expected));
    assert_eq!(stack.to_hcl().unwrap().matches(" k99 ").count(), 4);
}

#[test]
fn only_the_secret_key_of_a_large_map_is_sensitive() {
    let mut stack = Stack::new("large");
    let secret = stack.variable::<String>("secret", |v| v.sensitive(true));
    let plain = stack.variable::<String>("plain", |v| v);
    let entries = (0..100).map(|at| (format!("k{at}"), if at == 70 { secret.clone() } else { plain.clone() }));
    let all = stack.local("all", BTreeMap::from_iter(entries));
    stack.output("secret", all.get("k70"));
    stack.output("plain", all.get("k7"));
    stack.output("any", all.get(&plain));
    let marks = ["secret", "plain", "any"].map(|name| json_at(&stack, &format!("/output/{name}/sensitive")));
    assert_eq!(marks, [json!(true), Value::Null, json!(true)]);
}

#[test]
fn what_is_asked_after_an_edit_shows_the_edit() {
    let mut stack = Stack::new("edited");
    let one = TerraformData::new(&mut stack, "one", |d| d.input(1));
    let shows = |stack: &Stack, address: &str, input: u8| {
        assert_element(stack, address, value!({ "input": input }));
        assert_eq!(stack.render(&one).unwrap(), address);
        assert!(stack.element_to_hcl(&one).unwrap().contains(&format!("input = {input}")));
    };
    shows(&stack, "terraform_data.one", 1);
    stack.set(&one.input(), 2);
    shows(&stack, "terraform_data.one", 2);
    stack.rename(&one, "two");
    shows(&stack, "terraform_data.two", 2);
    stack.override_element(&one, "input", 3);
    shows(&stack, "terraform_data.two", 3);
    stack.override_path("resource.terraform_data.two.input", 4);
    shows(&stack, "terraform_data.two", 4);
    stack.add_validation(|_, _| Err("refused".into()));
    assert!(stack.render(&one).unwrap_err().to_string().contains("refused"));

    let mut stack = Stack::new("retargeted");
    TerraformData::new(&mut stack, "one", |d| d.enabled_if(true));
    stack.target(Engine::OpenTofu);
    assert_element(&stack, "terraform_data.one", value!({}));
    stack.target(Engine::Terraform);
    assert!(
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            assert_element(&stack, "terraform_data.one", value!({}));
        }))
        .is_err()
    );
}

/// Enough for several threads. Blocks that repeat, and so share a key in JSON, lie across the middle.
fn shared_out() -> Stack {
    let mut stack = Stack::new("large");
    for index in 0..1200 {
        let input = if index % 400 == 1 { value!({ "password": "k3j4h5g6f7" }) } else { value!(index) };
        let one =
            TerraformData::new(&mut stack, format!("e{index:04}"), |d| d.input(input).prevent_destroy(index == 1199));
        stack.moved(format!("terraform_data.old{index}"), &one);
        stack.moved(format!("terraform_data.older{index}"), format!("terraform_data.old{index}"));
    }
    stack
}

#[test]
fn a_stack_that_is_shared_among_threads_is_one_document_with_all_findings() {
    let mut stack = shared_out();
    let document = json_at(&stack, "");
    assert_eq!(document["resource"]["terraform_data"].as_object().unwrap().len(), 1200);
    assert_eq!(document["moved"].as_array().unwrap().len(), 2400);
    assert_eq!(document["moved"][2398], json!({ "from": "terraform_data.old1199", "to": "terraform_data.e1199" }));
    let hcl = stack.to_hcl().unwrap();
    assert_eq!((hcl.matches("\n}\n\n").count(), hcl.matches("Do not edit").count()), (3599, 1));

    let secrets = stack.warnings().unwrap().into_iter().filter(|it| it.kind() == WarningKind::LiteralSecret);
    let addresses = Vec::from_iter(secrets.map(|it| it.address().to_owned()));
    assert_eq!(addresses, ["0001", "0401", "0801"].map(|id| format!("terraform_data.e{id}.input.password")));

    let foreign = Stack::new("other").local("value", 1);
    TerraformData::new(&mut stack, "a", |d| d.input(&foreign));
    stack.output("z", &foreign);
    let error = stack.to_json().unwrap_err();
    assert_eq!(
        Vec::from_iter(error.problems().iter().map(|it| it.address())),
        ["terraform_data.a.input", "output.z.value"]
    );
}

#[test]
fn the_manifest_of_such_a_stack_has_the_lines_of_each_element() {
    let (mut stack, out) = (Stack::new("large"), tempfile::tempdir().unwrap());
    for index in 0..1500 {
        TerraformData::new(&mut stack, format!("e{index}"), |d| d.input(index).prevent_destroy(index == 999));
    }
    stack.synth(&out).unwrap();
    let read = |name| std::fs::read_to_string(out.path().join(name)).unwrap();
    let (text, manifest) =
        (read("main.tf.json"), serde_json::from_str::<Value>(&read("terrabind-manifest.json")).unwrap());
    let lines = Vec::from_iter(text.lines());
    let elements = manifest["stacks"][0]["elements"].as_array().unwrap();
    assert_eq!(elements.len(), 1500);
    for (index, element) in elements.iter().enumerate() {
        let [first, last] =
            [0, 1].map(|end| lines[usize::try_from(element["lines"][end].as_u64().unwrap()).unwrap() - 1]);
        assert_eq!((first, last.trim_end_matches(',')), (&*format!("      \"e{index}\": {{"), "      }"));
        let guard = &manifest["stacks"][0]["blocks"][format!("terraform_data.e{index}")]["guard"];
        assert_eq!(guard == "always", index == 999);
    }
}

#[test]
fn elements_from_one_line_keep_what_tells_them_apart() {
    let values = |stack: &mut Stack| -> Vec<Token<Dynamic>> {
        let [one, other] = ["one", "other"].map(|id| ConfigMapV1::new(stack, id, |c| c.metadata(|m| m)));
        let objects = [
            value!({ "a": [1] }),
            value!({ "a": [1] }),
            value!({ "a": ["1"] }),
            value!({ "b": ["1"] }),
            value!({ "b": ["1", true] }),
            value!({ "b": ["1", false] }),
            value!({ "b": { "1": false } }),
            value!({ "b": { "1": null } }),
            value!({ "b": one.metadata().name() }),
            value!({ "b": one.metadata().uid() }),
            value!({ "b": other.metadata().uid() }),
            value!({ "b": other.metadata().uid() }),
        ];
        objects.into()
    };
    let mut stack = Stack::new("loop");
    let mut elements = Vec::new();
    for (at, value) in values(&mut stack).into_iter().enumerate() {
        let expected = stack.render(&value).unwrap();
        // Only what has no other owner is shared.
        elements.push((TerraformData::new(&mut stack, format!("d{at}"), |d| d.input(value)), expected));
    }
    stack.set(&elements[0].0.input().attribute::<u8>("a"), 2);
    elements[0].1 = "{ a = 2 }".into();
    for (element, expected) in elements {
        assert_eq!(stack.render(stack.input(&element.input()).unwrap()).unwrap(), expected);
    }
}

#[test]
fn edits_of_single_items_reach_only_those_and_no_earlier_copy() {
    let mut stack = Stack::new("large");
    let [web, twin] = ["web", "twin"].map(|id| {
        IngressV1::new(&mut stack, id, |i| i.metadata(|m| m).spec(|s| s.rule_each(0..50, |r, _| r.host("old"))))
    });
    let lists = stack.local("lists", BTreeMap::from_iter((0..50).map(|at| (format!("k{at}"), vec![0, 0]))));
    let before = stack.input(&lists).unwrap();
    let (mut labels, mut hosts, mut numbers) =
        (BTreeMap::new(), vec![json!({ "host": "old" }); 50], json!(before.literal()));

    for (step, (key, value)) in assignments().enumerate() {
        stack.update(&web.metadata(), |m| m.labels(adding([(&key, &value)])));
        labels.insert(key, value.clone());
        // The map grows and shrinks across the size at which it gets a table.
        for gone in (0..step / 100).map(|more| format!("k{}", (step * 11 + more * 37) % 100)) {
            stack.reset(&web.metadata().labels().get(&gone));
            labels.remove(&gone);
        }
        stack.update(&web.spec(), |s| s.rule(|r| r.host("new")));
        hosts.push(json!({ "host": "new" }));
        stack.set(&web.spec().rule().get(step * 7 % 50 + step / 2).host(), &value);
        hosts[step * 7 % 50 + step / 2] = json!({ "host": value });
        stack.set(&lists.get(format!("k{}", step % 49)).get(step % 2), step);
        numbers[format!("k{}", step % 49)][step % 2] = json!(step);
        assert_eq!(stack.input(&web.metadata().labels()).and_then(|it| it.literal()), Some(labels.clone()));
    }
    assert_eq!(json_at(&stack, "/resource/kubernetes_ingress_v1/web/spec/rule"), json!(hosts));
    assert_eq!(json_at(&stack, "/locals/lists"), numbers);
    assert_eq!(json!(before.get("k1").literal()), json!([0, 0]));
    assert_eq!(stack.element_to_hcl(&twin).unwrap().matches(r#"host = "old""#).count(), 50);
}

#[test]
fn a_mistyped_override_is_noticed_after_many_that_are_meant() {
    let mut stack = Stack::new("large");
    stack.local("region", "north");
    (0..500).for_each(|at| stack.override_path(&format!("locals.made_{at}"), at));
    stack.override_path("locals.regoin", "south");
    assert!(stack.warnings().unwrap().iter().any(|it| it.message().contains("did you mean local.region?")));
}
