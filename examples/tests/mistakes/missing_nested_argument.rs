use terrabind::prelude::*;
use terrabind_kubernetes::resource::IngressV1;

fn main() {
    let mut stack = Stack::new("example");
    IngressV1::new(&mut stack, "web", |i| {
        i.metadata(|m| m.name("web")).spec(|s| s.default_backend(|b| b.service(|s| s.name("web"))))
        //~ E0277 missing required argument `port`
    });
}
