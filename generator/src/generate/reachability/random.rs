//! Random schemas whose names are chosen to clash.

use fastrand::Rng;
use serde_json::{Map, Value, json};

#[rustfmt::skip]
const NAMES: &[&str] = &[
    "a", "A", "a_b", "a-b", "aB", "a__b", "a_b_2", "b", "b_each", "b_value", "b_list", "b_map", "config", "list", "map",
    "output_reference", "type", "type_", "self", "Self", "new", "when", "clone", "string", "s", "r0", "0", "item_0",
    "1a", "_", "_a", "\u{e9}", "mod", "table", "required",
];

pub fn schema(seed: u64) -> Value {
    let random = &mut Rng::with_seed(seed);
    let mut section = || -> Map<_, _> {
        let names = names(random).into_iter().filter(|name| name.is_ascii());
        names.map(|name| (format!("p_{name}"), json!({ "block": block(random, 3) }))).collect()
    };
    let provider = json!({ "resource_schemas": section(), "data_source_schemas": section() });
    json!({ "format_version": "1.0", "provider_schemas": { "acme/p": provider } })
}

fn names(random: &mut Rng) -> Vec<String> {
    // Neighbours in the list clash, so they are drawn together.
    let start = random.usize(..NAMES.len());
    let count = random.usize(..6);
    random.choose_multiple(NAMES.iter().cycle().skip(start).take(8), count).into_iter().map(|n| n.to_string()).collect()
}

fn block(random: &mut Rng, depth: u8) -> Value {
    let mut block = json!({ "attributes": {}, "block_types": {} });
    for name in names(random) {
        if depth > 0 && random.u8(..3) == 0 {
            let mode = random.choice(["single", "group", "list", "set", "map"]);
            let (min_items, max_items) = (random.u8(..2), random.u8(..3));
            block["block_types"][name] = json!({
                "nesting_mode": mode, "min_items": min_items, "max_items": max_items, "block": self::block(random, depth - 1),
            });
        } else {
            block["attributes"][name] = attribute(random, depth);
        }
    }
    block
}

fn attribute(random: &mut Rng, depth: u8) -> Value {
    let mut attribute = if depth > 0 && random.u8(..4) == 0 {
        let mode = random.choice(["single", "list", "set", "map"]);
        let attributes: Map<_, _> =
            names(random).into_iter().map(|name| (name, attribute(random, depth - 1))).collect();
        json!({ "nested_type": { "nesting_mode": mode, "attributes": attributes } })
    } else {
        json!({ "type": value_type(random, depth) })
    };
    attribute[random.choice(["required", "optional", "optional", "computed"]).unwrap()] = true.into();
    attribute
}

fn value_type(random: &mut Rng, depth: u8) -> Value {
    match if depth == 0 { 0 } else { random.u8(..7) } {
        0..3 => json!(random.choice(["string", "number", "bool", "dynamic"])),
        3..5 => json!([random.choice(["list", "set", "map"]), value_type(random, depth - 1)]),
        5 => json!(["tuple", (0..random.u8(..3)).map(|_| value_type(random, depth - 1)).collect::<Vec<_>>()]),
        _ => json!([
            "object",
            names(random).into_iter().map(|n| (n, value_type(random, depth - 1))).collect::<Map<_, _>>()
        ]),
    }
}
