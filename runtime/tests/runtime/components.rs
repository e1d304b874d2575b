//! What a library of components needs: inherited meta-arguments, objects with builders, conversions and callers.

use std::collections::BTreeMap;

use terrabind::Module;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind_kubernetes::KubernetesProvider;
use terrabind_kubernetes::resource::{NamespaceV1, ServiceV1};

fn namespace(stack: &mut Stack, id: &str) -> NamespaceV1 {
    NamespaceV1::new(stack, id, |n| n.metadata(|m| m.name("shop")))
}

#[test]
fn the_innermost_provider_wins_and_an_elements_own_wins_over_all() {
    let mut stack = Stack::new("s");
    let [east, west] = ["east", "west"].map(|name| KubernetesProvider::new(&mut stack, |p| p.alias(name)));
    let (outer, inner, own, other) = stack.with_provider(&east, |stack| {
        let inner = stack.with_provider(&west, |stack| namespace(stack, "inner"));
        let own = NamespaceV1::new(stack, "own", |n| n.metadata(|m| m.name("own")).provider(&west));
        (namespace(stack, "outer"), inner, own, TerraformData::new(stack, "other", |d| d))
    });
    let after = namespace(&mut stack, "after");

    for (element, provider) in [(outer, "east"), (inner, "west"), (own, "west")] {
        assert!(stack.element_to_hcl(&element).unwrap().contains(&format!("provider = kubernetes.{provider}")));
    }
    assert!(!stack.element_to_hcl(&other).unwrap().contains("provider"));
    assert!(!stack.element_to_hcl(&after).unwrap().contains("provider"));
}

#[test]
fn a_module_is_passed_the_provider_unless_it_has_one() {
    let mut stack = Stack::new("s");
    let [east, west] = ["east", "west"].map(|name| KubernetesProvider::new(&mut stack, |p| p.alias(name)));
    let modules = stack.with_provider(&east, |stack| {
        let own = Module::new(stack, "own", |m| m.source("a/b/c").pass_provider(&west));
        [(Module::new(stack, "plain", |m| m.source("a/b/c")), "east"), (own, "west")]
    });
    for (module, provider) in modules {
        let text = stack.element_to_hcl(&module).unwrap();
        assert!(text.contains(&format!("kubernetes = kubernetes.{provider}")), "{text}");
        assert_eq!(text.matches("kubernetes.").count(), 1, "{text}");
    }
}

#[test]
fn dependencies_add_up_and_reach_only_what_can_wait() {
    let mut stack = Stack::new("s");
    let [a, b, c] = ["a", "b", "c"].map(|id| TerraformData::new(&mut stack, id, |d| d));
    let waiting = stack.with_dependency(&a, |stack| {
        KubernetesProvider::new(stack, |p| p);
        stack.local("name", "x");
        stack.with_dependency(&b, |stack| TerraformData::count(stack, "waiting", 2, |d, _| d.depends_on(&c)))
    });
    let alone = stack.with_dependency(&None::<TerraformData>, |stack| TerraformData::new(stack, "alone", |d| d));

    let text = stack.element_to_hcl(&waiting).unwrap();
    assert!(text.contains("depends_on = [terraform_data.c, terraform_data.b, terraform_data.a]"), "{text}");
    assert!(!stack.element_to_hcl(&alone).unwrap().contains("depends_on"));
    assert_eq!(stack.to_hcl().unwrap().matches("depends_on").count(), 1);
}

object! {
    pub struct Disk {
        size: Number,
        r#type: String = "ssd",
    }

    pub struct Server {
        name: String,
        disk: Disk,
        zone as "zone-name": String = Null,
        ports: Vec<Number> = [80],
    }

    struct Renamed with Maker {
        bool: bool,
    }

    struct Empty {}
}

#[test]
fn an_objects_builder_has_the_defaults_and_writes_wire_names() {
    let mut stack = Stack::new("s");
    let is_large = stack.variable::<bool>("is_large", |v| v);
    let disk = DiskBuilder::new().size(10).when(&is_large, |d| d.r#type("nvme")).into_value();
    assert_eq!(stack.render(disk.r#type()).unwrap(), r#"var.is_large ? "nvme" : "ssd""#);

    let disk = DiskBuilder::new().size(10).r#type(None::<&str>).into_value();
    let server = ServerBuilder::new().disk(disk).name(7).zone("a").into_value();
    let expected =
        serde_json::json!({ "name": "7", "disk": { "size": 10, "type": "ssd" }, "zone-name": "a", "ports": [80] });
    assert_eq!(server.literal().unwrap(), expected);
    stack.variable::<Server>("server", |v| v.default(&server));
    assert!(stack.to_json().unwrap().contains(r#""zone-name": "a""#));
    assert_eq!(Maker::new().bool(true).into_value().bool().literal(), Some(true));
    assert_eq!(stack.render(EmptyBuilder::new().into_value()).unwrap(), "{}");
}

#[test]
fn plain_values_convert_into_tokens() {
    let mut stack = Stack::new("s");
    let zone = stack.variable::<String>("zone", |v| v);
    let (name, port, is_public): (Token<String>, Token<Number>, Token<bool>) = ("${a}".into(), 80.into(), true.into());
    let zones: List<Token<String>> = [(&zone).into(), name].into_iter().collect::<List<Token<String>>>();
    let ports: List<Token<String>> = vec![80, 443].into();
    let tags: Map<Token<String>> = BTreeMap::from([("team", "shop")]).into();
    let sizes: Map<Token<Number>> = [("a", 1)].into_iter().collect();
    assert_eq!(
        stack.render(value!([zones, port, is_public, ports])).unwrap(),
        r#"[[var.zone, "$${a}"], 80, true, ["80", "443"]]"#
    );
    assert_eq!(stack.render(value!([tags, sizes])).unwrap().replace(['\n', ' '], ""), r#"[{team="shop"},{a=1}]"#);
}

#[test]
fn an_id_that_a_helper_takes_twice_leads_to_both_callers_and_suggests_a_scope() {
    let mut stack = Stack::new("s");
    let first = line!() + 1;
    namespace(&mut stack, "shop");
    namespace(&mut stack, "shop");

    let message = stack.to_json().unwrap_err().to_string();
    for line in [first, first + 1] {
        assert!(message.contains(&format!("components.rs:{line}:5")), "{message}");
    }
    assert!(message.contains("`stack.scope`"), "{message}");
    assert_eq!(message.matches("called from").count(), 2, "{message}");
}

#[test]
fn a_broken_rule_in_a_component_leads_to_its_caller() {
    fn service(stack: &mut Stack, kind: &str) -> ServiceV1 {
        stack.scope("web", |stack| ServiceV1::new(stack, "service", |s| s.metadata(|m| m).spec(|s| s.type_(kind))))
    }
    let mut stack = Stack::new("s");
    let (_, line) = (service(&mut stack, "Nodeport"), line!());
    ServiceV1::new(&mut stack, "direct", |s| s.metadata(|m| m).spec(|s| s.type_("Nodeport")));

    let [through_helper, direct] = &stack.warnings().unwrap()[..] else { panic!() };
    let text = through_helper.to_string();
    assert!(text.contains(&format!("components.rs:{line}:")) && text.matches("called from").count() == 1, "{text}");
    assert!(!direct.to_string().contains("called from"), "{direct}");
}

/// What the generator writes for an earlier version of the provider.
mod earlier {
    use terrabind::__generated as rt;

    pub struct KubernetesProvider(rt::Node);
    rt::root!(KubernetesProvider, KubernetesProviderConfig);

    impl rt::Provider for KubernetesProvider {
        const SOURCE: &str = <super::KubernetesProvider as rt::Provider>::SOURCE;
        const VERSION: Option<&str> = Some("2.0.0");
    }

    impl KubernetesProvider {
        const TABLE: &[rt::Member] = &[];

        pub fn new(stack: &mut rt::Stack) -> Self {
            rt::configure(stack, |p: KubernetesProviderConfig| p)
        }
    }
}

#[test]
fn two_pins_of_one_provider_are_a_problem_until_one_is_chosen() {
    let mut stack = Stack::new("s");
    earlier::KubernetesProvider::new(&mut stack);
    namespace(&mut stack, "shop");
    let message = stack.to_json().unwrap_err().to_string();
    assert!(message.contains("kubernetes 3.1.0") && message.contains("are for 2.0.0"), "{message}");

    stack.provider_version::<KubernetesProvider>("3.1.0");
    assert!(stack.to_json().unwrap().contains("\"3.1.0\""));
}
