//! The settings of backends that are secrets.

use super::Storage;
use super::connection::Connection;
use crate::expr::body::Site;
use crate::expr::node::Node;

/// The backend, the setting, and what the engine reads when that is unset.
const CREDENTIALS: &[(&str, &str, &str)] = &[
    ("s3", "access_key", "AWS_ACCESS_KEY_ID"),
    ("s3", "secret_key", "AWS_SECRET_ACCESS_KEY"),
    ("s3", "token", "AWS_SESSION_TOKEN"),
    ("s3", "sse_customer_key", "AWS_SSE_CUSTOMER_KEY"),
    ("s3", "assume_role_with_web_identity", "AWS_WEB_IDENTITY_TOKEN_FILE and AWS_ROLE_ARN"),
    ("gcs", "credentials", "GOOGLE_BACKEND_CREDENTIALS"),
    ("gcs", "access_token", "GOOGLE_OAUTH_ACCESS_TOKEN"),
    ("gcs", "encryption_key", "GOOGLE_ENCRYPTION_KEY"),
    ("azurerm", "access_key", "ARM_ACCESS_KEY"),
    ("azurerm", "sas_token", "ARM_SAS_TOKEN"),
    ("azurerm", "client_secret", "ARM_CLIENT_SECRET"),
    ("azurerm", "client_certificate", "ARM_CLIENT_CERTIFICATE"),
    ("azurerm", "client_certificate_password", "ARM_CLIENT_CERTIFICATE_PASSWORD"),
    ("azurerm", "oidc_token", "ARM_OIDC_TOKEN"),
    ("azurerm", "oidc_request_token", "ARM_OIDC_REQUEST_TOKEN"),
    ("http", "password", "TF_HTTP_PASSWORD"),
    ("http", "client_private_key_pem", "TF_HTTP_CLIENT_PRIVATE_KEY_PEM"),
    ("http", "address", HTTP_LOGIN),
    ("http", "lock_address", HTTP_LOGIN),
    ("http", "unlock_address", HTTP_LOGIN),
    ("pg", "conn_str", "PGPASSWORD"),
    ("kubernetes", "password", "KUBE_PASSWORD"),
    ("kubernetes", "token", "KUBE_TOKEN"),
    ("kubernetes", "client_key", "KUBE_CLIENT_KEY_DATA"),
    ("consul", "access_token", "CONSUL_HTTP_TOKEN"),
    ("consul", "http_auth", "CONSUL_HTTP_AUTH"),
    ("remote", "token", HOST_TOKEN),
    ("cloud", "token", HOST_TOKEN),
    ("oss", "access_key", "ALICLOUD_ACCESS_KEY"),
    ("oss", "secret_key", "ALICLOUD_SECRET_KEY"),
    ("oss", "security_token", "ALICLOUD_SECURITY_TOKEN"),
    ("cos", "secret_id", "TENCENTCLOUD_SECRET_ID"),
    ("cos", "secret_key", "TENCENTCLOUD_SECRET_KEY"),
    ("cos", "security_token", "TENCENTCLOUD_SECURITY_TOKEN"),
    ("oci", "private_key", "OCI_private_key"),
    ("oci", "private_key_password", "OCI_private_key_password"),
    ("oci", "sse_customer_key", "OCI_sse_customer_key"),
];

const HTTP_LOGIN: &str = "TF_HTTP_USERNAME and TF_HTTP_PASSWORD";
/// The host's name follows.
const HOST_TOKEN: &str = "TF_TOKEN_";

/// A setting that holds a secret.
pub struct Credential {
    pub setting: &'static str,
    /// What the environment must have in its place.
    pub variable: String,
    /// What is left of the setting without the secret, or unset.
    pub rest: Node,
    pub site: Site,
}

impl Storage<'_> {
    pub fn credentials(&self) -> Vec<Credential> {
        let host = self.text("hostname").unwrap_or("app.terraform.io".into()).replace('-', "__").replace('.', "_");
        let credential = |&(_, setting, variable): &(&str, &'static str, &str)| {
            let rest = match setting {
                "conn_str" | "address" | "lock_address" | "unlock_address" => {
                    Node::text(&Connection::parse(&self.text(setting)?).without_password(self.kind == "pg")?)
                }
                "assume_role_with_web_identity" => {
                    self.get("assume_role_with_web_identity.web_identity_token").map(|_| Node::Unset)?
                }
                // It is the key itself, or the path of a file that holds it.
                "credentials" if self.text(setting).is_some_and(|text| !text.contains('{')) => return None,
                _ => self.get(setting).map(|_| Node::Unset)?,
            };
            let variable = if variable == HOST_TOKEN { format!("{variable}{host}") } else { variable.to_owned() };
            Some(Credential { setting, variable, rest, site: self.settings.find(setting)?.site })
        };
        CREDENTIALS.iter().filter(|(backend, ..)| *backend == self.kind).filter_map(credential).collect()
    }
}
