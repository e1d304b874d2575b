//! Schemas as people save them, and files that are no schemas.

use std::fs::File;

use serde_json::{Value, json};

use crate::support::{KINDS, Outcome, Sandbox, schema};

#[track_caller]
fn refused(contents: impl AsRef<[u8]>) -> Outcome {
    let sandbox = Sandbox::with_schema(contents);
    let outcome = sandbox.generate("").exits(1).says("error: schema.json: ");
    assert!(!sandbox.path("out").exists());
    outcome
}

#[test]
fn every_way_of_saving_gives_the_same_crate() {
    let text = KINDS.replace("An order", "Une commande \u{e9}tonnante \u{1f980}");
    let sandbox = Sandbox::with_schema(&text);
    sandbox.generate("").succeeds();
    assert!(sandbox.read("out/src/resource/order.rs").contains("\u{e9}tonnante \u{1f980}"));

    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for variant in [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into_bytes(),
        serde_json::from_str::<Value>(&text).unwrap().to_string().into_bytes(),
        text.replace(r#""1.0""#, r#""1.7", "new": [{}]"#).into_bytes(),
        text.replace(r#""block": {"#, r#""new": 1, "block": {"new": null, "#).into_bytes(),
        text.replace(r#""1.0""#, r#""0.1""#).into_bytes(),
    ] {
        sandbox.write("schema.json", variant);
        sandbox.generate("--check").succeeds();
    }
}

#[test]
fn a_wrong_file_is_called_what_it_is() {
    for (contents, verdict) in [
        (&b""[..], "this is an empty file"),
        (b" \r\n", "this is an empty file"),
        (br#"{"format_version": "1.2", "planned_values": {}}"#, "this is a plan"),
        (b"PK\x03\x04\x14\xff\xfe", "line 1 is not valid UTF-8"),
        (br#"{"version": 4, "lineage": "x", "resources": []}"#, "this is a state"),
        (br#"{"format_version": "1.0", "values": {}}"#, "this is a state"),
        (br#"{"resource": {}}"#, "this is a Terraform configuration"),
        (br#"{"format_version": "1.0", "function_signatures": {}}"#, "this is a list of built-in functions"),
        (br#"{"name": "package"}"#, "without the key `provider_schemas`"),
        (br#"{"format_version": "1.0"}"#, "describes no provider"),
        (br#"{"format_version": "1.0", "provider_schemas": {}}"#, "describes no provider"),
        (b"resource \"a\" \"b\" {}\n", r#"text that starts with "resource "a" "b" {}""#),
        (
            "\x1b[31m\u{2577}\x1b[0m\n\u{2502} \x1b[1m\x1b[31mError: \x1b[0m\x1b[0m\x1b[1mBackend required\x1b[0m\n"
                .as_bytes(),
            r#"an error message of the engine's ("Backend required")"#,
        ),
        (&KINDS.as_bytes()[..200], "breaks off at line 6"),
        (format!("{KINDS}{KINDS}").as_bytes(), "trailing characters at line"),
        (b"{\"a\": 1,}", "trailing comma at line 1"),
    ] {
        refused(contents).says(verdict).says("`terraform providers schema -json > schema.json`");
    }
}

#[test]
fn another_encoding_is_refused_with_its_line() {
    refused(b"{\n\"a\": \"caf\xe9\"}").says("line 2 is not valid UTF-8");
}

#[test]
fn an_unknown_major_version_is_refused_by_name() {
    refused(KINDS.replace(r#""1.0""#, r#""2.0""#)).says(r#"format "2.0" is not supported"#);
    refused(r#"{"format_version": "3.1", "provider_schemas": []}"#).says(r#"format "3.1" is not supported"#);
}

#[test]
fn a_malformed_member_is_named_by_its_path() {
    let inside =
        |block: Value| schema([("p_a", json!({ "block_types": { "b": { "nesting_mode": "list", "block": block } } }))]);
    let attribute = |attribute: Value| refused(inside(json!({ "attributes": { "c": attribute } })));
    let path = "resource_schemas.p_a.block.block_types.b.block.attributes.c";
    attribute(json!({ "type": "strng" })).says(&format!(r#"{path}.type: unknown type "strng""#));
    attribute(json!({ "type": ["list"] })).says(&format!("{path}.type: incomplete type"));
    attribute(json!({ "type": "bool", "required": "yes" })).says(&format!("{path}.required: invalid type"));
    attribute(json!({ "nested_type": { "nesting_mode": "bag" } })).says(&format!("{path}.nested_type.nesting_mode"));
    attribute(json!({})).says("p_a.b.c: the attribute has neither `type` nor `nested_type`");

    let both = json!({ "attributes": { "c": { "type": "bool" } }, "block_types": { "c": { "nesting_mode": "set" } } });
    refused(inside(both)).says(r#"p_a.b: "c" is both an attribute and a block"#);
    refused(KINDS.replace(r#""coupon""#, r#""id""#)).says(r#"shop_order.block.attributes: the key "id" occurs twice"#);
    refused(KINDS.replace("acme/shop", "../shop")).says("is not a provider address");
}

#[test]
fn nesting_stops_at_128_levels() {
    let nested =
        |open: &str, middle: &str, close: &str, levels| [&open.repeat(levels), middle, &close.repeat(levels)].concat();
    let blocks = |levels| {
        let block = nested(r#"{"block_types": {"b": {"nesting_mode": "list", "block": "#, "{}", "}}}", levels);
        schema([("p_a", json!("BLOCK"))]).replace(r#""BLOCK""#, &block)
    };
    Sandbox::with_schema(blocks(128)).generate("").succeeds();
    refused(blocks(129)).says("p_a.b is nested deeper than 128 levels");
    refused(blocks(100_000)).says("is nested deeper than 128 levels");

    let lists = |layers| KINDS.replace(r#"["list", "number"]"#, &nested(r#"["list", "#, r#""bool""#, "]", layers));
    Sandbox::with_schema(lists(32)).generate("").succeeds();
    refused(lists(33)).says("function.prices").says("more than 32 collections");
    refused(lists(100_000)).says("is nested deeper than 128 levels");
}

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let sandbox = Sandbox::new();
    File::create(sandbox.path("schema.json")).unwrap().set_len((512 << 20) + 1).unwrap();
    sandbox.generate("").exits(1).says("schema.json: it is larger than 512 MB");
}
