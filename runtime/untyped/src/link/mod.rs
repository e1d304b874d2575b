//! Links the stacks of an app: turns each crossing into an output of its source and an input variable of its reader.

mod crossings;
mod exports;
mod flow;
mod inputs;
mod marks;
mod order;
mod projection;
mod references;
mod shared_calls;
mod shared_variables;
mod source_states;
mod texts;
mod usage;

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use self::crossings::{Crossing, Replace, Use};
use self::exports::{Export, Secrecy};
use self::flow::Flow;
use self::inputs::Inputs;
use self::marks::LoopMarks;
use self::references::References;
pub use self::shared_calls::problems as shared_calls;
use self::usage::Usage;
use crate::stack::declaration::Declaration;
use crate::synth::Sensitivity;
use crate::tree::body::{Entry, Site};
use crate::tree::layers::Layers;
use crate::tree::node::Node;
use crate::{Finding, Kind, StackData};

/// A stack that holds no token of another, and its place in the output.
pub struct Linked {
    pub stack: StackData,
    pub folder: String,
    pub depends_on: Vec<String>,
    pub reads: Vec<Read>,
}

/// An output of another stack, and the variable that gets its value.
pub struct Read {
    pub stack: String,
    pub output: String,
    pub variable: String,
    pub path: String,
    /// The expression that `path` describes.
    pub value: Node,
    /// The addresses of the managed resources and module calls that the value comes from.
    pub origins: Vec<String>,
    /// Whether a provider's configuration in the reader may depend on the value.
    pub configures_provider: bool,
    /// Whether a data source in the reader may depend on the value.
    pub is_looked_up: bool,
}

/// Links the stacks, and returns them in the order of their dependencies.
pub fn link(stacks: &[StackData], folders: &[String]) -> Result<Vec<Linked>, Vec<Finding>> {
    let needs: Vec<_> = (0..stacks.len()).map(|reader| order::needs(stacks, reader)).collect();
    let order = order::sorted(stacks, &needs)?;
    let flow = if needs.iter().all(BTreeMap::is_empty) { Flow::empty(stacks) } else { Flow::of(stacks) };

    let linked = Vec::from_iter(stacks.iter().map(|_| OnceCell::new()));
    let mut app = Linker {
        stacks,
        references: HashMap::new(),
        certain: HashMap::new(),
        possible: Sensitivity::of_any_doubt(stacks),
        outputs: vec![Vec::new(); stacks.len()],
        exported: HashSet::new(),
        problems: Vec::new(),
    };
    // Sources are linked before their readers, so a secret that a source only passes on is known to be a secret.
    let reads: Vec<_> = order.iter().map(|reader| app.link(*reader, &flow, &linked[*reader])).collect();
    let place = |(index, reads): (usize, _)| {
        let mut stack = linked[index].get()?.clone();
        stack.declarations.append(&mut app.outputs[index]);
        let depends_on = needs[index].keys().map(|needed| stacks[*needed].name().to_owned()).collect();
        Some(Linked { stack, folder: folders[index].clone(), depends_on, reads })
    };
    let mut all: Vec<_> = order.into_iter().zip(reads).filter_map(place).collect();
    app.problems.extend(source_states::problems(&all));
    if !app.problems.is_empty() {
        return Err(app.problems);
    }
    record_links(&mut all);
    Ok(all)
}

/// Adds outputs that record each link in the states of both its source and its reader. The command then still knows of
/// a link after the program has dropped it.
fn record_links(stacks: &mut [Linked]) {
    const OUTPUTS: [&str; 2] = ["terrabind_readers", "terrabind_sources"];
    // For each stack, one map for each of the `OUTPUTS`: from another stack's name to the origins that the two share.
    let mut records = HashMap::<String, [BTreeMap<String, Vec<String>>; 2]>::new();
    for Linked { stack, reads, .. } in stacks.iter() {
        for read in reads {
            for (own, output, other) in [(read.stack.as_str(), 0, stack.name()), (stack.name(), 1, &read.stack)] {
                let record = &mut records.entry(own.to_owned()).or_default()[output];
                record.entry(other.to_owned()).or_default().extend_from_slice(&read.origins);
            }
        }
    }
    for Linked { stack, .. } in stacks {
        let Some(own) = records.remove(stack.name()) else { continue };
        for (name, record) in OUTPUTS.into_iter().zip(own) {
            let mut entries = Vec::new();
            for (other, mut origins) in record {
                origins.sort();
                origins.dedup();
                entries.push((Node::text(&other), Node::list(origins.iter().map(|origin| Node::text(origin)))));
            }
            if !entries.is_empty() {
                let output = exports::output(name, Node::object(entries), false, stack.settings.site);
                stack.declarations.push(output);
            }
        }
    }
}

struct Linker<'a> {
    stacks: &'a [StackData],
    /// This map and `certain` are keyed by the index of a source. `certain` knows the sensitive marks that the source
    /// has after it has been linked itself.
    references: HashMap<usize, References<'a>>,
    certain: HashMap<usize, Sensitivity<'a>>,
    possible: Sensitivity<'a>,
    /// The outputs to add to each stack.
    outputs: Vec<Vec<Declaration>>,
    /// The index of each export's stack, and its name.
    exported: HashSet<(usize, String)>,
    problems: Vec<Finding>,
}

impl<'a> Linker<'a> {
    fn link(&mut self, index: usize, flow: &Flow, linked: &'a OnceCell<StackData>) -> Vec<Read> {
        let stacks = self.stacks;
        let mut reader = Reader {
            app: self,
            stack: &stacks[index],
            marks: LoopMarks::new(stacks, index),
            inputs: Inputs::new(&stacks[index]),
            reads: Vec::new(),
            shared_variables: HashMap::new(),
            restores_marks: false,
        };
        let mut stack = crossings::replaced(stacks, index, flow, &mut reader);
        let Reader { inputs, mut reads, restores_marks, .. } = reader;
        for recipe in inputs.added.iter().filter_map(|added| added.recipe.as_ref()) {
            stack.assets.extend(recipe.assets().cloned());
        }
        stack.declarations.extend(inputs.added);
        if restores_marks {
            hide_outputs_with_restored_marks(stacks, index, &mut stack);
        }
        if !reads.is_empty() {
            let references = References::of(&stack);
            let (behind_providers, behind_lookups) = (references.behind_providers(), references.behind_lookups());
            for (read, input) in reads.iter_mut().zip(&inputs.variables) {
                read.configures_provider = behind_providers.contains(&input.index);
                read.is_looked_up = behind_lookups.contains(&input.index);
            }
        }
        self.certain.insert(index, Sensitivity::new(std::slice::from_ref(linked.get_or_init(|| stack))));
        reads
    }

    fn references(&mut self, source: usize) -> &mut References<'a> {
        self.references.entry(source).or_insert_with(|| References::of(&self.stacks[source]))
    }

    fn export(&mut self, crossing: Crossing, path: &str, usage: &Usage) -> Export {
        let Crossing { source, place, .. } = crossing;
        // Secrecy is judged on the whole place, not on its used parts. Otherwise a new use of one part would change the
        // marks of all the other parts, and the engine plans an update when a mark changes.
        let secrecy = if self.certain.get_mut(&source).is_some_and(|marks| marks.of(place)) {
            Secrecy::Secret
        } else if self.possible.of(place) {
            Secrecy::Undecided
        } else {
            Secrecy::Plain
        };
        let has_inner_marks = usage.mark_levels > 0 && self.possible.of_parts(place);
        let usage = Usage { mark_levels: if has_inner_marks { usage.mark_levels } else { 0 }, ..usage.clone() };
        let export = Export::new(path, &usage, secrecy);
        if self.exported.insert((source, export.name.clone())) {
            self.outputs[source].extend(export.outputs(&self.stacks[source], crossing, &usage));
        }
        export
    }
}

/// Marks the outputs of `linked` sensitive that would be sensitive if all stacks were one. Synthesis cannot do that
/// itself, since it does not see the marks that a link restores.
fn hide_outputs_with_restored_marks(stacks: &[StackData], index: usize, linked: &mut StackData) {
    let mut joined = Sensitivity::new(stacks);
    for (original, output) in stacks[index].declarations.iter().zip(linked.declarations.iter_mut()) {
        let is_unmarked_output = original.kind == Kind::Output && original.body.get("sensitive").is_none();
        if is_unmarked_output && original.body.get("value").is_some_and(|value| joined.of(value)) {
            output.body_mut().put("sensitive", Node::Bool(true));
        }
    }
}

/// The stack that is being linked.
struct Reader<'a, 'b> {
    app: &'b mut Linker<'a>,
    stack: &'a StackData,
    marks: LoopMarks<'a>,
    inputs: Inputs<'a>,
    /// One for each of the inputs' variables.
    reads: Vec<Read>,
    /// By the indexes of a source and its variable, the reader's own variable if it has one.
    shared_variables: HashMap<(usize, usize), Option<Node>>,
    restores_marks: bool,
}

impl Reader<'_, '_> {
    /// The object that holds the crossing's value.
    fn read(&mut self, crossing: Crossing, path: &str, usage: &Usage) -> Node {
        let (source, export) = (self.app.stacks[crossing.source].name(), self.app.export(crossing, path, usage));
        // The value may be the path of an artifact, which the reader then looks for in its own folder.
        for artifact in self.app.references(crossing.source).artifacts(crossing.place) {
            self.share_variable(crossing.source, artifact, crossing.site);
        }
        self.restores_marks |= export.mark_levels > 0;
        let holder = self.inputs.holder(source, &export, crossing.site);
        for input in &self.inputs.variables[self.reads.len()..] {
            self.reads.push(Read {
                stack: source.to_owned(),
                output: input.output.clone(),
                variable: input.variable.clone(),
                path: path.to_owned(),
                value: crossing.path.clone(),
                origins: self.app.references(crossing.source).origins(crossing.place),
                configures_provider: false,
                is_looked_up: false,
            });
        }
        holder
    }

    fn share_variable(&mut self, source: usize, index: usize, site: Site) -> Option<Node> {
        let stacks = self.app.stacks;
        // Each stack that uses an artifact gets its own copy, so that the file is there whichever stacks are run.
        if let artifact @ Declaration { recipe: Some(recipe), .. } = &stacks[source].declarations[index] {
            let own = self.stack.declarations.iter().chain(&self.inputs.added).position(|it| it.is_artifact(recipe));
            return Some(match own {
                Some(own) => self.stack.reference(own, Layers::NONE),
                None => self.inputs.add(artifact.clone(), Layers::NONE),
            });
        }
        let variable = shared_variables::declaration(&stacks[source], self.app.references(source), index)?;
        let others = self.stack.declarations.iter().chain(&self.inputs.added);
        if let Some(message) = shared_variables::conflict(&variable, &stacks[source], self.stack, others) {
            self.app.problems.push(Finding::new(self.stack.subject(), message, site));
        }
        Some(self.inputs.add(variable, Layers::NONE))
    }
}

impl Replace for Reader<'_, '_> {
    fn crossing(&mut self, crossing: Crossing, used_for: Use) -> Node {
        let path = crossing.path_text(self.app.stacks);
        match used_for {
            Use::Value(usage) => {
                self.read(crossing, &path, usage).attribute("value", Layers::NONE).with_layers(crossing.path.layers())
            }
            Use::Existence => {
                // Link the result of `can`, which reveals nothing of the element. The reader waits for it as for any
                // other linked value.
                let exists = Node::call("can", [crossing.path.clone()]);
                self.read(
                    Crossing { place: &exists, path: &exists, ..crossing },
                    &format!("can({path})"),
                    &Usage::whole(),
                );
                Node::Unset
            }
            Use::Order => Node::Unset,
        }
    }

    fn counterpart(&mut self, source: usize, place: &Node, site: Site) -> Option<Node> {
        let key @ (_, index) = (source, place.origin()?.index);
        if self.app.stacks[source].declarations[index].kind != Kind::Variable {
            return None;
        }
        if !self.shared_variables.contains_key(&key) {
            let own = self.share_variable(source, index, site);
            self.shared_variables.insert(key, own);
        }
        Some(self.shared_variables[&key].clone()?.with_layers(place.layers()))
    }

    fn enter(&mut self, original: &Node) {
        self.marks.enter(original);
    }

    fn around(&mut self, original: &Node, linked: Node, argument: &Entry) -> Node {
        // No value has crossed so far, so this expression contains no linked value.
        if self.inputs.added.is_empty() { linked } else { self.marks.restored(original, linked, argument) }
    }
}
