//! A git checkout of a project whose program is `program.rs`, and the `terrabind` command in it.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::Value;
use terrabind_e2e::{Program, Project, output_of, repository};

use crate::projects::installed::Installed;

pub const SECRET: &str = "correct-horse-battery";

/// Names another `terrabind` to test, such as an earlier release, whose faults the model must find.
const COMMAND: &str = "TERRABIND_MODEL_COMMAND";

static TERRABIND: LazyLock<PathBuf> =
    LazyLock::new(|| env::var_os(COMMAND).map_or_else(|| Installed::from_git().program(), PathBuf::from));

/// It is built once, and then stands in for `cargo run`.
static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = Program::new("described-stacks", include_str!("program.rs"));
    program.depend_by_path("terrabind", repository("runtime"));
    let manifest = program.path().join("Cargo.toml");
    fs::write(&manifest, fs::read_to_string(&manifest).unwrap() + "serde_json = '1'\n").unwrap();
    program.run();
    repository("target/programs/debug/described-stacks")
});

pub struct Checkout<'a> {
    project: &'a Project,
    pub folder: PathBuf,
}

pub struct Ended {
    /// None after a signal.
    pub status: Option<i32>,
    /// Both streams.
    pub said: String,
}

impl<'a> Checkout<'a> {
    pub fn init(project: &'a Project) -> Self {
        let checkout = Self { project, folder: project.path().join("0") };
        fs::create_dir(&checkout.folder).unwrap();
        checkout.run("init . --runtime 0.2").exits(0);
        checkout.git(&["init", "--quiet"]);
        checkout
    }

    /// Commits all that git does not ignore, and clones that.
    pub fn fresh_clone(&self) -> Self {
        let folder = self.project.path().join(fs::read_dir(self.project.path()).unwrap().count().to_string());
        self.git(&["add", "--all"]);
        self.git(&[
            "-c",
            "user.name=test",
            "-c",
            "user.email=",
            "commit",
            "--quiet",
            "--allow-empty",
            "--message=Edit",
        ]);
        self.git(&["clone", "--quiet", ".", folder.to_str().unwrap()]);
        Self { project: self.project, folder }
    }

    /// Edits the program.
    pub fn describe(&self, stacks: impl IntoIterator<Item = Value>) {
        fs::write(self.folder.join("stacks.json"), Value::from_iter(stacks).to_string()).unwrap();
    }

    /// Runs the program without the command.
    pub fn run_program(&self) {
        output_of(&mut self.command(&PROGRAM));
    }

    pub fn run(&self, arguments: &str) -> Ended {
        Ended::of(self.start(arguments, &[]))
    }

    /// In a process group of its own, with these further variables.
    pub fn start(&self, arguments: &str, variables: &[(&str, &str)]) -> Child {
        let mut command = self.command(&TERRABIND);
        command.args(arguments.split_whitespace()).env("CARGO", &*PROGRAM).env("TF_VAR_password", SECRET);
        command.envs(variables.iter().copied()).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.process_group(0).spawn().unwrap()
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        output_of(self.command(Path::new("git")).args(arguments))
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.project.environment()).current_dir(&self.folder);
        command
    }
}

impl Ended {
    pub fn of(command: Child) -> Self {
        let output = command.wait_with_output().unwrap();
        Self {
            status: output.status.code(),
            said: String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.said);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.said.contains(text), "{text:?} is not in:\n{}", self.said);
        self
    }

    /// Whether a warning says that this stack's state is left behind.
    pub fn points_out(&self, stack: &str) -> bool {
        self.said.contains(&format!("warning: the stack {stack:?} has left"))
    }
}
