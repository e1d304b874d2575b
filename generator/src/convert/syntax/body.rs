//! Blocks and attributes.

use super::expression::{Expr, Form};
use crate::support::note::{Note, Place};

#[derive(Clone, Default)]
pub struct Body(pub Vec<Entry>);

#[derive(Clone)]
pub enum Entry {
    Attribute(Attribute),
    Block(Block),
}

#[derive(Clone)]
pub struct Attribute {
    pub name: String,
    pub value: Expr,
    pub place: Place,
    /// In JSON only the schema tells whether this stands for blocks.
    pub is_json: bool,
}

#[derive(Clone)]
pub struct Block {
    pub keyword: String,
    pub labels: Vec<String>,
    pub body: Body,
    pub place: Place,
    pub last_line: usize,
}

impl Entry {
    pub fn name(&self) -> &str {
        match self {
            Self::Attribute(attribute) => &attribute.name,
            Self::Block(block) => &block.keyword,
        }
    }

    pub fn place(&self) -> &Place {
        match self {
            Self::Attribute(attribute) => &attribute.place,
            Self::Block(block) => &block.place,
        }
    }

    /// Its value, or all values in it.
    pub fn values(&self) -> Vec<&Expr> {
        match self {
            Self::Attribute(attribute) => vec![&attribute.value],
            Self::Block(block) => block.body.values(),
        }
    }

    /// The member that it sets, which for a `dynamic` block is its label.
    pub fn target(&self) -> &str {
        match self {
            Self::Block(Block { keyword, labels, .. }) if keyword == "dynamic" && !labels.is_empty() => &labels[0],
            _ => self.name(),
        }
    }
}

impl Body {
    pub fn get(&self, name: &str) -> Option<&Expr> {
        self.0.iter().find_map(|entry| match entry {
            Entry::Attribute(attribute) if attribute.name == name => Some(&attribute.value),
            _ => None,
        })
    }

    /// Removes an attribute. What is left once a block has been read is unknown, and so an error.
    pub fn take(&mut self, name: &str) -> Option<Expr> {
        let is_wanted = |entry: &mut Entry| matches!(entry, Entry::Attribute(attribute) if attribute.name == name);
        match self.0.extract_if(.., is_wanted).next()? {
            Entry::Attribute(attribute) => Some(attribute.value),
            Entry::Block(_) => None,
        }
    }

    pub fn set(&mut self, name: &str, value: Expr) {
        let attribute = Attribute { name: name.to_owned(), place: value.place.clone(), value, is_json: false };
        self.0.push(Entry::Attribute(attribute));
    }

    pub fn with(name: &str, value: Expr) -> Self {
        let mut body = Self::default();
        body.set(name, value);
        body
    }

    pub fn take_blocks(&mut self, keyword: &str) -> Vec<Block> {
        let is_wanted = |entry: &mut Entry| matches!(entry, Entry::Block(block) if block.keyword == keyword);
        let block = |entry| if let Entry::Block(block) = entry { Some(block) } else { None };
        self.0.extract_if(.., is_wanted).filter_map(block).collect()
    }

    /// The value of every attribute, at any depth.
    pub fn values(&self) -> Vec<&Expr> {
        self.0.iter().flat_map(Entry::values).collect()
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.values().into_iter().flat_map(Expr::descendants)
    }

    /// The attributes of an object that is written out, with keys that are too.
    pub fn of_object(object: &Expr, is_json: bool) -> Option<Self> {
        let Form::Object(entries) = &object.form else { return None };
        let attribute = |(key, value): &(Expr, Expr)| {
            let (name, place) = (key.text()?.to_owned(), key.place.clone());
            Some(Entry::Attribute(Attribute { name, value: value.clone(), place, is_json }))
        };
        let is_comment = |key: &Expr| is_json && key.text() == Some("//");
        entries.iter().filter(|(key, _)| !is_comment(key)).map(attribute).collect::<Option<_>>().map(Self)
    }

    /// Turns the JSON attributes for which `labels_of` gives a number of labels into the blocks that they stand for.
    pub fn unfold(&mut self, labels_of: impl Fn(&str) -> Option<usize>) -> Result<(), Note> {
        for entry in std::mem::take(&mut self.0) {
            match (&entry, labels_of(entry.name())) {
                (Entry::Attribute(Attribute { name, value, is_json: true, .. }), Some(labels)) => {
                    self.push_blocks(name, Vec::new(), labels, value)?;
                }
                _ => self.0.push(entry),
            }
        }
        Ok(())
    }

    fn push_blocks(&mut self, keyword: &str, labels: Vec<String>, missing: usize, value: &Expr) -> Result<(), Note> {
        let no_object = || value.place.note(format_args!("`{keyword}` is a block, so this must be an object"));
        match &value.form {
            Form::Null => {}
            Form::List(items) => {
                items.iter().try_for_each(|item| self.push_blocks(keyword, labels.clone(), missing, item))?;
            }
            Form::Object(entries) if missing > 0 => {
                for (label, inner) in entries {
                    let labels = [&labels[..], &[label.text().ok_or_else(no_object)?.to_owned()]].concat();
                    self.push_blocks(keyword, labels, missing - 1, inner)?;
                }
            }
            _ => {
                let (body, place) = (Self::of_object(value, true).ok_or_else(no_object)?, value.place.clone());
                let keyword = keyword.to_owned();
                self.0.push(Entry::Block(Block { keyword, labels, body, place, last_line: value.last_line }));
            }
        }
        Ok(())
    }
}
