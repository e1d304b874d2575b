//! Cycles of references.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use terrabind_untyped::StackData;
use terrabind_untyped::stack::declaration::{Declaration, Placement};
use terrabind_untyped::stack::grammar;
use terrabind_untyped::synth::Mention;
use terrabind_untyped::synth::outline::Top;
use terrabind_untyped::tree::body::{Key, Site};

use super::Place;
use crate::{Finding, Kind, WarningKind};

/// The implied references from elements that name no provider configuration to their provider's default configuration.
pub fn default_providers(tops: &[Top<'_>]) -> Vec<Mention> {
    let defaults = tops.iter().filter(|top| top.keyword == "provider" && top.body.meta("alias").is_none());
    let defaults: Vec<_> = defaults.filter_map(|top| Some((top.element?, top.labels.first()?))).collect();
    let mention = |top: &Top<'_>| {
        let (from, element) = top.element.filter(|(_, element)| element.type_name.is_some())?;
        let ((to, _), name) = defaults.iter().find(|((_, provider), _)| provider.provider == element.provider)?;
        top.body.meta("provider").is_none_or(|chosen| chosen.as_text() == Some(name)).then(|| {
            let argument = Key::of(grammar::RESOURCE_META, "provider");
            Mention { from: Some(from), to: *to, argument, is_meta: true, awaits_all: false, site: element.site }
        })
    };
    tops.iter().filter_map(mention).collect()
}

/// An edge to a vertex that the engine must evaluate first.
///
/// Element `i` has the vertices `2 * i` and `2 * i + 1`, and only a module uses the second. A module's first vertex
/// stands for `count` and the like, and its second for the inputs too. Reading a module's output waits only for the
/// first vertex, since the inputs that the output needs cannot be seen from here. A `depends_on` waits for the second.
#[derive(Clone, Copy)]
struct Edge<'a> {
    to: usize,
    /// The reference that makes the edge. `None` for the edge from a module's second vertex to its first.
    mention: Option<&'a Mention>,
}

pub fn warnings<'a>(place: Place<'_>, mentions: impl Iterator<Item = &'a Mention> + Clone) -> Vec<Finding> {
    // In most stacks every reference is to an earlier element.
    if mentions.clone().all(|mention| mention.from.is_some_and(|from| mention.to < from)) {
        return Vec::new();
    }
    let (stack, elements) = (place.stack, &place.stack.declarations);
    let locals = elements.iter().enumerate().filter(|(_, element)| element.kind == Kind::Local);
    let locals: HashMap<_, _> = locals.map(|(at, it)| (it.name(), at)).collect();
    let mut edges = vec![Vec::new(); 2 * elements.len()];
    for (index, _) in elements.iter().enumerate().filter(|(_, element)| element.kind == Kind::Module) {
        edges[2 * index + 1].push(Edge { to: 2 * index, mention: None });
    }

    let (mut found, mut circular) = (Vec::new(), HashSet::new());
    for mention in mentions {
        let local = || locals.get(mention.argument.name()).copied();
        let Some(from) = mention.from.or_else(local) else { continue };
        let vertex = match (elements[from].kind, mention.is_meta, mention.argument.name()) {
            // An action may read the resource that it runs after.
            (Kind::Action | Kind::Query, ..) | (_, true, "action_trigger") => continue,
            (Kind::Module, true, "count" | "for_each" | "enabled" | "depends_on") => 2 * from,
            (Kind::Module, true, _) => continue,
            (Kind::Module, ..) => 2 * from + 1,
            // A reference to the element itself may be harmless. It gets no edge, so that it cannot hide a longer
            // cycle.
            _ if from == mention.to => {
                if is_circular(&elements[from], mention) && circular.insert(from) {
                    found.push(vec![(from, mention)]);
                }
                continue;
            }
            _ => 2 * from,
        };
        let to = 2 * mention.to + usize::from(mention.awaits_all && elements[mention.to].kind == Kind::Module);
        edges[vertex].push(Edge { to, mention: Some(mention) });
    }
    each_cycle(&edges, |cycle| found.push(cycle));

    let is_final = !found.is_empty() && !place.has_override_file();
    found.iter().filter_map(|cycle| warning(stack, cycle, is_final)).collect()
}

/// Whether `mention`, a reference from an element to itself, means that the element must be evaluated before itself.
fn is_circular(element: &Declaration, mention: &Mention) -> bool {
    match element.kind {
        Kind::Variable => false,
        _ => !mention.is_meta || ["count", "for_each", "precondition"].contains(&mention.argument.name()),
    }
}

/// A vertex on the current path of the depth-first search.
struct Visit {
    vertex: usize,
    /// How many of its edges have been taken.
    taken: usize,
    /// The depth at which the unreported end of the current path starts: no vertex from there to this vertex is in a
    /// reported cycle.
    fresh_from: usize,
}

/// Reports cycles that share no vertex, so that their total length is linear. Every other cycle meets one of them.
fn each_cycle<'a>(edges: &[Vec<Edge<'a>>], mut report: impl FnMut(Vec<(usize, &'a Mention)>)) {
    const UNSEEN: usize = usize::MAX;
    const DONE: usize = usize::MAX - 1;
    let (mut depths, mut way) = (vec![UNSEEN; edges.len()], Vec::<Visit>::new());
    for root in 0..edges.len() {
        if depths[root] == UNSEEN && !edges[root].is_empty() {
            depths[root] = 0;
            way.push(Visit { vertex: root, taken: 0, fresh_from: 0 });
        }
        while let Some(visit) = way.last_mut() {
            let Some(&Edge { to, .. }) = edges[visit.vertex].get(visit.taken) else {
                depths[visit.vertex] = DONE;
                way.pop();
                continue;
            };
            visit.taken += 1;
            let fresh_from = visit.fresh_from;
            match depths[to] {
                UNSEEN => {
                    depths[to] = way.len();
                    way.push(Visit { vertex: to, taken: 0, fresh_from });
                }
                depth if depth != DONE && depth >= fresh_from => {
                    let step = |visit: &Visit| Some((visit.vertex / 2, edges[visit.vertex][visit.taken - 1].mention?));
                    report(way[depth..].iter().filter_map(step).collect());
                    way.iter_mut().enumerate().skip(depth).for_each(|(depth, visit)| visit.fresh_from = depth + 1);
                }
                _ => {}
            }
        }
    }
}

fn warning(stack: &StackData, cycle: &[(usize, &Mention)], is_final: bool) -> Option<Finding> {
    let (earlier, later) = cycle.split_at((0..cycle.len()).min_by_key(|at| cycle[*at].0)?);
    let mut message = "its references lead back to it, so the engine cannot tell what comes first:".to_owned();
    for &(from, mention) in later.iter().chain(earlier) {
        let (from, to) = (&stack.declarations[from], stack.declarations[mention.to].address());
        let argument = if from.kind == Kind::Local { String::new() } else { format!(".{}", mention.argument.name()) };
        _ = write!(message, "\n      {}{argument} needs {to}, at {}", from.address(), site(from, mention));
    }
    let (first, mention) = (&stack.declarations[later[0].0], later[0].1);
    let warning = stack.warning(WarningKind::Cycle, &first.address(), message, site(first, mention))?;
    Some(warning.stopping(is_final && (cycle.len() > 1 || refuses_itself(stack, first))))
}

/// Whether the engine is sure to refuse this element's reference to itself. The engines notice such a reference in a
/// resource only when they evaluate an instance, and there may be no instance.
fn refuses_itself(stack: &StackData, element: &Declaration) -> bool {
    let enabled = element.body.meta("lifecycle").and_then(|it| it.part_named("enabled")).unwrap_or_default();
    let is_overridden = !element.overrides.is_empty() || !stack.overrides.is_empty();
    let may_be_absent = element.is_repeated() || enabled.is_set() || is_overridden;
    match element.kind {
        Kind::Local | Kind::Module => true,
        Kind::Resource | Kind::Data => element.placement == Placement::TopLevel && !may_be_absent,
        _ => false,
    }
}

/// The call to report for `mention`. A local's mentions carry the line that declared the local, but a later edit may
/// have set its value, so the value's own line is used.
fn site(element: &Declaration, mention: &Mention) -> Site {
    match element.body.find("value") {
        Some(value) if element.kind == Kind::Local => value.site,
        _ => mention.site,
    }
}
