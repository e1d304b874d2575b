//! The place of a state, spelled one way, so that two backends can be compared.

use std::path::Path;

use super::connection::Connection;
use super::{DEFAULT_WORKSPACE, Storage, selected_workspace};
use crate::paths::physical;

pub struct Location {
    /// The same for two backends that lead to one state. It may hold a secret.
    pub identity: Vec<String>,
    /// Whether the configuration gives all of it. `-backend-config` or the environment may give the rest.
    pub is_complete: bool,
    /// The part that a message may show.
    pub label: String,
}

impl Storage<'_> {
    /// Where the engine keeps the state when it runs in `folder`. `None` if too little of that is known.
    pub fn location(&self, folder: &Path) -> Option<Location> {
        let mut identity = Identity { storage: self, parts: Vec::new(), is_complete: true };
        let (mut kind, mut workspace) = (self.kind.as_str(), selected_workspace(folder));
        let (name, is_shown) = match kind {
            "local" => {
                let file = physical(&self.local_state(folder, &workspace)?).ok()?;
                identity.is_complete = !self.is_declared || self.get(Self::local_setting(&workspace).0).is_some();
                workspace.clear();
                (file.display().to_string(), true)
            }
            "s3" => {
                identity.needs(&["bucket"])?;
                identity.may_differ_in(&["endpoint", "endpoints.s3"])?;
                // A bucket's name is unique within its partition.
                let region = self.text("region").unwrap_or_default();
                identity
                    .parts
                    .extend(["cn-", "us-gov-", "us-iso", "eusc-"].map(|it| region.starts_with(it).to_string()));
                if workspace != DEFAULT_WORKSPACE {
                    let prefix = self.given("workspace_key_prefix")?.unwrap_or("env:".into());
                    workspace = cleaned(&format!("{prefix}/{workspace}"));
                }
                (self.text("key")?, true)
            }
            "gcs" => {
                identity.needs(&["bucket"])?;
                identity.may_differ_in(&["storage_custom_endpoint"])?;
                (cleaned(&identity.or("prefix", "")?), true)
            }
            "azurerm" => {
                identity.needs(&["storage_account_name", "container_name"])?;
                identity.parts.push(self.given("environment")?.unwrap_or("public".into()).to_lowercase());
                identity.may_differ_in(&["metadata_host"])?;
                (self.text("key")?, true)
            }
            "oss" | "cos" | "oci" => {
                identity.needs(&["bucket", if kind == "oci" { "namespace" } else { "prefix" }])?;
                (identity.or("key", super::STATE)?, true)
            }
            "consul" => {
                identity.needs(&["address"])?;
                identity.may_differ_in(&["datacenter"])?;
                (cleaned(&self.text("path")?), true)
            }
            "kubernetes" => {
                identity.needs(&["namespace"])?;
                let cluster = ["host", "config_context", "config_context_cluster", "config_path", "in_cluster_config"];
                identity.is_complete &= cluster.iter().any(|setting| self.get(setting).is_some());
                identity.may_differ_in(if self.get("host").is_some() { &cluster[..1] } else { &cluster })?;
                identity.may_differ_in(&["config_paths.0"])?;
                (self.text("secret_suffix")?, true)
            }
            "http" => {
                let address = self.text("address")?;
                let url = Connection::parse(&address);
                let server = url.server(if url.scheme.eq_ignore_ascii_case("https") { "443" } else { "80" })?;
                workspace.clear();
                (format!("{server}/{}?{}", url.path.trim_start_matches('/'), url.parameters.join("&")), false)
            }
            "pg" => {
                let text = self.given("conn_str")?.unwrap_or_default();
                let connection = Connection::parse(&text);
                let path = connection.path.strip_prefix('/').filter(|name| !name.is_empty());
                let database = connection.server("5432").zip(connection.parameter("dbname").or(path));
                identity.is_complete = database.is_some();
                identity.parts.push(database.map_or(text.clone(), |(server, name)| format!("{server}/{name}")));
                self.get("conn_str").or(self.get("schema_name"))?;
                (identity.or("schema_name", "terraform_remote_state")?, true)
            }
            "remote" | "cloud" => {
                identity.needs(&["organization"])?;
                identity.parts.push(self.given("hostname")?.unwrap_or("app.terraform.io".into()).to_lowercase());
                let name =
                    self.text("workspaces.name").or_else(|| Some(self.text("workspaces.prefix")? + &workspace))?;
                (kind, workspace) = ("remote", String::new());
                (name, true)
            }
            _ => return None,
        };
        let label = if is_shown { format!("{name:?} of the {} backend", self.kind) } else { "one address".to_owned() };
        identity.parts.extend([kind.to_owned(), workspace, name]);
        Some(Location { identity: identity.parts, is_complete: identity.is_complete, label })
    }

    /// A setting if it is given. `None` if only the engine knows its value.
    fn given(&self, setting: &str) -> Option<Option<String>> {
        if self.get(setting).is_some() { self.text(setting).map(Some) } else { Some(None) }
    }
}

/// An identity in the making. Its methods give `None` for a setting whose value only the engine knows.
struct Identity<'a> {
    storage: &'a Storage<'a>,
    parts: Vec<String>,
    is_complete: bool,
}

impl Identity<'_> {
    fn or(&mut self, setting: &str, default: &str) -> Option<String> {
        let given = self.storage.given(setting)?;
        self.is_complete &= given.is_some();
        Some(given.unwrap_or(default.to_owned()))
    }

    fn needs(&mut self, settings: &[&str]) -> Option<()> {
        settings.iter().try_for_each(|setting| self.or(setting, "").map(|value| self.parts.push(value)))
    }

    /// Settings that are usually left out, and that lead to another server.
    fn may_differ_in(&mut self, settings: &[&str]) -> Option<()> {
        let values = settings.iter().map(|setting| self.storage.given(setting)).collect::<Option<Vec<_>>>()?;
        self.parts.push(Vec::from_iter(values.iter().flatten().map(|value| cleaned(value))).join("\n"));
        Some(())
    }
}

fn cleaned(path: &str) -> String {
    Vec::from_iter(path.split('/').filter(|part| !["", "."].contains(part))).join("/")
}
