//! Today's command on the projects that the first release made and applied, in `compatibility/first/projects/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};
use terrabind_e2e::{Engine, Project, output_of, repository};
use terrabind_generator::CONFIG_FILE;

use super::installed::{Installed, Outcome};

/// A copy of a stored project. It finds its runtime in `../terrabind/runtime`.
struct Stored<'a> {
    project: &'a Project,
    folder: PathBuf,
}

/// Runs `test` on each engine's project, once `provide` has made the folder `terrabind` beside them.
fn on_each_stored_project(provide: impl FnOnce(&Path), test: impl Fn(&Stored)) {
    // All have one package name, and so one place in the shared target folder.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let root = tempfile::tempdir().unwrap();
    provide(&root.path().join("terrabind"));

    for project in Project::on_each_engine() {
        let name = if project.engine() == Engine::Terraform { "terraform" } else { "tofu" };
        let folder = root.path().join(name);
        output_of(Command::new("cp").arg("-R").arg(repository("compatibility/first/projects").join(name)).arg(&folder));
        // Under its own name, it would hide the state from this repository.
        fs::rename(folder.join("gitignore"), folder.join(".gitignore")).unwrap();
        fs::copy(repository("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        test(&Stored { project: &project, folder });
    }
}

impl Stored<'_> {
    fn run(&self, arguments: &str) -> Outcome {
        Installed::from_git().run(self.project, self.folder.to_str().unwrap(), arguments, "")
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.join(file)).unwrap()
    }

    fn edit(&self, file: &str, change: impl FnOnce(String) -> String) {
        fs::write(self.folder.join(file), change(self.read(file))).unwrap();
    }

    fn state(&self, stack: &str) -> Value {
        serde_json::from_str(&self.read(&format!("terraform.out/stacks/{stack}/terraform.tfstate"))).unwrap()
    }

    #[track_caller]
    fn plans_no_change(&self, options: &str) {
        let plan = self.run(&format!("plan {options} -- -detailed-exitcode -no-color")).succeeds();
        assert_eq!(plan.printed.matches("No changes.").count(), 2, "{}", plan.printed);
    }
}

#[test]
fn on_todays_runtime_it_plans_no_change_before_and_after_generate() {
    let link = |runtime: &Path| std::os::unix::fs::symlink(repository(""), runtime).unwrap();
    on_each_stored_project(link, |stored| {
        stored.plans_no_change("--no-synth");
        stored.plans_no_change("");
        // So that the next plan cannot be of the old crates, even if today's are the same.
        fs::remove_file(stored.folder.join("generated/random/src/resource/password.rs")).unwrap();
        fs::remove_file(stored.folder.join("generated/site/src/module.rs")).unwrap();
        stored.run("generate").succeeds();
        stored.plans_no_change("");
    });
}

const ADDED: &str = r#"
    let start = terrabind_time::resource::Static::new(&mut base, "start", |s| s.rfc3339("2024-02-29T12:00:00Z"));
    let blog = terrabind_blog::Blog::new(&mut shop, "blog", |b| b.name("blog").ports("http", |p| p.number(start.year())));
    shop.output("blog", blog.address());
    App::new("#;

#[test]
fn on_the_released_runtime_every_command_works() {
    let unpack = |runtime: &Path| {
        fs::create_dir(runtime).unwrap();
        let archive = repository("compatibility/first/runtime.tar.gz");
        output_of(Command::new("tar").arg("-xzf").arg(archive).current_dir(runtime));
    };
    on_each_stored_project(unpack, |stored| {
        let outputs = stored.state("shop")["outputs"].take();
        let password = outputs["password"]["value"].as_str().unwrap();
        stored.run("synth").succeeds();
        stored.run("generate").succeeds();
        stored.run("generate --check").succeeds();
        stored.plans_no_change("");

        stored.run("add hashicorp/time").succeeds();
        output_of(Command::new("cp").args(["-R", "modules/site", "modules/blog"]).current_dir(&stored.folder));
        stored.run("add ./modules/blog").succeeds();
        stored.edit("src/main.rs", |program| program.replace("\n    App::new(", ADDED));
        if stored.project.engine() == Engine::Terraform {
            depend_on_every_fixture(stored);
        }
        stored.run("validate").succeeds();
        stored.run("plan base -- -detailed-exitcode").exits(2);

        let applied = stored.run("apply -- -auto-approve -no-color").succeeds();
        assert_eq!(applied.printed.matches("1 added, 0 changed, 0 destroyed").count(), 2, "{}", applied.printed);
        assert!(!applied.printed.contains(password) && !applied.messages.contains(password));
        let now: Value = serde_json::from_str(&stored.run("output shop -- -json").succeeds().printed).unwrap();
        assert_eq!((&now["blog"]["value"], &now["password"]), (&json!("blog:2024"), &outputs["password"]));

        stored.run("destroy -- -auto-approve").succeeds();
        assert_eq!(["base", "shop"].map(|stack| stored.state(stack)["resources"].take()), [json!([]), json!([])]);
    });
}

/// From here on, the program builds only if each form of generated code names nothing that its runtime lacks.
fn depend_on_every_fixture(stored: &Stored) {
    let fixtures = repository("generator/tests/fixtures");
    output_of(Command::new("cp").arg("-R").arg(fixtures.join("network")).arg(stored.folder.join("modules")));
    stored.run("add ./modules/network").succeeds();
    for name in ["descriptions", "kinds", "names", "nesting", "sizes"] {
        let schema = json!(fixtures.join(name).with_extension("json"));
        stored.edit(CONFIG_FILE, |text| {
            format!("{text}\n[providers.{name}]\nschema = {schema}\nout = 'generated/{name}'\n")
        });
        let dependency = format!("[dependencies]\nterrabind-{name}.path = 'generated/{name}'\n");
        stored.edit("Cargo.toml", |text| text.replace("[dependencies]\n", &dependency));
    }
    stored.run("generate").succeeds();
}
