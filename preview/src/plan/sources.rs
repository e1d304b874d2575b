//! Reads the root module and the local modules that it calls.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use terrabind::{Engine, Finding};
use terrabind_hcl::files::{self, Dialect, Parsed, Syntax};
use terrabind_hcl::tree::{Body, Entry, Expr, Term};
use terrabind_hcl::{Configuration, Item, Note, Role, Span};

use crate::written::Written;

/// The file name under which the text from synthesis is parsed.
pub const WRITTEN: &str = "(written)";

pub struct Module {
    pub configuration: Configuration,
    /// The module's folder. The root module has none.
    pub folder: Option<PathBuf>,
    /// By the index of each call with a local source, its module.
    pub callees: HashMap<usize, Rc<Module>>,
    /// The addresses of the data sources that lie in checks.
    pub checked: HashSet<String>,
}

impl Module {
    /// Reads the root module from `text`, which is the stack's `main.tf`, and from the files that are copied beside it.
    pub fn root(written: &Written, text: String) -> Result<Self, Box<Finding>> {
        let dialect = match written.engine() {
            Some(Engine::Terraform) => Dialect::Terraform,
            Some(_) => Dialect::OpenTofu,
            None => Dialect::Either,
        };
        let mut reader = Reader { dialect, known: HashMap::new(), open: Vec::new() };
        let subject = format!("stack {:?}", written.stack.name());
        let failure = |element: &str, message: String| {
            Box::new(written.error(element, &[], if element.is_empty() { &subject } else { element }, &message))
        };
        let main = files::parse(&Span::of_file(&WRITTEN.into(), text), Syntax::Native);
        let mut parsed = vec![(main.map_err(|note| failure("", described(&note)))?, false)];
        for (_, folder) in written.copies().iter().filter(|(destination, _)| destination.is_empty()) {
            parsed.extend(reader.files(folder).map_err(|message| failure("", message))?);
        }
        parsed.sort_by_key(|(_, is_override)| *is_override);
        let mut root = Self::of(parsed, None).map_err(|message| failure("", message))?;
        for (index, call) in root.configuration.items.iter().enumerate() {
            let callee =
                reader.callee(call).map_err(|message| failure(call.address.as_deref().unwrap_or(""), message))?;
            root.callees.extend(callee.map(|callee| (index, callee)));
        }
        Ok(root)
    }

    fn of(parsed: Vec<(Parsed, bool)>, folder: Option<PathBuf>) -> Result<Self, String> {
        let mut configuration = Configuration::gather(parsed, |_| true).map_err(|notes| described(&notes[0]))?;
        for item in
            configuration.items.iter_mut().filter(|item| item.type_name().is_some() || item.role == Role::Provider)
        {
            unfold_dynamic(&mut item.block.body, false).map_err(|note| described(&note))?;
        }
        let checks = configuration.items.iter().filter(|item| item.role == Role::Check);
        let checked = checks.filter_map(|check| check.block.body.get("data")?.dotted()).collect();
        Ok(Self { configuration, folder, callees: HashMap::new(), checked })
    }
}

struct Reader {
    dialect: Dialect,
    known: HashMap<PathBuf, Rc<Module>>,
    /// The folders whose calls are being read.
    open: Vec<PathBuf>,
}

impl Reader {
    fn files(&self, folder: &Path) -> Result<Vec<(Parsed, bool)>, String> {
        let listed = |dialect| files::in_folder(folder, dialect).map_err(|note| described(&note));
        let read = |file: &files::ConfigurationFile| {
            files::read_verbatim(&file.path, file.syntax).map_err(|note| described(&note))
        };
        let files = listed(self.dialect)?;
        if self.dialect == Dialect::Either {
            let in_tofu = listed(Dialect::OpenTofu)?;
            let counts = |file: &files::ConfigurationFile, among: &[files::ConfigurationFile]| {
                among.iter().any(|it| it.path == file.path)
            };
            for twin in in_tofu.iter().chain(&files).filter(|file| counts(file, &files) != counts(file, &in_tofu)) {
                if read(twin)?.body.0.iter().any(|entry| !matches!(entry.name(), "terraform" | "language")) {
                    let path = twin.path.display();
                    return Err(format!("only one of the engines reads {path}; name the stack's engine with `target`"));
                }
            }
        }
        files.iter().map(|file| Ok((read(file)?, file.is_override))).collect()
    }

    /// The module that `item` calls, if it is a call with a local source.
    fn callee(&mut self, item: &Item) -> Result<Option<Rc<Module>>, String> {
        let source = item.block.body.get("source").filter(|_| item.role == Role::Module);
        let is_local = |text: &&str| ["./", "../", ".\\", "..\\"].iter().any(|start| text.starts_with(start));
        let Some((source, text)) = source.and_then(|it| Some((it, it.text().filter(is_local)?))) else {
            return Ok(None);
        };
        // A local source is relative to the file that holds it. In the text from synthesis, it is relative to the
        // folder that the program runs in.
        let file = source.span.location().file;
        let named = Path::new(&*file).parent().unwrap_or(Path::new("")).join(text.replace('\\', "/"));
        let folder =
            named.canonicalize().map_err(|cause| format!("cannot read the module {}: {cause}", named.display()))?;
        if self.open.contains(&folder) {
            return Err(format!("the module {} calls itself", folder.display()));
        }
        if !self.known.contains_key(&folder) {
            let mut module = Module::of(self.files(&folder)?, Some(folder.clone()))?;
            self.open.push(folder.clone());
            for (index, call) in module.configuration.items.iter().enumerate() {
                module.callees.extend(self.callee(call)?.map(|callee| (index, callee)));
            }
            self.open.pop();
            self.known.insert(folder.clone(), Rc::new(module));
        }
        Ok(self.known.get(&folder).cloned())
    }
}

/// Describes a note for a message, without the source line that the note shows, which may hold a secret.
pub fn described(note: &Note) -> String {
    let message = note.message.lines().next().unwrap_or_default();
    if &*note.location.file == WRITTEN {
        return format!("the preview cannot read an expression: {message}");
    }
    format!("{}{}: {message}", note.location.file, note.position())
}

/// In JSON a block looks like an object. This turns `dynamic` blocks, and the blocks around them, into blocks.
fn unfold_dynamic(body: &mut Body, is_dynamic: bool) -> Result<(), Note> {
    let is_loop = |expr: &Expr| {
        let Term::Object(entries) = &expr.term else { return false };
        ["for_each", "content"].iter().all(|name| entries.iter().any(|(key, _)| key.text() == Some(name)))
    };
    let around = body.0.iter().filter_map(|entry| match entry {
        Entry::Attribute(it) if it.is_json && it.value.descendants().any(is_loop) => Some(it.name.clone()),
        _ => None,
    });
    let around = Vec::from_iter(around);
    body.unfold(|name| match name {
        _ if is_dynamic => (name == "content").then_some(0),
        _ if !around.iter().any(|it| it == name) => None,
        _ => Some(usize::from(name == "dynamic")),
    })?;
    for entry in &mut body.0 {
        if let Entry::Block(block) = entry {
            unfold_dynamic(&mut block.body, block.keyword == "dynamic")?;
        }
    }
    Ok(())
}
