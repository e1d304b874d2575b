//! The order of the crate's modules, as `lib.rs` lists them. No two import each other.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

#[test]
fn each_module_uses_only_those_above_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let modules = Vec::from_iter(root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')));
    assert_eq!(modules.len() + 1, fs::read_dir(&source).unwrap().count());
    for (index, module) in modules.iter().enumerate() {
        let files =
            [source.join(module), source.join(format!("{module}.rs"))].into_iter().flat_map(WalkDir::new).flatten();
        for file in files.filter(|entry| entry.file_type().is_file()) {
            let text = fs::read_to_string(file.path()).unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            for path in code.flat_map(|line| line.split("crate::").skip(1)) {
                let is_allowed = modules[..=index].iter().any(|allowed| path.starts_with(allowed));
                assert!(is_allowed, "{} names crate::{path}", file.path().display());
            }
        }
    }
}
