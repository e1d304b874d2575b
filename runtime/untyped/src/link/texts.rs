//! The hand-written files that an engine reads beside a stack's own. The runtime has no parser for them, so it only
//! asks which words they hold.

use std::fs;
use std::path::Path;

/// The texts of the configuration files in `folder`.
pub fn configuration_files(folder: &Path) -> Vec<String> {
    files(folder, |name| name.ends_with(".tf") || name.ends_with(".tofu"))
}

/// The texts of the variable files in `folder` that an engine reads without being told to.
pub fn variable_files(folder: &Path) -> Vec<String> {
    files(folder, |name| name == "terraform.tfvars" || name.ends_with(".auto.tfvars"))
}

/// The texts of the files in `folder` that `is_wanted` accepts. It gets each name without a `.json` ending. A file that
/// cannot be read is skipped, and left for synthesis and the engine to report.
fn files(folder: &Path, is_wanted: fn(&str) -> bool) -> Vec<String> {
    let mut texts = Vec::new();
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_wanted(file.file_name().to_string_lossy().trim_end_matches(".json"))
            && let Ok(bytes) = fs::read(file.path())
        {
            texts.push(String::from_utf8_lossy(&bytes).into_owned());
        }
    }
    texts
}

/// The names in `text`. Names that are joined by dots, such as `local.name`, count as one word.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)).map(|word| word.trim_start_matches('-'))
}
