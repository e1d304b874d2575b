//! `terrabind`, installed outside the checkout as a user would install it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::json;
use terrabind_e2e::{Project, cargo_settings, git_commit, git_url, output_of, repository};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The root of an installation.
pub struct Installed(PathBuf);

pub struct Outcome {
    pub status: Option<i32>,
    pub printed: String,
    pub messages: String,
}

impl Installed {
    pub fn from_git() -> &'static Self {
        static INSTALLED: LazyLock<Installed> = LazyLock::new(|| {
            // Unless the commit is named, cargo would install the build of an earlier snapshot.
            Installed::by_cargo(
                &scratch("from-git"),
                &["--git", git_url(), "--rev", &git_commit(), "terrabind-generator"],
            )
        });
        &INSTALLED
    }

    /// From `.crate` files, which are unpacked side by side in `folder`.
    pub fn from_packages(folder: &Path) -> Self {
        let packaged = scratch("packaged");
        let names = [
            "terrabind",
            "terrabind-untyped",
            "terrabind-macros",
            "terrabind-service-settings",
            "terrabind-hcl",
            "terrabind-engine",
            "terrabind-generator",
        ];
        let mut package = Command::new(env!("CARGO"));
        package.args(["package", "--no-verify", "--allow-dirty"]).args(names.map(|name| format!("--package={name}")));
        output_of(package.current_dir(repository("")).env("CARGO_TARGET_DIR", &packaged));
        for name in names {
            let archive = packaged.join(format!("package/{name}-{VERSION}.crate"));
            // With their fixed dates, the files would pass for older than the last build.
            output_of(Command::new("tar").arg("-xzmf").arg(archive).current_dir(folder));
        }
        let [engine, hcl] = ["terrabind-engine", "terrabind-hcl"].map(|name| {
            format!("--config=patch.crates-io.{name}.path={}", json!(folder.join(format!("{name}-{VERSION}"))))
        });
        // Packaging drops the workspace's profiles. Without them, every third-party crate would be built again.
        let manifest = fs::read_to_string(repository("Cargo.toml")).unwrap();
        fs::write(folder.join("profiles.toml"), &manifest[manifest.find("[profile.").unwrap()..]).unwrap();
        let package = format!("terrabind-generator-{VERSION}");
        Self::by_cargo(folder, &["--path", &package, &engine, &hcl, "--config=profiles.toml"])
    }

    /// Builds beside the workspace, whose builds of third-party crates then serve again.
    fn by_cargo(root: &Path, source: &[&str]) -> Self {
        let mut install = Command::new(env!("CARGO"));
        install
            .args(["install", "--locked", "--debug", "--config=profile.dev.debug=false", "--root", "."])
            .args(source);
        install.env("CARGO_BUILD_BUILD_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
        output_of(install.current_dir(root).env("CARGO_TARGET_DIR", root.join("target")));
        Self(root.to_owned())
    }

    /// Makes a project in the working folder, with the workspace's third-party versions, which are already built.
    ///
    /// Projects share a target folder, so each test needs a `name` of its own.
    pub fn init(&self, project: &Project, name: &str) {
        self.run(project, "", &format!("init {name}"), "").succeeds();
        fs::copy(repository("Cargo.lock"), project.path().join(name).join("Cargo.lock")).unwrap();
    }

    pub fn program(&self) -> PathBuf {
        self.0.join("bin/terrabind")
    }

    /// Runs `terrabind` in `folder` under the working folder, and types `answers`.
    pub fn run(&self, project: &Project, folder: &str, arguments: &str, answers: &str) -> Outcome {
        let mut command = Command::new(self.program());
        command.args(arguments.split_whitespace()).current_dir(project.path().join(folder));
        Self::finish(command, project, answers)
    }

    /// Runs a script in the working folder, with `terrabind` in `PATH`, up to its first failure.
    pub fn shell(&self, project: &Project, script: &str) -> Outcome {
        let mut command = Command::new("sh");
        command.args(["-ec", &format!("PATH=$0:$PATH\n{script}")]).arg(self.0.join("bin")).current_dir(project.path());
        Self::finish(command, project, "")
    }

    fn finish(mut command: Command, project: &Project, answers: &str) -> Outcome {
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("TF_")) {
            command.env_remove(name);
        }
        // The project has a home of its own, but cargo needs the real one's.
        for (name, default) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
            command.env(name, env::var_os(name).unwrap_or_else(|| env::home_dir().unwrap().join(default).into()));
        }
        command.envs(project.environment()).envs(cargo_settings());
        command.env("CARGO", repository("e2e/shared-cargo")).env("TERRABIND_E2E_CARGO", env!("CARGO"));
        command.env("TERRABIND_E2E_TARGET", repository("target/programs"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(answers.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [printed, messages] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: output.status.code(), printed, messages }
    }
}

impl Outcome {
    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}\n{}", self.printed, self.messages);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.messages.contains(text), "{text:?} is not in:\n{}", self.messages);
        self
    }
}

/// Keeps the builds of a test's bindings apart from those of other tests, each of which needs a `number` of its own.
///
/// In the shared target folder, cargo takes every project's `generated/random` for one crate, unless the profiles differ.
pub fn build_apart(project: &Project, number: u32) {
    let packages = [
        "_run-terrabind-sync",
        "terrabind-aws",
        "terrabind-kubernetes",
        "terrabind-local",
        "terrabind-loud",
        "terrabind-null",
        "terrabind-random",
    ];
    let settings = packages.map(|name| format!("profile.dev.package.{name}.codegen-units = {number}\n"));
    project.write(".cargo/config.toml", settings.concat());
}

fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}
