//! A custom resource's two roots: over `kubernetes_manifest`, and over the data source `kubernetes_resource`.

use serde_json::{Value, json};

use super::definition::Definition;
use super::lower::{Lowering, Result, other_keys, scalar};
use super::references::References;
use super::resolved::{JsonType, Others, ResolvedSchema};
use super::schema::Reader;
use crate::model::rule::Rule;
use crate::model::{About, Head, Kind, Layer, Leaf, Member, Notation, Presence, Role, Scalar, Type};

impl Lowering {
    pub fn custom_resource(&mut self, definition: &Definition) -> Result<()> {
        self.prunes = true;
        self.roots(definition).map_err(|problem| format!("{}: {problem}", definition.name()))
    }

    fn roots(&mut self, definition: &Definition) -> Result<()> {
        let Definition { group, version, kind, is_namespaced, deprecation, schema } = definition;
        let mut resolved = self.resolved(schema, References::default())?;
        let about =
            About { description: resolved.description.clone(), deprecation: deprecation.clone(), ..About::default() };
        let group_version = Some((group.clone(), version.clone()));
        let head = |of| Head {
            group_version: group_version.clone(),
            ..Head::new(of, definition.name(), kind.clone(), about.clone())
        };
        let identity = |names: [&str; 2]| [constant(names[0], &format!("{group}/{version}")), constant(names[1], kind)];

        for own in ["apiVersion", "kind", "metadata"] {
            resolved.properties.remove(own);
            resolved.required.remove(own);
        }
        if schema.is_null() || resolved.properties.is_empty() && matches!(resolved.others, Others::Allowed(_)) {
            resolved.others = Others::Allowed(Box::default());
            resolved.properties.extend(["spec", "status"].map(|name| (name.to_owned(), ResolvedSchema::default())));
        }
        let document =
            Vec::from_iter(self.members(resolved)?.into_iter().map(|it| Member { is_in_document: true, ..it }));

        // The provider refuses a status, and leaves it out of what it reads back.
        let mut resource = Vec::from_iter(document.iter().filter(|it| it.wire_name != "status").cloned());
        resource.extend(identity(["apiVersion", "kind"]).map(|it| Member { is_in_document: true, ..it }));
        let namespace = is_namespaced.then(|| Rule::Needs(String::new(), vec!["metadata.namespace".to_owned()]));
        let metadata = self.metadata(metadata(*is_namespaced), Presence::Required)?;
        resource.push(Member { is_in_document: true, rules: Vec::from_iter(namespace), ..metadata });
        let own = self.arguments_of_manifest();
        let own =
            Vec::from_iter(own.into_iter().filter(|it| resource.iter().all(|other| other.wire_name != it.wire_name)));
        let finders =
            [names(*is_namespaced), identity(["api_version", "kind"]).into(), vec![other_keys(false)]].concat();
        let finders = Type::unbounded(Vec::new(), self.shape(Notation::Nested, finders));
        self.root(
            head(Kind::Resource),
            [resource, own].concat(),
            Some(Member::new("identity".to_owned(), finders, Presence::Optional)),
        );

        let mut data = Vec::from(identity(["api_version", "kind"]));
        data.push(Member {
            presence: Presence::Required,
            ..self.block("metadata", "Which object to read.", names(*is_namespaced))
        });
        let object = vec![self.metadata(metadata_as_read(*is_namespaced), Presence::Computed)?, other_keys(false)];
        let object = Type::unbounded(Vec::new(), self.shape(Notation::Nested, object));
        data.push(Member {
            presence: Presence::Computed,
            ..optional("object", "The object as it was read, for all of its metadata.", object)
        });
        let is_free =
            |it: &Member| it.role != Role::OtherKeys && data.iter().all(|other| other.wire_name != it.wire_name);
        let read = document.into_iter().filter(is_free).map(|it| Member {
            presence: Presence::Computed,
            rules: Vec::new(),
            ..it
        });
        let read = Vec::from_iter(read.chain([other_keys(false)]));
        self.root(head(Kind::Data), [data, read].concat(), None);
        Ok(())
    }

    /// It does not count among the schema's members, and its name is required whatever the options say.
    fn metadata(&mut self, schema: Value, presence: Presence) -> Result<Member> {
        let counts = (self.lowered.members, self.lowered.dynamic);
        let mut members = self.members(known(&schema))?;
        (self.lowered.members, self.lowered.dynamic) = counts;
        members.iter_mut().filter(|it| it.wire_name == "name").for_each(|name| name.presence = Presence::Required);
        let ty = Type::unbounded(Vec::new(), self.shape(Notation::Nested, members));
        Ok(Member { presence, ..optional("metadata", "The object's name, labels and annotations.", ty) })
    }

    fn arguments_of_manifest(&mut self) -> Vec<Member> {
        let (text, flag) = (|| scalar(Scalar::String), || scalar(Scalar::Bool));
        let texts = |layer| Type::unbounded(vec![layer], Leaf::Scalar(Scalar::String));
        let condition =
            vec![optional("type", "Such as `Ready`.", text()), optional("status", "Such as `True`.", text())];
        let mut condition = self.block("condition", "A condition that the status must have.", condition);
        condition.ty.max_items = 0;
        let wait = vec![
            condition,
            optional("fields", "By its path, a regular expression that each field must match.", texts(Layer::Map)),
            optional("rollout", "Whether to wait until a workload is rolled out.", flag()),
        ];
        let manager = vec![
            optional("name", "The name under which the fields are owned.", text()),
            optional("force_conflicts", "Whether to take fields that another manager owns.", flag()),
        ];
        let timeouts = ["create", "delete", "update"].map(|name| optional(name, "A duration such as `10m`.", text()));
        let document =
            optional("manifest", "The document as it is configured, for other uses.", scalar(Scalar::Dynamic));
        vec![
            optional("computed_fields", "The paths of the fields that the server may change.", texts(Layer::List)),
            self.block("field_manager", "How server-side apply is done.", manager),
            self.block("timeouts", "How long each operation may take.", timeouts.into()),
            self.block("wait", "What must hold before the object counts as created or changed.", wait),
            Member { presence: Presence::Computed, ..document },
        ]
    }

    /// One that occurs once.
    fn block(&mut self, name: &str, description: &str, members: Vec<Member>) -> Member {
        let leaf = self.shape(Notation::Block, members);
        optional(name, description, Type { layers: vec![Layer::List], leaf, min_items: 0, max_items: 1 })
    }
}

/// Gives an embedded resource the members that the server adds to its schema.
pub fn embed(object: &mut ResolvedSchema) {
    for name in ["apiVersion", "kind"] {
        object.properties.entry(name.to_owned()).or_default().types = Some([JsonType::String].into());
        object.required.insert(name.to_owned());
    }
    object.properties.insert("metadata".to_owned(), known(&metadata(true)));
}

fn known(schema: &Value) -> ResolvedSchema {
    Reader::new(References::default()).read_top(schema).expect("the schema is small, and has no reference")
}

fn metadata(is_namespaced: bool) -> Value {
    let (text, flag) = (json!({ "type": "string" }), json!({ "type": "boolean" }));
    let owner = json!({
        "required": ["apiVersion", "kind", "name", "uid"],
        "properties": { "apiVersion": text, "kind": text, "name": text, "uid": text, "controller": flag, "blockOwnerDeletion": flag },
    });
    let mut properties = json!({
        "name": { "type": "string", "minLength": 1, "maxLength": 253 },
        "labels": { "additionalProperties": { "type": "string", "maxLength": 63 } },
        "annotations": { "additionalProperties": text },
        "finalizers": { "items": text },
        "ownerReferences": { "items": owner },
    });
    if is_namespaced {
        properties["namespace"] = text;
    }
    json!({ "properties": properties })
}

fn metadata_as_read(is_namespaced: bool) -> Value {
    let mut schema = metadata(is_namespaced);
    for (name, json_type) in
        [("uid", "string"), ("resourceVersion", "string"), ("creationTimestamp", "string"), ("generation", "integer")]
    {
        schema["properties"][name] = json!({ "type": json_type });
    }
    schema
}

fn names(is_namespaced: bool) -> Vec<Member> {
    let name = Member { presence: Presence::Required, ..optional("name", "", scalar(Scalar::String)) };
    [name].into_iter().chain(is_namespaced.then(|| optional("namespace", "", scalar(Scalar::String)))).collect()
}

fn optional(name: &str, description: &str, ty: Type) -> Member {
    let about = About { description: description.to_owned(), ..About::default() };
    Member { about, ..Member::new(name.to_owned(), ty, Presence::Optional) }
}

fn constant(name: &str, text: &str) -> Member {
    let member = optional(name, &format!("Always `{text}`."), scalar(Scalar::String));
    Member { role: Role::Constant(text.to_owned()), presence: Presence::Computed, ..member }
}
