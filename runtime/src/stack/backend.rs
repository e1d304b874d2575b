//! Where the state is kept. See [`Stack::backend`](crate::Stack::backend).
//!
//! No setting is required here, since `init -backend-config` can give any of them.

use std::collections::BTreeMap;

use terrabind_untyped::tree::body::{Body, Key, UNKNOWN_BLOCK};

use crate::{Arg, Dynamic, List, Number, Optional, Token};

/// A backend of any type. The types of this module convert into it.
#[derive(Clone)]
pub struct Backend {
    /// The backend's type, such as `s3`. `None` stands for the `cloud` block.
    pub(crate) name: Option<String>,
    pub(crate) settings: Body,
}

opaque!(Backend);

named_settings! {
    /// A file on this machine.
    Local { path workspace_dir: String }

    /// An Amazon S3 bucket.
    S3 {
        bucket key region profile workspace_key_prefix acl kms_key_id sse_customer_key dynamodb_table access_key
            secret_key token retry_mode custom_ca_bundle http_proxy https_proxy no_proxy sts_region: String,
        encrypt use_lockfile use_path_style use_dualstack_endpoint use_fips_endpoint insecure
            skip_credentials_validation skip_region_validation skip_requesting_account_id skip_metadata_api_check
            skip_s3_checksum: bool,
        max_retries: Number,
        shared_config_files shared_credentials_files allowed_account_ids forbidden_account_ids: Vec<String>,
        endpoints: BTreeMap<String, String>,
        assume_role assume_role_with_web_identity: Dynamic,
    }

    /// A Google Cloud Storage bucket.
    Gcs {
        bucket prefix credentials access_token impersonate_service_account encryption_key kms_encryption_key
            storage_custom_endpoint: String,
        impersonate_service_account_delegates: Vec<String>,
    }

    /// An Azure Blob Storage container.
    Azurerm {
        storage_account_name container_name key resource_group_name subscription_id tenant_id client_id client_secret
            client_id_file_path client_secret_file_path client_certificate client_certificate_path
            client_certificate_password access_key sas_token environment metadata_host
            msi_endpoint oidc_token oidc_token_file_path oidc_request_url oidc_request_token: String,
        use_azuread_auth use_oidc use_msi use_cli use_aks_workload_identity snapshot: bool,
    }

    /// A REST endpoint.
    Http {
        address update_method lock_address lock_method unlock_address unlock_method username password
            client_certificate_pem client_private_key_pem client_ca_certificate_pem: String,
        skip_cert_verification: bool,
        retry_max retry_wait_min retry_wait_max: Number,
    }

    /// A PostgreSQL database.
    Pg {
        conn_str schema_name: String,
        skip_schema_creation skip_table_creation skip_index_creation: bool,
    }

    /// A Kubernetes secret. Set its nested block `exec` with [`block`](Self::block).
    Kubernetes {
        secret_suffix namespace host username password token client_certificate client_key cluster_ca_certificate
            config_path config_context config_context_auth_info config_context_cluster: String,
        in_cluster_config insecure: bool,
        config_paths: Vec<String>,
        labels: BTreeMap<String, String>,
    }

    /// A key in Consul.
    Consul {
        path address scheme datacenter access_token http_auth ca_file cert_file key_file: String,
        gzip lock: bool,
    }

    /// HCP Terraform or a service like it, through the `remote` backend.
    Remote { hostname organization token: String }

    /// HCP Terraform or a service like it, through the `cloud` block.
    Cloud { hostname organization token: String }

    /// A backend that has no type here: `Other::new("oss").setting("bucket", "state")`.
    Other(String) {}
}

macro_rules! backends {
    ($($type:ident $name:expr,)*) => {$(
        impl $type {
            /// A backend with nothing set.
            #[track_caller]
            pub fn new() -> Self {
                Self(Body::here(&[]))
            }
        }

        impl Default for $type {
            #[track_caller]
            fn default() -> Self {
                Self::new()
            }
        }

        impl From<$type> for Backend {
            fn from(backend: $type) -> Self {
                Self { name: Option::<&str>::from($name).map(str::to_owned), settings: backend.0 }
            }
        }
    )*};
}

backends! {
    Local "local",
    S3 "s3",
    Gcs "gcs",
    Azurerm "azurerm",
    Http "http",
    Pg "pg",
    Kubernetes "kubernetes",
    Consul "consul",
    Remote "remote",
    Cloud None::<&str>,
}

impl Other {
    /// The backend of this name, with nothing set.
    #[track_caller]
    pub fn new(name: impl AsRef<str>) -> Self {
        Self(Body::here(&[]), name.as_ref().to_owned())
    }
}

impl From<Other> for Backend {
    fn from(Other(settings, name): Other) -> Self {
        Self { name: Some(name), settings }
    }
}

impl Remote {
    /// Uses the one workspace of this name.
    #[track_caller]
    pub fn workspace_name(self, name: impl Arg<Token<String>>) -> Self {
        self.block("workspaces", [("name", name)])
    }

    /// Uses the workspaces whose names start with `prefix`.
    #[track_caller]
    pub fn workspace_prefix(self, prefix: impl Arg<Token<String>>) -> Self {
        self.block("workspaces", [("prefix", prefix)])
    }
}

impl Cloud {
    /// Uses the one workspace of this name.
    #[track_caller]
    pub fn workspace_name(self, name: impl Arg<Token<String>>) -> Self {
        self.workspaces("name", name)
    }

    /// Uses the workspaces that have these tags.
    #[track_caller]
    pub fn workspace_tags(self, tags: impl Arg<List<Token<String>>>) -> Self {
        self.workspaces("tags", tags)
    }

    /// Names the project in which new workspaces are created.
    #[track_caller]
    pub fn workspace_project(self, project: impl Arg<Token<String>, Optional>) -> Self {
        self.workspaces("project", project)
    }

    #[track_caller]
    fn workspaces(mut self, name: &str, value: impl crate::IntoValue) -> Self {
        let mut workspaces = Body::here(&[]);
        workspaces.put(name, value.node());
        let (key, site) = (Key::named("workspaces", UNKNOWN_BLOCK), workspaces.site);
        self.0.append(key, workspaces.into_node(), site);
        self
    }
}
