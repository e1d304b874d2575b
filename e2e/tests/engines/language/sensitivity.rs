//! An output of a secret is marked without being asked, since the engines refuse it otherwise. Others stay readable.

use std::collections::BTreeSet;

use serde_json::Value;
use terrabind::builtin::resource::TerraformData;
use terrabind::functions;
use terrabind::prelude::*;
use terrabind_null::resource::NullResource;
use terrabind_random::resource::Bytes;

use super::{BOTH, deploy};

#[test]
fn exactly_the_secret_outputs_are_marked() {
    let mut stack = Stack::new("secrets");
    let (secret, zero) = (
        stack.variable::<String>("secret", |v| v.sensitive(true).default("s")),
        stack.variable::<Number>("zero", |v| v.default(0)),
    );
    let bytes = Bytes::new(&mut stack, "one", |b| b.length(4));
    let keyed = Bytes::for_each(&mut stack, "keyed", ["a"], |b, _| b.length(4));
    let holder = NullResource::new(&mut stack, "holder", |r| r.triggers(map![("secret", secret), ("plain", "p")]));
    let holders = TerraformData::count(&mut stack, "holders", 1, |d, _| d.input(&secret));
    let chained = TerraformData::for_each(&mut stack, "chained", &keyed, |d, each| d.input(each.value().hex()));
    let local = stack.local("both", map![("secret", bytes.hex()), ("plain", "p")]);

    let secrets = [
        ("by_the_schema", value!(bytes.hex())),
        ("by_name", value!(keyed.get("a").attribute::<String>("hex"))),
        ("a_whole_resource", value!(bytes)),
        ("all_instances", value!(keyed)),
        ("in_a_loop", value!(keyed.to_list(|_, one| one.hex()))),
        ("in_a_template", value!(template!("x{secret}"))),
        ("in_a_condition", value!(secret.eq("").if_else(1, 2))),
        ("in_a_filter", value!(list![1].filter(|_| secret.ne("")))),
        ("through_a_local", value!(local.get("secret"))),
        ("through_an_argument", value!(holder.triggers().get("secret"))),
        ("through_a_whole_argument", value!(holder)),
        ("through_an_instance", value!(holders.get(&zero).input())),
        ("through_a_splat", value!(holders.map(|one| one.input()))),
        ("through_values", value!(chained.values().get(0).input())),
        ("through_a_function", value!(functions::length(functions::jsonencode(&local)))),
        ("through_a_member_of_a_copy", value!(functions::tomap(&local).get("secret"))),
        ("marked_by_hand", value!([functions::sensitive(1)])),
        ("a_field_under_nonsensitive", value!(functions::nonsensitive(&bytes).hex())),
        ("the_fields_under_nonsensitive", value!(functions::nonsensitive(functions::sensitive(&local)))),
        ("an_item_under_nonsensitive", value!(functions::nonsensitive(&keyed).to_list(|_, one| one.hex()))),
        ("through_each", value!(chained.get("a").input())),
    ];
    let plain = [
        ("another_attribute", value!(bytes.length())),
        ("another_attribute_in_a_loop", value!(keyed.to_list(|_, one| one.length()))),
        ("unmarked_by_hand", value!(functions::nonsensitive(&secret))),
        ("an_unmarked_field", value!(functions::nonsensitive(bytes.hex()))),
        ("an_unmarked_key", value!(functions::nonsensitive(local.get("secret")))),
        ("an_unmarked_result", value!(functions::nonsensitive(functions::split(",", &secret)))),
        ("an_unmarked_loop", value!(functions::nonsensitive(functions::split(",", &secret).map(functions::upper)))),
        ("beside_a_field_under_nonsensitive", value!(functions::nonsensitive(&local).get("plain"))),
        ("another_key_of_a_merge", value!(local.merge([("more", "m")]).get("plain"))),
        ("another_attribute_of_values", value!(keyed.values().get(0).length())),
        ("the_keys", value!(keyed.keys())),
        ("another_key_of_a_local", value!(local.get("plain"))),
        ("another_key_of_an_argument", value!(holder.triggers().get("plain"))),
        ("the_id_of_a_holder", value!(holders.map(|one| one.id()))),
    ];
    for (name, value) in secrets.iter().chain(&plain) {
        stack.output(name, value);
    }
    stack.output("asked", 1).sensitive(true);

    deploy(BOTH, &stack, |project| {
        let outputs: serde_json::Map<_, Value> = serde_json::from_str(&project.folder().output().unwrap()).unwrap();
        let marked = outputs.iter().filter(|(_, output)| output["sensitive"] == true).map(|(name, _)| name.as_str());
        assert_eq!(BTreeSet::from_iter(marked), secrets.iter().map(|(name, _)| *name).chain(["asked"]).collect());
    });
}
