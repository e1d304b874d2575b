use terrabind::prelude::*;

fn main() {
    let mut stack = Stack::new("example");
    stack.variable::<Option<String>>("motto", |v| v);
    //~ E0277 `Option<String>` is no Terraform type, token or handle
    //~ give a default of `Null`
}
