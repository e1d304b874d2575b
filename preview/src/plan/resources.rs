//! Blocks that a provider takes: resources, data sources, actions and the provider's own configuration.

use terrabind::__preview::tree::document;
use terrabind::__preview::tree::member::Members;
use terrabind::Finding;
use terrabind::Kind;
use terrabind_hcl::Role;
use terrabind_hcl::evaluate::Evaluation;
use terrabind_hcl::value::{Marks, Pending, Value};

use super::Record;
use super::assumptions::Misfit;
use super::conditions::blocks;
use super::expansion::Repetition;
use super::schema::Conformer;
use super::walk::{Place, location};
use crate::nodes::{literal, passed_on};

const META_ARGUMENTS: &[&str] =
    &["count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"];
const PROVIDER_META_ARGUMENTS: &[&str] = &["alias", "for_each"];

impl Place<'_, '_> {
    /// The value of the whole block. Each of its instances is recorded.
    pub fn resource(&self) -> Value {
        let item = self.item();
        let (kind, skipped) = match item.role {
            Role::Provider => (Kind::Provider, PROVIDER_META_ARGUMENTS),
            Role::Data => (Kind::Data, META_ARGUMENTS),
            Role::Ephemeral => (Kind::Ephemeral, META_ARGUMENTS),
            Role::Action => (Kind::Action, META_ARGUMENTS),
            _ => (Kind::Resource, META_ARGUMENTS),
        };
        // What goes wrong in a check's data source is only a warning.
        let is_in_check = kind == Kind::Data && self.scope.module.checked.contains(self.own_address());
        self.is_certain.set(self.scope.is_certain && !is_in_check);
        let (expansion, members, lifecycle) =
            (self.expansion(), self.members(), blocks(&item.block.body, "lifecycle").next());
        let (mut evaluation, mut values) = (Evaluation::new(self), Vec::new());
        for (position, repetition) in expansion.repetitions().iter().enumerate() {
            self.enter(repetition, expansion.is_known());
            let is_certain = self.is_certain.get();
            self.is_certain.set(is_certain && !is_in_check);
            let record = evaluation.with(repetition.bindings.clone(), |evaluation| {
                let check = |evaluation: &mut _, keyword| {
                    lifecycle.map(|it| self.check_conditions(evaluation, &it.body, &["lifecycle"], keyword))
                };
                check(evaluation, "precondition");
                let configured = Value::object(self.body(evaluation, &item.block.body, &[], skipped));
                self.count_handling(&configured);
                let mut record = Record { members, is_certain, ..self.record(kind, position, repetition, configured) };
                record.provider = self.provider(evaluation, &record);
                record.value = self.instance(&record);
                evaluation.with([("self", record.value.clone())], |evaluation| check(evaluation, "postcondition"));
                record
            });
            values.push(record.value.clone());
            self.walk.records.borrow_mut().push(record);
        }
        expansion.gathered(values)
    }

    /// Makes `repetition` the current instance of the block.
    pub fn enter(&self, repetition: &Repetition, is_certain: bool) {
        self.suffix.replace(repetition.suffix.clone());
        self.is_certain.set(self.scope.is_certain && is_certain);
    }

    /// The record of the current instance, without its value.
    pub fn record(&self, kind: Kind, position: usize, repetition: &Repetition, configured: Value) -> Record {
        let item = self.item();
        let source = || self.scope.module.configuration.requirements.source(item.name());
        Record {
            kind,
            type_name: item.type_name().map_or_else(source, str::to_owned),
            address: self.address().into(),
            key: repetition.key.clone(),
            is_certain: self.is_certain.get(),
            element: self.element(),
            location: location(&item.block.span),
            order: [&self.scope.order[..], &[(self.index, position)]].concat(),
            configured: passed_on(&configured),
            value: Value::NULL,
            members: None,
            provider: None,
            folder: None,
        }
    }

    /// The table of the members of the block's type, if the program has declared this block or another of its type.
    fn members(&self) -> Option<Members> {
        let (tables, address) = (&self.walk.tables, self.own_address());
        let own = tables.get(address).filter(|_| self.scope.caller.is_none());
        let of_type = || tables.get(address.rsplit_once('.').filter(|_| self.item().role != Role::Provider)?.0);
        own.or_else(of_type).copied()
    }

    /// What a reference to the instance gives.
    fn instance(&self, record: &Record) -> Value {
        let mut conformer = Conformer::new(&record.address, self.pending(record));
        let value = match record.members {
            Some(members) => conformer.instance(&record.configured, members),
            None => conformer.untyped_instance(&record.configured),
        };
        for (path, message) in &conformer.mistakes {
            let (path, span) = self.as_written(path);
            self.report(&Vec::from_iter(path.iter().map(String::as_str)), span, message);
        }
        if let Some(members) = record.members.filter(|_| self.is_certain.get()) {
            self.check_rules(record, members);
        }
        let marks = if record.kind == Kind::Ephemeral { Marks::EPHEMERAL } else { Marks::NONE };
        self.assumed(&record.address, None, value.marked(marks))
    }

    /// How much a plan knows of the attributes that only the provider sets. `None` if it may know all of them.
    fn pending(&self, record: &Record) -> Option<Pending> {
        // An imported object is read during the plan, so the plan may know all its attributes.
        if record.kind != Kind::Resource || self.walk.imported.contains(&self.block_address()) {
            return None;
        }
        // Only the built-in provider tells a plan that an id is not null.
        Some(if record.type_name == "terraform_data" { Pending::NotNull } else { Pending::Bare })
    }

    fn check_rules(&self, record: &Record, members: Members) {
        let Some(configured) = record.configured.as_entries() else { return };
        // The table of a manifest has the document's members in place of `manifest`.
        let document =
            configured.get(document::MANIFEST).and_then(Value::as_entries).filter(|_| document::is_manifest(members));
        let entries = configured.iter().chain(document.into_iter().flat_map(|document| document.iter()));
        let values = literal(&Value::object(entries.map(|(name, value)| (name.clone(), value.clone()))));
        let breaches = |is_secret| self.walk.written.breaches(members, &values, is_secret);
        for (position, (path, message)) in breaches(false).into_iter().enumerate() {
            let argument = path.first().and_then(|name| configured.get(name.as_str())).unwrap_or(&record.configured);
            let (path, span) = self.as_written(&path);
            self.report_rule(&Vec::from_iter(path.iter().map(String::as_str)), span, || {
                if argument.all_marks().is_empty() { message } else { breaches(true).swap_remove(position).1 }
            });
        }
    }

    /// Puts what the test assumes of the instance at `address` into `value`. With `only`, `value` is just that output
    /// of the instance.
    pub fn assumed(&self, address: &str, only: Option<&str>, value: Value) -> Value {
        self.walk.given.assumptions.apply(address, only, value.clone()).unwrap_or_else(|Misfit(site, reason)| {
            self.walk.add_finding(site.to_string(), || {
                Some(Finding::new(address, format!("the assumed value does not fit: {reason}"), site))
            });
            value
        })
    }
}
