//! Any Rust string comes back from a real apply as it went in, up to the NFC that the engines impose.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use terrabind::prelude::*;
use terrabind_e2e::Project;
use terrabind_null::resource::NullResource;
use unicode_normalization::UnicodeNormalization;

const SEED: u64 = 0x7e44_ab1d;

/// What templates give a meaning to. Every sequence of up to three is tried.
const SIGNS: [&str; 6] = ["$", "%", "{", "a", "\r", "\n"];

const FRAGMENTS: &[&str] = &[
    "${",
    "%{",
    "$${",
    "%%{",
    "${var.x}",
    "%{ if true }",
    "~}",
    "}",
    "\"",
    "'",
    "\\",
    "\\n",
    "\\u0041",
    " ",
    "\t",
    "\r\n",
    "\0",
    "\x1b",
    "\x7f",
    "\u{85}",
    "\u{2028}",
    "\u{202e}",
    "\u{feff}",
    "\u{fffd}",
    "\u{10ffff}",
    "e\u{301}",
    "\u{301}",
    "\u{212b}",
    "\u{600}",
    "\u{d4e}\"",
    "\u{110bd}\\",
    "🦀",
    "//",
    "#",
    "/*",
    "<<EOT\n",
    "\nEOT\n",
    "EOT",
    "null",
    "for",
    "1",
    "=",
];

fn strings() -> BTreeSet<String> {
    let mut strings = BTreeSet::from([String::new()]);
    for _ in 0..3 {
        strings.extend(strings.clone().iter().flat_map(|start| SIGNS.map(|sign| format!("{start}{sign}"))));
    }
    strings.extend(FRAGMENTS.iter().map(ToString::to_string));

    let mut random = fastrand::Rng::with_seed(SEED);
    for _ in 0..500 {
        let pieces = (0..random.usize(2..10)).map(|_| match random.u8(0..5) {
            0 => random.char(..).to_string(),
            1 | 2 => random.choice(SIGNS).unwrap().to_string(),
            _ => random.choice(FRAGMENTS).unwrap().to_string(),
        });
        strings.insert(pieces.collect());
    }
    strings
}

#[test]
fn any_string_survives_as_a_value_as_a_key_and_beside_a_token() {
    let strings = Vec::from_iter(strings());
    let mut stack = Stack::new("strings");

    let numbered = strings.iter().enumerate().map(|(index, text)| (index.to_string(), text));
    let echo = NullResource::new(&mut stack, "echo", |r| r.triggers(Vec::from_iter(numbered)));
    // Unknown until the apply. Not the id of `echo`: the engines decode a whole resource for each reference to it.
    let id = NullResource::new(&mut stack, "token", |r| r).id();
    let yes = stack.variable::<bool>("yes", |v| v.default(true));
    stack.output("id", &id);
    stack.output("echoed", echo.triggers());
    let defaults = stack.variable::<Dynamic>("defaults", |v| v.default(Vec::from_iter(strings.iter().map(keyed))));
    stack.output("defaults", defaults);

    let places = |text: &String| {
        value!({
            "value": text,
            "key": keyed(text),
            "before": template!("{text}{id}"),
            "after": template!("{id}{text}"),
            "between": template!("{id}{text}{id}"),
            "key beside": map![(template!("{text}{id}{text}"), 1)],
            "in an expression": yes.if_else(template!("{text}{id}{text}"), text),
        })
    };
    stack.output("places", Vec::from_iter(strings.iter().map(places)));

    for (project, format) in Project::on_each_engine_and_format() {
        let outputs = project.synth_as(format, &stack).apply().outputs();
        let id = outputs["id"].as_str().unwrap();
        for (index, text) in strings.iter().enumerate() {
            let nfc = |parts: &[&str]| parts.concat().nfc().collect::<String>();
            let keyed = json!({ nfc(&[text]): nfc(&[text]) });
            let expected = json!({
                "value": nfc(&[text]),
                "key": keyed,
                "before": nfc(&[text, id]),
                "after": nfc(&[id, text]),
                "between": nfc(&[id, text, id]),
                "key beside": { nfc(&[text, id, text]): 1 },
                "in an expression": nfc(&[text, id, text]),
            });
            let case = format!("{text:?} in {format:?}");
            assert_eq!(outputs["places"][index], expected, "{case}");
            assert_eq!(outputs["defaults"][index], keyed, "{case}, as a variable's default");
            assert_eq!(outputs["echoed"][index.to_string()], Value::from(nfc(&[text])), "{case}, through a provider");
        }
    }
}

fn keyed(text: &String) -> Map<Token<String>> {
    map![(text, text)]
}
