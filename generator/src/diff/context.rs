//! Where members are compared, and what can be done with them there.

#[derive(Clone)]
pub struct Context {
    pub path: String,
    pub has_setters: bool,
    pub has_getters: bool,
}

impl Context {
    pub fn at(&self, name: &str) -> Self {
        Self { path: format!("{}.{name}", self.path), ..*self }
    }
}
