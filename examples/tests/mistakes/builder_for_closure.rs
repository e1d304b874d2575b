use terrabind::prelude::*;
use terrabind_random::resource::{Pet, pet::PetConfig};

fn main() {
    let mut stack = Stack::new("example");
    Pet::new(&mut stack, "cat", PetConfig::new().length(2));
}
