use terrabind::prelude::*;
use terrabind_random::resource::Pet;

fn main() {
    let mut stack = Stack::new("example");
    Pet::new(&mut stack, "cat", |p| {
    //~ E0277 `()` is not a builder
    //~ a closure returns its builder, so it ends without `;`
        p.length(2);
    });
}
