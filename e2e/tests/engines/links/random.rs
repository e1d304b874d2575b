//! Random expressions give the same values and types in a reader as in their source, and carry only the secrets that
//! they name.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::Value;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind::{IntoValue, Module, WarningKind};
use terrabind_random::resource::Password;
use terrabind_tls::resource::PrivateKey;

use super::{applied, each_engine, empty_plans, held_by, outputs};

const SEED: u64 = 0x11c5_5eed;
const EXPRESSIONS_OF_EACH_READER: usize = 60;

/// Each reader, and the sensitive attributes that its expressions may name.
const READERS: [(&str, &[&str]); 2] = [("public", &[]), ("mixed", &["token", "result"])];

const MODULE: &str = r#"
variable "name" {}

locals {
  hosts = tolist([for at in [0, 1] : {
    name     = "${var.name}${at}"
    port     = 12345678901234567890123 + at
    password = sensitive("hidden-password-${at}")
    token    = sensitive("hidden-token-${at}")
    zones    = toset(["b", "a"])
    labels   = tomap({ "app.kubernetes.io/name" = "$${x}", team = null })
    backup   = at == 0 ? null : { name = "backup", port = 1, password = sensitive("hidden-password-backup") }
    disks    = slice(tolist([{ name = "disk", port = 2, password = "hidden-password-disk" }]), 0, at)
  }])
}

output "list" {
  value = local.hosts
}

output "map" {
  value = tomap({ a = local.hosts[0], b = local.hosts[1] })
}

output "set" {
  value = toset(local.hosts)
}

output "none" {
  value = slice(local.hosts, 0, 0)
}
"#;

type Any = Token<Dynamic>;

/// What a value consists of.
#[derive(Clone)]
enum Shape {
    Plain,
    Secret,
    /// It may be null, and may have further attributes if it `is_partial`.
    Object {
        attributes: Vec<(&'static str, Shape)>,
        is_partial: bool,
    },
    Sequence(Box<Shape>),
    Set(Box<Shape>),
    Map(Box<Shape>),
}

fn object(attributes: impl Into<Vec<(&'static str, Shape)>>) -> Shape {
    Shape::Object { attributes: attributes.into(), is_partial: false }
}

fn resource(attributes: impl Into<Vec<(&'static str, Shape)>>) -> Shape {
    Shape::Object { attributes: attributes.into(), is_partial: true }
}

fn sequence(item: Shape) -> Shape {
    Shape::Sequence(item.into())
}

fn set(item: Shape) -> Shape {
    Shape::Set(item.into())
}

fn map(item: Shape) -> Shape {
    Shape::Map(item.into())
}

fn any(value: impl IntoValue) -> Any {
    value!(value)
}

/// A comparison has the marks of all parts, also of those that do not cross.
fn is_null(value: &Any) -> Token<bool> {
    functions::nonsensitive(value.is_null())
}

/// Declares the values that expressions start at, and outputs the secrets among them that the providers make up.
fn declare_roots(source: &mut Stack) -> Vec<(Any, Shape)> {
    let keys = PrivateKey::count(source, "key", 2, |k, _| k.algorithm("ED25519"));
    let passwords = Password::for_each(source, "login", ["a", "b"], |p, _| p.length(20).special(false));
    let one = Module::new(source, "one", |m| m.source("acme/hosts/local").input("name", "one"));
    let many =
        Module::for_each(source, "many", ["a", "b"], |m, each| m.source("acme/hosts/local").input("name", each.key()));
    source.override_element(&one, "source", "../../module");
    source.override_element(&many, "source", "../../module");
    let hidden = |name: &str| functions::sensitive(format!("hidden-{name}-local"));
    let admin = value!({ "name": "admin", "port": 22, "password": hidden("password"), "token": hidden("token") });
    let holder = TerraformData::new(source, "holder", |d| d.triggers_replace(&admin));
    let settings = source.local("settings", value!({ "name": Null, "admin": admin, "keys": keys }));
    source.output("private_key_pem", keys.map(|key| key.private_key_pem()));
    source.output("result", passwords.values().map(|password| password.result()));

    let account = [("name", Shape::Plain), ("port", Shape::Plain), ("password", Shape::Secret)];
    let admin = [&account[..], &[("token", Shape::Secret)]].concat();
    let more = [
        ("zones", set(Shape::Plain)),
        ("labels", map(Shape::Plain)),
        ("backup", object(account.clone())),
        ("disks", sequence(object(account))),
    ];
    let (host, admin) = (object([&admin[..], &more].concat()), object(admin));
    let hosts = sequence(host.clone());
    let module = object([("list", hosts.clone()), ("set", set(host.clone())), ("none", hosts), ("map", map(host))]);
    let key = sequence(resource([("public_key_openssh", Shape::Plain), ("rsa_bits", Shape::Plain)]));
    vec![
        (any(keys), key.clone()),
        (
            any(passwords),
            map(resource([("length", Shape::Plain), ("keepers", Shape::Plain), ("result", Shape::Secret)])),
        ),
        (any(one), module.clone()),
        (any(many), map(module)),
        (any(holder), resource([("id", Shape::Plain), ("triggers_replace", admin.clone())])),
        (settings, object([("name", Shape::Plain), ("admin", admin), ("keys", key)])),
    ]
}

struct Grower<'a> {
    random: Rng,
    stack: &'a mut Stack,
    /// Keeps the names of locals apart.
    prefix: &'a str,
    locals: usize,
    allowed: &'a [&'a str],
    /// A loop's item cannot be put into a local.
    loops: usize,
    /// The number 1, which only the engine knows.
    one: Token<Number>,
}

impl Grower<'_> {
    fn may_name(&self, (name, shape): &(&str, Shape)) -> bool {
        !matches!(shape, Shape::Secret) || self.allowed.contains(name)
    }

    fn may_use_whole(&self, shape: &Shape) -> bool {
        match shape {
            Shape::Plain | Shape::Secret => true,
            Shape::Object { attributes, is_partial } => {
                !is_partial && attributes.iter().all(|it| self.may_name(it) && self.may_use_whole(&it.1))
            }
            Shape::Sequence(item) | Shape::Set(item) | Shape::Map(item) => self.may_use_whole(item),
        }
    }

    /// The same value, by a longer way.
    fn detour(&mut self, value: Any) -> Any {
        match self.random.u8(..12) {
            0..3 if self.loops == 0 => {
                self.locals += 1;
                let guarded = functions::try_(list![value, any(Null)]);
                let value = if self.random.bool() { guarded } else { value!({ "inner": guarded }) };
                let local = self.stack.local(format!("{}_{}", self.prefix, self.locals), &value);
                functions::try_(list![local.get("inner"), local])
            }
            3 => functions::nonsensitive(value),
            _ => value,
        }
    }

    fn grow(&mut self, value: Any, shape: &Shape) -> Any {
        let value = self.detour(value);
        match shape {
            Shape::Object { attributes, .. } => self.of_object(value, attributes),
            _ if self.may_use_whole(shape) && self.random.u8(..3) == 0 => value,
            Shape::Sequence(item) => self.of_sequence(value.cast::<Vec<Dynamic>>(), item),
            Shape::Set(item) => self.of_sequence(functions::tolist(value.cast::<Vec<Dynamic>>()), item),
            Shape::Map(item) => self.of_map(value.cast::<BTreeMap<String, Dynamic>>(), item),
            Shape::Plain | Shape::Secret => value,
        }
    }

    fn in_loop(&mut self, item: Any, shape: &Shape) -> Any {
        self.loops += 1;
        let grown = self.grow(item, shape);
        self.loops -= 1;
        grown
    }

    fn of_object(&mut self, value: Any, attributes: &[(&'static str, Shape)]) -> Any {
        let form = self.random.u8(..8);
        let mut attribute = || {
            let allowed = Vec::from_iter(attributes.iter().filter(|it| self.may_name(it)));
            let (name, shape) = self.random.choice(allowed).unwrap();
            self.grow(value.attribute::<Dynamic>(name), shape)
        };
        match form {
            0 => value!({ "first": attribute(), "second": attribute() }),
            1 => is_null(&value).if_else(any(Null), attribute()),
            // The engine refuses an unknown attribute of a resource even under `try`, unless it is out of its sight.
            2 => {
                let missing = List::<Any>::of(vec![value.clone()]).to_list(|it| it.attribute::<Dynamic>("missing"));
                functions::try_(list![missing.get(0), attribute()])
            }
            _ => attribute(),
        }
    }

    fn of_sequence(&mut self, items: List<Any>, item: &Shape) -> Any {
        match self.random.u8(..12) {
            0..3 => any(items.map(|it| self.in_loop(it, item))),
            3 => any(items.to_list(|it| self.in_loop(it, item))),
            4 => any(items.enumerate().to_map(|at, it| (template!("#{at}"), self.in_loop(it, item)))),
            5 => self.of_sequence(items.filter(|it| !is_null(&it)), item),
            6 | 7 => {
                let first_or_second = items.get(self.random.u8(..2));
                self.grow(first_or_second, item)
            }
            8 => self.grow(items.get(&self.one), item),
            9 => any(items.length()),
            10 => self.grow(functions::element(&items, 3), item),
            _ => self.of_sequence(functions::slice(&items, 0, &self.one), item),
        }
    }

    fn of_map(&mut self, entries: Map<Any>, item: &Shape) -> Any {
        let key = self.random.choice(["a", "b", "team"]).unwrap();
        match self.random.u8(..8) {
            0 => any(entries.map(|_, it| self.in_loop(it, item))),
            1 => self.of_map(entries.filter(|name, _| name.ne(key)), item),
            2 | 3 => self.of_sequence(entries.values(), item),
            4 => any(entries.keys()),
            5 => self.grow(functions::lookup(&entries, key, Null), item),
            6 => self.of_map(functions::merge([&entries, &entries]), item),
            _ => self.grow(entries.get(key), item),
        }
    }
}

/// Gives `stack` the outputs `READER_N`, each with the value of an expression and whether a part of that is sensitive.
fn declare_expressions(stack: &mut Stack, roots: &[(Any, Shape)], reader: usize) {
    let (prefix, allowed) = READERS[reader];
    let (random, one) = (Rng::with_seed(SEED + reader as u64), stack.local(format!("{prefix}_one"), 1));
    let mut grower = Grower { random, stack, prefix, locals: 0, allowed, loops: 0, one };
    for at in 0..EXPRESSIONS_OF_EACH_READER {
        let (root, shape) = &roots[at % roots.len()];
        let value = functions::try_(list![grower.grow(root.clone(), shape), any("fails")]);
        let is_sensitive = functions::issensitive(functions::jsonencode(&value));
        let both = value!({ "value": value, "is_sensitive": is_sensitive });
        grower.stack.output(format!("{prefix}_{at}"), both).sensitive(true);
    }
}

#[test]
fn an_expression_is_the_same_in_a_reader_and_carries_only_the_secrets_that_it_names() {
    let mut source = Stack::new("source");
    source.allow_warnings(WarningKind::LiteralSecret);
    let roots = declare_roots(&mut source);
    let readers = [0, 1].map(|at| {
        let mut reader = Stack::new(READERS[at].0);
        declare_expressions(&mut source, &roots, at);
        declare_expressions(&mut reader, &roots, at);
        reader
    });
    let app = App::new([source].into_iter().chain(readers));

    for (project, format) in each_engine() {
        let deployment = applied(project.write("module/main.tf", MODULE.trim_start()), format, &app);
        let (within, plans) = (outputs(&deployment, "source"), empty_plans(&deployment));
        for (reader, allowed) in READERS {
            let (across, mut failures) = (outputs(&deployment, reader), 0);
            for name in (0..EXPRESSIONS_OF_EACH_READER).map(|at| format!("{reader}_{at}")) {
                let [within, across] = [&within[&name], &across[&name]];
                assert_eq!(across["value"]["value"], within["value"]["value"], "the value of {name}");
                assert_eq!(across["type"], within["type"], "the type of {name}");
                assert!(across["value"]["is_sensitive"] == true || within["value"]["is_sensitive"] == false, "{name}");
                failures += usize::from(within["value"]["value"] == "fails");
            }
            assert!(failures < EXPRESSIONS_OF_EACH_READER / 3, "{failures} expressions fail");

            let held = held_by(&project, &deployment, &plans, reader);
            for attribute in ["password", "token", "result", "private_key_pem"] {
                let is_held = secrets(attribute, &within).iter().any(|secret| held.contains(secret));
                assert_eq!(is_held, allowed.contains(&attribute), "whether {reader} holds a {attribute}");
            }
        }
    }
}

/// Texts by which the values of a sensitive attribute are known.
fn secrets(attribute: &str, outputs: &Value) -> Vec<String> {
    let Some(values) = outputs[attribute]["value"].as_array() else { return vec![format!("hidden-{attribute}")] };
    let longest_line = |value: &Value| value.as_str().unwrap().lines().max_by_key(|line| line.len()).map(str::to_owned);
    values.iter().filter_map(longest_line).collect()
}
