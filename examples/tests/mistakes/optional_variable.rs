use terrabind::prelude::*;

fn main() {
    let mut stack = Stack::new("example");
    stack.variable::<Option<String>>("motto", |v| v);
}
