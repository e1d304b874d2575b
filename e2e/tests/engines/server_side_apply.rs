//! `examples/volume_patch.rs`, on a volume that another field manager owns.

use serde_json::{Value, json};
use terrabind_e2e::{Cluster, Project};

use crate::programs::volume_patch::{patch, release};

const VOLUME: &str = "/api/v1/persistentvolumes/orders";

#[test]
fn a_patch_conflicts_until_forced_and_lets_go_without_deleting() {
    for project in Project::on_each_engine() {
        let cluster = Cluster::start();
        let project = cluster.connect(project);
        let theirs = json!({
            "apiVersion": "v1",
            "kind": "PersistentVolume",
            "metadata": { "name": "orders", "labels": { "team": "storage" } },
            "spec": {
                "capacity": { "storage": "1Gi" },
                "accessModes": ["ReadWriteOnce"],
                "hostPath": { "path": "/srv/orders" },
                "persistentVolumeReclaimPolicy": "Recycle",
            },
        });
        cluster.apply_as("storage-team", VOLUME, &theirs);
        let volume = || cluster.get(VOLUME).expect("the volume was deleted");

        let conflict = project.synth(&patch(false)).initialized().apply(&[]).unwrap_err().to_string();
        assert!(conflict.contains("storage-team") && conflict.contains("persistentVolumeReclaimPolicy"), "{conflict}");
        assert_eq!(volume()["spec"]["persistentVolumeReclaimPolicy"], "Recycle");

        project.synth(&patch(true)).apply().plan().assert_empty();
        let patched = volume();
        assert_eq!(patched["spec"]["persistentVolumeReclaimPolicy"], "Retain");
        assert_eq!(patched["spec"]["hostPath"]["path"], "/srv/orders");
        assert_eq!(patched["metadata"]["labels"], json!({ "team": "storage", "backup": "daily" }));
        assert_eq!(managers(&patched, "/f:spec/f:persistentVolumeReclaimPolicy"), ["backup-policy"]);
        assert!(managers(&patched, "/f:metadata/f:labels/f:backup").contains(&"backup-labels"));
        assert!(managers(&patched, "/f:spec/f:capacity").contains(&"storage-team"));

        let refusal = project.initialized().destroy(&[]).unwrap_err().to_string();
        assert!(refusal.contains("prevent_destroy"), "{refusal}");

        assert!(project.synth(&release()).plan().actions().into_values().eq(["forget", "forget"]));
        project.apply().destroy();
        assert_eq!(volume(), patched);
    }
}

/// Who owns the field at a JSON pointer into `fieldsV1`.
fn managers<'a>(object: &'a Value, field: &str) -> Vec<&'a str> {
    let entries = object["metadata"]["managedFields"].as_array().unwrap().iter();
    entries.filter(|it| it["fieldsV1"].pointer(field).is_some()).map(|it| it["manager"].as_str().unwrap()).collect()
}
