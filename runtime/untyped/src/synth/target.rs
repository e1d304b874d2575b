//! Refuses what the stack's target lacks. Most features are marked in the member tables; the others depend on a value.

use super::lower::Lowering;
use super::outline::Top;
use crate::Kind;
use crate::features::Feature;
use crate::tree::body::Entry;
use crate::tree::node::{Form, Node};

impl Lowering<'_> {
    pub(super) fn require(&mut self, feature: Option<Feature>) {
        if let (Some(feature), Some(target)) = (feature, *self.stack.engine)
            && let Some(refusal) = feature.refusal(target)
        {
            self.report(refusal);
        }
    }

    pub(super) fn require_block(&mut self, top: &Top<'_>) {
        self.require(match &*top.keyword {
            "action" => Some(Feature::Actions),
            "list" => Some(Feature::Queries),
            "ephemeral" => Some(Feature::Ephemeral),
            "removed" => Some(Feature::Removed),
            "language" => Some(Feature::Language),
            _ => None,
        });
    }

    /// Reports `entry` if it uses a feature that the target lacks. Its key must already be the last in `self.path`.
    pub(super) fn require_entry(&mut self, entry: &Entry) {
        if self.stack.engine.is_some() {
            self.require(entry.key.member.feature.or_else(|| self.feature_of_value(&entry.value)));
        }
    }

    fn feature_of_value(&self, value: &Node) -> Option<Feature> {
        let element = self.element.map(|index| &self.stack.declarations[index]);
        let is_module = element.is_some_and(|it| it.kind == Kind::Module);
        let is_terraform_data = element.is_some_and(|it| it.type_name == Some("terraform_data"));
        let is_variable = element.is_some_and(|it| it.kind == Kind::Variable);
        let has = |is_it: &dyn Fn(&Form) -> bool| Node::descendants([value]).filter_map(Node::form).any(is_it);
        let (feature, is_used) = match Vec::from_iter(self.path.iter().map(|key| key.name()))[..] {
            ["lifecycle", "prevent_destroy"] => {
                (Feature::ComputedGuard, !value.is_absent() && !matches!(value.scalar_text(), Some("true" | "false")))
            }
            ["lifecycle", "action_trigger", "events"] => {
                (Feature::DestroyEvents, has(&|form| matches!(form, Form::Word(word) if word.ends_with("_destroy"))))
            }
            ["lifecycle", "action_trigger", "condition"] => {
                (Feature::SelfInTrigger, has(&|form| matches!(form, Form::This)))
            }
            ["validation", "condition" | "error_message"] => {
                let is_other = |form: &Form| matches!(form, Form::Element(id) if Some(id.index) != self.element);
                (Feature::WideValidation, is_variable && has(&is_other))
            }
            ["store"] => (Feature::Store, is_terraform_data),
            ["source" | "version"] => (Feature::ComputedSource, is_module && value.as_text().is_none()),
            [.., "connection", "type"] => (Feature::Winrm, value.as_text() == Some("winrm")),
            _ => return None,
        };
        is_used.then_some(feature)
    }
}
