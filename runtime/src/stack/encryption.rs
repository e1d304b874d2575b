//! OpenTofu's encryption of state and plans. See [`Stack::encryption`](crate::Stack::encryption).
//!
//! ```
//! use terrabind::encryption::{Encryption, KeyProvider, Method, Target};
//! use terrabind::prelude::*;
//!
//! let mut stack = Stack::new("example");
//! let passphrase = stack.variable::<String>("passphrase", |v| v.sensitive(true));
//! let method = Method::aes_gcm("main", KeyProvider::pbkdf2("main", &passphrase));
//! stack.encryption(Encryption::new().state(Target::new(&method).enforced(true)));
//! assert!(stack.to_hcl()?.contains("keys = key_provider.pbkdf2.main"));
//! # terrabind::Result::Ok(())
//! ```

use terrabind_untyped::stack::grammar;
use terrabind_untyped::tree::body::{Body, Key};
use terrabind_untyped::tree::node::Node;
use terrabind_untyped::tree::path::is_identifier;

use crate::{Arg, IntoValue, Token};

/// A `key_provider` or `method` block.
#[derive(Clone)]
struct Part {
    keyword: &'static str,
    labels: [String; 2],
    /// The body, nested in one object for each label. Only clones of one `Part` have the same node identity.
    block: Node,
}

impl Part {
    fn new(keyword: &'static str, kind: &str, name: &str, body: Node) -> Self {
        let block = [kind, name].iter().rfold(body, |inner, label| Node::object([(Node::text(label), inner)]));
        Self { keyword, labels: [kind.to_owned(), name.to_owned()], block }
    }

    fn address(&self) -> Node {
        match self.labels.iter().find(|label| !is_identifier(label)) {
            Some(label) => Node::invalid(format!("{label:?} is not a valid name for a {}", self.keyword)),
            None => Node::word(format!("{}.{}", self.keyword, self.labels.join("."))),
        }
    }
}

/// Where a key comes from.
#[derive(Clone)]
pub struct KeyProvider(Part);

impl KeyProvider {
    /// A key derived from a passphrase of at least 16 characters.
    #[track_caller]
    pub fn pbkdf2(name: &str, passphrase: impl Arg<Token<String>>) -> Self {
        Self::named("pbkdf2", name, [("passphrase", passphrase)])
    }

    /// A key provider of any type, such as `aws_kms`, from a map or a [`value!`](crate::value) of its settings.
    #[track_caller]
    pub fn named(kind: &str, name: &str, settings: impl IntoValue) -> Self {
        let mut body = Body::here(grammar::KEY_PROVIDER);
        for setting in Body::spread(&[], settings.node(), body.site).entries() {
            body.put(setting.key.name(), setting.value.clone());
        }
        Self(Part::new("key_provider", kind, name, body.into_node()))
    }
}

/// A way to encrypt.
#[derive(Clone)]
pub struct Method {
    own: Part,
    key: Option<Part>,
}

impl Method {
    /// AES-GCM, with the keys of `key`.
    pub fn aes_gcm(name: &str, key: KeyProvider) -> Self {
        let body = Node::object([(Node::text("keys"), key.0.address())]);
        Self { own: Part::new("method", "aes_gcm", name, body), key: Some(key.0) }
    }

    /// A method that does not encrypt. Use it as the fallback while existing state is migrated.
    pub fn unencrypted(name: &str) -> Self {
        Self { own: Part::new("method", "unencrypted", name, Node::object([])), key: None }
    }

    fn encrypts(&self) -> bool {
        self.key.is_some()
    }
}

/// How one kind of file is encrypted.
#[derive(Clone)]
#[must_use]
pub struct Target {
    body: Body,
    methods: Vec<Method>,
}

impl Target {
    /// Reads and writes with `method`.
    #[track_caller]
    pub fn new(method: &Method) -> Self {
        let mut body = Body::here(grammar::ENCRYPTION_TARGET);
        body.put("method", method.own.address());
        Self { body, methods: vec![method.clone()] }
    }

    /// Adds `method` as a fallback, so that data which was written with it can still be read. Several fallbacks are
    /// tried in the order they are added.
    #[track_caller]
    pub fn fallback(mut self, method: &Method) -> Self {
        self.methods.push(method.clone());
        // A block can hold only one `fallback`, but that fallback can hold another. So they are nested.
        let mut chain = Node::Unset;
        for method in self.methods[1..].iter().rev() {
            let mut body = Self::new(method).body;
            body.put("fallback", chain);
            chain = body.into_node();
        }
        self.body.put("fallback", chain);
        self
    }

    /// With `true`, OpenTofu refuses to write unencrypted data. This has no effect on a remote state, which is only
    /// read.
    #[track_caller]
    pub fn enforced(mut self, enforced: bool) -> Self {
        self.body.put("enforced", enforced.node());
        self
    }
}

/// The `encryption` block. It declares the methods and key providers that its targets use.
#[derive(Clone)]
#[must_use]
pub struct Encryption {
    body: Body,
    parts: Vec<Part>,
    /// The target for the state. The target for plans is derived from it, unless `plan` sets another.
    state: Option<Target>,
}

opaque!(Encryption, KeyProvider, Method, Target);

impl Default for Encryption {
    #[track_caller]
    fn default() -> Self {
        Self::new()
    }
}

impl Encryption {
    /// An `encryption` block that encrypts nothing yet.
    #[track_caller]
    pub fn new() -> Self {
        Self { body: Body::here(grammar::ENCRYPTION), parts: Vec::new(), state: None }
    }

    /// Encrypts the state, and saved plans too, since a plan holds the whole state. Unless [`plan`](Self::plan) says
    /// otherwise, plans get the same methods, but no fallback to unencrypted data.
    #[track_caller]
    pub fn state(mut self, target: Target) -> Self {
        self.state = Some(target.clone());
        let target = self.adopt(target);
        self.body.put("state", target);
        self
    }

    /// Encrypts saved plans with `target`, in place of the methods that they would get from the state.
    #[track_caller]
    pub fn plan(mut self, target: Target) -> Self {
        let target = self.adopt(target);
        self.body.put("plan", target);
        self
    }

    /// Decrypts the `terraform_remote_state` of this name.
    #[track_caller]
    pub fn remote_state(self, name: &str, target: Target) -> Self {
        self.reading(Some(name), target)
    }

    /// Decrypts every `terraform_remote_state` that has no [`remote_state`](Self::remote_state) of its own.
    #[track_caller]
    pub fn remote_state_default(self, target: Target) -> Self {
        self.reading(None, target)
    }

    #[track_caller]
    pub(super) fn into_node(mut self) -> Node {
        if self.body.get("plan").is_none()
            && let Some(state) = self.state.take()
            && state.methods[0].encrypts()
        {
            let fallbacks = state.methods[1..].iter().filter(|method| method.encrypts());
            let mut plan = fallbacks.fold(Target::new(&state.methods[0]), Target::fallback);
            plan.body.put("enforced", state.body.get("enforced").cloned().unwrap_or_default());
            self = self.plan(plan);
        }
        self.body.into_node()
    }

    #[track_caller]
    fn reading(mut self, name: Option<&str>, mut target: Target) -> Self {
        target.body.remove(&Key::of(grammar::ENCRYPTION_TARGET, "enforced"));
        let (target, mut sources) = (self.adopt(target), Body::here(grammar::ENCRYPTED_REMOTE_STATES));
        match name {
            Some(name) => sources.add("remote_state_data_source", Node::object([(Node::text(name), target)])),
            None => sources.put("default", target),
        }
        self.body.add("remote_state_data_sources", sources.into_node());
        self
    }

    #[track_caller]
    fn adopt(&mut self, target: Target) -> Node {
        for part in target.methods.into_iter().flat_map(|method| method.key.into_iter().chain([method.own])) {
            let block =
                match self.parts.iter().find(|known| (known.keyword, &known.labels) == (part.keyword, &part.labels)) {
                    Some(known) if known.block.identity() == part.block.identity() => continue,
                    Some(_) => Node::invalid(format!("two different ones are named {}", part.labels.join("."))),
                    None => part.block.clone(),
                };
            self.body.add(part.keyword, Node::list([block]));
            self.parts.push(part);
        }
        target.body.into_node()
    }
}
