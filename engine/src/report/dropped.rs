//! A state that no stack of the program has any more.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::text::shell_word;

/// A state that may hold resources, and that no stack of the program has any more. Its `Display` text says what to do
/// about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DroppedStack {
    /// The stack that had the state.
    pub name: String,
    /// The stack's output folder, relative to the project.
    pub folder: PathBuf,
    /// The backend and its place, in words.
    pub backend: String,
    #[serde(skip)]
    pub(crate) left: Left,
}

/// What a dropped stack has left: the program, its backend, or its output folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Left {
    Program,
    Backend {
        /// Whether the stack's folder is still initialized for the old backend, so that `init` can copy the state.
        can_migrate: bool,
    },
    /// An output folder other than the one that is run, which this program has not written.
    OtherFolder,
}

pub fn forget_command(stack: &str) -> String {
    format!("terrabind forget {}{}", if stack.starts_with('-') { "-- " } else { "" }, shell_word(stack))
}

impl fmt::Display for DroppedStack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, folder, backend, left } = self;
        let (word, forget) = (shell_word(name), forget_command(name));
        match left {
            Left::Program => write!(
                f,
                "the stack {name:?} has left the program, but its state in the {backend} may still hold resources.\n  \
                 If it has a new name, call `renamed_from({name:?})` on the new stack.\n  \
                 If its resources belong in another stack, put it back in the program, and give them `moved_from` there.\n  \
                 If its resources should go, put it back in the program, and run `terrabind destroy {word}`.\n  \
                 If nothing is left to manage there, run `{forget}`. Add --optional if the program makes it only at times"
            ),
            Left::Backend { can_migrate } => {
                let way = match can_migrate {
                    true => format!("run `terrabind exec {word} -- init -migrate-state`"),
                    false => format!(
                        "run `terrabind exec STACK -- state pull > FILE` with a version of the program that has the old \
                         backend, where STACK is the stack's name in that version. Then run `terrabind exec {word} -- state push /absolute/FILE` with this version"
                    ),
                };
                write!(
                    f,
                    "the stack {name:?} has another backend now, but its state in the {backend} may still hold \
                     resources.\n  To bring the state along, {way}.\n  After that, run `{forget}`. Add --optional if the \
                     program switches between backends on purpose"
                )
            }
            Left::OtherFolder => write!(
                f,
                "the stack {name:?} is no longer synthesized into {folder:?}, but its state in the {backend} may still \
                 hold resources.\n  To take a local state along, move it to the state folder of the new output.\n  \
                 Then run `{forget}`. Add --optional if the program makes it only at times"
            ),
        }
    }
}
