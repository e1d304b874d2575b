use std::collections::BTreeMap;

use serde_json::{Value, json};

/// What an engine would do.
#[derive(Debug)]
pub struct Plan {
    /// The plan as `show -json` prints it.
    pub json: Value,
    pub(crate) has_changes: bool,
}

impl Plan {
    /// Fails unless applying would change nothing, outputs included.
    #[track_caller]
    pub fn assert_empty(&self) {
        assert!(!self.has_changes, "the plan is not empty: {:#}", self.changes());
    }

    /// What happens to each resource, such as `create`, `no-op` or `delete, create`, by address.
    pub fn actions(&self) -> BTreeMap<&str, String> {
        let words = |resource: &Value| {
            items(&resource["change"]["actions"]).filter_map(Value::as_str).collect::<Vec<_>>().join(", ")
        };
        self.resources().map(|resource| (resource["address"].as_str().unwrap(), words(resource))).collect()
    }

    /// The known values that a resource will have.
    #[track_caller]
    pub fn after(&self, address: &str) -> &Value {
        let Some(resource) = self.resources().find(|resource| resource["address"] == address) else {
            panic!("{address} is not in the plan: {:?}", self.actions())
        };
        &resource["change"]["after"]
    }

    /// The planned changes without the timestamp and the configuration's text, so that two plans can be compared.
    pub fn changes(&self) -> Value {
        json!({ "resources": self.json["resource_changes"], "outputs": self.json["output_changes"] })
    }

    fn resources(&self) -> impl Iterator<Item = &Value> {
        items(&self.json["resource_changes"])
    }
}

/// The engines leave out an empty list.
fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
