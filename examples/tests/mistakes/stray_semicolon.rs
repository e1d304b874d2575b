use terrabind::prelude::*;
use terrabind_random::resource::Pet;

fn main() {
    let mut stack = Stack::new("example");
    Pet::new(&mut stack, "cat", |p| {
        p.length(2);
    });
}
