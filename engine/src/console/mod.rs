//! Where the engine's output goes, and where its answers come from.

mod direct;
mod labelled;
mod screen;

use std::io::{self, ErrorKind, Read, Write};
use std::process::{ExitStatus, Output};

pub use self::screen::{Screen, Stream};
use crate::arguments::Arguments;
use crate::stack::Stack;
use crate::{Error, Folder, Result};

pub enum Console {
    /// Nothing is shown, and a failure holds the engine's words.
    Captured,
    /// Every byte is passed on at once, and the engine reads the user's answers itself.
    Direct,
    /// Whole lines that name their stack, and one question at a time.
    Labelled(Screen),
}

/// Is given each line that the engine prints, and its stream. Where the two are one, that is the output.
pub type Reader<'a> = &'a mut (dyn FnMut(Stream, &str) + Send);

impl Console {
    pub fn is_captured(&self) -> bool {
        matches!(self, Self::Captured)
    }

    /// Shows lines of our own.
    pub fn say(&self, text: &str) {
        match self {
            Self::Captured => {}
            Self::Direct => _ = writeln!(io::stderr(), "{text}"),
            Self::Labelled(screen) => screen.print(Stream::Errors, format!("{text}\n").into_bytes()),
        }
    }

    /// Shows lines about one stack, which name it where other stacks' lines are around them.
    pub fn say_of(&self, stack: &Stack, text: &str) {
        match self {
            Self::Labelled(_) => {
                self.say(&Vec::from_iter(text.lines().map(|line| labelled::label(stack) + line)).join("\n"));
            }
            _ => self.say(text),
        }
    }

    pub fn announce(&self, subcommand: &str, stack: &Stack) {
        self.say(&format!("==> {subcommand} {} ({})", stack.name, stack.folder.path().display()));
    }

    /// Runs the engine, and fails unless it ends with one of the `expected` statuses.
    pub fn run(
        &self,
        (stack, folder): (&Stack, &Folder),
        arguments: &Arguments,
        expected: &[u8],
        reader: Reader,
    ) -> Result<ExitStatus> {
        let (subcommand, mut command) = (arguments.subcommand(), arguments.command(folder));
        let is_expected = |status: ExitStatus| expected.iter().any(|code| status.code() == Some((*code).into()));
        // Standard output is for the command that was asked for.
        let is_aside = subcommand == "init";
        let status = match self {
            Self::Captured => {
                let output = folder.capture(subcommand, &mut command)?;
                read_captured(&output, reader);
                let failure = || stack.annotated(folder.failure(subcommand, &output));
                return if is_expected(output.status) { Ok(output.status) } else { Err(failure()) };
            }
            Self::Direct => direct::run(command, &stack.sites, is_aside, reader),
            Self::Labelled(screen) => labelled::run(command, stack, screen, is_aside, reader),
        };
        match status.map_err(|cause| folder.io_error(subcommand, cause))? {
            status if is_expected(status) => Ok(status),
            status => {
                let (command, folder) = (folder.name(subcommand), folder.path().to_owned());
                Err(Error::Failed { command, folder, status, message: String::new() })
            }
        }
    }
}

pub fn read_captured(output: &Output, reader: Reader) {
    for (stream, bytes) in [(Stream::Output, &output.stdout), (Stream::Errors, &output.stderr)] {
        String::from_utf8_lossy(bytes).lines().for_each(|line| reader(stream, line));
    }
}

/// Reads to the end, whatever becomes of the bytes: a broken pipe would kill the engine before it saves the state.
fn drain(mut from: impl Read, mut take: impl FnMut(&[u8])) {
    let mut buffer = vec![0; 1 << 16];
    loop {
        match from.read(&mut buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return,
            Ok(length) => take(&buffer[..length]),
        }
    }
}
