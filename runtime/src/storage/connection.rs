//! The URL of an `http` backend, and the connection string of a `pg` one.

/// A URL, or with no scheme the `key=value` pairs that PostgreSQL also takes.
#[derive(Default)]
pub struct Connection<'a> {
    pub scheme: &'a str,
    pub user: Option<&'a str>,
    pub password: Option<&'a str>,
    /// With its port.
    pub host: &'a str,
    pub path: &'a str,
    /// Each as it was written.
    pub parameters: Vec<&'a str>,
}

impl<'a> Connection<'a> {
    pub fn parse(text: &'a str) -> Self {
        let Some((scheme, rest)) = text.split_once("://").filter(|(scheme, _)| !scheme.contains('=')) else {
            return Self { parameters: pairs(text), ..Self::default() };
        };
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (login, host) = authority.rsplit_once('@').map_or((None, authority), |(login, host)| (Some(login), host));
        let (user, password) = login.and_then(|login| login.split_once(':')).unzip();
        Self { scheme, user: user.or(login), password, host, path, parameters: query.split_terminator('&').collect() }
    }

    pub fn parameter(&self, key: &str) -> Option<&'a str> {
        self.parameters.iter().rev().find_map(|pair| value_of(pair, key))
    }

    /// Its text without the password, if it has one.
    pub fn without_password(&self, keeps_user: bool) -> Option<String> {
        self.password.or(self.parameter("password"))?;
        let kept = Vec::from_iter(self.parameters.iter().copied().filter(|pair| value_of(pair, "password").is_none()));
        if self.scheme.is_empty() {
            return Some(kept.join(" "));
        }
        let user = self.user.filter(|_| keeps_user).map(|user| format!("{user}@")).unwrap_or_default();
        let query = if kept.is_empty() { String::new() } else { format!("?{}", kept.join("&")) };
        Some(format!("{}://{user}{}{}{query}", self.scheme, self.host, self.path))
    }
}

fn value_of<'a>(pair: &'a str, key: &str) -> Option<&'a str> {
    pair.split_once('=').filter(|(name, _)| name.trim() == key).map(|(_, value)| value.trim().trim_matches('\''))
}

/// A value may be in single quotes, a backslash escapes, and blanks may surround the `=`.
fn pairs(mut text: &str) -> Vec<&str> {
    let mut pairs = Vec::new();
    while let Some((_, value)) = text.split_once('=') {
        let value = value.trim_start();
        let (is_quoted, mut is_escaped) = (value.starts_with('\''), false);
        let end = value.char_indices().skip(usize::from(is_quoted)).find(|&(_, c)| {
            let ends = !is_escaped && if is_quoted { c == '\'' } else { c.is_whitespace() };
            is_escaped = !is_escaped && c == '\\';
            ends
        });
        let length = end.map_or(value.len(), |(at, _)| at + usize::from(is_quoted));
        let (pair, rest) = text.split_at(text.len() - value.len() + length);
        pairs.push(pair.trim());
        text = rest;
    }
    pairs
}
