//! The runtime that belongs to this program, which depends on how the program was installed.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::{PREVIEW, Runtime, SERVICE_SETTINGS, VERSION};
use crate::support::git_source::GitSource;

impl Default for Runtime {
    /// The git revision that this program was installed from; else the checkout or the unpacked packages that it was
    /// built in, while they exist; else the release of the same version.
    fn default() -> Self {
        let source = installed_from().unwrap_or_default();
        Self::beside(Path::new(env!("CARGO_MANIFEST_DIR")), &source)
    }
}

impl Runtime {
    /// Finds the runtime for a generator that was built in `folder`, and that cargo says it installed from `source`.
    fn beside(folder: &Path, source: &str) -> Self {
        // Never name a folder that cargo downloaded: it lies in cargo's cache, which cargo cleans and no other machine
        // has.
        if let Some(GitSource { url, commit, .. }) = GitSource::parse(source) {
            return Self::Git(format!("{url}#{commit}"));
        }
        let is_downloaded = source.starts_with("registry+") || source.starts_with("sparse+");
        let folders = ["runtime".to_owned(), format!("terrabind-{VERSION}")].map(|name| folder.with_file_name(name));
        let found = folders.into_iter().find(|folder| !is_downloaded && is_crate(folder));
        found.map_or_else(|| Self::Version(VERSION.to_owned()), Self::AbsolutePath)
    }

    /// The `package` that lies beside an unpacked runtime. Packaging removed the paths between terrabind's crates.
    pub(crate) fn unpacked(&self, package: &str) -> Option<Self> {
        self.moved(|runtime| unpacked_beside(runtime, package))
    }

    /// The name and the source of each of terrabind's crates that an unpacked runtime depends on.
    pub(crate) fn unpacked_parts(&self) -> Vec<(&'static str, Self)> {
        let parts = ["terrabind-untyped", "terrabind-macros"];
        parts.into_iter().filter_map(|package| Some((package, self.unpacked(package)?))).collect()
    }

    /// The source of the crate for services' settings that belongs to this runtime, unless that is missing.
    pub(crate) fn service_settings(&self) -> Option<Self> {
        self.companion(SERVICE_SETTINGS, |runtime| runtime.join("settings"))
    }

    /// The source of the preview that belongs to this runtime, unless that is missing.
    pub(crate) fn preview(&self) -> Option<Self> {
        self.companion(PREVIEW, |runtime| runtime.with_file_name("preview"))
    }

    /// Returns the source of a `package` that belongs to this runtime. `in_checkout` maps the runtime's folder in a
    /// checkout to the package's folder.
    fn companion(&self, package: &str, in_checkout: fn(&Path) -> PathBuf) -> Option<Self> {
        if matches!(self, Self::Git(_) | Self::Version(_)) {
            return Some(self.clone());
        }
        self.unpacked(package).or_else(|| self.moved(|runtime| Some(in_checkout(runtime)).filter(|it| is_crate(it))))
    }

    /// Returns the same kind of source, for the folder that `find` derives from the runtime's folder.
    fn moved(&self, find: impl FnOnce(&Path) -> Option<PathBuf>) -> Option<Self> {
        match self {
            Self::RelativePath(runtime) => find(runtime).map(Self::RelativePath),
            Self::AbsolutePath(runtime) => find(runtime).map(Self::AbsolutePath),
            Self::Git(_) | Self::Version(_) => None,
        }
    }
}

fn unpacked_beside(runtime: &Path, package: &str) -> Option<PathBuf> {
    let version = runtime.file_name()?.to_str()?.strip_prefix("terrabind-")?;
    Some(runtime.with_file_name(format!("{package}-{version}"))).filter(|folder| is_crate(folder))
}

fn is_crate(folder: &Path) -> bool {
    folder.join("Cargo.toml").is_file()
}

/// The source in the record that `cargo install` keeps beside `bin/`: `NAME VERSION (SOURCE)`.
fn installed_from() -> Option<String> {
    let record = fs::read_to_string(env::current_exe().ok()?.parent()?.with_file_name(".crates.toml")).ok()?;
    let record: toml::Table = toml::from_str(&record).ok()?;
    let own = format!("{} {VERSION} (", env!("CARGO_PKG_NAME"));
    record.get("v1")?.as_table()?.keys().find_map(|key| Some(key.strip_prefix(&own)?.strip_suffix(')')?.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_install_finds_its_runtime() {
        let home = tempfile::tempdir().unwrap();
        let generator = home.path().join("generator");
        let release = Runtime::Version(VERSION.to_owned());
        assert_eq!(Runtime::beside(&generator, ""), release);

        for name in [&format!("terrabind-{VERSION}"), "runtime"] {
            let runtime = home.path().join(name);
            fs::create_dir(&runtime).unwrap();
            fs::write(runtime.join("Cargo.toml"), "").unwrap();
            assert_eq!(Runtime::beside(&generator, "path+file:///src"), Runtime::AbsolutePath(runtime));
        }
        assert_eq!(Runtime::beside(&generator, "registry+https://example.com/index"), release);
        let git = Runtime::beside(&generator, "git+https://example.com/t.git?branch=next#1a2b");
        assert_eq!(git, Runtime::Git("https://example.com/t.git#1a2b".to_owned()));
    }
}
