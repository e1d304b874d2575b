//! `depends_on` and `lifecycle`.

use std::collections::BTreeSet;

use super::Translator;
use super::scope::Bound;
use super::value::Value;
use crate::convert::rust::{Code, Link, Part, Style};
use crate::convert::types::Ty;
use crate::hcl::Role;
use crate::hcl::tree::{Block, Body, Expr, Term};
use crate::model::ident::pascal_case;

impl Translator<'_> {
    /// Waiting for an attribute is waiting for its element, and waiting for a local is waiting for what it reads.
    pub(super) fn depends_on(&mut self, body: &mut Body) -> Vec<Link> {
        let mut pending: Vec<_> = self.listed(body, "depends_on").into_iter().rev().collect();
        let (mut links, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some(other) = pending.pop() {
            let root = std::iter::successors(Some(&other), |it| it.parent()).find_map(|it| self.config.named_by(it));
            let Some(index) = root else {
                self.problem(&other.span, "`depends_on` takes only what is declared here");
                continue;
            };
            let item = &self.config.items[index];
            match (item.role, self.declared[index].clone()) {
                _ if !seen.insert(index) => {}
                (Role::Local, _) => {
                    pending
                        .extend(item.block.body.expressions().filter(|it| self.config.named_by(it).is_some()).cloned());
                }
                (Role::Variable, _) => self.note(&other.span, "`depends_on` a variable is left out"),
                (_, Some(element)) => links.push(self.link(&other.span, "depends_on", [element.code.reference()])),
                (_, None) => self.problem(&other.span, "this dependency is part of a cycle"),
            }
        }
        links
    }

    pub(super) fn lifecycle(&mut self, mut block: Block, ty: &Ty) -> Vec<Link> {
        let body = &mut block.body;
        let mut links = self.literal_settings(body, &["create_before_destroy", "prevent_destroy"]);
        if body.get("ignore_changes").and_then(Expr::dotted).is_some_and(|word| word == "all") {
            body.take("ignore_changes");
            links.push(Link::new(
                "ignore_changes",
                [Code::returning(&["this".to_owned()], vec![Code::Name("this".into())])],
            ));
        }
        for path in self.listed(body, "ignore_changes") {
            let member = self.about_self(ty, &[], |this| {
                let (Ok(member) | Err(member)) = this.unwrapped(&from_self(&path));
                vec![member.code]
            });
            links.push(self.link(&path.span, "ignore_changes", [member]));
        }
        for trigger in self.listed(body, "replace_triggered_by") {
            let other = self.expression(&trigger, &Ty::Dynamic).code.reference();
            links.push(self.link(&trigger.span, "replace_triggered_by", [other]));
        }
        if let Some(enabled) = body.take("enabled") {
            links.push(Link::new("enabled_if", [self.required_argument(&enabled, &Ty::Bool)]));
        }
        links.extend(self.preconditions(body));
        for check in body.take_blocks("postcondition") {
            let closure = self.about_self(ty, &check.body.values(), |this| this.condition(check.clone()).into());
            links.push(self.link(&check.span, "postcondition", [closure]));
        }
        for trigger in body.take_blocks("action_trigger") {
            links.push(Link::new("action_trigger", [self.action_trigger(trigger)]));
        }
        self.refuse_rest(&block);
        links
    }

    /// A closure whose parameter stands for `self`.
    pub(super) fn about_self(&mut self, ty: &Ty, body: &[&Expr], results: impl FnOnce(&mut Self) -> Vec<Code>) -> Code {
        let this = self.parameter("this", &[], body);
        let results = self.within(vec![("self".to_owned(), Bound::Value(Value::named(&this, ty.clone())))], results);
        Code::returning(&[this], results)
    }

    fn action_trigger(&mut self, mut block: Block) -> Code {
        let [trigger, event] =
            ["ActionTrigger", "Event"].map(|name| self.names.import(&format!("terrabind::{name}"), ""));
        let named =
            |it: Expr| Part::from(Code::word(format!("{event}::{}", pascal_case(&it.dotted().unwrap_or_default()))));
        let events = Code::Group(Style::Array, self.listed(&mut block.body, "events").into_iter().map(named).collect());
        let actions = self.listed(&mut block.body, "actions");
        let mut links: Vec<_> =
            actions.iter().map(|it| Link::new("then", [self.expression(it, &Ty::Dynamic).code.reference()])).collect();
        if links.is_empty() {
            return self.refused(&block.span, "`action_trigger` needs `actions`").code;
        }
        let arguments = [vec![events], links.remove(0).arguments].concat();
        links.extend(block.body.take("condition").map(|it| Link::new("condition", [self.argument(&it, &Ty::Bool)])));
        self.refuse_rest(&block);
        Code::call(format!("{trigger}::new"), arguments).chain(links)
    }
}

/// A path within an element as a path from `self`.
fn from_self(path: &Expr) -> Expr {
    let term = match &path.term {
        Term::Attribute(parent, name) => Term::Attribute(from_self(parent).into(), name.clone()),
        Term::Index(parent, index) => Term::Index(from_self(parent).into(), index.clone()),
        Term::Name(name) => Term::Attribute(Expr::path("self", &path.span).into(), name.clone()),
        other => other.clone(),
    };
    term.at(&path.span)
}
