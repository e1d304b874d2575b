//! A schema as the manual describes it. This shares no code with the generator, so that it can disagree with it.

use serde_json::Value;

pub struct Root {
    /// `resource` or `data`.
    pub kind: &'static str,
    pub wire_name: String,
    pub shape: Shape,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Shape {
    pub members: Vec<Member>,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Member {
    pub name: String,
    /// `list`, `set` or `map`, outermost first.
    pub layers: Vec<String>,
    /// The name of a primitive type, or else how the objects are written.
    pub leaf: String,
    pub shape: Option<Shape>,
    pub min_items: u64,
    pub max_items: u64,
    pub is_settable: bool,
    pub is_readable: bool,
    /// These only keep apart the shapes that are different types.
    is_required: bool,
    is_sensitive: bool,
    is_deprecated: bool,
}

impl Root {
    pub fn new(kind: &'static str, wire_name: &str, block: &Value) -> Self {
        let mut shape = Shape::of(block);
        let id = &block["attributes"]["id"];
        // The plugin SDK adds this `id`, calls it optional, and refuses a value for it.
        if id["computed"] == true && id["description"].is_null() {
            shape.members.iter_mut().filter(|member| member.name == "id").for_each(|id| id.is_settable = false);
        }
        Self { kind, wire_name: wire_name.to_owned(), shape }
    }
}

impl Shape {
    /// The members of a block or a nested type.
    fn of(block: &Value) -> Self {
        let attributes = entries(&block["attributes"]).map(|(name, attribute)| Member {
            is_settable: attribute["required"] == true || attribute["optional"] == true,
            is_readable: attribute["write_only"] != true,
            is_required: attribute["required"] == true,
            is_sensitive: attribute["sensitive"] == true,
            is_deprecated: attribute["deprecated"] == true,
            ..match attribute.get("nested_type") {
                Some(nested) => Member::nesting(name, "nested", nested, nested),
                None => Member::typed(name, &attribute["type"]),
            }
        });
        let blocks = entries(&block["block_types"]).map(|(name, it)| Member::nesting(name, "block", it, &it["block"]));
        Self { members: attributes.chain(blocks).collect() }
    }

    /// How many nested objects it has, at every depth.
    pub fn paths(&self) -> usize {
        self.members.iter().filter_map(|member| member.shape.as_ref()).map(|shape| 1 + shape.paths()).sum()
    }
}

impl Member {
    fn typed(name: &str, mut value_type: &Value) -> Self {
        let mut layers = Vec::new();
        while let Some(layer @ ("list" | "set" | "map")) = value_type[0].as_str() {
            layers.push(layer.to_owned());
            value_type = &value_type[1];
        }
        let fields = entries(&value_type[1]).map(|(name, field)| Self::typed(name, field));
        Self {
            name: name.to_owned(),
            layers,
            leaf: value_type.as_str().unwrap_or("object").to_owned(),
            shape: (value_type[0] == "object").then(|| Shape { members: fields.collect() }),
            min_items: 0,
            max_items: 0,
            is_settable: true,
            is_readable: true,
            is_required: false,
            is_sensitive: false,
            is_deprecated: false,
        }
    }

    fn nesting(name: &str, form: &str, nesting: &Value, block: &Value) -> Self {
        let layer = nesting["nesting_mode"].as_str().filter(|mode| !["single", "group"].contains(mode));
        Self {
            layers: Vec::from_iter(layer.map(str::to_owned)),
            shape: Some(Shape::of(block)),
            is_deprecated: block["deprecated"] == true,
            min_items: nesting["min_items"].as_u64().unwrap_or(0),
            max_items: nesting["max_items"].as_u64().unwrap_or(0),
            ..Self::typed(name, &form.into())
        }
    }

    /// A list or set of at most one object is the object itself in Rust.
    pub fn visible_layers(&self) -> &[String] {
        if self.max_items == 1 { &[] } else { &self.layers }
    }
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}
