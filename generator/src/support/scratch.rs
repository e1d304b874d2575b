//! Cargo packages for the tests that ask the compiler.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// A package that depends on the runtime. It lies under `target/`, so that its dependencies are built once.
pub struct Scratch {
    pub folder: PathBuf,
}

impl Scratch {
    pub fn new(name: &str) -> Self {
        let folder = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("scratch").join(name);
        fs::create_dir_all(folder.join("src")).unwrap();
        let generator = Path::new(env!("CARGO_MANIFEST_DIR"));
        let runtime = toml::Value::from(generator.with_file_name("runtime").to_str().unwrap());
        let manifest = format!(
            "[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n[profile.dev]\ndebug = false\nincremental = false\n\
             [dependencies]\nterrabind.path = {runtime}\n"
        );
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        fs::copy(generator.with_file_name("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        Self { folder }
    }

    pub fn cargo(&self, arguments: &[&str]) -> Output {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(arguments).args(["--quiet", "--offline", "--target-dir", "../target"]);
        cargo.current_dir(&self.folder).output().unwrap()
    }
}
