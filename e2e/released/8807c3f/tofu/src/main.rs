use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind_random::resource::{Password, Pet};
use terrabind_site::Site;

fn main() -> terrabind::Result<()> {
    let mut base = Stack::new("base");
    let prefix = base.variable::<String>("prefix", |v| v.default("shop"));
    let host = Pet::new(&mut base, "host", |p| p.prefix(&prefix).keepers([("template", "${literal}")]));
    let password = base.scope("database", |stack| Password::new(stack, "admin", |p| p.length(20).special(false)));
    let zones = Pet::for_each(&mut base, "zone", ["a", "b"], |p, each| p.prefix(each.key()).length(1));

    let mut shop = Stack::new("shop");
    let site = shop.scope("web", |stack| {
        TerraformData::count(stack, "worker", 2, |d, index| d.triggers_replace(template!("{}-{index}", host.id())));
        Site::new(stack, "site", |s| s.name(host.id()).ports("http", |p| p.number(80).public(true)))
    });
    TerraformData::new(&mut shop, "login", |d| d.triggers_replace(password.result()));
    shop.output("address", site.address());
    shop.output("password", password.result());
    shop.output("zone", zones.get("a").id());

    App::new([shop, base]).synth("terraform.out")
}
