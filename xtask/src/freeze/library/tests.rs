use super::*;

const RELEASED: &str = "
    mod inner {
        pub trait Fits {}
        impl Fits for u8 {}
        #[derive(Clone)]
        pub struct Stack<T>(T, Vec<u8>);
        impl<T: Clone> Stack<T> { pub fn add(&self, id: &str, value: impl Fits) {} }
        impl<T: Copy> Stack<T> { pub fn len(&self) -> usize { 0 } }
        pub enum Mode { Check }
        pub trait Element { fn count(&self) {} }
        pub struct Local;
        pub struct Private; impl From<Private> for Local { fn from(_: Private) -> Self { Local } }
        pub trait Helper {} impl Helper for Local {}
    }
    pub use inner::{Element, Mode, Stack};
    pub mod backend { pub use crate::inner::Local; pub fn local() -> Local { Local } }
    pub mod prelude { pub use crate::{Element, Stack}; }
    #[cfg(feature = \"assets\")] pub fn asset() {}
    #[doc(hidden)] pub fn internal(a: u8) {}
    #[doc(hidden)] pub mod __v1 { pub fn declare(b: u8) {} }
    #[macro_export] macro_rules! list { () => {} }
";

fn facts_of(source: &str, recorded: &Facts) -> Facts {
    let folder = tempfile::tempdir().unwrap();
    let manifest = "package = { name = 'sample', edition = '2024' }\nlib.path = 'lib.rs'\nfeatures.assets = []";
    fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.path().join("lib.rs"), source).unwrap();
    Library::document(folder.path(), "sample").unwrap().facts(recorded).unwrap()
}

#[test]
#[ignore = "rustdoc's JSON differs between toolchains; .ci/run runs this"]
fn each_kind_of_break_loses_a_fact_and_other_changes_lose_none() {
    let recorded = facts_of(RELEASED, &Facts::new());
    let lost = |source: &str| recorded.difference(&facts_of(source, &recorded)).cloned().collect::<Vec<_>>().join("\n");

    for (before, after, expected) in [
        ("id: &str", "id: String", "add(&self, &str, impl sealed::Fits)"),
        ("impl<T: Clone>", "impl<T: Copy>", "::add("),
        ("#[derive(Clone)]", "", "clone::Clone for Stack<T>"),
        ("Vec<u8>", "std::rc::Rc<u8>", "marker::Send for Stack<T>"),
        ("Fits for u8", "Fits for u16", "impl sealed::Fits for u8"),
        ("{ Check }", "{ Check, Write }", "has exactly {Check}"),
        ("fn count(&self) {}", "fn count(&self) {} fn each(&self) {}", "has exactly {count}"),
        ("{Element, Stack}", "{Element}", "path prelude::Stack"),
        ("pub mod backend", "#[cfg(feature = \"assets\")] pub mod backend", "pub fn backend::local()"),
        ("pub fn asset", "fn asset", "pub fn asset() | with feature assets"),
        ("b: u8", "b: u16", "__v1::declare(u8)"),
        ("#[macro_export]", "", "macro list!"),
    ] {
        let lost = lost(&RELEASED.replace(before, after));
        assert!(lost.contains(expected), "`{before}` to `{after}` lost:\n{lost}");
    }

    let moved = RELEASED.replace("inner", "elsewhere").replace("id: &str", "name: &str").replace("a: u8", "a: u16");
    let moved = moved.replace("Private", "Renamed").replace("Helper", "Aid").replace("Vec<u8>", "String");
    let grown = moved.replace("#[cfg(feature = \"assets\")]", "").replace("derive(Clone", "derive(Debug, Clone");
    assert_eq!(lost(&format!("{grown} pub use elsewhere::{{Fits, Local}}; pub fn new() {{}}")), "");
}
