use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use serde_json::Value;
use terrabind::backend::Http;

/// The server of an `http` backend on a loopback port, with a state and a lock at each path.
pub struct StateServer {
    address: SocketAddr,
    store: Arc<Mutex<Store>>,
}

/// Gets the method and the path of each request. The engine waits for its answer until this returns.
type Observer = Arc<dyn Fn(&str, &str) + Send + Sync>;

#[derive(Default)]
struct Store {
    states: BTreeMap<String, Vec<u8>>,
    /// What the holder sent.
    locks: BTreeMap<String, Vec<u8>>,
    observer: Option<Observer>,
    is_closed: bool,
}

impl StateServer {
    /// A server without states.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: listener.local_addr().unwrap(), store: Arc::default() };
        let store = Arc::clone(&server.store);
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !store.lock().unwrap().is_closed) {
                let store = Arc::clone(&store);
                thread::spawn(move || serve(&stream, &store));
            }
        });
        server
    }

    /// The address of the state at `path`.
    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.address)
    }

    /// A backend that keeps its state at `path`, and locks it.
    pub fn backend(&self, path: &str) -> Http {
        Http::new().address(self.url(path)).lock_address(self.url(path)).unlock_address(self.url(path))
    }

    /// The state at `path`, or null.
    pub fn state(&self, path: &str) -> Value {
        self.store().states.get(path).map_or(Value::Null, |json| serde_json::from_slice(json).unwrap())
    }

    /// The address of each resource that the state at `path` manages in its root module.
    pub fn addresses(&self, path: &str) -> Vec<String> {
        let state = self.state(path);
        let managed = state["resources"].as_array().into_iter().flatten().filter(|it| it["mode"] == "managed");
        managed.map(|it| format!("{}.{}", it["type"].as_str().unwrap(), it["name"].as_str().unwrap())).collect()
    }

    /// Makes the server lose the state at `path`, and returns that.
    pub fn take_state(&self, path: &str) -> Option<Vec<u8>> {
        self.store().states.remove(path)
    }

    /// Restores what [`take_state`](Self::take_state) returned.
    pub fn put_state(&self, path: &str, state: Vec<u8>) {
        self.store().states.insert(path.to_owned(), state);
    }

    /// Releases every lock, as `force-unlock` would, and returns their paths.
    pub fn release_locks(&self) -> Vec<String> {
        std::mem::take(&mut self.store().locks).into_keys().collect()
    }

    /// Calls `observer` with each request's method and path, after it has taken effect and before it is answered.
    pub fn observe(&self, observer: impl Fn(&str, &str) + Send + Sync + 'static) {
        self.store().observer = Some(Arc::new(observer));
    }

    fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap()
    }
}

impl Drop for StateServer {
    fn drop(&mut self) {
        self.store().is_closed = true;
        _ = TcpStream::connect(self.address);
    }
}

fn serve(mut stream: &TcpStream, store: &Mutex<Store>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let head = Vec::from_iter((&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()));
    let [method, target, _] = Vec::from_iter(head.first().into_iter().flat_map(|line| line.split(' ')))[..] else {
        return Ok(());
    };
    let path = target[1..].split('?').next().unwrap_or_default();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;

    let mut store = store.lock().unwrap();
    let (status, answer) = match (method, store.locks.get(path).cloned()) {
        ("GET", _) => store.states.get(path).map_or((404, Vec::new()), |state| (200, state.clone())),
        ("LOCK", Some(holder)) => (423, holder),
        _ => {
            match method {
                "LOCK" => store.locks.insert(path.to_owned(), body),
                "UNLOCK" => store.locks.remove(path),
                _ => store.states.insert(path.to_owned(), body),
            };
            (200, Vec::new())
        }
    };
    let observer = store.observer.clone();
    drop(store);
    observer.inspect(|observer| observer(method, path));
    write!(stream, "HTTP/1.1 {status} -\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", answer.len())?;
    stream.write_all(&answer)
}
