//! Takes from a library's documentation what no program may rely on.

use std::collections::HashSet;

use rustdoc_types::{Attribute, Crate, Item, ItemEnum, Struct, StructKind, Variant, VariantKind, Visibility};

/// Hidden, but named by generated crates. So are the macros that `__v1` re-exports.
const NAMED_BY_GENERATED_CODE: [&str; 2] = ["__v1", "MODULE_VERSION"];

/// Generated crates hold this type and never look inside it.
const OPAQUE: &str = "Node";

/// Programs cannot name these, and they come and go with the compiler.
const UNSTABLE_TRAITS: [&str; 4] = ["Freeze", "UnsafeUnpin", "StructuralPartialEq", "TrivialClone"];

pub fn keep_what_is_promised(library: &mut Crate) {
    for item in library.index.values_mut().filter(|item| is_hidden(item) && item.name.as_deref() == Some(OPAQUE)) {
        item.attrs.clear();
        if let ItemEnum::Enum(opaque) = &mut item.inner {
            (opaque.variants, opaque.has_stripped_variants) = (Vec::new(), true);
            opaque.impls.clear();
        }
    }
    library.index.retain(|_, item| is_promised(item));

    let kept: HashSet<_> = library.index.keys().copied().collect();
    for item in library.index.values_mut() {
        match &mut item.inner {
            ItemEnum::Struct(Struct { kind: StructKind::Plain { fields, has_stripped_fields }, .. })
            | ItemEnum::Variant(Variant { kind: VariantKind::Struct { fields, has_stripped_fields }, .. }) => {
                *has_stripped_fields |= fields.iter().any(|id| !kept.contains(id));
            }
            ItemEnum::Struct(Struct { kind: StructKind::Tuple(fields), .. }) => {
                fields.iter_mut().for_each(|field| *field = field.filter(|id| kept.contains(id)));
            }
            ItemEnum::Trait(it) => it.items.retain(|id| kept.contains(id)),
            _ => {}
        }
    }
}

fn is_promised(item: &Item) -> bool {
    let is_needed = |name: &str| NAMED_BY_GENERATED_CODE.contains(&name) || name.starts_with("__v1_");
    match &item.inner {
        _ if is_hidden(item) => item.name.as_deref().is_some_and(is_needed),
        ItemEnum::Impl(block) => {
            let name = block.trait_.as_ref().and_then(|path| path.path.rsplit("::").next());
            // To gain an auto trait is an addition, and a blanket implementation is listed with its trait.
            !block.is_negative && block.blanket_impl.is_none() && !name.is_some_and(|it| UNSTABLE_TRAITS.contains(&it))
        }
        // A public glob may re-export a private module's items, and a private trait may be a public one's bound.
        ItemEnum::Module(_) | ItemEnum::Trait(_) => true,
        _ => matches!(item.visibility, Visibility::Public | Visibility::Default),
    }
}

fn is_hidden(item: &Item) -> bool {
    item.attrs.iter().any(|attribute| matches!(attribute, Attribute::Other(text) if text.contains("doc(hidden)")))
}
