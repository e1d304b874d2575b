use terrabind::prelude::*;
use terrabind_random::resource::{Pet, pet::PetConfig};

fn main() {
    let mut stack = Stack::new("example");
    Pet::new(&mut stack, "cat", PetConfig::new().length(2));
    //~ E0277 expected a closure that builds a `PetConfig`, found `PetConfig`
    //~ a builder that is made already is passed as `|_| built`
}
