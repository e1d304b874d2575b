//! What the output says about itself, and its `Cargo.toml`.

use super::{GeneratedFile, MARKER};
use crate::bindings::Bindings;
use crate::error::Error;
use crate::features::FULL;
use crate::job::{Job, Layout};
use crate::model::Origin;

/// The settings of a job that end up in its output, checked so that none can break it.
pub struct Package {
    pub layout: Layout,
    pub provider_version: Option<String>,
    pub license: Option<String>,
    name: Option<String>,
    runtime: Vec<(&'static str, String)>,
}

impl Package {
    pub fn new(job: &Job) -> Result<Self, Error> {
        if let Some(version) = job.provider_version.as_ref().filter(|text| semver::Version::parse(text).is_err()) {
            return Err(Error::setting("provider version", version, "give an exact one, such as 3.1.0"));
        }
        let is_name =
            |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        if let Some(name) = job.name.as_ref().filter(|name| !is_name(name)) {
            return Err(Error::setting("crate name", name, "use letters, digits, `-` and `_`"));
        }
        let runtime = match job.layout {
            Layout::Crate => job.runtime.dependency(&job.out)?,
            Layout::Module if job.features == Some(true) => {
                return Err(Error::setting("layout for features", "module", "only a crate can have features"));
            }
            Layout::Module => Vec::new(),
        };
        Ok(Self {
            layout: job.layout,
            provider_version: job.provider_version.clone(),
            license: job.license.clone(),
            name: job.name.clone(),
            runtime,
        })
    }

    pub fn manifest(&self, bindings: &Bindings) -> GeneratedFile {
        let name = self.name.as_ref().unwrap_or(&bindings.provider().head.wire_name).to_lowercase();
        let subject = match &bindings.origin {
            Origin::Provider(address) => format!("provider {address}"),
            Origin::Module(module) => format!("module {}", module.source),
        };
        let entry = |key: &str, value: &str| format!("{key} = {}", toml::Value::from(value));
        let runtime: Vec<_> = self.runtime.iter().map(|(key, value)| entry(key, value)).collect();

        let mut lines = vec![
            format!("# {MARKER}. Do not edit."),
            "\n[package]".to_owned(),
            entry("name", &format!("terrabind-{name}")),
            entry("description", &format!("Typed bindings for the Terraform {subject}")),
            entry("version", env!("CARGO_PKG_VERSION")),
            entry("edition", "2024"),
            entry("rust-version", env!("CARGO_PKG_RUST_VERSION")),
        ];
        lines.extend(self.license.as_ref().map(|license| entry("license", license)));
        lines.push("\n[lib]\ntest = false\ndoctest = false".to_owned());
        lines.push(format!("\n[dependencies]\nterrabind = {{ {} }}", runtime.join(", ")));

        let features = bindings.features();
        if !features.is_empty() {
            lines.push("\n[package.metadata.docs.rs]\nall-features = true\n\n[features]".to_owned());
            lines.extend(features.iter().map(|feature| format!("{feature} = []")));
            lines.push(format!("{FULL} = ["));
            lines.extend(features.iter().map(|feature| format!("    \"{feature}\",")));
            lines.push("]".to_owned());
        }
        GeneratedFile { path: "Cargo.toml".into(), text: lines.join("\n") + "\n" }
    }
}
