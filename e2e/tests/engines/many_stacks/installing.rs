//! `init`, and the providers that it installs.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, thread};

use serde_json::json;
use terrabind::backend::Http;
use terrabind::prelude::*;
use terrabind_e2e::{Format, Project, tool};
use terrabind_engine::{Deployment, Operation};
use terrabind_null::resource::NullResource;
use terrabind_random::resource::Pet;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{only, synthesized};

const NAMES: [&str; 4] = ["a", "b", "c", "d"];

fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Has the provider come as an archive, which the engine unpacks as it does a download.
fn with_packed_mirror(project: Project) -> Project {
    let (mirror, settings) = (project.path().with_file_name("packed"), project.path().with_file_name("packed.tfrc"));
    let package = children(&tool("plugins/registry.terraform.io/hashicorp/random/3.9.0")).remove(0);
    let name = format!("terraform-provider-random_3.9.0_{}.zip", package.file_name().unwrap().display());
    let mut archive = ZipWriter::new(io::Cursor::new(Vec::new()));
    for file in children(&package) {
        let options = SimpleFileOptions::default().unix_permissions(0o755);
        archive.start_file(file.file_name().unwrap().to_str().unwrap(), options).unwrap();
        archive.write_all(&fs::read(file).unwrap()).unwrap();
    }
    let archive = archive.finish().unwrap().into_inner();
    for registry in ["registry.terraform.io", "registry.opentofu.org"] {
        project.write(&format!("../packed/{registry}/hashicorp/random/{name}"), &archive);
    }
    fs::write(&settings, format!("provider_installation {{\n  filesystem_mirror {{ path = {} }}\n}}\n", json!(mirror)))
        .unwrap();
    project.env("TF_CLI_CONFIG_FILE", settings)
}

fn pets() -> [Stack; 4] {
    NAMES.map(|name| {
        let mut stack = Stack::new(name);
        Pet::new(&mut stack, "pet", |p| p);
        // Its requirements differ, so it takes no other stack's lock file.
        if name == "d" {
            stack.provider_version::<terrabind_random::RandomProvider>(">= 3.0");
        }
        stack
    })
}

/// Where the stacks' providers really are.
fn copies(deployment: &Deployment) -> Vec<PathBuf> {
    let installed = Vec::from_iter(deployment.stacks().map(|(_, folder)| folder.path().join(".terraform/providers")));
    let packages = (0..5).fold(installed, |level, _| level.iter().flat_map(|folder| children(folder)).collect());
    Vec::from_iter(BTreeSet::from_iter(packages.iter().filter(|it| it.is_dir()).map(|it| it.canonicalize().unwrap())))
}

#[test]
#[cfg(unix)]
fn stacks_share_one_copy_of_a_provider_in_parallel_and_across_commands() {
    for project in Project::on_each_engine().map(with_packed_mirror) {
        let deployment = synthesized(&project, pets());
        thread::scope(|scope| {
            for names in [["a", "b"], ["c", "d"]] {
                let half = deployment.clone().only(&names).unwrap().parallel(2);
                scope.spawn(move || half.apply(&[]).unwrap());
            }
        });
        let [copy] = &copies(&deployment)[..] else { panic!("{:?}", copies(&deployment)) };

        // Without its lock file, a stack unpacks the provider again, and not over the one that others may be running.
        let modified = || children(copy)[0].metadata().unwrap().modified().unwrap();
        let before = modified();
        fs::remove_file(project.path().join("stacks/a/.terraform.lock.hcl")).unwrap();
        deployment.exec("a", &["init"]).unwrap();
        assert!(!only(&deployment, "a").run(&Operation::Plan, &[]).unwrap().has_changes());
        assert_eq!((copies(&deployment), modified()), (vec![copy.clone()], before));

        // With one, it needs no archive. The mirror only has to list the version.
        for registry in children(&project.path().with_file_name("packed")) {
            fs::write(&children(&registry.join("hashicorp/random"))[0], "").unwrap();
        }
        fs::remove_dir_all(project.path().join("stacks/b/.terraform")).unwrap();
        assert!(!only(&deployment, "b").run(&Operation::Plan, &[]).unwrap().has_changes());
    }
}

#[test]
#[cfg(unix)]
fn a_users_own_cache_wins() {
    for project in Project::on_each_engine().map(with_packed_mirror) {
        let cache = project.path().canonicalize().unwrap().with_file_name("cache");
        fs::create_dir(&cache).unwrap();
        let project = project.env("TF_PLUGIN_CACHE_DIR", &cache);
        let deployment = synthesized(&project, pets()).parallel(4);
        deployment.apply(&[]).unwrap();
        assert!(matches!(&copies(&deployment)[..], [copy] if copy.starts_with(&cache)));
    }
}

/// The address of an `http` backend that has no state, and the number of requests that it has had.
fn empty_backend() -> (String, Arc<AtomicUsize>) {
    let (listener, requests) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicUsize::new(0)));
    let (address, count) = (format!("http://{}/state", listener.local_addr().unwrap()), Arc::clone(&requests));
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).for_each(drop);
            count.fetch_add(1, Ordering::SeqCst);
            _ = stream.write_all(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
        }
    });
    (address, requests)
}

#[test]
fn init_runs_for_a_new_provider_and_never_takes_validate_to_the_backend() {
    for (project, format) in Project::on_each_engine().zip([Format::Json, Format::Hcl]) {
        let (address, requests) = empty_backend();
        let deployment = |pets: usize| {
            let mut stack = Stack::new("a");
            stack.backend(Http::new().address(&address));
            stack.output("pets", pets);
            (0..pets).for_each(|index| _ = Pet::new(&mut stack, format!("pet{index}"), |p| p));
            project.synth_as(format, &stack).driver().deployment(project.path()).unwrap()
        };
        let requests_of = |pets, operation| {
            deployment(pets).run(&operation, &[]).unwrap();
            requests.swap(0, Ordering::SeqCst)
        };
        let [with_init, without] = [0, 0].map(|pets| requests_of(pets, Operation::Plan));
        assert!(with_init > without, "{with_init} and {without}");
        assert_eq!([0, 1].map(|pets| requests_of(pets, Operation::Validate)), [0, 0]);
        assert!(requests_of(1, Operation::Plan) > without);
        assert_eq!(requests_of(2, Operation::Plan), without);
    }
}

#[test]
fn the_last_resource_of_a_provider_is_destroyed_while_another_provider_stays() {
    for project in Project::on_each_engine() {
        let run = |has_pet: bool| {
            let mut stack = Stack::new("a");
            NullResource::new(&mut stack, "stays", |r| r);
            if has_pet {
                Pet::new(&mut stack, "pet", |p| p);
            }
            synthesized(&project, [stack]).run(&Operation::Apply, &[]).unwrap().stacks[0].counts.unwrap()
        };
        run(true);
        assert_eq!(run(false).destroy, 1);
        assert_eq!(run(false), Default::default());
        assert!(!project.path().join("stacks/a/terrabind-providers_override.tf.json").exists());
    }
}
