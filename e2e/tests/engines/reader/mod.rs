//! The HCL reader against both engines, on random text. `TERRABIND_SEED` chooses another batch.

mod random;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use serde_json::json;
use terrabind::Engine;
use terrabind_e2e::{Project, cargo_settings, output_of, repository};
use terrabind_generator::{Conversion, Error};

use self::random::Writer;

const SAMPLES: u64 = 500;

/// By name, files that each have one output. Its value is a variable's default, or a template in JSON.
fn samples() -> BTreeMap<String, String> {
    let batch = env::var("TERRABIND_SEED").map_or(0, |seed| seed.parse::<u64>().unwrap());
    let sample = |seed: u64| {
        let (name, mut writer) = (format!("s{seed}"), Writer::new(seed));
        if seed.is_multiple_of(5) {
            let value = format!("<{}>", writer.bare_template());
            return (format!("{name}.tf.json"), json!({ "output": { name: { "value": value } } }).to_string());
        }
        let output = format!("output {name} {{ value = jsonencode(var.{name}) }}");
        (format!("{name}.tf"), format!("{output}\nvariable {name} {{\n  default = {}\n}}\n", writer.expression()))
    };
    // The reader takes a heredoc's CRLF for LF on purpose.
    let has_no_crlf = |(_, text): &(String, String)| !text.contains("\r\n");
    (batch * SAMPLES..).map(sample).filter(has_no_crlf).take(SAMPLES as usize).collect()
}

/// The files that the engine finds fault with. They are removed, since some faults hide others.
fn refused(project: &Project) -> BTreeSet<String> {
    let mut refused = BTreeSet::new();
    loop {
        let report = project.folder().command(["validate", "-json"]).output().unwrap();
        let report: serde_json::Value = serde_json::from_slice(&report.stdout).unwrap();
        let errors = report["diagnostics"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
        let file = |error: &serde_json::Value| error["range"]["filename"].as_str().map(str::to_owned);
        let files: BTreeSet<_> = errors.map(|error| file(error).unwrap_or_else(|| panic!("{error}"))).collect();
        if files.is_empty() {
            return refused;
        }
        files.iter().for_each(|file| fs::remove_file(project.path().join(file)).unwrap());
        refused.extend(files);
    }
}

/// The files that `convert` finds fault with, each with its problem. They are removed too.
fn unconvertible(input: &Path, out: &Path) -> BTreeMap<String, String> {
    let mut refused = BTreeMap::new();
    while let Err(error) = Conversion::new(input, out).run() {
        let Error::Unconvertible { problems, .. } = error else { panic!("{error}") };
        for problem in problems.iter().map(ToString::to_string) {
            let file = Path::new(problem.split(':').next().unwrap());
            _ = fs::remove_file(file);
            refused.insert(file.file_name().unwrap().display().to_string(), problem);
        }
    }
    refused
}

#[test]
fn the_reader_agrees_with_both_engines() {
    let samples = samples();
    let [terraform, tofu, ours] = [Engine::Terraform, Engine::OpenTofu, Engine::Terraform].map(|engine| {
        let project = Project::on(engine);
        samples.iter().for_each(|(name, text)| _ = project.write(name, text));
        project
    });
    let (by_terraform, by_tofu) = (refused(&terraform), refused(&tofu));
    let by_us = unconvertible(&ours.path(), &ours.path().with_file_name("all"));

    let mut compared = Vec::new();
    for (name, text) in &samples {
        let is_constant = name.ends_with(".tf");
        match (by_terraform.contains(name), by_tofu.contains(name), by_us.get(name)) {
            (false, false, None) => compared.push(name),
            (false, false, Some(problem)) => {
                assert!(problem.contains("not worked out"), "both engines take this:\n{text}\nbut: {problem}");
            }
            // A template's values are left to the engine, and so are their mistakes.
            (true, true, None) => assert!(!is_constant, "both engines refuse this:\n{text}"),
            _ => {}
        }
    }
    assert!(compared.len() > samples.len() / 2 && by_us.len() > samples.len() / 10, "{} compared", compared.len());

    for project in [&terraform, &tofu, &ours] {
        let others = samples.keys().filter(|name| !compared.contains(name));
        others.for_each(|name| _ = fs::remove_file(project.path().join(name)));
    }
    let package = ours.path().with_file_name("reader");
    Conversion::new(ours.path(), &package).run().unwrap();
    fs::copy(repository("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    output_of(Command::new(env!("CARGO")).args(["run", "--quiet"]).current_dir(&package).envs(cargo_settings()));
    let synthesized = fs::read(package.join("terraform.out/main.tf.json")).unwrap();

    for original in [terraform, tofu] {
        let expected = original.apply().outputs();
        let found = Project::on(original.engine()).write("main.tf.json", &synthesized).apply().outputs();
        for name in &compared {
            let output = name.split('.').next().unwrap();
            assert!(expected[output].is_string(), "{name}");
            assert_eq!(found[output], expected[output], "{}", samples[*name]);
        }
    }
}
