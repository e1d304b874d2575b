// Each form of the first release's macros. Returns pairs of what a call renders as, and what it rendered as then.

use terrabind::prelude::*;

object! {
    /// With every kind of attribute.
    #[allow(dead_code)]
    pub struct Disk {
        /// Required.
        name: String,
        size: Number = 10,
        zone: String = Null,
        mount_point as "mount-point": String = "/",
        r#type: Vec<String>,
    }

    pub(crate) struct Machine { disks: Vec<Disk>, labels: std::collections::BTreeMap<String, Dynamic> }
    struct Nothing {}
}

object! {}

// A macro takes no name beside the one that it is given.
#[allow(clippy::new_ret_no_self)]
impl Disk {
    fn new() -> DiskBuilder {
        DiskBuilder
    }

    fn builder() -> DiskConfig {
        DiskConfig
    }
}
struct DiskBuilder;
struct DiskConfig;

pub fn renderings() -> terrabind::Result<Vec<(String, &'static str)>> {
    let _ = (Disk::new(), Disk::builder());
    let mut stack = Stack::new("macros");
    let machine = stack.variable::<Machine>("machine", |v| v);
    stack.variable::<Nothing>("nothing", |v| v);
    let (name, port) = (stack.variable::<String>("name", |v| v), stack.variable::<Number>("port", |v| v));
    let (on, any) = (stack.variable::<bool>("on", |v| v), stack.variable::<Dynamic>("any", |v| v));
    let (none, width, disk) = (None::<&str>, 4, machine.disks().get(0));

    Ok(vec![
        (stack.render(disk.mount_point())?, "var.machine.disks[0].mount-point"),
        (stack.render(disk.r#type())?, "var.machine.disks[0].type"),
        (stack.render(template!("${{a}} {name}:{port} {on} {any}"))?, r#""$${a} ${var.name}:${var.port} ${var.on} ${var.any}""#),
        (stack.render(template!("{} {0} {other}", &name, other = 1.5,))?, r#""${var.name} ${var.name} 1.5""#),
        (stack.render(template!(r"{:>width$}|{:02}|{:?}", "a", 7, Some(1)))?, r#""   a|07|Some(1)""#),
        (stack.render(template!("{port}"))?, "tostring(var.port)"),
        (stack.render(list![])?, "[]"),
        (stack.render(list!["a", name, none, Null,])?, r#"["a", var.name, null]"#),
        (stack.render(list![list![1], [&port]])?, "[[1], [var.port]]"),
        (stack.render(map![])?, "{}"),
        (stack.render(map![("a", 1), (name, port,),])?, "{ a = 1, (var.name) = var.port }"),
        (stack.render(value!(null))?, "null"),
        (stack.render(value!([1 + 2, -2.5, true, [], {}, none, on,]))?, "[3, -2.5, true, [], {}, var.on]"),
        (stack.render(value!({ "a": { "b": any }, name: 1, ("c".repeat(2)): null, }))?, "{ a = { b = var.any }, (var.name) = 1, cc = null }"),
    ])
}
