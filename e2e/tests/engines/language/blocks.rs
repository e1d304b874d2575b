//! Nested blocks, edits and write-only arguments, applied to a Kubernetes API server.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use terrabind::prelude::*;
use terrabind_e2e::Cluster;
use terrabind_kubernetes::KubernetesProvider;
use terrabind_kubernetes::resource::ingress_v1::{IngressV1SpecRule, IngressV1SpecRuleHttpPath};
use terrabind_kubernetes::resource::{ConfigMapV1, IngressV1, RoleV1, SecretV1};

use super::{BOTH, Cases, in_both_formats, plan_and_apply};

#[test]
fn blocks_reach_the_server_as_written() {
    let mut cases = Cases::new();
    KubernetesProvider::new(&mut cases.stack, |p| p);
    let (yes, no) = (cases.given::<bool>("yes", true), cases.given::<bool>("no", false));
    let mixed = static_and_dynamic_blocks_keep_their_order(&mut cases, &yes, &no);
    each_level_binds_its_own_name(&mut cases);
    when_follows_a_token(&mut cases, &yes, &no);
    whole_values_stand_for_blocks(&mut cases, &mixed);
    edits_take_effect(&mut cases);
    let password = cases.stack.variable::<String>("password", |v| v.ephemeral(true).default("hunter2"));
    SecretV1::new(&mut cases.stack, "write_only", |s| {
        s.metadata(|m| m.name("write-only")).data_wo(map![("password", password)]).data_wo_revision(1)
    });

    let cluster = Cluster::start();
    in_both_formats(BOTH, |project, format| {
        plan_and_apply(&cluster.connect(project), format, &cases.stack, |project| {
            cases.check(project);
            let secret = cluster.get("/api/v1/namespaces/default/secrets/write-only").unwrap();
            assert_eq!(secret["data"]["password"], "aHVudGVyMg==");
            assert!(!project.read("terraform.tfstate").contains("hunter2"));
            project.destroy();
        })
    });
}

fn route(path: Blank<IngressV1SpecRuleHttpPath>, at: impl Arg<Token<String>>) -> IngressV1SpecRuleHttpPath {
    // The provider turns a null name into an empty one as it applies, which would upset the plan of a copy.
    path.path(at).backend(|b| b.service(|s| s.name("web").port(|p| p.name("").number(80))))
}

fn hosts(ingress: &IngressV1) -> List<Token<String>> {
    ingress.spec().rule().map(|rule| rule.host())
}

fn static_and_dynamic_blocks_keep_their_order(cases: &mut Cases, yes: &Token<bool>, no: &Token<bool>) -> IngressV1 {
    let list = cases.given::<Vec<String>>("list", ["c", "b"]);
    let set = cases.given::<BTreeSet<String>>("set", ["f", "e"]);
    let map = cases.given::<BTreeMap<String, String>>("map", [("h", "x")]);
    let ingress = IngressV1::new(&mut cases.stack, "mixed", |i| {
        i.metadata(|m| m.name("mixed").labels([("app", "web")])).spec(|s| {
            s.rule(|r| r.host("a"))
                .rule_each(&list, |r, host| r.host(host))
                .tls(|t| t.secret_name("first"))
                .rule(|r| r.host("d").http(|h| h.path_each(&list, |p, at| route(p, template!("/{at}")))))
                .tls_each(&list, |t, name| t.secret_name(name))
                .rule_each(set.filter(|host| host.ne("f")), |r, host| r.host(host))
                .when(no, |s| s.rule(|r| r.host("never")).rule_each(&map, |r, (host, _)| r.host(host)))
                .when(yes, |s| s.rule(|r| r.host("g")).rule_each(&map, |r, (a, b)| r.host(template!("{a}.{b}"))))
                .when(yes, |s| s.when(no, |s| s.rule_each(&set, |r, host| r.host(host))))
                .rule_each(["i"], |r, host| r.host(host))
                .tls(|t| t.secret_name("last"))
        })
    });
    cases.expect("rules_keep_their_order", hosts(&ingress), json!(["a", "c", "b", "d", "e", "g", "h.x", "i"]));
    let secrets = ingress.spec().tls().map(|tls| tls.secret_name());
    cases.expect("other_blocks_keep_theirs", secrets, json!(["first", "c", "b", "last"]));
    ingress
}

fn each_level_binds_its_own_name(cases: &mut Cases) {
    let (outer, inner) = (cases.given::<Vec<String>>("outer", ["x", "y"]), cases.given::<Vec<Number>>("inner", [1, 2]));
    let sites = IngressV1::for_each(&mut cases.stack, "site", ["s"], |i, site| {
        i.metadata(|m| m.name(site.key())).spec(|s| {
            s.rule_each(&outer, |r, host| {
                r.host(&host).http(|h| {
                    h.path(|p| route(p, "/")).path_each(&inner, |p, number| {
                        route(p, outer.map(|last| template!("/{}/{host}/{number}/{last}", site.value())).get(0))
                    })
                })
            })
        })
    });
    let paths = sites.get("s").spec().rule().map(|rule| rule.http().path().map(|path| path.path()));
    let expected = json!([["/", "/s/x/1/x", "/s/x/2/x"], ["/", "/s/y/1/x", "/s/y/2/x"]]);
    cases.expect("each_level_binds_its_own_name", paths, expected);
}

fn when_follows_a_token(cases: &mut Cases, yes: &Token<bool>, no: &Token<bool>) {
    let ingress = IngressV1::new(&mut cases.stack, "when", |i| {
        i.metadata(|m| m.name("replaced")).when(yes, |i| i.metadata(|m| m.name("when").labels([("a", "1")]))).spec(
            |s| {
                s.ingress_class_name("kept")
                    .when(no, |s| s.ingress_class_name("never").default_backend(|b| b))
                    .rule(|r| r.when(yes, |r| r.host("set").http(|h| h.path(|p| route(p, "/")))))
            },
        )
    });
    let (metadata, spec) = (ingress.metadata(), ingress.spec());
    cases.expect("when_replaces_a_block", value!([metadata.name(), metadata.labels()]), json!(["when", { "a": "1" }]));
    cases.expect("when_false_keeps_an_attribute", spec.ingress_class_name(), "kept");
    cases.expect("when_false_adds_no_block", spec.attribute::<Vec<Dynamic>>("default_backend"), json!([]));
    cases.expect("when_true_sets_an_attribute", hosts(&ingress), json!(["set"]));
    cases.expect("when_true_adds_a_block", spec.rule().get(0).http().path().length(), 1);
}

fn whole_values_stand_for_blocks(cases: &mut Cases, original: &IngressV1) {
    let metadata = cases.given::<Dynamic>("metadata", value!({ "name": "copy", "labels": { "from": "variable" } }));
    let stack = &mut cases.stack;
    let copy = IngressV1::new(stack, "copy", |i| i.metadata(whole(&metadata)).spec(whole(original.spec())));
    let configured = stack.input(&original.spec().rule()).unwrap();
    let rebuilt = IngressV1::new(stack, "rebuilt", |i| {
        i.metadata(whole(value!({ "name": "rebuilt" }))).spec(|s| {
            s.rule(|_| IngressV1SpecRule::new().host("new"))
                .rule(whole(original.spec().rule().get(3)))
                .rule_each(configured.filter(|rule| rule.host().eq("g")), |r, rule| r.host(rule.host()))
        })
    });
    cases.expect("whole_from_a_variable", copy.metadata().labels(), json!({ "from": "variable" }));
    cases.expect("whole_from_a_resource", hosts(&copy), json!(["a", "c", "b", "d", "e", "g", "h.x", "i"]));
    let paths = copy.spec().rule().get(3).http().path().map(|path| path.path());
    cases.expect("whole_at_every_depth", paths, json!(["/c", "/b"]));
    cases.expect("whole_beside_other_items", hosts(&rebuilt), json!(["new", "d", "g"]));
}

fn edits_take_effect(cases: &mut Cases) {
    let labels = cases.given::<BTreeMap<String, String>>("labels", [("own", "1")]);
    let verbs = cases.given::<Vec<String>>("verbs", ["get", "list"]);
    let stack = &mut cases.stack;
    let map = ConfigMapV1::new(stack, "before", |c| {
        c.metadata(|m| m.name("before").labels(&labels).annotations([("gone", "1")])).data([("a", "1"), ("b", "2")])
    });
    let name = map.metadata().name();
    stack.rename(&map, "after");
    stack.set(&name, "after");
    stack.set(&map.metadata().labels().get("added"), "2");
    stack.reset(&map.metadata().annotations());
    stack.reset(&map.data().get("a"));
    stack.override_element(&map, r#"data["CostCenter.x"]"#, "${literal}");
    stack.override_path("resource.kubernetes_config_map_v1.after.immutable", true);
    let role = RoleV1::new(stack, "role", |r| {
        r.metadata(|m| m.name("role"))
            .rule_each(&verbs, |r, verb| r.api_groups([""]).resources(["configmaps"]).verbs([verb]))
    });
    stack.update(&role.rule(), |r| r.resource_names([&name]));

    cases.expect("set_follows_a_rename", &name, "after");
    cases.expect("set_adds_to_a_token", map.metadata().labels(), json!({ "own": "1", "added": "2" }));
    cases.expect("reset_unsets", map.metadata().annotations().is_null(), true);
    cases.expect("overrides_keep_keys_and_text", map.data(), json!({ "b": "2", "CostCenter.x": "${literal}" }));
    cases.expect("the_stack_is_overridden", map.immutable(), true);
    let names = role.rule().map(|rule| rule.resource_names().get(0));
    cases.expect("update_reaches_dynamic_blocks", names, json!(["after", "after"]));
}
