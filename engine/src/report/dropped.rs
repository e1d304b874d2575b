//! A state that no stack of the program has any more.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::text::shell_word;

/// A state that may hold resources, and that no stack of the program has any more. It displays as what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DroppedStack {
    /// The stack that had the state.
    pub name: String,
    /// Its output folder, from the project.
    pub folder: PathBuf,
    /// The backend and its place, in words.
    pub backend: String,
    #[serde(skip)]
    pub(crate) left: Left,
}

/// What the stack has left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Left {
    Program,
    Backend,
    /// An output folder other than the one that is run, which this program has not written.
    OtherFolder,
}

pub fn forget_command(stack: &str) -> String {
    format!("terrabind forget {}{}", if stack.starts_with('-') { "-- " } else { "" }, shell_word(stack))
}

impl fmt::Display for DroppedStack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, folder, backend, left } = self;
        match left {
            Left::Program => write!(
                f,
                "the stack {name:?} has left the program, but its state in the {backend} may still hold resources.\n  \
                 If it has a new name, call `renamed_from({name:?})` on the new stack.\n  \
                 If its resources should go, bring it back and run `terrabind destroy {}`.",
                shell_word(name)
            ),
            Left::Backend => write!(
                f,
                "the stack {name:?} has another backend now, but its state in the {backend} may still hold resources.\n  \
                 Bring the state along, and this ends by itself. Where the stack last ran with the old backend, run \
                 `terrabind exec {0} -- init -migrate-state`. Anywhere else that copies nothing: save the old state in a \
                 file, and run `terrabind exec {0} -- state push FILE`.",
                shell_word(name)
            ),
            Left::OtherFolder => write!(
                f,
                "the stack {name:?} is no longer synthesized into {folder:?}, but its state in the {backend} may still \
                 hold resources.\n  To take a local state along, move it to the state folder of the new output."
            ),
        }?;
        write!(
            f,
            "\n  If nothing is left to manage there, run `{}`. Add --optional if the program makes it only at times",
            forget_command(name)
        )
    }
}
