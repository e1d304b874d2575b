//! Expressions.

use crate::support::note::Place;

/// The name of the item in the path of a splat. No variable can have it.
pub const SPLAT_ITEM: &str = "*";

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

impl Call {
    /// The provider's local name and the function's own, in `provider::NAME::FUNCTION`.
    pub fn of_provider(&self) -> Option<(&str, &str)> {
        self.name.strip_prefix("provider::")?.split_once("::")
    }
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
