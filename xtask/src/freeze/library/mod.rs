//! The facts of a library, from rustdoc's JSON: signatures, bounds, trait implementations and auto traits.

mod paths;
mod prune;
mod sealed;

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use public_api::PublicItem;
use public_api::tokens::Token;
use rustdoc_types::{Attribute, Crate, Id, Item, ItemEnum, StructKind, VariantKind};

use self::sealed::{BySealedTrait, SEALED};
use super::Facts;
use crate::workspace;

/// A library's documentation without features, and with each of them.
pub struct Library {
    plain: Crate,
    by_feature: BTreeMap<String, Crate>,
}

impl Library {
    pub fn document(checkout: &Path, package: &str) -> Result<Self> {
        let mut metadata = workspace::cargo();
        metadata.current_dir(checkout).args(["metadata", "--no-deps", "--format-version=1"]);
        let metadata: serde_json::Value = serde_json::from_str(&workspace::output(&mut metadata)?)?;
        let found = metadata["packages"].as_array().into_iter().flatten().find(|it| it["name"] == package);
        let features = found.and_then(|it| it["features"].as_object()).with_context(|| format!("no {package}"))?;

        let with = |feature: &String| Ok((feature.clone(), rustdoc(checkout, package, feature)?));
        let by_feature = features.keys().map(with).collect::<Result<_>>()?;
        Ok(Self { plain: rustdoc(checkout, package, "")?, by_feature })
    }

    /// An item with several paths goes by the one that `recorded` knows. With a record, what needs no feature is also
    /// stated under each, since an item may leave its feature.
    pub fn facts(&self, recorded: &Facts) -> Result<Facts> {
        let plain = list(self.plain.clone(), recorded)?;
        let mut facts = plain.clone();
        for (feature, documentation) in &self.by_feature {
            facts.insert(format!("feature {feature}"));
            let listed = list(documentation.clone(), recorded)?;
            let stated = listed.iter().filter(|fact| !recorded.is_empty() || !plain.contains(*fact));
            facts.extend(stated.map(|fact| format!("{fact}{WITH_FEATURE}{feature}")));
        }
        Ok(facts)
    }
}

const WITH_FEATURE: &str = " | with feature ";

fn rustdoc(checkout: &Path, package: &str, feature: &str) -> Result<Crate> {
    // JSON is unstable. Build scripts watch the variable that allows it, so these builds keep a folder of their own.
    let target = workspace::path("target/freeze");
    let mut cargo = workspace::cargo();
    cargo.current_dir(checkout).env("RUSTC_BOOTSTRAP", "1").env("CARGO_TARGET_DIR", &target).env_remove("RUSTDOCFLAGS");
    cargo.args(["rustdoc", "--quiet", "--lib", "--package", package, "--features", feature]);
    cargo.args(["-Zunstable-options", "--output-format=json", "--", "--cap-lints=allow"]);
    // Without the private items, rustdoc leaves out the implementations of sealed traits.
    cargo.args(["--document-hidden-items", "--document-private-items"]);

    // All features share one file, which cargo would take for fresh.
    let json = target.join("doc").join(package.replace('-', "_")).with_extension("json");
    let _ = fs::remove_file(&json);
    workspace::run(&mut cargo)?;
    serde_json::from_slice(&fs::read(json)?).context(
        "this toolchain's rustdoc JSON is not what `public-api` reads. \
         Use the Rust of .github/workflows/ci.yml, or update `public-api` and `rustdoc-types`",
    )
}

fn list(mut library: Crate, recorded: &Facts) -> Result<Facts> {
    prune::keep_what_is_promised(&mut library);
    let paths = paths::rename_to_public_paths(&mut library, recorded);

    let json = tempfile::NamedTempFile::new()?;
    fs::write(&json, serde_json::to_vec(&library)?)?;
    let api = public_api::Builder::from_rustdoc_json(json.path()).build()?;
    let texts: HashMap<Id, String> = api.items().map(|listed| (listed.id(), render(listed))).collect();

    let mut facts = BySealedTrait::default();
    for listed in api.items() {
        let (item, text) = (&library.index[&listed.id()], render(listed));
        let Some(parent) = listed.parent_id().map(|id| &library.index[&id]) else { continue };
        let is_type = matches!(item.inner, ItemEnum::AssocType { .. });
        let (subject, fact) = match (&item.inner, &parent.inner) {
            (ItemEnum::Impl(block), _) if block.trait_.is_none() => continue,
            (ItemEnum::Impl(_) | ItemEnum::Trait(_), _) => (trait_of(&library, item), text.clone()),
            // The trait states the signatures, and an implementation only its types.
            (_, ItemEnum::Impl(block)) if block.trait_.is_some() && !is_type => continue,
            // An implementation's bounds are those of each of its items.
            (_, ItemEnum::Impl(_)) => (trait_of(&library, parent), format!("{text} | in {}", texts[&parent.id])),
            // Programs cannot call the methods of a sealed trait.
            _ if !is_type && trait_of(&library, parent).is_some_and(|name| name.starts_with(SEALED)) => continue,
            _ => (trait_of(&library, parent), text.clone()),
        };
        facts.insert(subject, fact);
        let is_in_prelude = |name: &str| paths.contains(&format!("path prelude::{name} = {name}"));
        if let Some(members) = closed_members(&library, item, is_in_prelude) {
            facts.insert(subject, format!("{text} | has exactly {{{}}}", members.join(", ")));
        }
    }
    for path in paths {
        facts.insert(paths::main_path(&path), path.clone());
    }
    Ok(facts.reachable())
}

fn render(listed: &PublicItem) -> String {
    let (mut text, mut follows_name) = (String::new(), false);
    for token in listed.tokens() {
        // `public-api` leaves the colon out of `Item: Bound`.
        if follows_name && matches!(token, Token::Identifier(_) | Token::Type(_)) {
            text += ": ";
        }
        follows_name = matches!(token, Token::Identifier(_));
        text += token.text();
    }
    text.replace("crate::", "")
}

/// The path of the library's trait that an item is or implements.
fn trait_of<'a>(library: &'a Crate, item: &'a Item) -> Option<&'a str> {
    match &item.inner {
        ItemEnum::Trait(_) => item.name.as_deref(),
        ItemEnum::Impl(block) => library.index.get(&block.trait_.as_ref()?.id)?.name.as_deref(),
        _ => None,
    }
}

/// The members of an item to which none can be added: programs match it, build it, or have its methods in scope.
fn closed_members<'a>(library: &'a Crate, item: &Item, is_in_prelude: impl Fn(&str) -> bool) -> Option<Vec<&'a str>> {
    let is_method = |id: &&Id| library.index.get(id).is_some_and(|it| matches!(it.inner, ItemEnum::Function(_)));
    let members: Vec<&Id> = match &item.inner {
        _ if item.attrs.contains(&Attribute::NonExhaustive) => return None,
        ItemEnum::Enum(it) if !it.has_stripped_variants => it.variants.iter().collect(),
        ItemEnum::Struct(it) => match &it.kind {
            StructKind::Plain { fields, has_stripped_fields: false } => fields.iter().collect(),
            StructKind::Unit => Vec::new(),
            _ => return None,
        },
        ItemEnum::Variant(it) => match &it.kind {
            VariantKind::Struct { fields, has_stripped_fields: false } => fields.iter().collect(),
            _ => return None,
        },
        ItemEnum::Trait(it) if is_in_prelude(item.name.as_deref()?) => it.items.iter().filter(is_method).collect(),
        _ => return None,
    };
    let mut names: Vec<_> = members.iter().map(|id| library.index.get(id)?.name.as_deref()).collect::<Option<_>>()?;
    names.sort_unstable();
    Some(names)
}

#[cfg(test)]
mod tests;
