// A program written against the first release. Whoever includes it names the bindings `sample`.

use sample::resource::Server;
use sample::resource::server::{ServerConfig, ServerIdentity, ServerListener};
use sample::{SampleProvider, action, data, ephemeral, function, list};
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind::{ActionTrigger, Event, Module, Removal};

fn https(port: Blank<ServerListener>) -> ServerListener {
    port.number(443).name("https")
}

fn owned<S>(server: ServerConfig<S>, owner: impl Arg<Token<String>>) -> ServerConfig<S> {
    server.tags(adding(map![("owner", owner.to_token())]))
}

pub fn app() -> App {
    let mut base = Stack::new("base");
    let north = SampleProvider::new(&mut base, |p| p.alias("north").region("north"));
    let ports = base.variable::<Vec<Number>>("ports", |v| v.default([80]));
    let image = data::Image::new(&mut base, "linux", |i| i.name("linux"));
    let key = ephemeral::Key::new(&mut base, "deploy", |k| k);
    let restart = action::Restart::new(&mut base, "web", |r| r.server("web"));
    list::Server::new(&mut base, "all", |s| s.zone("a").limit(5));

    let web = base.scope("network", |stack| {
        Server::new(stack, "web", |s| {
            s.name(template!("web-{}", image.id()))
                .type_("small")
                .tags([("team", "${shop}")])
                .zones(function::zones_of("north", ["c"]))
                .key_wo(key.value())
                .extra(value!({ "any": [1, true] }))
                .pair(|p| p.item_0("a").item_1(true))
                .routes(|r| r.cidr("10.0.0.0/8"))
                .disks("root", |d| d.size(20))
                .disks_each([("logs", 5)], |d, (_, size)| d.size(size))
                .listener(https)
                .listener_each(&ports, |l, port| l.number(port))
                .when(ports.length().gt(0), |s| s.probe(https))
                .provider(&north)
                .ignore_changes(|this| this.tags().get("team"))
                .action_trigger(ActionTrigger::new([Event::AfterUpdate], &restart))
        })
    });
    base.import(&web, ServerIdentity::new().name("web"));
    base.moved("sample_server.old", &web);
    base.removed("sample_server.gone", Removal::Forget);
    base.set(&web.type_(), "large");
    base.update(&web, |s| owned(s, 7).depends_on(&Some(image)));

    let mut shop = Stack::new("shop");
    let workers = TerraformData::count(&mut shop, "worker", 2, |d, index| d.input(web.zones().get(index)));
    let cache = Module::for_each(&mut shop, "cache", ["a"], |m, each| m.source("acme/cache/sample").input("zone", each.key()));
    shop.output("workers", functions::join(",", workers.map(|worker| worker.id())));
    shop.output("cache", cache.get("a").output("port"));
    shop.output("password", web.password());
    shop.output("probe", web.probe().number());
    App::new([shop, base])
}
