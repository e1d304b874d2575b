//! What a release offered, as stored in `compatibility/RELEASE/surface/`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

use super::Facts;
use crate::workspace;

const HEADER: &str = "# Format 1. Written by `cargo xtask freeze --record`. Do not edit.";

#[derive(Clone, Copy, PartialEq)]
pub enum Surface {
    Library(&'static str),
    Command,
    /// Over 100,000 facts, and so compressed.
    Generated,
}

pub struct Record {
    folder: PathBuf,
}

impl Record {
    pub fn create(release: &str) -> Result<Self> {
        let folder = workspace::path("compatibility").join(release).join("surface");
        ensure!(!folder.exists(), "{} exists, and a release's record is never written again", folder.display());
        fs::create_dir_all(&folder)?;
        Ok(Self { folder })
    }

    pub fn all() -> Result<Vec<Self>> {
        let folders = workspace::files(&workspace::path("compatibility"), "*/surface")?;
        ensure!(!folders.is_empty(), "compatibility/ holds no release's record");
        Ok(folders.into_iter().map(|folder| Self { folder }).collect())
    }

    /// The schemas, modules and settings from which the recorded names were generated.
    pub fn inputs(&self) -> PathBuf {
        self.folder.join("inputs")
    }

    pub fn file(&self, surface: Surface) -> PathBuf {
        self.folder.join(match surface {
            Surface::Library(name) => format!("{name}.txt"),
            Surface::Command => "command.txt".to_owned(),
            Surface::Generated => "generated.txt.gz".to_owned(),
        })
    }

    pub fn read(&self, surface: Surface) -> Result<Facts> {
        let path = self.file(surface);
        let text = File::open(&path).and_then(|file| match surface {
            Surface::Generated => io::read_to_string(GzDecoder::new(file)),
            _ => io::read_to_string(file),
        });
        let text = text.with_context(|| format!("cannot read {}", path.display()))?;
        let mut lines = text.lines();
        ensure!(lines.next() == Some(HEADER), "{} does not start with `{HEADER}`", path.display());
        Ok(lines.map(str::to_owned).collect())
    }

    pub fn write(&self, surface: Surface, facts: &Facts) -> Result<()> {
        let text = facts.iter().fold(format!("{HEADER}\n"), |text, fact| text + fact + "\n");
        let mut file = File::create(self.file(surface))?;
        if surface == Surface::Generated {
            let mut compressed = GzEncoder::new(file, Compression::best());
            compressed.write_all(text.as_bytes())?;
            compressed.finish()?;
        } else {
            file.write_all(text.as_bytes())?;
        }
        println!("{}: {} facts", self.file(surface).display(), facts.len());
        Ok(())
    }
}
