//! One engine that has the terminal to itself.

use std::io::{self, IsTerminal, Read, Write};
use std::process::{Command, ExitStatus};
use std::sync::{Mutex, PoisonError};
use std::thread;

use super::{Reader, Stream, drain};
use crate::sites::{Annotator, Sites};

pub fn run(mut command: Command, sites: &Sites, is_aside: bool, reader: Reader) -> io::Result<ExitStatus> {
    let reader = Mutex::new(reader);
    let read = |stream, line: &str| reader.lock().unwrap_or_else(PoisonError::into_inner)(stream, line);
    let ((output, output_writer), (errors, error_writer)) = (io::pipe()?, io::pipe()?);
    // One pipe keeps the two streams in order.
    let is_one = is_aside || (io::stdout().is_terminal() && io::stderr().is_terminal());
    let output_writer = if is_one { error_writer.try_clone().inspect(|_| drop(output_writer))? } else { output_writer };
    let mut engine = command.stdout(output_writer).stderr(error_writer).spawn()?;
    // It holds the pipes open.
    drop(command);
    thread::scope(|scope| {
        scope.spawn(|| relay(output, io::stdout(), sites, |line| read(Stream::Output, line)));
        relay(errors, io::stderr(), sites, |line| read(if is_one { Stream::Output } else { Stream::Errors }, line));
    });
    engine.wait()
}

/// Passes every byte on at once, since a prompt ends in no newline.
fn relay(from: impl Read, mut to: impl Write, sites: &Sites, read: impl Fn(&str)) {
    let (mut annotator, mut line) = (Annotator::new(sites), Vec::new());
    let mut write = |bytes: &[u8]| _ = to.write_all(bytes).and_then(|()| to.flush());
    drain(from, |bytes| {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            write(piece);
            line.extend(piece);
            if piece.ends_with(b"\n") {
                let text = String::from_utf8_lossy(&line);
                write(annotator.after(&text).unwrap_or_default().as_bytes());
                read(&text);
                line.clear();
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn a_note_keeps_the_margin_however_the_bytes_arrive() {
        let elements = r#"[{ "address": "t.a", "file": "src/main.rs", "line": 1, "column": 5 }]"#;
        let sites = Sites::new(Path::new(""), Vec::new(), serde_json::from_str(elements).unwrap());
        let lines = |text: &str| String::from_iter(text.lines().map(|line| format!("\x1b[31m│\x1b[0m {line}\n")));
        let printed = lines("\x1b[1mError: No\n\n  with t.a,\n   3: }\n\nWhy.") + "Enter a value: ";
        let expected =
            lines("\x1b[1mError: No\n\n  with t.a,\n   3: }\n\n  t.a is declared at src/main.rs:1:5\n\nWhy.");
        for split in 0..printed.len() {
            let ((start, end), mut relayed) = (printed.as_bytes().split_at(split), Vec::new());
            relay(start.chain(end), &mut relayed, &sites, |_| {});
            assert_eq!(String::from_utf8(relayed).unwrap(), format!("{expected}Enter a value: "));
        }
    }
}
