//! Commands for different stacks synthesize into one folder side by side.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, thread};

use tempfile::tempdir;
use terrabind::prelude::*;

use crate::read_json;

/// Every file of it differs with `version`.
fn program(sources: &Path, version: usize) -> Stack {
    let (folder, mut stack) = (sources.join(version.to_string()), Stack::new("shop"));
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join(format!("copy{version}")), "x".repeat(version * 1000)).unwrap();
    stack.copy_files(&folder);
    let asset = stack.asset(&folder);
    stack.output("version", value!([version, asset.hash(), "x".repeat(version * 10_000)]));
    stack
}

#[test]
fn a_file_is_whole_at_any_time_and_the_last_synthesis_wins_whole() {
    let (sources, out) = (tempdir().unwrap(), tempdir().unwrap());
    let programs = [1, 2, 3].map(|version| program(sources.path(), version));
    programs[0].synth(&out).unwrap();
    for _ in 0..20 {
        let is_done = AtomicBool::new(false);
        thread::scope(|scope| {
            let writers = programs.each_ref().map(|stack| scope.spawn(|| stack.synth(&out)));
            scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    ["main.tf.json", "terrabind-manifest.json"]
                        .iter()
                        .for_each(|name| drop(read_json(out.path().join(name))));
                }
            });
            let outcomes = writers.map(|writer| writer.join());
            is_done.store(true, Ordering::Relaxed);
            outcomes.into_iter().for_each(|outcome| outcome.unwrap().unwrap());
        });

        let main = out.path().join("main.tf.json");
        let value = read_json(&main)["output"]["version"]["value"].take();
        let listed = read_json(out.path().join("terrabind-manifest.json"))["stacks"][0]["documents"][0].take();
        assert_eq!(listed["bytes"], main.metadata().unwrap().len());
        assert!(out.path().join("terrabind-assets").join(value[1].as_str().unwrap()).exists());
        assert!(out.path().join(format!("copy{}", value[0])).exists());
        assert_eq!(fs::read_dir(&out).unwrap().count(), 5);
    }
}
