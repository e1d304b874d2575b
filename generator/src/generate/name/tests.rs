use crate::generate::pipeline::bind_embedded as bind;
use crate::model::bindings::{Bindings, Module};

fn resource(block: &str) -> Bindings {
    let provider = format!(r#"{{"resource_schemas": {{"p_thing": {{"block": {block}}}}}}}"#);
    bind(&format!(r#"{{"format_version": "1.0", "provider_schemas": {{"p": {provider}}}}}"#))
}

fn names() -> Bindings {
    bind(include_str!("../../../tests/fixtures/names.json"))
}

fn module<'a>(bindings: &'a Bindings, wire_name: &str) -> &'a Module {
    bindings.modules.iter().find(|module| module.head.wire_name == wire_name).unwrap()
}

#[test]
fn modules_and_handles() {
    let bindings = names();
    for (wire_name, name, handle) in [
        ("p-beta", "provider", "PBetaProvider"),
        ("p", "p", "P"),
        ("other_prefix", "other_prefix", "OtherPrefix"),
        ("p_3d", "_3d", "P3d"),
        ("p_a1", "a1", "A1"),
        ("p_a_1", "a_1", "A12"),
        ("p_backend_set", "backend_set", "BackendSet"),
        ("p_Backend_Set", "backend_set_2", "BackendSet2"),
        ("p_backendset", "backendset", "Backendset"),
        ("p_self", "self_", "PSelf"),
        ("p_static", "static_", "Static"),
        ("p_string", "string", "PString"),
    ] {
        let module = module(&bindings, wire_name);
        assert_eq!((module.name.as_str(), module.handle.as_str()), (name, handle));
    }
}

#[test]
fn the_root_builder_wins_then_members_by_depth_then_derived_names() {
    let bindings = names();
    let device = module(&bindings, "p_device");
    let builders: Vec<_> =
        device.places.iter().map(|place| &place.builder.as_ref().unwrap()["Device".len()..]).collect();
    #[rustfmt::skip]
    let expected = [
        "Builder", "Config2", "Identity", "Load", "LoadDrops", "Rule", "RuleList", "RuleOutputReference", "LoadDrops2",
        "Identity2",
    ];
    assert_eq!(builders, expected);
    assert_eq!(device.builder, "DeviceConfig");
    assert_eq!(device.places[5].reference, "DeviceRuleOutputReference2");
    assert_eq!(device.places[5].collection.as_ref().unwrap().0, "DeviceRuleList2");
}

#[test]
fn meta_arguments_are_reserved_at_the_top_only() {
    let count = r#""attributes": {"count": {"type": "number"}}"#;
    let bindings =
        resource(&format!(r#"{{{count}, "block_types": {{"for": {{"nesting_mode": "set", "block": {{{count}}}}}}}}}"#));
    let fields = &module(&bindings, "p_thing").fields;
    assert_eq!(fields[0].method, "count_");
    assert_eq!(fields[1].each_method.as_deref(), Some("for_each_"));
    assert_eq!(bindings.shapes[fields[1].member.ty.shape().unwrap()].fields[0].method, "count");
}

#[test]
fn an_unrolled_recursion_has_one_name_for_each_level() {
    let statement = |levels| {
        (0..levels).fold("{}".to_owned(), |inner, _| {
            let [and, not, or] =
                ["and", "not", "or"].map(|op| format!(r#""{op}": {{"nesting_mode": "list", "block": {inner}}}"#));
            format!(r#"{{"block_types": {{{and}, {not}, {or}}}}}"#)
        })
    };
    for (levels, places) in [(5, 3 + 9 + 27 + 81 + 243), (6, 6)] {
        let bindings = resource(&statement(levels));
        assert_eq!(bindings.shapes.iter().count(), levels);
        assert_eq!(module(&bindings, "p_thing").places.len(), places);
    }
}
