//! Patches a PersistentVolume that someone else created, by server-side apply, and lets go of it again.
//!
//! `cargo run --example volume_patch -- [patch | force | release]`

use terrabind::Removal;
use terrabind::prelude::*;
use terrabind_kubernetes::KubernetesProvider;
use terrabind_kubernetes::resource::{Labels, Manifest};

const VOLUME: &str = "orders";

/// Labels the volume and keeps its data from being reclaimed.
///
/// Where another manager has set a different value, the apply fails and names that manager, unless `force` is on.
pub fn patch(force: bool) -> Stack {
    let mut stack = cluster();

    // Each resource needs a field manager of its own: two under one name erase each other's fields.
    Labels::new(&mut stack, "backup", |l| {
        l.api_version("v1")
            .kind("PersistentVolume")
            .metadata(|m| m.name(VOLUME))
            .labels([("backup", "daily")])
            .field_manager("backup-labels")
            .force(force)
    });

    // Any other field takes a partial manifest. Destroying one deletes the whole object, so that is forbidden.
    let retain = Manifest::new(&mut stack, "retain", |m| {
        m.manifest(value!({
            "apiVersion": "v1",
            "kind": "PersistentVolume",
            "metadata": { "name": VOLUME },
            "spec": { "persistentVolumeReclaimPolicy": "Retain" },
        }))
        .field_manager(|f| f.name("backup-policy").force_conflicts(force))
        .prevent_destroy(true)
    });
    stack.import(&retain, format!("apiVersion=v1,kind=PersistentVolume,name={VOLUME}"));
    stack
}

/// Stops managing the volume, which stays as it is, patched values included.
pub fn release() -> Stack {
    let mut stack = cluster();
    stack.removed("kubernetes_labels.backup", Removal::Forget);
    stack.removed("kubernetes_manifest.retain", Removal::Forget);
    stack
}

fn cluster() -> Stack {
    let mut stack = Stack::new("volume-patch");
    KubernetesProvider::new(&mut stack, |p| p);
    stack
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let stack = match std::env::args().nth(1).as_deref() {
        None | Some("patch") => patch(false),
        Some("force") => patch(true),
        Some("release") => release(),
        Some(other) => return Err(format!("expected patch, force or release, not {other}").into()),
    };
    Ok(stack.synth("terraform.out/volume-patch")?)
}
