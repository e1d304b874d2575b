//! Expands `value!`. A declarative macro would hit the recursion limit on wide objects.

use proc_macro::{Delimiter, Span, TokenStream, TokenTree};

use crate::tokens::{Error, fill, support, with_commas};

pub fn expand(input: TokenStream) -> Result<TokenStream, Error> {
    let mut input = input.into_iter();
    let support = support(&mut input);
    tree(&input.collect::<Vec<_>>(), &support)
}

fn tree(tokens: &[TokenTree], support: &TokenStream) -> Result<TokenStream, Error> {
    type Expand = fn(&[TokenTree], &TokenStream) -> Result<TokenStream, Error>;
    let (code, group, expand): (_, _, Expand) = match tokens {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::Bracket => ("#::array([#])", group, tree),
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::Brace => ("#::object([#])", group, entry),
        [TokenTree::Ident(word)] if word.to_string() == "null" => {
            return Ok(fill("#::leaf(#::Null)", [support.clone(), support.clone()]));
        }
        _ => return Ok(fill("#::leaf(&(#))", [support.clone(), tokens.iter().cloned().collect()])),
    };
    let inside: Vec<_> = group.stream().into_iter().collect();
    let items = split(&inside, ',').into_iter().filter(|item| !item.is_empty()).map(|item| expand(item, support));
    Ok(fill(code, [support.clone(), with_commas(items.collect::<Result<Vec<_>, _>>()?)]))
}

fn entry(tokens: &[TokenTree], support: &TokenStream) -> Result<TokenStream, Error> {
    match split(tokens, ':').as_slice() {
        [key @ [_, ..], value @ [_, ..]] => {
            Ok(fill("(#::key(&(#)), #)", [support.clone(), key.iter().cloned().collect(), tree(value, support)?]))
        }
        _ => Err(Error(tokens.first().map_or_else(Span::call_site, TokenTree::span), "expected `key: value`".into())),
    }
}

/// Splits at `separator`, but not within a `::` or a turbofish.
fn split(tokens: &[TokenTree], separator: char) -> Vec<&[TokenTree]> {
    let is = |at: usize, sign: char| matches!(tokens.get(at), Some(TokenTree::Punct(punct)) if *punct == sign);
    let is_path = |at: usize| {
        matches!(&tokens[at], TokenTree::Punct(punct) if punct.spacing() == proc_macro::Spacing::Joint)
            && is(at, ':')
            && is(at + 1, ':')
    };
    let (mut pieces, mut start, mut angles, mut at) = (Vec::new(), 0, 0, 0);
    while at < tokens.len() {
        if is_path(at) {
            let opens = is(at + 2, '<');
            angles += usize::from(opens);
            at += 1 + usize::from(opens);
        } else if angles > 0 {
            angles = angles + usize::from(is(at, '<')) - usize::from(is(at, '>'));
        } else if is(at, separator) {
            pieces.push(&tokens[start..at]);
            start = at + 1;
        }
        at += 1;
    }
    pieces.push(&tokens[start..]);
    pieces
}
