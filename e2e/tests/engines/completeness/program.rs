//! Writes the program that sets every settable member and reads every getter, with one function for each shape.

use std::collections::HashMap;

use heck::ToUpperCamelCase;

use super::shape::{Member, Root, Shape};

/// The attribute that the program reads from each element, and that none has.
pub const MISTAKE: &str = "planted_mistake";
/// The key of every map.
pub const KEY: &str = "the-key";

/// The names in these providers that get a trailing `_`.
const RESERVED: [&str; 15] = [
    "type", "match", "override", "ref", "in", "enum", "self", "use", "return", "static", "for", "move", "new", "clone",
    "when",
];

/// Variables have no value in `validate`, so providers have none to dislike.
const OPENING: &str = r#"
#![allow(deprecated, unused)]
use terrabind::prelude::*;

struct Values { string: Token<String>, number: Token<Number>, bool: Token<bool>, dynamic: Token<Dynamic> }
type Read = Vec<Token<String>>;

/// Only a primitive value fits into a string.
fn text(value: impl Reference) -> Token<String> { template!("-{}", value.cast::<Dynamic>()) }

/// A file for each type, since the engines parse a file again for every error in it.
fn main() -> terrabind::Result<()> {
    std::fs::create_dir("json")?;
    std::fs::create_dir("hcl")?;
    for (name, add) in ROOTS {
        let mut stack = Stack::new(name);
        stack.override_path("terraform", None::<bool>);
        stack.scope(name, |stack| {
            let v = Values {
                string: stack.variable::<String>("string", |v| v),
                number: stack.variable::<Number>("number", |v| v),
                bool: stack.variable::<bool>("bool", |v| v),
                dynamic: stack.variable::<Dynamic>("dynamic", |v| v),
            };
            add(stack, &v);
        });
        std::fs::write(format!("json/{name}.tf.json"), stack.to_json()?)?;
        std::fs::write(format!("hcl/{name}.tf"), stack.to_hcl()?)?;
    }
    Ok(())
}
"#;

pub fn source(provider: &str, roots: &[Root]) -> String {
    let mut writer = Writer::default();
    let closures = Vec::from_iter(roots.iter().map(|root| writer.root(provider, root)));
    format!(
        "{OPENING}\nconst ROOTS: &[(&str, fn(&mut Stack, &Values))] = &[{}];\n{}",
        closures.join(","),
        writer.functions
    )
}

#[derive(Default)]
struct Writer<'a> {
    functions: String,
    root_builder: String,
    setters: HashMap<&'a Shape, usize>,
    readers: HashMap<&'a Shape, usize>,
}

impl<'a> Writer<'a> {
    /// The element to read is a second one, configured by one unknown value: the first may break its provider's rules.
    /// It is read through a local, which the engines look up much faster than a resource.
    fn root(&mut self, provider: &str, Root { kind, wire_name, shape }: &'a Root) -> String {
        let stem = &wire_name[provider.len() + 1..];
        // A handle keeps its prefix rather than hide a name of the runtime.
        let handle = if stem == "resource" { wire_name } else { stem }.to_upper_camel_case();
        let handle = format!("terrabind_{provider}::{kind}::{}::{handle}", method(stem));
        self.root_builder = format!("{handle}Config");
        let (set, read) = (self.set_all(shape, &handle), self.read_all(shape, &handle));
        let has_id = shape.members.iter().any(|member| member.name == "id" && member.is_settable);
        let id = if has_id { "&v.string" } else { "None::<bool>" };
        format!(
            r#"("{kind}_{wire_name}", |stack, v| {{
                {handle}::new(stack, "set", |b| b{set});
                let read = {handle}::new(stack, "read", whole(&v.dynamic));
                stack.override_element(&read, "id", {id});
                let (r, out) = (stack.local("read", read), &mut Read::new());
                {read}
                stack.output("getters", &*out);
                stack.output("mistake", Reference::attribute::<String>(&r, "{MISTAKE}"));
            }})"#
        )
    }

    /// A chain of setter calls. `stem` starts the names of the nested types.
    fn set_all(&mut self, shape: &'a Shape, stem: &str) -> String {
        shape.members.iter().filter(|member| member.is_settable).map(|member| self.set(member, stem)).collect()
    }

    fn set(&mut self, member: &'a Member, stem: &str) -> String {
        let (name, stem) = (method(&member.name), nested_name(stem, member));
        // The root's builder has the first claim to `…Config`.
        let builder = if self.root_builder == stem { format!("{stem}2") } else { stem.clone() };
        let in_layers = |leaf: String| {
            let wrap = |inner, layer: &String| {
                if layer == "map" { format!("[({KEY:?}, {inner})]") } else { format!("[{inner}]") }
            };
            format!(".{name}({})", member.layers.iter().rfold(leaf, wrap))
        };
        let Some(shape) = &member.shape else { return in_layers(format!("&v.{}", member.leaf)) };

        let known = self.setters.len();
        let number = *self.setters.entry(shape).or_insert(known);
        if number == known {
            let chain = self.set_all(shape, &stem);
            self.functions +=
                &format!("fn set_{number}(b: Blank<{builder}>, v: &Values) -> {builder} {{ b{chain} }}\n");
        }
        match member.visible_layers() {
            [map] if map == "map" => format!(".{name}({KEY:?}, |b| set_{number}(b, v))"),
            [] | [_] => format!(".{name}(|b| set_{number}(b, v))").repeat(member.min_items.max(1) as usize),
            _ => in_layers(format!("set_{number}({builder}::new(), v).into_value()")),
        }
    }

    /// Statements that read each member of `r` into `out`.
    fn read_all(&mut self, shape: &'a Shape, stem: &str) -> String {
        shape.members.iter().filter(|member| member.is_readable).map(|member| self.read(member, stem)).collect()
    }

    fn read(&mut self, member: &'a Member, stem: &str) -> String {
        let step = |layer: &String| if layer == "map" { format!(".get({KEY:?})") } else { ".get(0)".to_owned() };
        let value =
            format!("r.{}(){}", method(&member.name), String::from_iter(member.visible_layers().iter().map(step)));
        let Some(shape) = &member.shape else { return format!("out.push(text({value}));") };

        let (known, stem) = (self.readers.len(), nested_name(stem, member));
        let number = *self.readers.entry(shape).or_insert(known);
        if number == known {
            let body = self.read_all(shape, &stem);
            self.functions += &format!("fn read_{number}(r: {stem}OutputReference, out: &mut Read) {{ {body} }}\n");
        }
        format!("read_{number}({value}, out);")
    }
}

fn method(wire_name: &str) -> String {
    format!("{wire_name}{}", if RESERVED.contains(&wire_name) { "_" } else { "" })
}

fn nested_name(stem: &str, member: &Member) -> String {
    format!("{stem}{}", member.name.to_upper_camel_case())
}
