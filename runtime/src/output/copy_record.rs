//! Records which files `copy_files` has put into a stack's folder, so that synthesis can delete a copy when its
//! original is deleted.

use std::collections::BTreeMap;
use std::path::{Component, Path};
use std::{fs, io};

use serde_json::Value;
use terrabind_untyped::print::{self, HEADER};
use terrabind_untyped::tree::node::Node;

use super::files::{Changes, Failure, read_json};
use crate::IntoValue;

pub const RECORD: &str = "terrabind-copies.json";
const FORMAT_VERSION: u64 = 1;

/// By a copy's path in its folder, the digest of what was written.
pub type Record = BTreeMap<String, String>;

/// The FNV-1a hash of a file. It only has to show whether someone has changed a copy, so a weak hash is enough.
pub fn digest(file: &Path) -> io::Result<String> {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    Ok(format!("{:016x}", fs::read(file)?.into_iter().fold(0xcbf2_9ce4_8422_2325, step)))
}

pub fn read(folder: &Path) -> Result<Record, Failure> {
    let path = folder.join(RECORD);
    let Some(record) = read_json(&path)? else { return Ok(Record::new()) };
    let refusal =
        "this is damaged or from a later terrabind; upgrade this program's, or remove it with the copies it lists";
    parse(&record).ok_or_else(|| Failure(path, io::Error::other(refusal)))
}

fn parse(json: &Value) -> Option<Record> {
    if json["format_version"] != FORMAT_VERSION {
        return None;
    }
    let mut record = Record::new();
    for (name, digest) in json["files"].as_object()? {
        if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            return None;
        }
        record.insert(name.clone(), digest.as_str()?.to_owned());
    }
    Some(record)
}

pub fn write(folder: &Path, record: &Record) -> Result<(), Failure> {
    let fields = [("//", HEADER.node()), ("format_version", FORMAT_VERSION.node()), ("files", record.node())];
    let text = print::json::literal(&Node::object(fields.map(|(key, value)| (key.node(), value))));
    let mut changes = Changes::default();
    changes.add(folder.join(RECORD), (!record.is_empty()).then_some(text.into()))?;
    changes.apply()
}
