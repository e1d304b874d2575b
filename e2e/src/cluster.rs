use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;
use ureq::http::{Method, Request};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::{Project, tool};

const PATIENCE: Duration = Duration::from_secs(120);

/// A Kubernetes API server and its etcd on free loopback ports, both stopped on drop.
///
/// No controller runs, so nothing is scheduled, bound or finalized unless a test stands in for one.
pub struct Cluster {
    // Fields drop in order: the servers stop before their files go.
    servers: [Server; 2],
    url: String,
    certificate: String,
    token: String,
    client: ureq::Agent,
    _files: TempDir,
}

impl Cluster {
    /// Starts an empty cluster and waits until it is ready, which takes a few seconds.
    pub fn start() -> Self {
        Self::start_from(&tool(""))
    }

    /// Like [`start`](Self::start), with the programs in the `bin` of `tools`.
    pub fn start_from(tools: &Path) -> Self {
        let files = TempDir::with_prefix("terrabind-cluster-").unwrap();
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let certificate = identity.cert.pem();
        // Any secret will do as a token, and a fresh private key is one.
        let token = rcgen::KeyPair::generate().unwrap().serialize_der().iter().map(|b| format!("{b:02x}")).collect();
        fs::write(files.path().join("server.crt"), &certificate).unwrap();
        fs::write(files.path().join("server.key"), identity.signing_key.serialize_pem()).unwrap();
        fs::write(files.path().join("tokens.csv"), format!("{token},admin,1,system:masters\n")).unwrap();

        let [etcd_port, peer_port, port] = free_ports();
        let (etcd, peer) = (format!("http://127.0.0.1:{etcd_port}"), format!("http://127.0.0.1:{peer_port}"));
        let url = format!("https://127.0.0.1:{port}");
        let etcd_args = format!(
            "--data-dir=data --listen-client-urls={etcd} --advertise-client-urls={etcd} --listen-peer-urls={peer} \
             --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"
        );
        // With no controller to lift it, the admission plugin's finalizer would keep every volume for ever.
        let api_args = format!(
            "--etcd-servers={etcd} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={port} \
             --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24 \
             --tls-cert-file=server.crt --tls-private-key-file=server.key \
             --token-auth-file=tokens.csv --authorization-mode=RBAC --service-account-issuer={url} \
             --service-account-key-file=server.crt --service-account-signing-key-file=server.key \
             --disable-admission-plugins=StorageObjectInUseProtection"
        );
        let servers = [("etcd", etcd_args), ("kube-apiserver", api_args)]
            .map(|(name, args)| Server::start(tools, name, &args, files.path()));

        let roots = RootCerts::new_with_certs(&[Certificate::from_pem(certificate.as_bytes()).unwrap()]);
        // `ring` builds far faster than ureq's own choice. Only the first cluster installs it.
        #[expect(deprecated, reason = "loopback needs no post-quantum algorithms")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = ureq::Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(roots).build())
            .proxy(None)
            .http_status_as_error(false)
            .timeout_global(Some(PATIENCE))
            .build()
            .into();

        let mut cluster = Self { servers, url, certificate, token, client, _files: files };
        cluster.wait_until_ready();
        cluster
    }

    /// Points a project's `kubernetes` provider at this cluster, through its environment variables.
    pub fn connect(&self, project: Project) -> Project {
        project
            .env("KUBE_HOST", &self.url)
            .env("KUBE_TOKEN", &self.token)
            .env("KUBE_CLUSTER_CA_CERT_DATA", &self.certificate)
    }

    /// Where the API server listens.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The token of its administrator.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// Its certificate, in PEM.
    pub fn certificate(&self) -> &str {
        &self.certificate
    }

    /// The object at a path such as `/api/v1/namespaces/shop`, if there is one.
    #[track_caller]
    pub fn get(&self, path: &str) -> Option<Value> {
        self.request(Method::GET, path, "application/json", String::new())
    }

    /// Creates or changes an object by server-side apply, as the field manager `manager`.
    #[track_caller]
    pub fn apply_as(&self, manager: &str, path: &str, object: &Value) -> Value {
        let path = format!("{path}?fieldManager={manager}");
        self.request(Method::PATCH, &path, "application/apply-patch+yaml", object.to_string()).expect("no such path")
    }

    /// Asks whether the object at `path` would pass strict validation, and returns the server's reason if not.
    ///
    /// It tries both ways to create it: an apply cuts a number down to 32 bits, and a POST takes a list's key twice.
    #[track_caller]
    pub fn dry_run(&self, path: &str, object: &Value) -> Result<(), String> {
        let collection = path.rsplit_once('/').expect("the path ends in a name").0;
        let ways =
            [(Method::PATCH, path, "application/apply-patch+yaml"), (Method::POST, collection, "application/json")];
        for (method, path, content_type) in ways {
            let path = format!("{path}?fieldManager=test&dryRun=All&fieldValidation=Strict");
            let mut response = self.send(method, &path, content_type, object.to_string()).unwrap();
            let text = response.body_mut().read_to_string().unwrap();
            if !response.status().is_success() {
                return Err(text.parse::<Value>().unwrap()["message"].as_str().unwrap_or(&text).to_owned());
            }
        }
        Ok(())
    }

    /// Deletes the object at `path`, which must exist.
    #[track_caller]
    pub fn delete(&self, path: &str) {
        self.request(Method::DELETE, path, "application/json", String::new()).expect("no such object");
    }

    /// Merges fields into an object's status as its controller would, if the object exists.
    #[track_caller]
    pub fn set_status(&self, path: &str, status: &Value) -> Option<Value> {
        let patch = json!({ "status": status }).to_string();
        self.request(Method::PATCH, &format!("{path}/status"), "application/merge-patch+json", patch)
    }

    /// Runs `work` while standing in for the controllers that the provider waits for: a pending volume becomes
    /// available, and a terminating namespace goes away.
    pub fn with_controllers<T>(&self, work: impl FnOnce() -> T) -> T {
        let (working, finished) = mpsc::channel::<()>();
        thread::scope(|scope| {
            scope.spawn(move || {
                while finished.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
                    self.reconcile();
                }
            });
            // Dropped when `work` returns or panics, which ends the loop.
            let _working = working;
            work()
        })
    }

    fn reconcile(&self) {
        for (path, _) in self.in_phase("/api/v1/persistentvolumes", "Pending") {
            self.set_status(&path, &json!({ "phase": "Available" }));
        }
        for (path, mut namespace) in self.in_phase("/api/v1/namespaces", "Terminating") {
            namespace["spec"]["finalizers"] = json!([]);
            self.request(Method::PUT, &format!("{path}/finalize"), "application/json", namespace.to_string());
        }
    }

    fn in_phase(&self, collection: &str, phase: &str) -> Vec<(String, Value)> {
        let list = self.get(collection).expect("no such collection");
        let objects =
            list["items"].as_array().into_iter().flatten().filter(|object| object["status"]["phase"] == phase);
        objects.map(|it| (format!("{collection}/{}", it["metadata"]["name"].as_str().unwrap()), it.clone())).collect()
    }

    #[track_caller]
    fn request(&self, method: Method, path: &str, content_type: &str, body: String) -> Option<Value> {
        let mut response = self.send(method, path, content_type, body).unwrap();
        let text = response.body_mut().read_to_string().unwrap();
        match response.status().as_u16() {
            200..300 => Some(serde_json::from_str(&text).unwrap()),
            404 => None,
            status => panic!("{path} answered {status}: {text}"),
        }
    }

    fn send(
        &self,
        method: Method,
        path: &str,
        content_type: &str,
        body: String,
    ) -> Result<ureq::http::Response<ureq::Body>, ureq::Error> {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header("Authorization", format!("Bearer {}", self.token))
            .header("Content-Type", content_type);
        self.client.run(request.body(body)?)
    }

    fn wait_until_ready(&mut self) {
        let started = Instant::now();
        // The default namespace appears a moment after the server calls itself ready.
        for path in ["/readyz", "/api/v1/namespaces/default"] {
            loop {
                let answer = self.send(Method::GET, path, "application/json", String::new());
                if answer.as_ref().is_ok_and(|response| response.status().is_success()) {
                    break;
                }
                if started.elapsed() > PATIENCE || self.servers.iter_mut().any(Server::has_ended) {
                    let logs = self.servers.each_ref().map(|server| fs::read_to_string(&server.log).unwrap());
                    panic!("the cluster did not start: {answer:?}\n{}", logs.join("\n"));
                }
                thread::sleep(Duration::from_millis(100));
            }
        }
    }
}

struct Server {
    process: Child,
    log: PathBuf,
}

impl Server {
    fn start(tools: &Path, name: &str, args: &str, folder: &Path) -> Self {
        let log = folder.join(format!("{name}.log"));
        let mut command = Command::new(tools.join("bin").join(name));
        command.args(args.split_whitespace()).current_dir(folder).env_clear().env("GOGC", "400");
        let process = command.stdout(Stdio::null()).stderr(File::create(&log).unwrap()).spawn().unwrap();
        Self { process, log }
    }

    fn has_ended(&mut self) -> bool {
        self.process.try_wait().unwrap().is_some()
    }
}

impl Drop for Server {
    /// Kills outright: a graceful stop takes seconds, and the data is thrown away.
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Holds all the ports before releasing any, so that they differ.
fn free_ports<const N: usize>() -> [u16; N] {
    let listeners = [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.map(|listener| listener.local_addr().unwrap().port())
}
