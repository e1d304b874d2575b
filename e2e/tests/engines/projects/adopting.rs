//! `terrabind import`, from its guide on, against an API server.

use serde_json::{Value, json};
use terrabind_e2e::{Cluster, Engine, Project, repository};

use super::installed::{Installed, build_apart};
use super::reader::{READER, follow, guide};

/// The providers' host comes from another stack, and the environment has none. That stack also has a config map.
const LINKED: &str = r#"
mod shop;

use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;

fn main() -> terrabind::Result<()> {
    let (mut base, mut stack) = (Stack::new("base"), Stack::new("cluster"));
    let host = base.variable::<String>("host", |v| v);
    let cluster = TerraformData::new(&mut base, "cluster", |d| d.input(&host));
    terrabind_kubernetes::KubernetesProvider::new(&mut stack, |p| p.host(cluster.output().cast::<String>()));
    let _other = terrabind_kubernetes::KubernetesProvider::new(&mut stack, |p| {
        p.alias("other").host(cluster.output().cast::<String>())
    });
    terrabind_kubernetes::KubernetesProvider::new(&mut base, |p| p.host(&host));
    terrabind_kubernetes::resource::ConfigMapV1::new(&mut base, "theirs", |c| {
        c.metadata(|m| m.name("theirs")).data(map![("word", terrabind::functions::sensitive("known-to-base"))])
    });
    shop::declare(&mut stack);
    App::new([base, stack]).synth("terraform.out")
}
"#;

const LIST: &str = r#"
# The stack has the first, and the name of the second.
kubernetes_config_map_v1=shop/settings
kubernetes_config_map_v1=default/settings
kubernetes_manifest=apiVersion=v1,kind=Secret,namespace=shop,name=admin
# The other stack has this one, under another type.
kubernetes_manifest=apiVersion=v1,kind=ConfigMap,namespace=default,name=theirs
{"@level":"info","list_resource_found":{"resource_type":"kubernetes_namespace_v1","identity":{"api_version":"v1","kind":"Namespace","name":"default"}}}
"#;

fn make(cluster: &Cluster, kind: &str, namespace: Option<&str>, name: &str, mut object: Value) {
    let within = namespace.map(|namespace| format!("namespaces/{namespace}/")).unwrap_or_default();
    (object["apiVersion"], object["kind"], object["metadata"]) = (json!("v1"), json!(kind), json!({ "name": name }));
    cluster.apply_as("someone", &format!("/api/v1/{within}{}s/{name}", kind.to_lowercase()), &object);
}

#[test]
fn objects_are_adopted_as_the_guide_says_and_beside_what_is_managed() {
    let cluster = Cluster::start();
    make(&cluster, "Namespace", None, "shop", json!({}));
    let data = json!({ "colour": "green", "limits.json": r#"{"orders":10}"# });
    make(&cluster, "ConfigMap", Some("shop"), "settings", json!({ "data": data }));
    for name in ["login", "admin"] {
        make(&cluster, "Secret", Some("shop"), name, json!({ "stringData": { "password": "correct-horse" } }));
    }

    let project = cluster.connect(Project::on(Engine::Terraform).env("LOCK_FILE", repository("Cargo.lock")));
    build_apart(&project, 11);
    // Learning and building the whole provider would take a minute. `import` adds the types that it needs.
    let provider = "add hashicorp/kubernetes";
    let page = guide("adopting").replace(provider, &format!("{provider} --no-facts --include kubernetes_namespace_v1"));
    let printed = follow(&project, ".", &page).printed;
    assert!(printed.contains("3 imported, 0 added, 1 changed, 0 destroyed"), "{printed}");
    let shell = |script: &str| Installed::from_git().shell(&project, &format!("{READER}cd cluster\n{script}"));

    project.write("cluster/src/main.rs", LINKED).write("cluster/list", LIST);
    let variables =
        r#"export TF_VAR_host=$KUBE_HOST TF_VAR_login_data='{ password = "correct-horse" }'; unset KUBE_HOST"#;
    let run = |arguments: &str| shell(&format!("{variables}\ncommand terrabind {arguments}"));
    run("apply base -- -auto-approve").succeeds();
    let base: Value = serde_json::from_str(&project.read("cluster/terraform.state/base/terraform.tfstate")).unwrap();
    let data = json!({
        "DB_PASSWORD": "battery-staple",
        "cluster": base["resources"][1]["instances"][0]["attributes"]["id"],
        "copy": "known-to-base",
        "spaced": r#"{ "a": 1 }"#,
        "text": "${a} %{b} \"é\"\n",
    });
    make(&cluster, "ConfigMap", Some("default"), "settings", json!({ "data": data }));
    let kept = || {
        ["terrabind.toml", "src/shop.rs", "terraform.state/cluster/terraform.tfstate"]
            .map(|it| project.read(&format!("cluster/{it}")))
    };
    let before = kept();

    run("import --stack cluster --out src/shop.rs kubernetes_namespace_v1=default")
        .exits(1)
        .says("src/shop.rs: it exists");
    run("import --stack cluster --out src/more.rs kubernetes_namespace_v1=default kubernetes_role_v1=shop/nobody")
        .exits(1)
        .says(r#"object 2 cannot be read: kubernetes_role_v1 "shop/nobody""#);
    assert!(kept() == before && !project.path().join("cluster/src/more.rs").exists());

    let outcome = run("import --stack cluster --provider kubernetes.other --from list")
        .succeeds()
        .says("object 1 is left out: this stack has it already, as kubernetes_config_map_v1.settings")
        .says(r#"object 4 is left out: the stack "base" has it already, as kubernetes_config_map_v1.theirs"#)
        .says(r#"data.cluster of kubernetes_config_map_v1.settings_2 names terraform_data.cluster of the stack "base""#)
        .says("kubernetes_manifest.admin would change: manifest");
    assert_eq!(kept()[1..], before[1..]);
    assert!(!outcome.printed.contains("known-to-base"));
    for secret in ["battery-staple", "Y29ycmVjdC1ob3JzZQ"] {
        assert!(!outcome.printed.contains(secret) && !outcome.messages.contains(secret));
        shell(&format!("grep -rl {secret} .")).exits(1);
    }

    let main = LINKED
        .replace("mod shop;", "mod more;\nmod shop;")
        .replace("    App::", "    more::declare(&mut stack, &_other);\n    App::");
    project.write("cluster/src/more.rs", &outcome.printed).write("cluster/src/main.rs", main);
    let secrets = r#"-var settings_2_copy=known-to-base -var settings_2_db_password=battery-staple -var 'admin_data={ password = "Y29ycmVjdC1ob3JzZQ==" }'"#;
    let planned = run(&format!("plan cluster -- -json {secrets}")).succeeds().printed;
    assert!(planned.contains("Plan: 3 to import, 0 to add, 2 to change, 0 to destroy."), "{planned}");
    for written in [r#"ConfigMapV1::new(stack, "settings_2""#, "NamespaceV1Identity::new()", ".provider("] {
        assert!(outcome.printed.contains(written), "{written} is not in:\n{}", outcome.printed);
    }
}

/// `ours` renames a resource once it is deployed, and `theirs` is about to import an object.
const OWNERS: &str = r#"
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;

fn main() -> terrabind::Result<()> {
    let (mut ours, mut theirs) = (Stack::new("ours"), Stack::new("theirs"));
    let is_later = std::path::Path::new("later").exists();
    TerraformData::new(&mut ours, if is_later { "new" } else { "old" }, |d| d);
    let held = TerraformData::new(&mut theirs, "held", |d| d);
    theirs.import(&held, "held");
    if is_later {
        ours.moved("terraform_data.old", "terraform_data.new");
        let awaited = TerraformData::new(&mut theirs, "awaited", |d| d);
        theirs.import(&awaited, "awaited");
    }
    App::new([ours, theirs]).synth("terraform.out")
}
"#;

#[test]
fn no_object_gets_a_second_owner() {
    let (project, terrabind) = (Project::on(Engine::OpenTofu), Installed::from_git());
    terrabind.init(&project, "owners");
    project.write("owners/src/main.rs", OWNERS);
    let shell = |script: &str| terrabind.shell(&project, &format!("cd owners\n{script}"));
    shell("terrabind apply -- -auto-approve; TF_WORKSPACE=trial terrabind apply ours -- -auto-approve").succeeds();
    let trial = project.read("owners/terraform.state/ours/terraform.tfstate.d/trial/terraform.tfstate");
    let trial: Value = serde_json::from_str(&trial).unwrap();
    let ids = ["held", "awaited", trial["resources"][0]["instances"][0]["attributes"]["id"].as_str().unwrap(), "free"];
    let import = format!("terrabind import --stack ours {}", ids.map(|id| format!("terraform_data={id}")).join(" "));

    let outcome = shell(&format!("touch later; {import}"))
        .succeeds()
        .says(r#"object 1 is left out: the stack "theirs" has it already, as terraform_data.held"#)
        .says(r#"object 2 is left out: the stack "theirs" has it already, as terraform_data.awaited"#)
        .says(r#"object 3 is left out: the workspace "trial" of the stack "ours" has it already"#)
        .says(r#"the workspace "trial" would import the same objects"#);
    assert_eq!(outcome.printed.matches("stack.import(").count(), 1, "{}", outcome.printed);

    shell(&format!("rm -r terraform.state/theirs; {import}")).exits(1).says("pass `--skip-stack theirs`");
    shell(&format!("{import} --skip-stack 'the*'")).succeeds().says("A plan imports 3 of 3");

    let secret =
        "terrabind import --stack ours --skip-stack theirs terraform_data.key=postgres://app:hunter2hunter2@db";
    let outcome = shell(secret).succeeds().says("id holds a secret, and the engine prints");
    assert!(outcome.printed.contains("nonsensitive") && !outcome.printed.contains("hunter2"), "{}", outcome.printed);
}
