//! Variables, locals and outputs.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;

use super::{BOTH, Cases, in_both_formats, plan_and_apply};

object! {
    struct Disk {
        size: Number = 10,
    }

    struct Machine {
        name: String,
        r#type: String = "${small}",
        zone: String = Null,
        disks: Vec<Disk> = value!([{}]),
        labels: BTreeMap<String, String> = [("a:b", "c")],
    }
}

#[test]
fn variables_convert_default_and_validate() {
    let mut cases = Cases::new();
    let machine = cases.given::<Machine>("machine", value!({ "name": "web" }));
    let filled = json!({
        "name": "web", "type": "${small}", "zone": null, "disks": [{ "size": 10 }], "labels": { "a:b": "c" },
    });
    cases.expect("optional_attributes_are_filled", &machine, filled);
    cases.expect("attributes_have_getters", machine.disks().get(0).size(), 10);
    let pair = cases.given::<(String, bool)>("pair", value!([1, "true"]));
    cases.expect("a_tuple_converts_its_items", pair, json!(["1", true]));
    let nested = cases.given::<BTreeMap<String, BTreeSet<u8>>>("nested", [("a", [2, 1, 2])]);
    cases.expect("collections_nest", nested.get("a").get(1), 2);
    let markers = cases.given::<String>("markers", "${a} $${b} %{c}\r\n");
    cases.expect("a_default_is_literal", markers, "${a} $${b} %{c}\r\n");

    let stack = &mut cases.stack;
    let supplied = stack.variable::<Vec<Number>>("supplied", |v| v.description("Costs ${price}.\nEach.\n"));
    let never_null = stack.variable::<String>("never_null", |v| v.default("fallback").nullable(false));
    stack.variable::<Number>("port", |v| {
        v.default(8080)
            .validation(|port| (port.gt(1023), template!("{port} is privileged.")))
            .validation(|port| (port.ne(supplied.get(0) + 2000), "It is taken."))
    });
    let doubled = stack.scope("derived", |stack| stack.local("doubled", supplied.map(|n| n * 2)));
    let edited = stack.local("edited", ["a"]);
    stack.set(&edited, machine.labels().keys().cast::<BTreeSet<String>>());
    let first = TerraformData::new(stack, "first", |d| d);
    stack.output("described", 1).description("Shows ${it}.").depends_on(&first);
    cases.expect("a_local_in_a_scope", doubled, json!([2, 4]));
    cases.expect("a_local_that_became_a_set", edited.get(0), "a:b");
    cases.expect("null_gives_the_default", never_null, "fallback");

    in_both_formats(BOTH, |project, format| {
        project.write("terraform.tfvars.json", json!({ "supplied": [1, "2"], "never_null": null }).to_string());
        plan_and_apply(&project, format, &cases.stack, |project| {
            cases.check(project);
            let module = &project.plan().json["configuration"]["root_module"];
            assert_eq!(module["variables"]["supplied"]["description"], "Costs ${price}.\nEach.\n");
            assert_eq!(module["outputs"]["described"]["description"], "Shows ${it}.");
            assert_eq!(module["outputs"]["described"]["depends_on"], json!(["terraform_data.first"]));
            for (port, message) in [("-var=port=1", "\n1 is privileged."), ("-var=port=2001", "\nIt is taken.")] {
                let refusal = project.folder().plan(&[port]).unwrap_err().to_string();
                assert!(refusal.contains(message), "{refusal}");
            }
        })
    });
}
