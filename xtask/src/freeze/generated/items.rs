//! Lists the public items of generated Rust by reading it, since rustdoc takes minutes over a large provider.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use rayon::prelude::*;
use syn::{Attribute, FnArg, ImplItem, Item, ItemImpl, ItemUse, Signature, UseTree, Visibility};

pub fn of_root(file: &Path) -> Result<Vec<String>> {
    Module { path: Vec::new(), is_in_part: false, common: &HashMap::new() }.list(file)
}

pub fn of_part(file: &Path) -> Result<Vec<String>> {
    Module { path: Vec::new(), is_in_part: true, common: &common_methods(&file.with_file_name("common.rs"))? }
        .list(file)
}

/// What each macro in `file` stands for, by its call.
fn common_methods(file: &Path) -> Result<HashMap<String, String>> {
    let source = if file.exists() { fs::read_to_string(file)? } else { String::new() };
    let method = |item| {
        let Item::Macro(definition) = item else { return None };
        let groups = definition
            .mac
            .tokens
            .into_iter()
            .filter_map(|it| if let TokenTree::Group(it) = it { Some(it) } else { None });
        Some((format!("common::{}!();", definition.ident?), groups.last()?.stream().to_string()))
    };
    Ok(syn::parse_file(&source)?.items.into_iter().filter_map(method).collect())
}

struct Module<'c> {
    path: Vec<String>,
    is_in_part: bool,
    common: &'c HashMap<String, String>,
}

impl Module<'_> {
    fn list(&self, file: &Path) -> Result<Vec<String>> {
        let source = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
        // Docs are most of the text.
        let lines = source.lines().map(str::trim_start).filter(|line| !line.starts_with("//"));
        let code = Vec::from_iter(lines.map(|line| self.common.get(line).map_or(line, String::as_str)));
        let (mut facts, mut children) = (Vec::new(), Vec::new());
        for item in syn::parse_file(&code.join("\n"))?.items {
            let Some((attributes, stated)) = self.state(&item).with_context(|| file.display().to_string())? else {
                continue;
            };
            if attributes.iter().any(|it| text(&it.meta) == "doc(hidden)") {
                continue;
            }
            for condition in conditions(attributes) {
                facts.extend(stated.iter().map(|fact| format!("{}{fact}{condition}", self.prefix())));
            }
            if let Item::Mod(child) = &item {
                children.push(child.ident.to_string());
            }
        }
        facts.extend(lists_by_alias(&facts));
        let listed = children.par_iter().map(|name| {
            let plain = file.with_file_name(name).with_extension("rs");
            let file = if plain.exists() { plain } else { file.with_file_name(name).join("mod.rs") };
            Self { path: [&self.path[..], std::slice::from_ref(name)].concat(), ..*self }.list(&file)
        });
        facts.extend(listed.collect::<Result<Vec<_>>>()?.concat());
        Ok(facts)
    }

    fn prefix(&self) -> String {
        self.path.iter().map(|name| format!("{name}::")).collect()
    }

    /// The attributes and facts of an item, if programs can see it.
    fn state<'a>(&self, item: &'a Item) -> Result<Option<(&'a [Attribute], Vec<String>)>> {
        let public = Visibility::Public(Default::default());
        let (attributes, visibility, facts) = match item {
            Item::Mod(it) => (&it.attrs, &it.vis, vec![format!("{}: mod", it.ident)]),
            Item::Struct(it) => (&it.attrs, &it.vis, vec![format!("{}: struct{}", it.ident, text(&it.generics))]),
            Item::Type(it) => (&it.attrs, &it.vis, vec![format!("{} = {}", it.ident, text(&it.ty))]),
            Item::Fn(it) => (&it.attrs, &it.vis, vec![function(&it.sig, &it.block)]),
            Item::Enum(it) => {
                let variants = it.variants.iter().map(|variant| format!("{}::{}", it.ident, variant.ident));
                (&it.attrs, &it.vis, variants.collect())
            }
            // Only what the crate itself takes from its parts shows that they can be reached.
            Item::Use(it) if it.leading_colon.is_some() && self.is_in_part => return Ok(None),
            Item::Use(it @ ItemUse { leading_colon: Some(_), tree: UseTree::Path(part), .. }) => {
                (&it.attrs, &it.vis, imports(&part.tree, Vec::new()))
            }
            Item::Use(it) => (&it.attrs, &it.vis, imports(&it.tree, self.path.clone())),
            Item::Macro(it) => (&it.attrs, &public, vec![text(&it.mac)]),
            Item::Impl(it) => (&it.attrs, &public, members(it)),
            Item::Const(syn::ItemConst { vis: Visibility::Inherited, .. }) => return Ok(None),
            other => bail!("the freeze cannot list `{}` yet", text(other)),
        };
        Ok(matches!(visibility, Visibility::Public(_)).then_some((attributes, facts)))
    }
}

/// `AList = List<BOutputReference>` is also a list of `AOutputReference`, if that is another name for the same type.
fn lists_by_alias(facts: &[String]) -> Vec<String> {
    let names: HashMap<_, _> = facts.iter().filter_map(|fact| fact.split_once(" = ")).collect();
    let respelled = |(name, collection): (&&str, &&str)| {
        let alias = format!("{}OutputReference", name.strip_suffix("List").or(name.strip_suffix("Map"))?);
        let (module, own) = alias.rsplit_once("::")?;
        let real = names.get(&*alias)?.strip_prefix(module)?.strip_prefix("::")?;
        Some(format!("{name} = {}", collection.replace(&format!("<{real}>"), &format!("<{own}>"))))
    };
    names.iter().filter_map(respelled).collect()
}

/// `NAME = PATH` for each name that a `use` in the module `path` brings in.
fn imports(tree: &UseTree, mut path: Vec<String>) -> Vec<String> {
    let fact = |name: &dyn ToString, item: &dyn ToString, path: &[String]| {
        vec![format!("{} = {}", name.to_string(), [path, &[item.to_string()]].concat().join("::"))]
    };
    match tree {
        UseTree::Name(it) => fact(&it.ident, &it.ident, &path),
        UseTree::Rename(it) => fact(&it.rename, &it.ident, &path),
        UseTree::Glob(_) => fact(&"*", &"*", &path),
        UseTree::Group(it) => it.items.iter().flat_map(|tree| imports(tree, path.clone())).collect(),
        UseTree::Path(it) => {
            match it.ident.to_string() {
                step if step == "self" => {}
                step if step == "super" => drop(path.pop()),
                step => path.push(step),
            }
            imports(&it.tree, path)
        }
    }
}

fn members(block: &ItemImpl) -> Vec<String> {
    let implemented = block.trait_.as_ref().map(|(path, _)| format!(" as {}", text(path)));
    let owner = format!("{}{}", text(&block.self_ty), implemented.as_deref().unwrap_or_default());
    let is_public = |visibility: &Visibility| implemented.is_some() || matches!(visibility, Visibility::Public(_));
    let bounds = text(&block.generics) + &text(&block.generics.where_clause);
    let bounds = if bounds.contains(':') { format!(" for {bounds}") } else { String::new() };
    let members = block.items.iter().filter_map(|member| match member {
        ImplItem::Fn(it) if is_public(&it.vis) => Some(function(&it.sig, &it.block)),
        ImplItem::Const(it) if is_public(&it.vis) => Some(format!("const {} = {}", it.ident, text(&it.expr))),
        ImplItem::Type(it) => Some(format!("type {} = {}", it.ident, text(&it.ty))),
        _ => None,
    });
    members.map(|member| format!("{owner}{bounds}: {member}")).collect()
}

/// The signature, and the name in the schema that the body passes on: two clashing names must not swap their meanings.
fn function(signature: &Signature, body: &syn::Block) -> String {
    let parameters = signature.inputs.iter().map(|parameter| match parameter {
        FnArg::Receiver(receiver) => text(receiver),
        FnArg::Typed(typed) => text(&typed.ty),
    });
    let parameters = parameters.collect::<Vec<_>>().join(",");
    let Signature { ident, generics, output, .. } = signature;
    let meaning = strings(body.to_token_stream()).first().map(|name| format!(" = {name}")).unwrap_or_default();
    format!("fn {ident}{}({parameters}){}{}{meaning}", text(generics), text(output), text(&generics.where_clause))
}

/// A suffix for each feature that is enough to have an item.
fn conditions(attributes: &[Attribute]) -> Vec<String> {
    let gates: Vec<_> = attributes.iter().filter(|it| it.path().is_ident("cfg")).map(|it| text(&it.meta)).collect();
    match &gates[..] {
        [] => vec![String::new()],
        [gate] if !gate.contains("all(") && !gate.contains("not(") => {
            gate.split('"').skip(1).step_by(2).map(|feature| format!(" | with feature {feature}")).collect()
        }
        _ => vec![format!(" | with {}", gates.join(" "))],
    }
}

fn strings(tokens: TokenStream) -> Vec<String> {
    let found = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Group(group) => strings(group.stream()),
        TokenTree::Literal(literal) => vec![literal.to_string()],
        _ => Vec::new(),
    });
    found.filter(|literal| literal.starts_with('"')).collect()
}

/// Code without spaces, trailing commas and the runtime's prefix.
fn text(code: &impl ToTokens) -> String {
    let mut text = String::new();
    for word in code.to_token_stream().to_string().replace("rt :: ", "").split(' ') {
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        if text.ends_with(is_name) && word.starts_with(is_name) {
            text.push(' ');
        }
        text.push_str(word);
    }
    text.replace(",)", ")").replace(",>", ">")
}
