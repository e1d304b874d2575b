use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::json;
use tempfile::TempDir;

use crate::repository;

/// A user's cargo package, outside this workspace.
pub struct Program {
    folder: TempDir,
}

impl Program {
    /// A package with this `main.rs`. Programs share a target folder, so each needs a `name` of its own.
    pub fn new(name: &str, main: &str) -> Self {
        let program = Self { folder: TempDir::with_prefix("terrabind-program-").unwrap() };
        let manifest = format!("[package]\nname = '{name}'\nedition = '2024'\n\n[workspace]\n\n[dependencies]\n");
        fs::create_dir(program.path().join("src")).unwrap();
        fs::write(program.path().join("src/main.rs"), main).unwrap();
        fs::write(program.manifest(), manifest).unwrap();
        // The same third-party versions as the workspace, which are already downloaded.
        fs::copy(repository("Cargo.lock"), program.path().join("Cargo.lock")).unwrap();
        program
    }

    /// The package's folder.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Adds a dependency on the crate in `folder`.
    pub fn depend_by_path(&self, name: &str, folder: impl AsRef<Path>) -> &Self {
        self.depend(&format!("{name}.path = {}\n", json!(folder.as_ref())))
    }

    /// Adds a dependency on a crate at [`git_url`].
    pub fn depend_by_git(&self, name: &str) -> &Self {
        self.depend(&format!("{name} = {{ git = {}, rev = '{}' }}\n", json!(git_url()), git_commit()))
    }

    /// Builds with warnings denied, runs in the package's folder, and returns the standard output.
    #[track_caller]
    pub fn run(&self) -> String {
        let mut cargo = Command::new(env!("CARGO"));
        output_of(cargo.args(["run", "--quiet"]).current_dir(self.path()).envs(cargo_settings()))
    }

    fn depend(&self, line: &str) -> &Self {
        fs::write(self.manifest(), fs::read_to_string(self.manifest()).unwrap() + line).unwrap();
        self
    }

    fn manifest(&self) -> PathBuf {
        self.path().join("Cargo.toml")
    }
}

/// The environment under which builds outside the workspace deny warnings and share one target folder.
pub fn cargo_settings() -> [(&'static str, OsString); 3] {
    [
        ("CARGO_TARGET_DIR", repository("target/programs").into()),
        ("RUSTFLAGS", "-D warnings".into()),
        ("CARGO_PROFILE_DEV_DEBUG", "false".into()),
    ]
}

/// The `file://` URL of a git repository that holds the working tree as it is now, committed or not.
pub fn git_url() -> &'static str {
    static URL: LazyLock<String> = LazyLock::new(|| {
        // A fixed place and date: cargo keeps a checkout for every URL and commit that it has seen.
        let snapshot = repository("target/snapshot.git");
        let git = |args: &[&str]| {
            let mut git = Command::new("git");
            git.env_clear().env("PATH", env::var_os("PATH").unwrap_or_default()).env("GIT_DIR", &snapshot);
            git.envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2000-01-01T00:00:00Z")));
            output_of(git.current_dir(repository("")).args(["-c", "user.name=test", "-c", "user.email="]).args(args))
        };
        let _ = fs::remove_dir_all(&snapshot);
        fs::create_dir_all(&snapshot).unwrap();
        git(&["init", "--bare"]);
        git(&["--work-tree=.", "add", "--all"]);
        git(&["--work-tree=.", "commit", "--quiet", "--message=Snapshot"]);
        format!("file://{}", snapshot.display())
    });
    &URL
}

/// The only commit at [`git_url`].
pub fn git_commit() -> String {
    let head = output_of(Command::new("git").args(["ls-remote", git_url(), "HEAD"]));
    head.split_whitespace().next().unwrap().to_owned()
}

/// The standard output of a command that must succeed.
#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
