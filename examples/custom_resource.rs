//! Installs a CustomResourceDefinition in one stack, and applies a typed resource of it in the next.
//!
//! The bindings come from `terrabind add ./documents/backups.yaml`.

use terrabind::functions::yamldecode;
use terrabind::prelude::*;
use terrabind_backups::storage_example_com::v1::backup::BackupSpecMode;
use terrabind_backups::storage_example_com::v1::{Backup, data};
use terrabind_kubernetes::resource::Manifest;
use terrabind_random::resource::Pet;

/// The provider asks the cluster for a kind's schema while it plans, so the definition needs a stack of its own.
pub fn app() -> App {
    let mut platform = Stack::new("platform");
    let definition = Manifest::new(&mut platform, "backups", |m| {
        m.manifest(yamldecode(include_str!("documents/backups.yaml")))
            .wait(|w| w.condition(|c| c.type_("Established").status("True")))
    });
    let bucket = Pet::new(&mut platform, "bucket", |p| p.prefix("backups"));

    let mut shop = Stack::new("shop");
    let nightly = Backup::new(&mut shop, "nightly", |b| {
        b.metadata(|m| m.name("nightly").namespace("default"))
            .spec(|s| s.schedule("0 3 * * *").mode(BackupSpecMode::Incremental).target(|t| t.bucket(bucket.id())))
            .depends_on(&definition)
    });
    // The server has filled in the default.
    shop.output("copies", nightly.spec().keep_last());

    let read = data::Backup::new(&mut shop, "nightly", |b| {
        b.metadata(|m| m.name("nightly").namespace("default")).depends_on(&nightly)
    });
    shop.output("last_copy", functions::try_([read.status().last_copy(), "none yet".into()]));
    App::new([platform, shop])
}

fn main() -> terrabind::Result<()> {
    app().synth("terraform.out/custom-resource")
}
