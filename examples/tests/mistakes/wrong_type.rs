use terrabind::prelude::*;
use terrabind_random::resource::Pet;

fn main() {
    let mut stack = Stack::new("example");
    let first = Pet::new(&mut stack, "first", |p| p.length("two"));
    Pet::new(&mut stack, "second", |p| p.length(first.id()));
}
