use terrabind::prelude::*;

object! {
    struct Disk {
        size: Number,
        kind: String = "ssd",
    }
}

fn main() {
    DiskBuilder::new().kind("nvme").into_value();
    //~ E0277 missing required attribute `size`
}
