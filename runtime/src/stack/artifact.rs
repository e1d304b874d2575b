//! Files that the `terrabind` command builds before it plans. Synthesis only lists them, and declares a variable for each.

use std::panic::Location;
use std::sync::Arc;

use serde_json::json;
use terrabind_untyped::stack::declaration::{Declaration, Kind};
use terrabind_untyped::stack::grammar;
use terrabind_untyped::stack::recipe::{Binary, Content, Recipe};
use terrabind_untyped::tree::body::{Body, Site};
use terrabind_untyped::tree::layers::Layers;
use terrabind_untyped::tree::node::Node;

use super::Stack;
use crate::{Finding, IntoValue, Reference, Token, Type};

/// The folder beside the configuration in which the command puts what it has built.
pub const ARTIFACTS_FOLDER: &str = "terrabind-artifacts";

/// A binary or a zip that the `terrabind` command builds before it plans. See [`Stack::cargo_binary`].
#[derive(Clone, Debug)]
pub struct Artifact(Token<crate::Dynamic>);

impl Artifact {
    /// The file's path, relative to the stack's folder. The path contains the file's hash, so an argument that uses the
    /// path changes whenever the file's content does.
    pub fn path(&self) -> Token<String> {
        self.attribute("path")
    }

    /// The file's SHA-256 in hex, as `filesha256` gives it.
    pub fn sha256(&self) -> Token<String> {
        self.attribute("sha256")
    }

    /// The file's SHA-256 in Base64, as `filebase64sha256` gives it.
    pub fn base64sha256(&self) -> Token<String> {
        self.attribute("base64sha256")
    }

    fn attribute(&self, name: &str) -> Token<String> {
        Token::from_node(self.0.node().attribute(name, Layers::NONE))
    }
}

/// A text that is the same for two recipes only if they make the same file.
fn description(recipe: &Recipe) -> String {
    let binary =
        recipe.binary.as_ref().map(|Binary { package, builder, target, profile, features, has_default_features }| {
            json!([package, builder, target, profile, features, has_default_features])
        });
    let entry = |(name, content): &(String, Content)| match content {
        Content::Binary => json!([name]),
        Content::Asset(asset) => json!([name, asset.name, asset.hash]),
    };
    json!([recipe.name, binary, recipe.zip.as_ref().map(|zip| Vec::from_iter(zip.iter().map(entry)))]).to_string()
}

impl Stack {
    /// Declares a binary of this program's cargo workspace, which the stack can use as a file or in a zip.
    ///
    /// Synthesis builds nothing. The `terrabind` command builds the binaries of the stacks that it runs, and hands their
    /// paths and hashes to the engine.
    ///
    /// ```
    /// use terrabind::builtin::resource::TerraformData;
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("shop");
    /// let code = stack.cargo_binary("worker").target("aarch64-unknown-linux-musl").zip_as("bootstrap");
    /// TerraformData::new(&mut stack, "worker", |d| d.input(code.path()).triggers_replace(code.sha256()));
    /// # stack.to_json()?;
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn cargo_binary(&mut self, name: impl AsRef<str>) -> CargoBinary<'_> {
        let binary = Binary {
            package: None,
            builder: vec!["cargo".into(), "build".into()],
            target: None,
            profile: "release".into(),
            features: Vec::new(),
            has_default_features: true,
        };
        CargoBinary { stack: self, name: name.as_ref().to_owned(), binary, files: Vec::new(), site: Location::caller() }
    }

    /// Declares the variable through which the command gives the artifact, unless the stack has it already.
    pub(crate) fn artifact(&mut self, recipe: Recipe, site: Site) -> Artifact {
        let index =
            self.data.declarations.iter().position(|element| element.is_artifact(&recipe)).unwrap_or_else(|| {
                let name = grammar::generated_name(&recipe.name, &description(&recipe));
                let attributes =
                    ["path", "sha256", "base64sha256"].map(|name| (Node::text(name), String::constraint()));
                let mut body = Body::new(grammar::VARIABLE, site);
                body.put("type", Node::call("object", [Node::object(attributes)]));
                body.put(
                    "description",
                    format!("{}, as terrabind builds it. `terrabind inputs` gives it.", recipe.name).node(),
                );
                self.data.assets.extend(recipe.assets().cloned());
                let variable =
                    Declaration::new(Kind::Variable, vec![name.as_str().into()], name.as_str().into(), body, site);
                self.data.declarations.push(Declaration { recipe: Some(Arc::new(recipe)), ..variable });
                self.data.declarations.len() - 1
            });
        Artifact(Token::from_node(self.data.reference(index, Layers::NONE)))
    }
}

/// The settings of a binary. Finish with [`zip_as`](Self::zip_as) or [`file`](Self::file), which give the artifact.
#[must_use = "end it with `.zip_as(name)` or `.file()`"]
pub struct CargoBinary<'stack> {
    stack: &'stack mut Stack,
    name: String,
    binary: Binary,
    files: Vec<(String, Content)>,
    site: Site,
}

opaque!(CargoBinary<'stack>);

impl CargoBinary<'_> {
    /// Names the binary's package. This is needed only if several packages have a binary of the same name.
    pub fn package(mut self, name: impl AsRef<str>) -> Self {
        self.binary.package = Some(name.as_ref().to_owned());
        self
    }

    /// Builds for this target triple. The default is the target of the machine that runs the command.
    pub fn target(mut self, triple: impl AsRef<str>) -> Self {
        self.binary.target = Some(triple.as_ref().to_owned());
        self
    }

    /// Builds with this profile of cargo's. The default is `release`.
    pub fn profile(mut self, name: impl AsRef<str>) -> Self {
        self.binary.profile = name.as_ref().to_owned();
        self
    }

    /// Turns on these features of the binary's package.
    pub fn features(mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.binary.features.extend(names.into_iter().map(|name| name.as_ref().to_owned()));
        self.binary.features.sort();
        self.binary.features.dedup();
        self
    }

    /// Turns off the default features of the binary's package.
    pub fn no_default_features(mut self) -> Self {
        self.binary.has_default_features = false;
        self
    }

    /// Builds with another command in place of `cargo build`, such as `cargo zigbuild`. It gets the same options.
    ///
    /// The text is split at white space, and no shell reads it. A single word, such as `cross`, is followed by `build`.
    pub fn builder(mut self, command: impl AsRef<str>) -> Self {
        self.binary.builder = command.as_ref().split_whitespace().map(str::to_owned).collect();
        match self.binary.builder.len() {
            0 => self.refuse("the builder is empty; name a command such as `cargo zigbuild`"),
            1 => self.binary.builder.push("build".into()),
            _ => {}
        }
        self
    }

    /// Adds the file or folder `source` to the zip, under the name `name`. It is read like an [asset](Stack::asset), so
    /// this method needs the feature `assets`.
    #[cfg(feature = "assets")]
    #[track_caller]
    pub fn with_file(mut self, source: impl AsRef<std::path::Path>, name: impl AsRef<str>) -> Self {
        let asset = self.stack.asset(source);
        self.files.push((name.as_ref().to_owned(), Content::Asset(asset.copy)));
        self
    }

    /// Gives a zip that holds the binary under the name `name`, and the files that `with_file` has added.
    pub fn zip_as(mut self, name: impl AsRef<str>) -> Artifact {
        let mut entries = std::mem::take(&mut self.files);
        entries.push((name.as_ref().to_owned(), Content::Binary));
        entries.sort_by(|(first, _), (second, _)| first.cmp(second));
        for (name, _) in &entries {
            if name.contains(['\\', '\0']) || name.split('/').any(|part| ["", ".", ".."].contains(&part)) {
                self.refuse(&format!("{name:?} is no name within a zip; write a relative path such as \"bin/run\""));
            }
        }
        self.finish(Some(entries))
    }

    /// Gives the binary as a plain file, without a zip.
    pub fn file(mut self) -> Artifact {
        if !self.files.is_empty() {
            self.refuse("only a zip can hold further files; end with `zip_as` in place of `file`");
        }
        self.finish(None)
    }

    fn finish(self, zip: Option<Vec<(String, Content)>>) -> Artifact {
        self.stack.artifact(Recipe { name: self.name, binary: Some(self.binary), zip }, self.site)
    }

    fn refuse(&mut self, message: &str) {
        self.stack.data.problems.push(Finding::new(format_args!("the binary {:?}", self.name), message, self.site));
    }
}
