//! The files that a project stores, which are compressed if their name ends in `.gz`.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use crate::support::error::Error;

const MAX_MEGABYTES: u64 = 512;

pub fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "gz")
}

pub fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    let file = File::open(path)?;
    Ok(if is_compressed(path) { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) })
}

pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let (mut bytes, limit) = (Vec::new(), MAX_MEGABYTES << 20);
    open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).map_err(Error::io("read", path))?;
    if bytes.len() as u64 > limit {
        return Err(Error::in_file(path, format!("it holds more than {MAX_MEGABYTES} MB, the limit")));
    }
    Ok(bytes)
}

/// The bytes of a file at `path` that holds `content`. They have no date, so equal content is no change to git.
pub fn encode<'a>(path: &Path, content: &'a [u8]) -> Cow<'a, [u8]> {
    if !is_compressed(path) {
        return content.into();
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(content).and_then(|()| encoder.finish()).expect("a vector takes any bytes").into()
}

/// Never leaves half a file, and follows a link instead of replacing it.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut builder = tempfile::Builder::new();
    // As for any new file, less the umask. A temporary file would be private.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut staged = builder.tempfile_in(Path::new(".").join(&path).with_file_name(""))?;
    staged.write_all(content)?;
    if let Ok(old) = path.metadata() {
        staged.as_file().set_permissions(old.permissions())?;
    }
    staged.persist(&path)?;
    Ok(())
}
