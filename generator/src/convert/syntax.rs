//! Blocks and expressions as plain data, the same for both syntaxes.

use super::note::{Note, Place};

/// The name of the item in the path of a splat. No variable can have it.
pub const SPLAT_ITEM: &str = "*";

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

#[derive(Clone)]
pub struct Expr {
    pub form: Form,
    pub place: Place,
    pub last_line: usize,
}

#[derive(Clone)]
pub enum Form {
    Null,
    Bool(bool),
    /// As it was written.
    Number(String),
    Text(String),
    /// Parts that are joined into a string, even if there is only one.
    Template(Vec<Expr>),
    List(Vec<Expr>),
    Object(Vec<(Expr, Expr)>),
    Name(String),
    Attribute(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    /// A collection, and a path that starts at [`SPLAT_ITEM`].
    Splat(Box<Expr>, Box<Expr>),
    Call(Call),
    Unary(char, Box<Expr>),
    Binary(Box<Expr>, &'static str, Box<Expr>),
    Conditional(Box<[Expr; 3]>),
    For(Box<For>),
}

#[derive(Clone)]
pub struct Call {
    pub name: String,
    pub arguments: Vec<Expr>,
    /// Whether the last argument is followed by `...`.
    pub expands: bool,
}

#[derive(Clone)]
pub struct For {
    pub key_name: Option<String>,
    pub value_name: String,
    pub collection: Expr,
    /// With a key the result is an object.
    pub key: Option<Expr>,
    pub value: Expr,
    pub condition: Option<Expr>,
    pub is_grouped: bool,
}

impl Form {
    pub fn at(self, place: &Place) -> Expr {
        Expr { form: self, place: place.clone(), last_line: place.line }
    }
}

impl Expr {
    /// A path of names, such as `data.p_thing.main`.
    pub fn path(names: &str, place: &Place) -> Self {
        let form = match names.rsplit_once('.') {
            Some((parent, name)) => Form::Attribute(Self::path(parent, place).into(), name.to_owned()),
            None => Form::Name(names.to_owned()),
        };
        form.at(place)
    }

    /// The names with their dots, if the expression is nothing more.
    pub fn dotted(&self) -> Option<String> {
        match &self.form {
            Form::Name(name) => Some(name.clone()),
            Form::Attribute(parent, name) => Some(parent.dotted()? + "." + name),
            _ => None,
        }
    }

    /// The text of an address whose indexes are all literal, such as `module.a["b"].p_thing.c`.
    pub fn address(&self) -> Option<String> {
        match &self.form {
            Form::Name(name) => Some(name.clone()),
            Form::Attribute(parent, name) => Some(parent.address()? + "." + name),
            Form::Index(parent, index) => match &index.form {
                Form::Number(digits) => Some(format!("{}[{digits}]", parent.address()?)),
                Form::Text(key) => Some(format!("{}[{}]", parent.address()?, serde_json::Value::from(key.as_str()))),
                _ => None,
            },
            _ => None,
        }
    }

    /// What a step into a value starts from.
    pub fn parent(&self) -> Option<&Self> {
        match &self.form {
            Form::Attribute(parent, _) | Form::Index(parent, _) | Form::Splat(parent, _) => Some(parent),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Form::Text(text) = &self.form { Some(text) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.form, Form::Null)
    }

    pub fn children(&self) -> Vec<&Self> {
        match &self.form {
            Form::Null | Form::Bool(_) | Form::Number(_) | Form::Text(_) | Form::Name(_) => Vec::new(),
            Form::Template(parts) | Form::List(parts) => parts.iter().collect(),
            Form::Call(call) => call.arguments.iter().collect(),
            Form::Object(entries) => entries.iter().flat_map(|(key, value)| [key, value]).collect(),
            Form::Attribute(only, _) | Form::Unary(_, only) => vec![only],
            Form::Index(first, second) | Form::Splat(first, second) | Form::Binary(first, _, second) => {
                vec![first, second]
            }
            Form::Conditional(parts) => parts.iter().collect(),
            Form::For(each) => {
                [&each.collection].into_iter().chain(&each.key).chain([&each.value]).chain(&each.condition).collect()
            }
        }
    }

    /// This expression and all within it, in the order they are written.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().into_iter().rev());
            Some(next)
        })
    }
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
        let values = self.0.iter().flat_map(|entry| match entry {
            Entry::Attribute(attribute) => vec![&attribute.value],
            Entry::Block(block) => block.body.values(),
        });
        values.collect()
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
