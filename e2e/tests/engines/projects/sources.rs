//! A module in two versions, in a git repository and in a registry on loopback.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::Command;
use std::{env, fs, thread};

use serde_json::json;
use terrabind_e2e::{Project, output_of};

const FIRST_VERSION: &str = r#"
terraform {
  required_providers {
    random = { source = "hashicorp/random", configuration_aliases = [random.keys] }
  }
}
variable "policy" {
  type = object({ length = optional(number, 12), special = bool })
}
resource "random_password" "key" {
  provider = random.keys
  length   = var.policy.length
  special  = var.policy.special
}
output "key" {
  value     = random_password.key.result
  sensitive = true
}
output "length" {
  value = random_password.key.length
}
"#;

const ADDED_LATER: &str = r#"variable "owner" { type = string }"#;

pub struct Sources {
    /// Lacks only the `?ref=v1.0.0` or `?ref=v2.0.0`.
    pub git: String,
    pub registry: String,
}

impl Sources {
    /// Also tells the project's engine where the registry is.
    pub fn publish(project: &Project) -> Self {
        let repository = project.path().with_file_name("modules");
        fs::create_dir_all(repository.join("vault")).unwrap();
        let git = |args: &[&str]| {
            let mut git = Command::new("git");
            git.env_clear().env("PATH", env::var_os("PATH").unwrap_or_default()).current_dir(&repository);
            output_of(git.args(["-c", "user.name=test", "-c", "user.email="]).args(args))
        };
        git(&["init"]);
        for (tag, file, text) in [("v1.0.0", "main.tf", FIRST_VERSION), ("v2.0.0", "owner.tf", ADDED_LATER)] {
            fs::write(repository.join("vault").join(file), text).unwrap();
            git(&["add", "--all"]);
            git(&["commit", "--message", tag]);
            git(&["tag", tag]);
        }
        let git = format!("git::file://{}//vault", repository.display());

        // A `host` block stands in for service discovery, which would need HTTPS.
        let host = serve_registry(git.clone());
        let settings = &project.environment()[OsStr::new("TF_CLI_CONFIG_FILE")];
        let mut settings = fs::File::options().append(true).open(settings).unwrap();
        writeln!(settings, "host \"{host}\" {{\n  services = {{ \"modules.v1\" = \"http://{host}/\" }}\n}}").unwrap();
        Self { git, registry: format!("{host}/acme/vault/random") }
    }
}

fn serve_registry(git: String) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || listener.incoming().for_each(|stream| answer(&stream.unwrap(), &git)));
    address
}

fn answer(mut stream: &TcpStream, git: &str) {
    let request: Vec<_> = BufReader::new(stream).lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
    let path = request[0].split(' ').nth(1).unwrap().strip_prefix("/acme/vault/random/");
    let (head, body) = match (path, path.and_then(|path| path.strip_suffix("/download"))) {
        (Some("versions"), _) => {
            let versions = json!({ "modules": [{ "versions": [{ "version": "1.0.0" }, { "version": "2.0.0" }] }] });
            ("200 OK".to_owned(), versions.to_string())
        }
        (_, Some(version)) => (format!("204 No Content\r\nX-Terraform-Get: {git}?ref=v{version}"), String::new()),
        _ => ("404 Not Found".to_owned(), String::new()),
    };
    write!(stream, "HTTP/1.1 {head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
}
