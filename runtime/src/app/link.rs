//! Turns each crossing into an output of one stack and a read of remote state in the other.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};

use super::crossings::{self, Argument, Crossing, Replace, Use};
use super::exports::{self, Export, Secrecy};
use super::marks::LostMarks;
use super::remote_state::Reading;
use super::{decryption, order};
use crate::expr::body::Body;
use crate::expr::layers::Layers;
use crate::expr::node::Node;
use crate::output::Read;
use crate::stack::declaration::Declaration;
use crate::stack::grammar;
use crate::storage::Storage;
use crate::synth::Sensitivity;
use crate::{Kind, Result, Stack, Warning};

/// A stack that holds no token of another, and its place in the output.
pub struct Linked {
    pub stack: Stack,
    pub folder: String,
    pub depends_on: Vec<String>,
    pub reads: Vec<Read>,
}

/// The stacks in the order of their dependencies, and the warnings about their links.
pub fn link(stacks: &[Stack], folders: &[String]) -> Result<(Vec<Linked>, Vec<Warning>)> {
    let needs: Vec<_> = (0..stacks.len()).map(|consumer| order::needs(stacks, consumer)).collect();
    let order = order::sorted(stacks, &needs)?;

    let linked = Vec::from_iter(stacks.iter().map(|_| OnceCell::new()));
    let mut app = Linker {
        stacks,
        folders,
        certain: HashMap::new(),
        outputs: vec![Vec::new(); stacks.len()],
        exports: HashMap::new(),
        possible: Sensitivity::of_any_doubt(stacks),
        warnings: Vec::new(),
    };
    // Producers come first, so a secret that they only pass on is known to be one.
    let reads: Vec<_> = order.iter().map(|consumer| app.link(*consumer, &linked[*consumer])).collect();
    let place = |(index, reads): (usize, _)| {
        let mut stack = linked[index].get()?.duplicate();
        stack.declarations.append(&mut app.outputs[index]);
        let depends_on = needs[index].keys().map(|needed| stacks[*needed].name().to_owned()).collect();
        Some(Linked { stack, folder: folders[index].clone(), depends_on, reads })
    };
    Ok((order.into_iter().zip(reads).filter_map(place).collect(), app.warnings))
}

struct Linker<'a> {
    stacks: &'a [Stack],
    folders: &'a [String],
    /// The marks in each stack that is linked, and the outputs that it is to get.
    certain: HashMap<usize, Sensitivity<'a>>,
    outputs: Vec<Vec<Declaration>>,
    /// By the index of their stack, and their path.
    exports: HashMap<(usize, String), Export>,
    possible: Sensitivity<'a>,
    warnings: Vec<Warning>,
}

impl<'a> Linker<'a> {
    fn link(&mut self, index: usize, linked: &'a OnceCell<Stack>) -> Vec<Read> {
        let (stacks, marks) = (self.stacks, LostMarks::new(self.stacks, index));
        let mut reader =
            Reader { app: self, index, marks, added: Vec::new(), sources: BTreeMap::new(), values: BTreeMap::new() };
        let mut stack = crossings::replaced(stacks, index, &mut reader);
        let Reader { added, sources, values, .. } = reader;
        stack.declarations.extend(added);

        let mut reads = Vec::new();
        for (producer, source) in sources {
            let own = values.range((producer, String::new())..(producer + 1, String::new()));
            let own = own.map(|(key, _)| (&key.1, &self.exports[key]));
            exports::require(&mut stack.declarations[source], own.clone().map(|(_, it)| it.name.as_str()).collect());
            reads.extend(own.map(|(path, export)| Read {
                stack: stacks[producer].name().to_owned(),
                output: export.name.clone(),
                secret_output: export.secret_name(),
                path: path.clone(),
            }));
            let site = stack.declarations[source].site;
            self.warnings.extend(decryption::add(&stacks[producer], &mut stack, site));
        }
        self.certain.insert(index, Sensitivity::new(std::slice::from_ref(linked.get_or_init(|| stack))));
        reads
    }

    fn export(&mut self, key: &(usize, String), Crossing { producer, path, site }: Crossing) -> Export {
        let new = || {
            let secrecy = match self.certain.get_mut(&producer).is_some_and(|source| source.of(path)) {
                true => Secrecy::Secret,
                false if self.possible.of(path) => Secrecy::Undecided,
                false => Secrecy::Plain,
            };
            let export = Export { name: exports::output_name(&key.1), secrecy };
            export.declare(&mut self.outputs[producer], path, site);
            export
        };
        self.exports.entry(key.clone()).or_insert_with(new).clone()
    }
}

/// The stack that is being linked.
struct Reader<'a, 'b> {
    app: &'b mut Linker<'a>,
    index: usize,
    marks: LostMarks<'a>,
    /// They go after its own elements.
    added: Vec<Declaration>,
    /// By the index of a stack, that of the data source which reads it.
    sources: BTreeMap<usize, usize>,
    /// By the key of an export, the object that holds its value.
    values: BTreeMap<(usize, String), Node>,
}

impl Reader<'_, '_> {
    fn add(&mut self, declaration: Declaration) -> usize {
        self.added.push(declaration);
        self.app.stacks[self.index].declarations.len() + self.added.len() - 1
    }

    fn read(&mut self, key: &(usize, String), crossing: Crossing) -> Node {
        let (stacks, folders, Crossing { producer, site, .. }) = (self.app.stacks, self.app.folders, crossing);
        let (stack, export) = (&stacks[self.index], self.app.export(key, crossing));
        if !self.sources.contains_key(&producer) {
            let [source, reader] = [producer, self.index].map(|it| (Storage::of(&stacks[it]), folders[it].as_str()));
            let declaration = Reading { source, reader, site, warnings: &mut self.app.warnings }.declaration();
            let source = self.add(declaration);
            self.sources.insert(producer, source);
        }
        let source = self.sources[&producer];
        let Some(marked) = export.marked(&self.added[source - stack.declarations.len()]) else {
            return export.output_of(stack.reference(source, Layers::NONE));
        };
        let (name, mut body) =
            (format!("{}_of_{}", export.name, stacks[producer].name()), Body::new(grammar::LOCAL, site));
        body.put("value", marked);
        let local = Declaration::new(Kind::Local, vec![name.as_str().into()], name.into(), body, site);
        stack.reference(self.add(local), Layers::NONE)
    }
}

impl Replace for Reader<'_, '_> {
    fn crossing(&mut self, crossing: Crossing, used_for: Use) -> Node {
        let path = self.app.stacks[crossing.producer].path_text(crossing.path);
        let mut holder = |path: String, crossing: Crossing| {
            let key = (crossing.producer, path);
            let holder = self.values.get(&key).cloned().unwrap_or_else(|| self.read(&key, crossing));
            self.values.insert(key, holder.clone());
            holder
        };
        match used_for {
            Use::Value => holder(path, crossing).attribute("value", Layers::NONE).with_layers(crossing.path.layers()),
            Use::Existence => {
                // A value that gives nothing away, and that the stack waits for as for any other.
                holder(
                    format!("can({path})"),
                    Crossing { path: &Node::call("can", [crossing.path.clone()]), ..crossing },
                );
                Node::Unset
            }
            Use::Order => Node::Unset,
        }
    }

    fn enter(&mut self, original: &Node) {
        self.marks.enter(original);
    }

    fn around(&mut self, original: &Node, linked: Node, at: Argument) -> Node {
        // Nothing has crossed yet, so nothing in it has.
        if self.values.is_empty() { linked } else { self.marks.restored(original, linked, at, &mut self.app.warnings) }
    }
}
