//! The types that the program declares with `object!`.

use std::collections::HashMap;

use crate::convert::rust::program::ObjectType;
use crate::convert::types::Ty;

#[derive(Default)]
pub struct Objects {
    /// Each before those that it holds.
    pub declarations: Vec<ObjectType>,
    getters: HashMap<String, Vec<Getter>>,
}

pub struct Getter {
    pub wire_name: String,
    pub method: String,
    pub ty: Ty,
}

impl Objects {
    pub fn declare(&mut self, position: usize, object: ObjectType, getters: Vec<Getter>) {
        self.getters.insert(object.name.clone(), getters);
        self.declarations.insert(position, object);
    }

    pub fn getter(&self, object: &str, wire_name: &str) -> Option<&Getter> {
        self.getters[object].iter().find(|getter| getter.wire_name == wire_name)
    }
}
