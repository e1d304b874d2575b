//! The sources of `examples/`, whose functions the tests call.
#![expect(dead_code, reason = "each has a `main`")]

#[path = "../../../examples/admin_cluster.rs"]
pub mod admin_cluster;
#[path = "../../../examples/certificate.rs"]
pub mod certificate;
#[path = "../../../examples/custom_resource.rs"]
pub mod custom_resource;
#[path = "../../../examples/environments.rs"]
pub mod environments;
#[path = "../../../examples/ingress.rs"]
pub mod ingress;
#[path = "../../../examples/typed_documents.rs"]
pub mod typed_documents;
#[path = "../../../examples/volume_patch.rs"]
pub mod volume_patch;
#[path = "../../../examples/workloads.rs"]
pub mod workloads;
#[path = "../../../examples/yaml_manifests.rs"]
pub mod yaml_manifests;
