//! The commands of the manual's pull-request workflow, each job in a fresh clone.

use std::fs;
use std::process::Command;

use terrabind_e2e::{Project, output_of, repository, tool};

use super::installed::Installed;

const PROGRAM: &str = r#"
use terrabind::backend::Local;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;

fn main() -> terrabind::Result<()> {
    let [mut network, mut shop] = ["network", "shop"].map(|name| {
        let mut stack = Stack::new(name);
        stack.backend(Local::new().path(format!("{}/{name}.tfstate", std::env::var("HOME").unwrap())));
        stack
    });
    let range = TerraformData::new(&mut network, "range", |d| d.input("10.0.0.0/16"));
    TerraformData::new(&mut shop, "server", |d| d.input(range.output()).triggers_replace("first"));
    App::new([network, shop]).synth("terraform.out")
}
"#;

/// The workflow's settings, and `gh` with the home folder for a forge.
const FORGE: &str = r#"
export PULL_REQUEST=7 BRANCH=change COMMIT=abc PLAN_KEY=key GIT_CONFIG_GLOBAL=/dev/null
gh() {
    case "$*" in
    "pr comment 7 --body-file "*) cp "$5" ~/comment.md ;;
    "run list "*"--commit abc --branch change "*) echo 42 ;;
    "run download 42 --name plans") cp ~/plans.enc . ;;
    *) exit 9 ;;
    esac
}
"#;

fn workflow() -> String {
    let manual = fs::read_to_string(repository("docs/deploying.md")).unwrap();
    manual.split_once("```yaml").unwrap().1.split_once("```").unwrap().0.to_owned()
}

/// What each job runs, with a step that fails as its last.
fn jobs() -> [String; 2] {
    let unfolded = workflow().replace(">-\n          ", "").replace("\n          --", " --");
    let step = |line: &str| Some(format!("({}) || exit\n", line.trim().strip_prefix("- run: ")?));
    <[_; 2]>::from(unfolded.split_once("\n  apply:").unwrap()).map(|job| job.lines().filter_map(step).collect())
}

#[test]
fn actionlint_accepts_it() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("deploy.yml"), workflow()).unwrap();
    assert_eq!(output_of(Command::new(tool("bin/actionlint")).arg("deploy.yml").current_dir(&folder)), "");
}

#[test]
fn what_was_reviewed_is_applied_on_merge() {
    let (installed, [plan, apply]) = (Installed::from_git(), jobs());
    for project in Project::on_each_engine() {
        let shell = |script: &str| installed.shell(&project, &format!("{FORGE}\n{script}"));
        let commit = "git add -A; git -c user.name=a -c user.email=a@example.com commit -qm a";
        let clone = "rm -rf job; git clone -q pull-request job; cd job";
        installed.init(&project, "pull-request");
        project.write("pull-request/src/main.rs", PROGRAM);
        shell(&format!("cd pull-request; terrabind apply -- -auto-approve; git init -q; {commit}")).succeeds();

        project.write("pull-request/src/main.rs", PROGRAM.replace("first", "second"));
        shell(&format!("cd pull-request; {commit}")).succeeds();
        shell(&format!("PLAN_KEY=; {clone}\n! ({plan}) && test -e plans/summary.md -a ! -e plans.enc")).succeeds();
        shell(&format!("{clone}\n{plan}\nmv plans.enc ~")).succeeds();
        let comment = project.read("../comment.md");
        assert!(comment.contains("| `shop` | 0 | 0 | 0 | 1 | planned |"), "{comment}");
        let replaced =
            "**replaces** `terraform_data.server` (forced by `triggers_replace`), declared at `src/main.rs:13:5`";
        assert!(comment.contains(replaced), "{comment}");
        let untracked = shell("cd job; git status --porcelain -uall plans terraform.out").succeeds().printed;
        assert_eq!(untracked, "?? plans/summary.json\n?? plans/summary.md\n");

        shell(&format!("{clone}\n{apply}")).succeeds().says("shop replaces terraform_data.server");
        shell("cd job; terrabind plan -- -detailed-exitcode").succeeds();
    }
}
