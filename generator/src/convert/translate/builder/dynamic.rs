//! `dynamic` blocks.

use std::collections::BTreeMap;

use super::{Target, builder_closure};
use crate::convert::names::singular;
use crate::convert::rust::{Code, Link, Pattern};
use crate::convert::translate::context::Context;
use crate::convert::translate::expression::{Iteration, expression, iteration, required_argument};
use crate::convert::translate::imports::function;
use crate::convert::translate::scope::Bound;
use crate::convert::types::Ty;
use crate::hcl::bare;
use crate::hcl::tree::{Block, Body, Entry, Expr, Operator, Term, UnaryOperator};
use crate::model::bindings::Field;

struct DynamicBlock {
    collection: Expr,
    iterator: String,
    content: Block,
}

impl DynamicBlock {
    fn uses(&self, path: &str) -> usize {
        self.content.body.expressions().filter(|it| it.dotted().as_deref() == Some(path)).count()
    }

    fn reads_key(&self) -> bool {
        self.uses(&self.iterator) > self.uses(&format!("{}.value", self.iterator))
    }
}

/// The condition and the item of `condition ? [item] : []`, which is how HCL spells an optional block.
fn optional(collection: &Expr) -> Option<(Expr, &Expr)> {
    let Term::Conditional(parts) = &collection.term else { return None };
    let [condition, Expr { term: Term::List(then), .. }, Expr { term: Term::List(otherwise), .. }] = &**parts else {
        return None;
    };
    match (&then[..], &otherwise[..]) {
        ([item], []) => Some((condition.clone(), item)),
        ([], [item]) => Some((negated(condition), item)),
        _ => None,
    }
}

fn negated(condition: &Expr) -> Expr {
    let term = match &condition.term {
        Term::Binary(left, Operator::Equal, right) => Term::Binary(left.clone(), Operator::NotEqual, right.clone()),
        _ => Term::Unary(UnaryOperator::Not, condition.clone().into()),
    };
    term.at(&condition.span)
}

fn is_optional(entry: &&Entry) -> bool {
    matches!(entry, Entry::Block(block) if block.body.get("for_each").and_then(optional).is_some())
}

/// `siblings` are all the entries that set `field`.
pub fn dynamic_block(
    cx: &mut Context,
    field: &Field,
    target: Target,
    builder: &str,
    block: Block,
    siblings: &[&Entry],
) -> Option<Link> {
    let dynamic = read_dynamic(cx, block)?;
    // As an attribute, an empty list of objects clears what no blocks at all would leave alone.
    let must_stay_unset = !field.member.ty.is_block() && siblings.iter().all(|entry| entry.name() == "dynamic");
    if must_stay_unset && siblings.len() > 1 {
        let message = format!("if all these blocks come out empty, `{}` is now `[]` and no longer unset", target.name);
        cx.report.note(&dynamic.content.span, message);
    }
    // `when` cannot give a required member, and the alternatives for one block all take the same form.
    let can_use_when = !field.member.is_required() && (field.each_method.is_some() || siblings.iter().all(is_optional));
    let calling = |link, item| Code::builder(builder, item, [link]);

    if let Some((condition, item)) = optional(&dynamic.collection).filter(|_| can_use_when && !dynamic.reads_key()) {
        let condition = required_argument(cx, &condition, &Ty::Bool);
        let item = only_item(cx, &dynamic, item);
        let build = content(cx, &dynamic, item, target, None);
        return Some(Link::new("when", [condition, calling(Link::new(&field.method, [build]), None)]));
    }

    let collection = expression(cx, &dynamic.collection, &Ty::Dynamic);
    let has_items = Code::call(function(cx, "length"), [collection.code.clone().settled().borrowed()]);
    let has_items = has_items.method("gt", [Code::word("0")]);
    let body = dynamic.content.body.values();
    let key = if collection.ty.list_item().is_some() { "index" } else { "key" };
    let wish = Some(singular(&dynamic.iterator)).filter(|wish| wish != builder).unwrap_or_else(|| "item".to_owned());
    let Iteration { code, parameters, key, value } =
        iteration(cx, collection, (key, dynamic.reads_key()), &wish, &body);
    let item = Bound::Parts(vec![("key", key), ("value", value)]);
    let Some(each_method) = &field.each_method else {
        let build = content(cx, &dynamic, item, target, None);
        return Some(Link::new(
            "when_one",
            [code.borrowed(), calling(Link::new(&field.method, [build]), Some(parameters))],
        ));
    };
    let link = Link::new(each_method, [code.borrowed(), content(cx, &dynamic, item, target, Some(parameters))]);
    let is_guarded = must_stay_unset && siblings.len() == 1 && can_use_when;
    Some(if is_guarded { Link::new("when", [has_items, calling(link, None)]) } else { link })
}

/// The item stands in wherever the iterator is read. Of an object only the member that is read does.
fn only_item(cx: &mut Context, dynamic: &DynamicBlock, item: &Expr) -> Bound {
    let entries = if let Term::Object(entries) = &item.term { &entries[..] } else { &[] };
    let members: BTreeMap<_, _> = entries.iter().filter_map(|(key, value)| Some((key.text()?, value))).collect();
    let reads: usize = members.keys().map(|key| dynamic.uses(&format!("{}.value.{key}", dynamic.iterator))).sum();
    if reads < dynamic.uses(&dynamic.iterator) || members.keys().any(|key| key.contains('.')) {
        return Bound::Parts(vec![("value", expression(cx, item, &Ty::Dynamic))]);
    }
    Bound::Members(members.into_iter().map(|(key, it)| (key.to_owned(), expression(cx, it, &Ty::Dynamic))).collect())
}

fn content(cx: &mut Context, dynamic: &DynamicBlock, item: Bound, target: Target, pattern: Option<Pattern>) -> Code {
    let Block { body, span, .. } = &dynamic.content;
    cx.within(vec![(dynamic.iterator.clone(), item)], |cx| builder_closure(cx, target, pattern, body.clone(), span))
}

fn read_dynamic(cx: &mut Context, mut block: Block) -> Option<DynamicBlock> {
    cx.report.problems.extend(Body::unfold(&mut block.body, |name| (name == "content").then_some(0)).err());
    let collection = cx.report.required(&mut block, "for_each");
    let iterator = block.body.take("iterator").and_then(|name| bare(&name).ok()?.dotted());
    let contents = <[Block; 1]>::try_from(block.body.take_blocks("content"));
    cx.report.refuse_rest(&block);
    let Ok([content]) = contents else {
        cx.report.problem(&block.span, "a `dynamic` block needs one `content` block");
        return None;
    };
    Some(DynamicBlock { collection, iterator: iterator.or(block.labels.pop())?, content })
}
