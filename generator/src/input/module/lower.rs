//! A module's interface, reduced to one root and its shapes.

use std::collections::BTreeMap;

use hcl_edit::expr::{Expression, ObjectKey};

use super::interface::{Declaration, Interface};
use crate::model::module_source::ModuleSource;
use crate::model::{
    About, Head, Kind, Layer, Leaf, MAX_LAYERS, Member, Notation, Origin, Presence, Provider, Root, Scalar, Shapes,
    Type,
};

/// A longer default is left to the module's own documentation.
const MAX_QUOTED_DEFAULT: usize = 80;

type Result<T> = std::result::Result<T, String>;

pub fn lower(module: &ModuleSource, name: String, interface: Interface) -> Result<Provider> {
    let mut shapes = Shapes::default();
    let mut members = Vec::new();
    for (name, variable) in interface.variables {
        let ty = declared_type(&variable, &mut shapes).map_err(|problem| format!("variable {name:?}: {problem}"))?;
        let presence = if variable.default.is_some() { Presence::Optional } else { Presence::Required };
        members.push(member(name, ty, presence, variable));
    }
    let output = |(name, output)| member(name, scalar(Scalar::Dynamic), Presence::Computed, output);
    let outputs = interface.outputs.into_iter().map(output).collect();
    let duties = interface.provider_aliases.iter().map(|alias| format!("Needs `.pass_provider_as({alias:?}, ..)`."));
    let about = About { description: Vec::from_iter(duties).join("\n\n"), ..About::default() };
    let head = Head { kind: Kind::Module, wire_name: name.clone(), stem: name, about, feature: None };
    let root = Root { head, members, identity: None, signature: None, outputs };
    Ok(Provider { origin: Origin::Module(module.clone()), roots: vec![root], shapes })
}

/// Fails if [`lower`] would.
pub fn check(declaration: &Declaration) -> Result<()> {
    declared_type(declaration, &mut Shapes::default()).map(drop)
}

fn member(name: String, ty: Type, presence: Presence, declaration: Declaration) -> Member {
    let description = described(declaration.description.as_deref().unwrap_or_default(), declaration.default.as_deref());
    Member {
        is_sensitive: declaration.sensitive == Some(true),
        about: About { description, deprecation: declaration.deprecated, ..About::default() },
        ..Member::new(name, ty, presence)
    }
}

fn described(description: &str, default: Option<&str>) -> String {
    let default = default.map(str::trim).filter(|text| text.len() <= MAX_QUOTED_DEFAULT && !text.contains(['\n', '`']));
    let default = default.map(|text| format!("The default is `{text}`.")).unwrap_or_default();
    format!("{}\n\n{default}", description.trim_end()).trim().to_owned()
}

fn scalar(scalar: Scalar) -> Type {
    Type::unbounded(Vec::new(), Leaf::Scalar(scalar))
}

fn declared_type(declaration: &Declaration, shapes: &mut Shapes<Vec<Member>>) -> Result<Type> {
    let Some(text) = &declaration.constraint else { return Ok(scalar(Scalar::Dynamic)) };
    // The parser limits nesting, to fewer levels than the model allows.
    let expression = hcl_edit::parser::parse_expr(text.trim());
    constraint(&expression.map_err(|error| format!("the type does not parse: {}", error.message()))?, shapes)
}

fn constraint(expression: &Expression, shapes: &mut Shapes<Vec<Member>>) -> Result<Type> {
    let layer = |word| match word {
        "list" => Layer::List,
        "set" => Layer::Set,
        _ => Layer::Map,
    };
    let shape = |form, members: BTreeMap<String, Member>, shapes: &mut Shapes<Vec<Member>>| {
        Type::unbounded(Vec::new(), Leaf::Shape(form, shapes.push(members.into_values().collect())))
    };
    if let Expression::Parenthesis(parenthesis) = expression {
        return constraint(parenthesis.inner(), shapes);
    }
    let (word, arguments) = call(expression);
    Ok(match (word, &arguments[..]) {
        ("string", []) => scalar(Scalar::String),
        ("number", []) => scalar(Scalar::Number),
        ("bool", []) => scalar(Scalar::Bool),
        ("any", []) => scalar(Scalar::Dynamic),
        ("list" | "map", []) => Type { layers: vec![layer(word)], ..scalar(Scalar::Dynamic) },
        ("list" | "set" | "map", [element]) => {
            let mut ty = constraint(element, shapes)?;
            if ty.layers.len() == MAX_LAYERS {
                return Err(format!("its type nests more than {MAX_LAYERS} collections, the limit"));
            }
            ty.layers.insert(0, layer(word));
            ty
        }
        ("object", [Expression::Object(fields)]) => {
            let mut members = BTreeMap::new();
            for (key, value) in fields.iter() {
                let ObjectKey::Ident(name) = key else { return Err("an object's keys must be bare names".to_owned()) };
                members.insert(name.as_str().to_owned(), field(name.as_str().to_owned(), value.expr(), shapes)?);
            }
            // Unset keys are left out, so that `optional` gives them its default.
            shape(Notation::Nested, members, shapes)
        }
        ("tuple", [Expression::Array(items)]) => {
            let mut members = BTreeMap::new();
            for (index, item) in items.iter().enumerate() {
                let member = Member::new(index.to_string(), constraint(item, shapes)?, Presence::Required);
                members.insert(index.to_string(), member);
            }
            shape(Notation::Tuple, members, shapes)
        }
        _ => {
            return Err(format!(
                "`{}` is not a type. Write, without quotes: string, number, bool, any, list(T), set(T), map(T), \
                 object({{ name = T }}) or tuple([T]).",
                expression.to_string().trim()
            ));
        }
    })
}

fn field(name: String, expression: &Expression, shapes: &mut Shapes<Vec<Member>>) -> Result<Member> {
    let (word, arguments) = call(expression);
    let ("optional", [inner, default @ ..]) = (word, &arguments[..]) else {
        return Ok(Member::new(name, constraint(expression, shapes)?, Presence::Required));
    };
    let description = described("", default.first().map(ToString::to_string).as_deref());
    let about = About { description, ..About::default() };
    Ok(Member { about, ..Member::new(name, constraint(inner, shapes)?, Presence::Optional) })
}

/// A bare word passes for a call without arguments.
fn call(expression: &Expression) -> (&str, Vec<&Expression>) {
    match expression {
        Expression::Variable(word) => (word.as_str(), Vec::new()),
        Expression::FuncCall(call) => (call.name.name.as_str(), call.args.iter().collect()),
        _ => ("", Vec::new()),
    }
}
