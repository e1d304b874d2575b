//! Turns each crossing into an output of one stack and a read of remote state in the other.

use std::collections::{BTreeMap, HashSet};

use super::crossings::{self, Use};
use super::{order, remote_state};
use crate::expr::body::{Body, Site};
use crate::expr::layers::Layers;
use crate::expr::node::{Form, Node};
use crate::output::Read;
use crate::stack::declaration::Declaration;
use crate::stack::grammar;
use crate::synth::Sensitivity;
use crate::{Kind, Result, Stack};

/// A stack that holds no token of another, and its place in the output.
pub struct Linked {
    pub stack: Stack,
    pub folder: String,
    pub depends_on: Vec<String>,
    pub reads: Vec<Read>,
}

/// The stacks in the order of their dependencies.
pub fn link(stacks: &[Stack], folders: &[String]) -> Result<Vec<Linked>> {
    let needs: Vec<_> = (0..stacks.len()).map(|consumer| order::needs(stacks, consumer)).collect();
    let order = order::sorted(stacks, &needs)?;

    // Producers come first, so a secret that they only pass on is known to be one.
    let mut linked: Vec<_> = stacks.iter().map(Stack::duplicate).collect();
    let mut reads = vec![BTreeMap::new(); stacks.len()];
    let mut exported = HashSet::new();
    for &consumer in &order {
        let mut sources = BTreeMap::new();
        let mut stack = crossings::replaced(stacks, consumer, &mut |crossing, used_for| {
            if used_for == Use::Order {
                return Node::Unset;
            }
            let producer = &mut linked[crossing.producer];
            let path = producer.path_text(crossing.path);
            let name = output_name(&path);
            reads[consumer].insert((crossing.producer, name.clone()), path);
            if exported.insert((crossing.producer, name.clone())) {
                export(producer, &name, crossing.path, crossing.site);
            }
            let next = stacks[consumer].declarations.len() + sources.len();
            let (source, _) = *sources.entry(crossing.producer).or_insert((next, crossing.site));
            let steps = ["outputs", &name, "value"].into_iter();
            let value = steps
                .fold(stacks[consumer].reference(source, Layers::NONE), |it, step| it.attribute(step, Layers::NONE));
            // The engine drops the mark on the way through the state.
            let value =
                if Sensitivity::new(producer).of(crossing.path) { Node::call("sensitive", [value]) } else { value };
            value.with_layers(crossing.path.layers())
        });
        let mut sources: Vec<_> = sources.into_iter().collect();
        sources.sort_by_key(|(_, (index, _))| *index);
        stack.declarations.extend(sources.into_iter().map(|(producer, (_, site))| {
            remote_state::declaration(
                (&linked[producer], &folders[producer]),
                (&stacks[consumer], &folders[consumer]),
                site,
            )
        }));
        linked[consumer] = stack;
    }

    let place = |index: usize| Linked {
        stack: linked[index].duplicate(),
        folder: folders[index].clone(),
        depends_on: needs[index].keys().map(|needed| stacks[*needed].name().to_owned()).collect(),
        reads: Vec::from_iter(reads[index].iter().map(|((producer, output), path)| Read {
            stack: stacks[*producer].name().to_owned(),
            output: output.clone(),
            path: path.clone(),
        })),
    };
    Ok(order.into_iter().map(place).collect())
}

/// A function of the path alone, so that no other change to the program renames an output that is in use.
fn output_name(path: &str) -> String {
    let fnv = path.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let words = path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    format!("terrabind_{}_{fnv:08x}", words.collect::<Vec<_>>().join("_"))
}

fn export(producer: &mut Stack, name: &str, path: &Node, site: Site) {
    // The engine does not store a null output, but it does store null in an object.
    let mut value = Node::object([(Node::text("value"), path.clone())]);
    let can_fail = |step: &Node| match step.form() {
        Some(Form::Member(member)) => !member.members().is_empty(),
        form => matches!(form, Some(Form::Position | Form::Key | Form::Attribute(_))),
    };
    // A path that leads nowhere must fail where it is read, since the reader may guard it.
    if Node::descendants([path]).any(can_fail) {
        value = Node::call("try", [value, Node::object([])]);
    }
    let mut body = Body::new(grammar::OUTPUT, site);
    body.put("value", value);
    producer.declarations.push(Declaration::new(Kind::Output, vec![name.into()], name.into(), body, site));
}
