//! Edits of TOML files that keep their comments and layout.

use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use super::edits::Edits;
use crate::support::error::Error;
use crate::support::text::read_text;

pub struct Manifest {
    path: PathBuf,
    document: DocumentMut,
    line_ending: &'static str,
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = read_text(path)?;
        let line_ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let document = text.replace("\r\n", "\n").parse::<DocumentMut>();
        let document = document.map_err(|error| Error::in_file(path, error.to_string().trim_end()))?;
        Ok(Self { path: path.to_owned(), document, line_ending })
    }

    /// Gives `key` a value, or takes it away.
    pub fn set(&mut self, table: &[&str], key: &str, value: Option<impl Into<Value>>) -> Result<(), Error> {
        let table = self.table(table)?;
        match (value.map(Into::into), table.get_mut(key).and_then(Item::as_value_mut)) {
            (None, _) => _ = table.remove(key),
            (Some(new), None) => _ = table.insert(key, new.into()),
            (Some(mut new), Some(old)) => {
                new.decor_mut().clone_from(old.decor());
                *old = new;
            }
        }
        Ok(())
    }

    pub fn set_if_absent(&mut self, table: &[&str], key: &str, value: impl Into<Value>) -> Result<(), Error> {
        self.table(table)?.entry(key).or_insert(Item::Value(value.into()));
        Ok(())
    }

    pub fn save(&self, edits: &mut Edits) -> Result<(), Error> {
        edits.write(&self.path, self.document.to_string().replace('\n', self.line_ending))
    }

    fn table(&mut self, keys: &[&str]) -> Result<&mut dyn TableLike, Error> {
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for key in keys {
            if !table.contains_key(key) {
                let mut new = Table::new();
                new.set_implicit(true);
                table.insert(key, Item::Table(new));
            }
            let inner = table.get_mut(key).and_then(Item::as_table_like_mut);
            table = inner.ok_or_else(|| Error::in_file(&self.path, format!("`{key}` must be a table")))?;
        }
        Ok(table)
    }
}
