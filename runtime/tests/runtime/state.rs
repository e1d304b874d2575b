//! Reading state, and keeping its secrets.

use serde_json::{Value, json};
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;

use crate::ingress;

const SECRET: &str = "hunter2";

fn shown(resources: Value) -> String {
    let outputs = json!({ "password": { "sensitive": true, "value": SECRET } });
    json!({ "format_version": "1.0", "values": { "outputs": outputs, "root_module": { "resources": resources } } })
        .to_string()
}

fn data(name: &str, index: Value, output: Value) -> Value {
    json!({ "mode": "managed", "type": "terraform_data", "name": name, "index": index, "values": { "output": output } })
}

#[test]
fn single_blocks_are_unwrapped_and_absent_ones_are_none() -> terrabind::Result<()> {
    let mut stack = Stack::new("state");
    let web = ingress(&mut stack, "web");
    stack.rename(&web, "shop");
    let values = json!({ "metadata": [{ "name": "web", "generation": 2 }], "spec": [{ "default_backend": [] }] });
    let resource = json!({ "mode": "managed", "type": "kubernetes_ingress_v1", "name": "shop", "values": values });
    let state = State::from_json(&stack, format!("\u{feff}{}\r\n", shown(json!([resource]))))?;
    assert_eq!(state.get(&web.metadata().generation())?, Some(2.into()));
    assert_eq!(state.get(&web.metadata())?, Some(values["metadata"][0].clone()));
    assert_eq!(state.get(&web.spec().default_backend().service().name())?, None);
    Ok(())
}

#[test]
fn a_partial_apply_leaves_gaps() -> terrabind::Result<()> {
    let mut stack = Stack::new("state");
    let many = TerraformData::count(&mut stack, "many", 2, |d, _| d);
    let mut deposed = data("many", json!(1), json!("old"));
    deposed["deposed_key"] = json!("0a");
    let state = State::from_json(&stack, shown(json!([data("many", json!(1), json!("new")), deposed])))?;
    assert_eq!(state.get(&many.get(0).output())?, None);
    assert_eq!(state.get(&many.get(1).output())?, Some(json!("new")));
    Ok(())
}

#[test]
fn the_wrong_file_is_named_for_what_it_is() {
    for (text, what) in [
        ("", "not JSON"),
        (r#"{"format_version": "1.0", "values": {"#, "not JSON"),
        (r#"{"version": 4, "lineage": "a"}"#, "a state file"),
        (r#"{"format_version": "1.2", "planned_values": {}}"#, "a plan"),
        (r#"{"format_version": "1.0", "provider_schemas": {}}"#, "a provider schema"),
        (r#"{"format_version": "2.0"}"#, "format 2 is newer"),
        ("[]", "no `format_version`"),
    ] {
        let error = State::from_json(&Stack::new("state"), text).unwrap_err().to_string();
        assert!(error.contains(what) && error.contains("show -json") && error.contains(file!()), "{error}");
    }
}

#[test]
fn no_value_appears_in_an_error_or_in_debug() -> terrabind::Result<()> {
    let mut stack = Stack::new("state");
    let holder = TerraformData::new(&mut stack, "holder", |d| d.input(SECRET));
    let password = stack.variable::<String>("password", |v| v.sensitive(true).default(SECRET));
    let text = shown(json!([data("holder", Value::Null, json!(SECRET))]));
    let state = State::from_json(&stack, &text)?;
    assert_eq!(state.output::<String>("password")?.unwrap(), SECRET);

    let foreign = TerraformData::new(&mut Stack::new("other"), "holder", |d| d);
    let reads = [
        state.get(&holder.output().cast::<Number>()).unwrap_err(),
        state.output::<Vec<String>>("password").unwrap_err(),
        state.get(&holder.output().eq(SECRET)).unwrap_err(),
        state.get(&password).unwrap_err(),
        state.get(&foreign.output()).unwrap_err(),
        State::from_json(&stack, &text[..text.len() - 1]).unwrap_err(),
    ];
    stack.variable::<String>("derived", |v| v.default(template!("{SECRET}{password}")));
    stack.backend(terrabind::backend::Http::new().password(format!("{SECRET}${{")));
    let values = (Token::of(SECRET), list![SECRET], map![(SECRET, SECRET)], stack.input(&holder));
    let printed = format!("{reads:?} {:?} {stack:?} {state:?} {values:?} {:?}", stack.to_json(), stack.elements());
    assert!(printed.contains("2 problems") && !printed.contains(SECRET), "{printed}");
    Ok(())
}

#[test]
fn a_fraction_is_read_to_its_last_digit() {
    for fraction in (1..1000).map(|numerator| f64::from(numerator) / 7.0) {
        assert_eq!(Token::of(fraction).literal().unwrap().as_f64(), Some(fraction));
    }
}

#[test]
fn an_integer_beyond_64_bits_is_never_rounded() -> terrabind::Result<()> {
    const SERIAL: &str = "-170141183460469231731687303715884105727123";
    let mut stack = Stack::new("state");
    let read = TerraformData::new(&mut stack, "a", |d| d).output();
    let output =
        json!({ "serial": "?", "most": u64::MAX, "round": "!", "text": format!("\\\" {SERIAL} \\"), "third": "/" });
    let text = shown(json!([data("a", Value::Null, output.clone())])).replace(r#""?""#, SERIAL);
    let text = text.replace(r#""!""#, "1000000000000000000000").replace(r#""/""#, &format!("0.{}", "3".repeat(150)));
    let state = State::from_json(&stack, text)?;

    assert_eq!(state.get(&read.get("serial").cast::<String>())?.as_deref(), Some(SERIAL));
    assert!(state.get(&read.get("serial").cast::<Number>()).unwrap_err().to_string().contains("beyond 64 bits"));
    assert!(state.get(&read).is_err());
    let others = value!([read.get("most"), read.get("round"), read.get("text"), read.get("third")]);
    assert_eq!(state.get(&others)?, Some(json!([u64::MAX, 1e21, output["text"], 1.0 / 3.0])));
    Ok(())
}
