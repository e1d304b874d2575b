//! The settings of a backend that say where its state is.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::attributes::{self, Attribute};
use crate::Folder;
use crate::arguments::Arguments;
use crate::files::{digest, resolved};

pub const LOCAL: &str = "local";
/// Stands for the `cloud` block too, since one can take the other's place.
const REMOTE: &str = "remote";
pub const STATE: &str = "terraform.tfstate";

/// A backend, the settings that tell one of its states from the next, and those that lead to the storage.
const PLACES: [(&str, &[&str], &[&str]); 12] = [
    (LOCAL, &["path"], &["workspace_dir"]),
    ("s3", &["key"], &["bucket", "workspace_key_prefix", "endpoint"]),
    ("gcs", &["prefix"], &["bucket", "storage_custom_endpoint"]),
    ("azurerm", &["key"], &["storage_account_name", "container_name"]),
    ("oss", &["key", "prefix"], &["bucket"]),
    ("cos", &["key", "prefix"], &["bucket"]),
    ("oci", &["key"], &["bucket", "namespace", "workspace_key_prefix"]),
    ("consul", &["path"], &["address", "datacenter"]),
    ("kubernetes", &["secret_suffix"], &["namespace", "host"]),
    ("http", &["address"], &[]),
    ("pg", &["schema_name", "conn_str"], &[]),
    (REMOTE, &["workspaces.name", "workspaces.prefix", "workspaces.tags"], &["organization", "hostname"]),
];

/// These may hold a secret anywhere.
const ADDRESSES: [&str; 5] = ["address", "conn_str", "endpoint", "storage_custom_endpoint", "host"];

/// A backend, a setting, and the variable that the engine reads if that is unset. Those that are not in [`PLACES`]
/// differ from one person to the next, and yet may lead to another server or account.
const ENVIRONMENT: [(&str, &str, &str); 18] = [
    ("http", "address", "TF_HTTP_ADDRESS"),
    ("http", "username", "TF_HTTP_USERNAME"),
    ("pg", "conn_str", "PG_CONN_STR"),
    ("pg", "schema_name", "PG_SCHEMA_NAME"),
    ("pg", "host", "PGHOST"),
    ("pg", "port", "PGPORT"),
    ("pg", "dbname", "PGDATABASE"),
    ("s3", "endpoint", "AWS_ENDPOINT_URL_S3"),
    ("consul", "address", "CONSUL_HTTP_ADDR"),
    ("kubernetes", "namespace", "KUBE_NAMESPACE"),
    ("kubernetes", "host", "KUBE_HOST"),
    ("kubernetes", "config_path", "KUBE_CONFIG_PATH"),
    ("kubernetes", "config_paths", "KUBE_CONFIG_PATHS"),
    ("kubernetes", "config_context", "KUBE_CTX"),
    ("kubernetes", "config_context_cluster", "KUBE_CTX_CLUSTER"),
    ("azurerm", "environment", "ARM_ENVIRONMENT"),
    (REMOTE, "organization", "TF_CLOUD_ORGANIZATION"),
    (REMOTE, "hostname", "TF_CLOUD_HOSTNAME"),
];

#[derive(Clone)]
pub struct Backend {
    pub kind: String,
    /// All of them, credentials too.
    settings: BTreeMap<String, String>,
}

impl Backend {
    /// That of a stack which declares none.
    pub fn implied() -> Self {
        Self::new(LOCAL)
    }

    fn new(kind: &str) -> Self {
        Self { kind: if kind == "cloud" { REMOTE } else { kind }.to_owned(), settings: BTreeMap::new() }
    }

    /// What the configuration in `folder` says.
    pub fn declared(folder: &Path) -> Option<Self> {
        let mut backend = None;
        for attribute in attributes::in_folder(folder, &["terraform"], &["backend", "cloud"]) {
            match (&attribute.path()[1..], &mut backend) {
                (["backend", "//"], _) => {}
                (["backend", kind] | [kind @ "cloud"], _) => backend = Some(Self::new(kind)),
                (["backend", _, name @ ..] | ["cloud", name @ ..], Some(backend)) => backend.set(name, &attribute),
                _ => {}
            }
        }
        backend
    }

    /// What the last `init` set up, by the engine's own `record`.
    pub fn initialized(record: &Path) -> Option<Self> {
        let attributes = attributes::in_json(&fs::read_to_string(record).ok()?, &["backend"]);
        let mut backend = Self::new(attributes.iter().find(|it| it.path() == ["backend", "type"])?.value.as_ref()?);
        for attribute in &attributes {
            if let ["backend", "config", name @ ..] = &attribute.path()[..] {
                backend.set(name, attribute);
            }
        }
        Some(backend)
    }

    /// The backend that the engine uses in a folder that has had its `init`.
    pub fn in_use(folder: &Folder) -> Self {
        let or_initialized = |declared| Self::initialized(&folder.backend_record()).unwrap_or(declared);
        Self::declared(folder.path()).map_or_else(Self::implied, or_initialized)
    }

    /// With each `-backend-config` of an `init` in `folder`.
    pub fn completed(mut self, init: &Arguments, folder: &Path) -> Self {
        for given in init.values("backend-config") {
            let file = folder.join(given);
            let attributes = match given.split_once('=') {
                Some((name, value)) => vec![Attribute { path: vec![name.into()], value: Some(value.into()) }],
                // A pipe can be read only once.
                None if !file.is_file() => Vec::new(),
                None => {
                    let text = fs::read_to_string(file).unwrap_or_default();
                    // JSON reads as one object of HCL.
                    attributes::in_hcl(&text)
                }
            };
            attributes.iter().for_each(|attribute| self.set(&attribute.path(), attribute));
        }
        self
    }

    fn set(&mut self, name: &[&str], attribute: &Attribute) {
        let name = if name == ["endpoints", "s3"] { "endpoint".to_owned() } else { name.join(".") };
        self.settings.extend(attribute.value.clone().filter(|it| !it.is_empty()).map(|value| (name, value)));
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.settings.get(name).map(String::as_str)
    }

    /// The settings that say where the state is. An address is a digest of its parts that are no credentials.
    pub fn place(&self) -> BTreeMap<String, String> {
        let names =
            PLACES.iter().filter(|it| it.0 == self.kind).flat_map(|(_, own, storage)| own.iter().chain(*storage));
        let shown = |name: &str, value: &str| match ADDRESSES.contains(&name) {
            true => format!("#{}", &digest(without_credentials(value))[..12]),
            false => value.to_owned(),
        };
        names.filter_map(|name| Some((name.to_string(), shown(name, self.get(name)?)))).collect()
    }

    /// Whether the state is in the stack's folder, which synthesis never gives up while it holds anything.
    pub fn is_in_own_folder(&self) -> bool {
        self.kind == LOCAL && self.place().is_empty()
    }

    /// Whether only the engine knows the place, from variables.
    pub fn is_computed(&self) -> bool {
        self.place().keys().any(|name| self.settings[name].contains("${"))
    }

    /// For a local backend, the file of a workspace's state when the engine runs in `folder`.
    pub fn local_file(&self, folder: &Path, workspace: &str) -> PathBuf {
        match workspace {
            "default" => folder.join(self.get("path").unwrap_or(STATE)),
            _ => folder.join(self.get("workspace_dir").unwrap_or("terraform.tfstate.d")).join(workspace).join(STATE),
        }
    }

    /// A digest that is equal for backends that lead to one state, each in its folder's workspace and environment.
    pub fn state_id(&self, folder: &Folder) -> Option<String> {
        PLACES.iter().find(|it| it.0 == self.kind)?;
        let (mut backend, mut workspace, mut parts) = (self.clone(), folder.workspace(), BTreeMap::new());
        for (_, name, variable) in ENVIRONMENT.iter().filter(|it| it.0 == self.kind) {
            let inherited = || Some(folder.engine().var(variable)?.to_string_lossy().into_owned());
            parts.extend(self.settings.get(*name).cloned().or_else(inherited).map(|value| (name.to_string(), value)));
        }
        backend.settings.extend(parts.clone());
        parts.extend(backend.place());
        match self.kind.as_str() {
            LOCAL => return Some(local_state_id(&self.local_file(folder.path(), &workspace))),
            "s3" => {
                let prefix = parts.remove("workspace_key_prefix").unwrap_or("env:".to_owned());
                if workspace != "default" {
                    parts.entry("key".to_owned()).and_modify(|key| *key = format!("{prefix}/{workspace}/{key}"));
                }
                workspace.clear();
            }
            REMOTE => {
                let prefix = parts.remove("workspaces.prefix").unwrap_or_default();
                workspace = parts.remove("workspaces.name").unwrap_or(prefix + &workspace);
                parts.remove("workspaces.tags");
                parts.entry("hostname".to_owned()).or_insert("app.terraform.io".to_owned());
            }
            _ => {}
        }
        Some(digest(format!("{:?}", (&self.kind, parts, workspace))))
    }
}

pub fn local_state_id(file: &Path) -> String {
    digest(resolved(file).as_os_str().as_encoded_bytes())
}

/// Whether a place names one state. If not, `-backend-config` or the environment does.
pub fn names_a_state(kind: &str, place: &BTreeMap<String, String>) -> bool {
    PLACES.iter().filter(|it| it.0 == kind).flat_map(|it| it.1).any(|name| place.contains_key(*name))
}

/// Of a URL, or of PostgreSQL's `key=value` pairs, so that a new password is no new place.
fn without_credentials(address: &str) -> String {
    let name = |pair: &str| pair.split('=').next().unwrap_or_default().to_lowercase();
    let Some((scheme, rest)) = address.split_once("://").filter(|(scheme, _)| !scheme.contains('=')) else {
        let counts = |pair: &&str| !address.contains('=') || ["host", "port", "dbname"].contains(&name(pair).as_str());
        return Vec::from_iter(address.split_whitespace().filter(counts)).join(" ");
    };
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (login, server) = authority.rsplit_once('@').unwrap_or(("", authority));
    // PostgreSQL's default database is named after the user.
    let user = login.split(':').next().filter(|_| scheme.starts_with("postgres") && path.len() < 2);
    let secrets = ["token", "sig", "secret", "pass", "auth", "credential", "apikey", "api_key", "expire", "ssl"];
    let kept = query.split('&').filter(|pair| !secrets.iter().any(|word| name(pair).contains(word)));
    format!("{} {}{path}?{}", user.unwrap_or_default(), server.to_lowercase(), Vec::from_iter(kept).join("&"))
}
