//! The schemas, modules and settings from which a record's names were generated.
//!
//! A record has a copy of each, so that the originals may go on changing. The providers' schemas are large and seldom
//! change, so it only has their checksums.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use terrabind_generator::{CONFIG_FILE, SchemaSource, read_config};

use crate::workspace;

/// The settings for a new record. Their paths are relative to the root of the checkout.
const SETTINGS: &str = "compatibility/inputs.toml";
const CHECKSUMS: &str = "checksums.txt";

pub fn store(checkout: &Path, inputs: &Path) -> Result<()> {
    let settings = inputs.join(CONFIG_FILE);
    copy(&workspace::path(SETTINGS), &settings)?;
    let mut files = BTreeSet::new();
    for job in read_config(&settings)? {
        let SchemaSource::File(schema) = &job.schema else { continue };
        let source = checkout.join(schema.strip_prefix(inputs)?);
        files.extend(if source.is_dir() { workspace::files(&source, "*.tf*")? } else { vec![source] });
    }
    let mut checksums = String::new();
    for file in files {
        let relative = file.strip_prefix(checkout)?;
        if relative.starts_with("schemas") {
            checksums += &format!("{} {}\n", checksum(&file)?, relative.display());
        } else {
            copy(&file, &inputs.join(relative))?;
        }
    }
    Ok(fs::write(inputs.join(CHECKSUMS), checksums)?)
}

pub fn restore(checkout: &Path, inputs: &Path, scratch: &Path) -> Result<()> {
    for file in workspace::files(inputs, "**/*")?.iter().filter(|path| path.is_file()) {
        copy(file, &scratch.join(file.strip_prefix(inputs)?))?;
    }
    for line in fs::read_to_string(inputs.join(CHECKSUMS))?.lines() {
        let (recorded, file) = line.split_once(' ').context("a checksum has no file")?;
        let restored = scratch.join(file);
        if !restored.exists() {
            copy(&checkout.join(file), &restored)?;
        }
        let kept = inputs.join(file);
        ensure!(checksum(&restored)? == recorded, "{file} has changed; keep the released one as {}", kept.display());
    }
    Ok(())
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to.with_file_name(""))?;
    fs::copy(from, to).map(drop).with_context(|| format!("cannot copy {}", from.display()))
}

fn checksum(file: &Path) -> Result<String> {
    let mut crc = flate2::Crc::new();
    crc.update(&fs::read(file)?);
    Ok(format!("{:08x}", crc.sum()))
}
