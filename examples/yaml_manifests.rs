//! Applies a folder of existing YAML manifests as they are.

use std::path::Path;
use std::{fs, io};

use terrabind::prelude::*;
use terrabind_kubernetes::function::manifest_decode_multi;
use terrabind_kubernetes::resource::Manifest;

pub fn stack(folder: &Path) -> io::Result<Stack> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "yaml"));
    files.sort();
    let stream = files.iter().map(fs::read_to_string).collect::<io::Result<Vec<_>>>()?.join("\n---\n");

    // By what they are and not by their position, so that moving one to another file changes no plan.
    let objects = manifest_decode_multi(stream).cast::<Vec<Dynamic>>().key_by(|object| {
        let namespace = object.get("metadata").attribute_or::<String>("namespace", "");
        template!("{}/{namespace}/{}", object.get("kind"), object.get("metadata").get("name"))
    });
    let mut stack = Stack::new("manifests");
    Manifest::for_each(&mut stack, "object", objects, |m, each| m.manifest(each.value()));
    Ok(stack)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("documents/manifests");
    Ok(stack(&folder)?.synth("terraform.out/manifests")?)
}
