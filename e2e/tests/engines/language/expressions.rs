//! Operators, collections, casts, literals and text.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind::{path, raw_hcl, workspace};

use super::{BOTH, Cases};

object! {
    struct Server {
        name: String,
        port: Number,
        zones: BTreeSet<String>,
    }
}

#[test]
fn expressions_have_the_right_values() {
    let mut cases = Cases::new();
    for group in [operators, lists, maps, casts, literals, text, keys, named_values] {
        group(&mut cases);
    }
    cases.run(BOTH);
}

fn operators(cases: &mut Cases) {
    let (port, host) = (cases.given::<Number>("port", 5432), cases.given::<String>("host", "db"));
    let (on, nothing) = (cases.given::<bool>("on", true), cases.given::<String>("nothing", Null));
    cases.expect("a_number_token_in_text", template!("{host}:{port}"), "db:5432");
    cases.expect("a_number_token_multiplied", &port * 2, 10864);
    cases.expect("a_literal_on_the_left", 6000 - &port, 568);
    cases.expect("division_is_not_integral", (&port - 5425) / 2, 3.5);
    cases.expect("grouping_follows_rust", 10 - (&port - 5430) * -(&port % 10), 14);
    cases.expect("comparison_with_zero", port.gt(0).and(port.ne(0)), true);
    cases.expect("text_compared_by_the_engine", host.eq("").if_else("empty", "set"), "set");
    cases.expect("a_conditional_as_a_condition", on.if_else(false, true).if_else(1, 2), 2);
    cases.expect("null_is_detected", list![nothing.is_null(), !host.is_null()], json!([true, true]));
    cases.expect("branches_share_a_type", on.if_else(&port, "none"), "5432");
    cases.expect("a_branch_may_be_null", list![on.if_else(Null, &host)], json!([null]));
}

fn lists(cases: &mut Cases) {
    let servers = cases.given::<Vec<Server>>(
        "servers",
        value!([{ "name": "a", "port": 80, "zones": ["y", "x"] }, { "name": "b", "port": 443, "zones": ["x"] }]),
    );
    let (one, set) = (cases.given::<Number>("one", 1), cases.given::<BTreeSet<String>>("set", ["q", "p"]));
    let secure = servers.filter(|server| server.port().gt(100));
    cases.expect("indexed_by_a_token", servers.get(&one).name(), "b");
    cases.expect("a_set_is_indexed_in_order", set.get(0), "p");
    cases.expect("a_set_within_a_list_is_indexed", servers.get(0).zones().get(1), "y");
    cases.expect("a_splat", servers.map(|server| server.name()), json!(["a", "b"]));
    cases.expect("a_splat_is_indexed_as_a_whole", servers.map(|server| server.zones()).get(1).get(0), "x");
    cases.expect("an_index_within_each_item", servers.map(|server| server.zones().get(0)), json!(["x", "x"]));
    cases.expect("filtered_and_mapped", secure.map(|server| server.name()), json!(["b"]));
    cases.expect("filtered_twice", secure.filter(|server| server.name().eq("a")).length(), 0);
    cases.expect("positions_follow_the_filter", secure.enumerate().to_list(|at, _| at), json!([0]));
    cases.expect(
        "a_set_has_positions",
        set.enumerate().to_list(|at, item| template!("{at}{item}")),
        json!(["0p", "1q"]),
    );
    cases.expect("keyed_by_an_attribute", servers.key_by(|server| server.name()).get("b").port(), 443);
    cases.expect("keyed_by_a_number", servers.to_map(|it| (it.port(), it.name())), json!({ "80": "a", "443": "b" }));
    cases.expect("grouped", servers.group_by(|it| (it.zones().get(0), 1)), json!({ "x": [1, 1] }));
    cases.expect(
        "nested_loops_read_each_level",
        servers.map(|server| server.zones().map(|zone| template!("{}-{zone}", server.name()))),
        json!([["a-x", "a-y"], ["b-x"]]),
    );
    let bumped = set.map(|item| template!("{item}!"));
    cases.expect("one_loop_within_itself", bumped.map(|_| &bumped), json!([["p!", "q!"], ["p!", "q!"]]));
    cases.expect("a_list_token_in_a_tree", value!({ "Subnets": set }), json!({ "Subnets": ["p", "q"] }));
    cases.expect("none_is_left_out", list![Some(1), None::<i32>, one], json!([1, 1]));
}

fn maps(cases: &mut Cases) {
    let sizes = cases.given::<BTreeMap<String, Number>>("sizes", [("s", 1), ("l", 3), ("m", 2)]);
    let size = cases.given::<String>("size", "m");
    let large = sizes.filter(|_, size| size.gt(1));
    cases.expect("looked_up_by_a_token", sizes.get(&size), 2);
    cases.expect("keys_and_values", value!([sizes.keys(), sizes.values()]), json!([["l", "m", "s"], [3, 2, 1]]));
    cases.expect("mapped_with_keys", large.map(|key, size| template!("{key}{size}")), json!({ "l": "l3", "m": "m2" }));
    cases.expect("listed", large.to_list(|key, _| key), json!(["l", "m"]));
    cases.expect("inverted", large.to_map(|key, size| (size, key)), json!({ "2": "m", "3": "l" }));
    cases.expect("regrouped", sizes.group_by(|key, size| (size % 2, key)), json!({ "0": ["m"], "1": ["l", "s"] }));
    cases.expect("the_later_map_wins", large.merge(map![(size, 0)]), json!({ "l": 3, "m": 0 }));
}

fn casts(cases: &mut Cases) {
    let id = cases.given::<String>("id", "41");
    let any = cases.given::<Dynamic>("any", value!({ "a b": [1, { "c": "true" }], "set": ["z", "z"] }));
    cases.expect("a_string_id_as_a_number", id.cast::<Number>() + 1, 42);
    cases.expect("a_number_as_a_string", (id.cast::<Number>() * 2).cast::<String>().eq("82"), true);
    cases.expect("a_lone_number_in_a_template_is_text", template!("{}", id.cast::<Number>()), "41");
    cases.expect("into_a_dynamic_value", any.get("a b").get(1).get("c").cast::<bool>(), true);
    cases.expect("an_attribute_by_name", any.attribute::<Vec<Dynamic>>("a b").get(0), 1);
    cases.expect("a_cast_to_a_set_converts", any.get("set").cast::<BTreeSet<String>>(), json!(["z"]));
    let set = cases.given::<BTreeSet<String>>("letters", ["b", "a"]);
    cases.expect("a_set_cast_to_a_list_is_indexed", set.cast::<Vec<String>>().get(0), "a");
}

fn literals(cases: &mut Cases) {
    let exact = value!([9_007_199_254_740_993_i64, u64::MAX, i64::MIN, 3.0, 0.1, 1.5e-7]);
    let expected = json!([9_007_199_254_740_993_i64, u64::MAX, i64::MIN, 3, 0.1, 1.5e-7]);
    let stored = TerraformData::new(&mut cases.stack, "exact", |d| d.input(&exact));
    cases.expect("numbers_stay_exact", exact, expected.clone());
    cases.expect("numbers_stay_exact_in_a_resource", stored.output(), expected);
    cases.expect("wide_integers_stay_exact", (Token::of(u128::MAX) - 1).cast::<String>(), (u128::MAX - 1).to_string());

    let falsy = value!({ "zero": 0, "no": false, "text": "", "list": [], "map": {}, "null": null });
    let stored = TerraformData::new(&mut cases.stack, "falsy", |d| d.input(falsy));
    let expected = json!({ "zero": 0, "no": false, "text": "", "list": [], "map": {}, "null": null });
    cases.expect("falsy_values_are_kept", stored.output(), expected);
}

fn text(cases: &mut Cases) {
    let word = cases.given::<String>("word", "x");
    cases.expect("markers_are_literal", "${aws:username} %{x} $${y}", "${aws:username} %{x} $${y}");
    cases.expect("a_sign_before_a_token_is_no_escape", template!("${word}%{word}$${word}"), "$x%x$$x");
    cases.expect("a_marker_split_over_pieces", template!("{word}{}{}", "$", "{y}"), "x${y}");
    cases.expect("text_within_an_expression", word.eq("x").if_else("a\n\"b\\", ""), "a\n\"b\\");
    for (name, lines) in [
        ("lines_with_quotes", "{\n  \"a\": \"b\\n\"\n}\n"),
        ("lines_without_a_last_newline", "a\nb\nc"),
        ("lines_that_equal_the_heredoc_marker", "a\nEOT\n  EOT_\nEOT\n"),
        ("lines_with_markers", "echo ${HOME} %{x}\n$${a}\n"),
        ("lines_with_outer_space", "\n  a \n\tb\n\n"),
        ("lines_from_windows", "a\r\nb\r\n"),
    ] {
        cases.expect(name, lines, lines);
        let inside = value!({ "a": template!("{lines}{word}\n{lines}"), "long_name": [lines], "z": 1 });
        let expected = json!({ "a": format!("{lines}x\n{lines}"), "long_name": [lines], "z": 1 });
        cases.expect(&format!("{name}_around_a_token"), inside, expected);
    }
    let marker = cases.given::<String>("marker", "EOT");
    cases.expect("a_token_that_equals_the_heredoc_marker", template!("a\n{marker}\nb\n"), "a\nEOT\nb\n");
}

fn keys(cases: &mut Cases) {
    let names = ["for", "a:b", "a.b-c", "CostCenter", "1x", "", "null", "if", "//", "é", "日本", "${k}", "a-b"];
    let (key, always) = (cases.given::<String>("key", "k"), cases.given::<bool>("always", true));
    let map = Map::of(names.map(|name| (name, name)));
    let expected = json!(BTreeMap::from(names.map(|name| (name, name))));
    let default = cases.given::<BTreeMap<String, String>>("keys", &map);
    cases.expect("keys_are_unchanged", &map, expected.clone());
    cases.expect("keys_are_unchanged_in_a_default", &default, expected.clone());
    cases.expect("keys_are_unchanged_in_an_expression", always.if_else(&map, Null), expected);
    cases.expect("keys_are_found_again", names.map(|name| default.get(name)), json!(names));
    cases.expect("a_token_as_a_key", map![(key, 1), (template!("{key}2"), 2)], json!({ "k": 1, "k2": 2 }));
    cases.expect("a_lookup_in_text", template!("{{\"a\": \"{}\"}}", default.get("a:b")), r#"{"a": "a:b"}"#);
}

fn named_values(cases: &mut Cases) {
    let (always, url) = (Token::of(true), raw_hcl::<String>(r#""https://a/#b""#));
    cases.expect("folders", [path::module(), path::root()], json!([".", "."]));
    cases.expect("working_folder", path::cwd().ne("."), true);
    cases.expect("workspace", workspace(), "default");
    cases.expect("raw_hcl_is_one_operand", raw_hcl::<Number>("1 + 2") * 3, 9);
    cases.expect("raw_hcl_may_hold_a_url", always.if_else([("a", url)], Null), json!({ "a": "https://a/#b" }));
    cases.expect("raw_hcl_may_have_directives", raw_hcl::<String>(r#""%{for n in [1, 2]}${n}%{endfor}""#), "12");
}

#[test]
fn adding_joins_literals_tokens_and_conditions() {
    let mut stack = Stack::new("adding");
    let (on, off) = (stack.local("on", true), stack.local("off", false));
    let (labels, names) = (stack.local("labels", [("a", "token"), ("b", "token")]), stack.local("names", ["b"]));
    let shuffle = terrabind_random::resource::Shuffle::new(&mut stack, "s", |s| {
        s.input(["a"])
            .input(adding(&names))
            .keepers([("a", "first"), ("z", "first")])
            .keepers(adding(&labels))
            .when(&on, |s| s.input(adding(["c", "d"])).keepers(adding([("b", "on")])))
            .when(&off, |s| s.input(adding(["never"])).keepers(adding([("z", "off")])))
            .keepers(adding([("c", "last")]))
    });
    stack.output("joined", value!([shuffle.input(), shuffle.keepers()]));
    for (project, format) in terrabind_e2e::Project::on_each_engine_and_format() {
        let outputs = project.synth_as(format, &stack).apply().outputs();
        let expected = json!([["a", "b", "c", "d"], { "a": "token", "b": "on", "c": "last", "z": "first" }]);
        assert_eq!(outputs["joined"], expected);
    }
}

#[test]
fn helpers_cope_with_null_and_with_numbers_for_strings() {
    fn names(names: impl Arg<List<Token<String>>>) -> List<Token<String>> {
        names.to_token()
    }
    fn groups(groups: impl Arg<Map<List<Token<String>>>>) -> Map<List<Token<String>>> {
        groups.to_token()
    }
    let mut stack = Stack::new("helpers");
    let nothing = stack.variable::<Vec<Number>>("nothing", |v| v.default(Null));
    let ports = stack.variable::<BTreeMap<String, Vec<Number>>>("ports", |v| v.default([("web", [80])]));
    let each = TerraformData::for_each(&mut stack, "each", names([80, 443]), |d, port| d.input(port.key()));
    let kept = stack.local("kept", &each);
    let shuffle = terrabind_random::resource::Shuffle::new(&mut stack, "s", |s| {
        s.input(&nothing).input(adding(["a"])).input(adding(&nothing)).depends_on(&kept.get("80"))
    });
    stack.output("all", value!([shuffle.input(), each.keys(), names(&nothing), groups(&ports), groups([("db", [1])])]));
    for (project, format) in terrabind_e2e::Project::on_each_engine_and_format() {
        let expected = json!([["a"], ["443", "80"], null, { "web": ["80"] }, { "db": ["1"] }]);
        assert_eq!(project.synth_as(format, &stack).apply().outputs()["all"], expected);
    }
}
