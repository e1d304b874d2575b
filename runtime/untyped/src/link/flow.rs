//! Works out which parts of each value are used, by following each use back to where the value comes from: through
//! paths, loops and locals, and through the functions that only pass items on. Any other expression counts as using the
//! whole of its operands.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::crossings::{converted_to_set, foreign_place};
use super::references::{module_may_use, named_in};
use super::texts::configuration_files;
use super::usage::Usage;
use crate::stack::declaration::Repetition;
use crate::synth::is_splat;
use crate::tree::body::{Body, Entry};
use crate::tree::call::Function;
use crate::tree::layers::Collection;
use crate::tree::member::Syntax;
use crate::tree::node::{Class, Form, Node, Operator};
use crate::tree::repeat::Loop;
use crate::{Kind, StackData};

/// A local whose usage grows more often than this is part of a cycle, and is used whole.
const MAX_VISITS: usize = 16;
/// How many levels of sensitive marks are kept when hand-written HCL calls `nonsensitive`, since the argument of that
/// call is unknown.
const UNKNOWN_MARK_LEVELS: usize = 3;

/// The index of a stack, and that of an element in it.
type Element = (usize, usize);

/// The usage of every element and loop variable of an app.
pub struct Flow<'a> {
    stacks: &'a [StackData],
    elements: HashMap<Element, Usage>,
    /// The usage of each loop variable, and in `collections` what it runs over. Both are by the variable's identity.
    variables: HashMap<usize, Usage>,
    collections: HashMap<usize, Node>,
    /// The elements whose usage has grown since they were visited.
    pending: BTreeSet<Element>,
    /// The loop variables that are in scope.
    scope: Vec<Node>,
}

impl<'a> Flow<'a> {
    /// A flow that has recorded no usage, which is enough to find the crossings.
    pub fn empty(stacks: &'a [StackData]) -> Self {
        let (elements, variables, collections) = Default::default();
        Self { stacks, elements, variables, collections, pending: BTreeSet::new(), scope: Vec::new() }
    }

    pub fn of(stacks: &'a [StackData]) -> Self {
        let (mut flow, mut locals, mut visits) = (Self::empty(stacks), Vec::new(), HashMap::new());
        for (at, stack) in stacks.iter().enumerate() {
            flow.visit_all_but_elements(at);
            for (index, element) in stack.declarations.iter().enumerate() {
                if element.kind == Kind::Local {
                    locals.push((at, index))
                } else {
                    flow.note((at, index), Usage::whole())
                }
            }
        }
        loop {
            // Later elements come first, since they use the earlier ones.
            while let Some(element) = flow.pending.pop_last() {
                let count: &mut usize = visits.entry(element).or_default();
                *count += 1;
                if *count > MAX_VISITS {
                    flow.elements.entry(element).and_modify(|usage| *usage = usage.of_operand());
                }
                flow.visit_element(element);
            }
            // A local that nothing reads is there for the console, or for a file that terrabind cannot see. So it
            // counts as used whole.
            let Some(local) = locals.pop() else { return flow };
            if !flow.elements.contains_key(&local) {
                flow.note(local, Usage::whole());
            }
        }
    }

    /// The usage of the values in an element's body.
    pub fn of_element(&self, (stack, index): Element) -> Usage {
        let usage = self.elements.get(&(stack, index)).cloned().unwrap_or_else(Usage::whole);
        if self.stacks[stack].declarations[index].kind == Kind::Local { usage } else { usage.of_operand() }
    }

    /// The usage of an entry in a body whose values have the usage `of_body`.
    pub fn of_entry(&self, body: &Body, entry: &Entry, repetition: &Repetition, of_body: &Usage) -> Usage {
        match repetition {
            Repetition::ForEach { value, .. } if is_for_each(body, entry) => {
                Usage { reads_keys: true, ..self.of_items(value) }
            }
            _ => of_body.clone(),
        }
    }

    /// The usage of each part of `node`, which is an expression of the stack `at`.
    pub fn of_parts(&self, at: usize, node: &Node, usage: &Usage) -> Vec<Usage> {
        let mut all = vec![usage.of_operand(); node.parts().len()];
        match (node.form(), node.parts()) {
            (Some(Form::Cast | Form::Unchecked), _) => all[0] = usage.clone(),
            (Some(Form::Attribute(name)), _) => all[0] = usage.clone().under(Some(name)),
            (Some(Form::Member(member)), _) => {
                let value = if member.is_wrapped() { usage.clone().under(None) } else { usage.clone() };
                all[0] = value.under(Some(member.name));
            }
            (Some(Form::Key | Form::Position), [collection, index]) => {
                let of_collection = usage.clone().under(literal(index));
                let is_converted = converts_to_list(node);
                all[0] = if is_converted { self.before_tolist(at, collection, of_collection) } else { of_collection };
            }
            (Some(Form::List), items) => all = (0..items.len()).map(|at| usage.item(Some(&at.to_string()))).collect(),
            (Some(Form::Object), parts) => {
                for value in (1..parts.len()).step_by(2) {
                    all[value] = usage.item(literal(&parts[value - 1]));
                }
            }
            (Some(Form::Binary(Operator { symbol: "==" | "!=", .. })), [_, Node::Null]) => all[0] = Usage::default(),
            // The engine converts both branches to one type. Projected branches have a common type only if both are
            // projected in the same way.
            (Some(Form::Conditional), [_, branches @ ..]) => {
                let is_projected = |branch| self.is_crossing(at, branch) || is_empty(branch);
                if branches.iter().all(is_projected) && !usage.names_position_within() {
                    all[1..].fill(Usage { is_unified: true, ..usage.clone() });
                }
            }
            (Some(Form::Call(function)), _) if function.provider.is_none() => {
                self.of_arguments(at, node, function, usage, &mut all);
            }
            _ => {
                if let Some(each) = Loop::of(node) {
                    let item = if each.grouped { usage.item(None).item(None) } else { usage.item(None) };
                    let reads_keys = self.variables.contains_key(&each.key_variable.identity());
                    let keeps_type = is_splat(&each) && (usage.is_whole || usage.keeps_type);
                    all[Loop::COLLECTION] = Usage { reads_keys, keeps_type, ..self.of_items(&each.value_variable) };
                    all[Loop::VALUE] = item;
                }
            }
        }
        all
    }

    fn of_arguments(&self, at: usize, call: &Node, function: &Function, usage: &Usage, all: &mut [Usage]) {
        match (&*function.name, call.parts()) {
            ("merge", [_]) if function.expands => all[0] = usage.clone().under(None),
            _ if function.expands => {}
            ("try" | "merge" | "sensitive", _) => all.fill(usage.clone()),
            ("nonsensitive", _) => all.fill(if is_scalar(call) { usage.clone() } else { usage.uncovered() }),
            ("can", _) => all.fill(Usage::default()),
            ("length" | "keys", _) => all.fill(Usage { keeps_type: true, ..Usage::default() }),
            ("values" | "slice" | "reverse", [_, ..]) => all[0] = usage.of_same_items(),
            ("one" | "element", [_, ..]) => all[0] = usage.clone().under(None),
            // The default is converted to the type of a map's items, but not to that of an object's attribute.
            ("lookup", [_, key, ..]) => {
                all[0] = Usage { keeps_type: usage.is_whole, ..usage.clone().under(literal(key)) }
            }
            ("tolist", [collection]) => all[0] = self.before_tolist(at, collection, usage.clone()),
            // Lists are converted to one type, unless a tuple is among them.
            ("concat", lists) if lists.iter().any(|list| self.is_tuple(list)) => {
                all.fill(Usage { keeps_type: false, ..usage.of_same_items() });
            }
            ("concat", lists) if lists.iter().all(|list| self.is_crossing(at, list)) => {
                all.fill(Usage { is_unified: true, ..usage.of_same_items() });
            }
            _ => {}
        }
    }

    /// The usage of a `collection` that is passed to `tolist`. That function gives all items one type, so projected
    /// items must not stand beside items that are not projected.
    fn before_tolist(&self, at: usize, collection: &Node, usage: Usage) -> Usage {
        if !self.comes_from_link(at, collection) {
            return usage.of_operand();
        }
        Usage { keeps_type: true, reads_keys: false, ..usage }
    }

    fn of_items(&self, variable: &Node) -> Usage {
        self.variables.get(&variable.identity()).cloned().unwrap_or_default().under(None)
    }

    /// Whether `node` has the items of a path into another stack, which is projected for this use alone.
    fn is_crossing(&self, at: usize, mut node: &Node) -> bool {
        while let (Some(form), [list]) = (node.form(), node.parts())
            && (Function::is_plain(form, "tolist") || Function::is_plain(form, "values"))
        {
            node = list;
        }
        foreign_place(self.stacks, at, node).is_some()
    }

    fn is_tuple(&self, node: &Node) -> bool {
        let Some(Form::Element(id)) = node.form() else { return node.items().is_some() };
        StackData::declaring(self.stacks, id).is_some_and(|(_, element)| element.is_repeated())
    }

    /// Whether `node` is made of nothing but parts of other stacks' values, and nulls.
    fn comes_from_link(&self, at: usize, node: &Node) -> bool {
        let (mut pending, mut seen, mut has_link) = (vec![node], HashSet::new(), false);
        let mut variables = HashMap::new();
        while let Some(node) = pending.pop() {
            match (node.form(), node.parts()) {
                _ if node.is_absent() => {}
                (Some(_), _) if !seen.insert(node.identity()) => {}
                _ if foreign_place(self.stacks, at, converted_to_set(node).unwrap_or(node)).is_some() => {
                    has_link = true
                }
                (Some(Form::Member(_) | Form::Attribute(_) | Form::Position | Form::Key | Form::Cast), [whole, ..]) => {
                    pending.push(whole);
                }
                (Some(Form::List), items) => pending.extend(items),
                (Some(Form::Object), parts) => pending.extend(parts.iter().skip(1).step_by(2)),
                (Some(Form::For { .. }), parts) => {
                    variables.insert(parts[Loop::VALUE_VARIABLE].identity(), &parts[Loop::COLLECTION]);
                    pending.push(&parts[Loop::VALUE]);
                }
                (Some(Form::Variable(_)), _) => {
                    let inner = variables.get(&node.identity()).copied();
                    let Some(collection) = inner.or(self.collections.get(&node.identity())) else { return false };
                    pending.push(collection);
                }
                (Some(Form::Call(function)), arguments) => match &*function.name {
                    "try" | "merge" | "concat" | "sensitive" | "nonsensitive" => pending.extend(arguments),
                    "values" | "slice" | "reverse" | "one" | "element" | "lookup" | "tolist" => {
                        pending.extend(arguments.first())
                    }
                    _ => return false,
                },
                (Some(Form::Element(id)), _) => match self.stacks[at].declaration(id) {
                    Some(own) if own.kind == Kind::Local => pending.extend(own.body.values()),
                    _ => return false,
                },
                _ => return false,
            }
        }
        has_link
    }

    fn note(&mut self, element: Element, usage: Usage) {
        let is_local = self.stacks[element.0].declarations[element.1].kind == Kind::Local;
        let usage = if is_local { usage } else { usage.of_operand() };
        let covers = |earlier: &Usage| {
            earlier.includes(&usage) || (earlier.is_whole && earlier.mark_levels >= usage.mark_levels)
        };
        if !self.elements.get(&element).is_some_and(covers) {
            self.pending.insert(element);
        }
        self.elements.entry(element).or_default().add(&usage);
    }

    fn visit_all_but_elements(&mut self, at: usize) {
        let stack = &self.stacks[at];
        for value in stack.settings.values().chain(stack.overrides.iter().map(|one| &one.value)) {
            self.visit_value(at, value, &Usage::whole());
        }
        for statement in &stack.statements {
            self.visit_body(at, &statement.body, &statement.repetition, &Usage::whole());
        }
        for text in stack.copied_folders.iter().flat_map(|folder| configuration_files(folder)) {
            self.visit_text(at, &text, &Usage::whole());
        }
    }

    fn visit_element(&mut self, (at, index): Element) {
        let (element, mut usage) = (&self.stacks[at].declarations[index], self.of_element((at, index)));
        if element.kind == Kind::Module && module_may_use(element, "nonsensitive") {
            usage.mark_levels = usage.mark_levels.max(UNKNOWN_MARK_LEVELS);
            self.elements.insert((at, index), usage.clone());
        }
        if let Repetition::ForEach { value, .. } = &element.repetition {
            self.scope.push(value.clone());
        }
        for one in &element.overrides {
            self.visit_value(at, &one.value, &usage.of_operand());
        }
        self.scope.clear();
        self.visit_body(at, &element.body, &element.repetition, &usage);
    }

    /// Visits the entries of `body`. `for_each` comes last, since only then is the usage of its items known.
    fn visit_body(&mut self, at: usize, body: &Body, repetition: &Repetition, usage: &Usage) {
        let (outer_scope, items) = (self.scope.len(), body.entries().iter().find(|entry| is_for_each(body, entry)));
        if let (Repetition::ForEach { value, .. }, Some(items)) = (repetition, items) {
            self.collections.insert(value.identity(), items.value.clone());
            self.scope.push(value.clone());
        }
        for entry in body.entries().iter().filter(|entry| !is_for_each(body, entry)).chain(items) {
            let only_orders = entry.key.member.syntax == Syntax::Address && entry.key.name() == "depends_on";
            if !only_orders {
                self.visit_value(at, &entry.value, &self.of_entry(body, entry, repetition, usage));
            }
        }
        self.scope.truncate(outer_scope);
    }

    fn visit_value(&mut self, at: usize, value: &Node, usage: &Usage) {
        if value.check_limits().is_ok() {
            self.visit(at, value, usage);
        }
    }

    fn visit(&mut self, at: usize, node: &Node, usage: &Usage) {
        match (node, node.form()) {
            (Node::Body(body), _) => self.visit_body(at, body, &Repetition::Once, &usage.of_operand()),
            (_, Some(Form::Variable(_))) => self.variables.entry(node.identity()).or_default().add(usage),
            (_, Some(Form::Raw(text))) => self.visit_text(at, text, usage),
            (_, Some(Form::Element(id))) => {
                if let (Some(stack), Some(_)) = (id.stack.place_in_app.get(), StackData::declaring(self.stacks, id)) {
                    self.note((*stack, id.index), usage.clone());
                }
            }
            (_, Some(Form::For { .. })) => self.visit_loop(at, node, usage),
            _ => {
                for (part, usage) in node.parts().iter().zip(self.of_parts(at, node, usage)) {
                    self.visit(at, part, &usage);
                }
            }
        }
    }

    /// Visits the parts of a loop. The collection comes last, since only then is the usage of its items known.
    fn visit_loop(&mut self, at: usize, node: &Node, usage: &Usage) {
        let Some(each) = Loop::of(node) else { return };
        self.collections.insert(each.value_variable.identity(), each.collection.clone());
        self.scope.push(each.value_variable.clone());
        let usages = self.of_parts(at, node, usage);
        for (part, usage) in node.parts().iter().zip(&usages).skip(Loop::COLLECTION + 1) {
            self.visit(at, part, usage);
        }
        self.scope.pop();
        self.visit(at, &each.collection, &self.of_parts(at, node, usage)[Loop::COLLECTION]);
    }

    /// Visits hand-written HCL. It may use any part of the elements that it names, and of the loop variables in scope.
    fn visit_text(&mut self, at: usize, text: &str, usage: &Usage) {
        let mut usage = usage.of_operand();
        if text.contains("nonsensitive") {
            usage.mark_levels = usage.mark_levels.max(UNKNOWN_MARK_LEVELS);
        }
        for variable in &self.scope {
            self.variables.entry(variable.identity()).or_default().add(&usage);
        }
        for index in named_in(&self.stacks[at], text) {
            self.note((at, index), usage.clone());
        }
    }
}

/// Whether the engine runs `tolist` on the first part of `node`.
pub fn converts_to_list(node: &Node) -> bool {
    match (node.form(), node.parts()) {
        (Some(Form::Position), [collection, _]) => collection.layers().outer() != Some(Collection::List),
        (Some(form), [_]) => Function::is_plain(form, "tolist"),
        _ => false,
    }
}

/// Whether `entry` is the `for_each` that repeats the block. A provider may have an argument of that name beside the
/// meta-argument. In an `import`, the repeating `for_each` is a plain member and not marked as a meta-argument.
fn is_for_each(body: &Body, entry: &Entry) -> bool {
    entry.key.name() == "for_each" && (entry.key.member.is_meta() || body.meta("for_each").is_none())
}

fn literal(index: &Node) -> Option<&str> {
    match index {
        Node::Text(name) => Some(name),
        Node::Number(digits) if digits.parse::<usize>().is_ok() => Some(digits),
        _ => None,
    }
}

fn is_empty(node: &Node) -> bool {
    node.is_absent() || (matches!(node.form(), Some(Form::List)) && node.parts().is_empty())
}

fn is_scalar(node: &Node) -> bool {
    matches!(node, Node::Tree(tree) if matches!(tree.class, Some(Class::String | Class::Number | Class::Bool)))
}
