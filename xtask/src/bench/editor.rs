//! How long an editor waits for rust-analyzer's first completion in the aws example.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::measure::Cost;

const FILE: &str = "src/access.rs";
/// The cursor stands after the dot.
const CALL: &str = ".id(";
/// Both come from macros, which an editor must expand.
const OTHER_GETTER: &str = "tags_all";
const PATIENCE: Duration = Duration::from_secs(300);

pub fn first_completion(package: &Path) -> Result<Cost> {
    let text = fs::read_to_string(package.join(FILE))?;
    let found = text.lines().enumerate().find_map(|(line, it)| Some((line, it.find(CALL)? + 1)));
    let (line, character) = found.context("the example lacks the call to complete")?;
    let (root, uri) = (format!("file://{}", package.display()), format!("file://{}", package.join(FILE).display()));
    let cursor = json!({ "textDocument": { "uri": uri }, "position": { "line": line, "character": character } });

    let started = Instant::now();
    let mut server = Server::start(package)?;
    let settings = json!({ "checkOnSave": false });
    server.ask("initialize", json!({ "rootUri": root, "capabilities": {}, "initializationOptions": settings }))?;
    server.send(json!({ "method": "initialized", "params": {} }))?;
    let document = json!({ "uri": uri, "languageId": "rust", "version": 1, "text": text });
    server.send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }))?;
    while !server.ask("textDocument/completion", cursor.clone())?.to_string().contains(OTHER_GETTER) {
        ensure!(started.elapsed() < PATIENCE, "rust-analyzer offers no getters; does it find Rust's own sources?");
        std::thread::sleep(Duration::from_millis(200));
    }
    let cost = Cost { seconds: started.elapsed().as_secs_f64(), peak_bytes: server.peak_bytes()? };

    let definition = server.ask("textDocument/definition", cursor)?;
    ensure!(definition.to_string().contains("generated/aws"), "the getter's definition is not found: {definition}");
    Ok(cost)
}

struct Server {
    process: Child,
    output: BufReader<ChildStdout>,
    asked: u64,
}

impl Server {
    fn start(package: &Path) -> Result<Self> {
        let mut command = Command::new("rust-analyzer");
        command.current_dir(package).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().context("cannot run rust-analyzer; put it in PATH")?;
        let output = BufReader::new(process.stdout.take().context("it has no output")?);
        Ok(Self { process, output, asked: 0 })
    }

    fn send(&mut self, mut message: Value) -> Result<()> {
        message["jsonrpc"] = "2.0".into();
        let (input, text) = (self.process.stdin.as_mut().context("it has no input")?, message.to_string());
        Ok(write!(input, "Content-Length: {}\r\n\r\n{text}", text.len())?)
    }

    /// Null if it is not ready to answer.
    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.asked += 1;
        self.send(json!({ "id": self.asked, "method": method, "params": params }))?;
        loop {
            let mut message = self.receive()?;
            if message["id"] == self.asked && message["method"].is_null() {
                return Ok(message["result"].take());
            }
        }
    }

    fn receive(&mut self) -> Result<Value> {
        let head = self.output.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let length = head.filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok()).last();
        Ok(serde_json::from_reader(self.output.by_ref().take(length.context("rust-analyzer has ended")?))?)
    }

    fn peak_bytes(&self) -> Result<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
        Ok(peak.context("the system reports no peak memory")?.parse::<u64>()? * 1024)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
