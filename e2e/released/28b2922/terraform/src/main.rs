use terrabind::backend::Local;
use terrabind::builtin::resource::TerraformData;
use terrabind::functions::{file, jsonencode};
use terrabind::prelude::*;
use terrabind_chart::Chart;
use terrabind_random::resource::{Password, Pet};
use terrabind_site::Site;

fn main() -> terrabind::Result<()> {
    let mut base = Stack::new("base");
    let host = Pet::new(&mut base, "host", |p| p.prefix(terrabind::workspace()));
    let password = base.scope("database", |stack| {
        TerraformData::new(stack, "disk", |d| d.prevent_destroy(true));
        Password::new(stack, "admin", |p| p.length(20).special(false))
    });

    let mut shop = Stack::new("shop");
    shop.backend(Local::new().path("../../../shop.tfstate"));
    shop.copy_files("files");
    let site = Site::new(&mut shop, "site", |s| s.name(host.id()));
    TerraformData::new(&mut shop, "login", |d| d.triggers_replace(password.result()));
    TerraformData::new(&mut shop, "motd", |d| d.triggers_replace(file("motd.txt")));
    let values = Chart::new().replica_count(3).into_value();
    TerraformData::new(&mut shop, "values", |d| d.triggers_replace(jsonencode(values)));
    shop.output("address", site.address());

    App::new([base, shop]).synth("terraform.out")
}
