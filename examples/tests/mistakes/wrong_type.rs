use terrabind::prelude::*;
use terrabind_random::resource::Pet;

fn main() {
    let mut stack = Stack::new("example");
    let first = Pet::new(&mut stack, "first", |p| p.length("two"));
    //~ E0277 wrong type: expected `Token<Number>`, found `Token<String>`
    Pet::new(&mut stack, "second", |p| p.length(first.id()));
    //~ E0277 wrong type: expected `Token<Number>`, found `Token<String>`
    //~ `.cast::<T>()` converts a token where Terraform can
}
