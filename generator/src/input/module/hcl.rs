//! The declarations in a `.tf` file.

use hcl_edit::Span;
use hcl_edit::expr::Expression;
use hcl_edit::structure::Body;
use hcl_edit::template::Element;

use super::contents::{Block, Contents, KEYWORDS};
use super::interface::Declaration;

pub fn read(text: &str) -> Result<Contents, String> {
    let body = hcl_edit::parser::parse_body(text).map_err(|error| {
        format!("line {}, column {}: {}", error.location().line(), error.location().column(), error.message())
    })?;
    let line_ends: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let mut contents = Contents::default();
    for block in body.blocks() {
        let Some(keyword) = KEYWORDS.into_iter().find(|keyword| block.has_ident(keyword)) else { continue };
        let line = 1 + line_ends.partition_point(|end| *end < block.span().unwrap_or_default().start);
        let [name] = &block.labels[..] else { return Err(format!("line {line}: a {keyword} needs exactly one name")) };
        let (name, declaration) = (name.as_str().to_owned(), declaration(&block.body, text));
        contents.blocks.push(Block { keyword, name, line: Some(line), declaration });
    }

    let requirements = body.get_blocks("terraform").flat_map(|block| block.body.get_blocks("required_providers"));
    let providers = requirements.flat_map(|block| block.body.attributes()).filter_map(|entry| entry.value.as_object());
    for (key, value) in providers.flat_map(|provider| provider.iter()) {
        if key.as_ident().is_some_and(|key| key.as_str() == "configuration_aliases") {
            let aliases = value.expr().as_array().into_iter().flatten();
            contents.provider_aliases.extend(aliases.map(|alias| written(alias, text)));
        }
    }
    Ok(contents)
}

fn declaration(body: &Body, text: &str) -> Declaration {
    let setting = |name| body.get_attribute(name).map(|attribute| &attribute.value);
    Declaration {
        constraint: setting("type").map(|value| written(value, text)),
        default: setting("default").map(|value| written(value, text)),
        description: setting("description").and_then(literal_text),
        deprecated: setting("deprecated").and_then(literal_text),
        sensitive: setting("sensitive").map(|value| value.as_bool().unwrap_or(value.as_str() == Some("true"))),
    }
}

fn written(expression: &Expression, text: &str) -> String {
    expression.span().and_then(|span| text.get(span)).map_or_else(|| expression.to_string(), str::to_owned)
}

fn literal_text(expression: &Expression) -> Option<String> {
    let Some(template) = expression.as_template() else { return expression.as_str().map(str::to_owned) };
    template.iter().map(|element| Element::as_literal(element).map(|literal| literal.as_str())).collect()
}
