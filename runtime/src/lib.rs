//! Terraform and OpenTofu configuration, written in Rust and checked by the compiler.
//!
//! A program fills a [`Stack`] with elements from generated provider crates, connects them with [`Token`]s, and
//! synthesizes the result.
//!
//! ```
//! use terrabind::prelude::*;
//!
//! let mut stack = Stack::new("greeting");
//! let name = stack.variable::<String>("name", |v| v.default("world"));
//! stack.output("text", template!("Hello, {name}!"));
//!
//! assert!(stack.to_hcl()?.contains(r#"value = "Hello, ${var.name}!""#));
//! # terrabind::Result::Ok(())
//! ```

// Generated modules inside this crate name it as any generated crate does.
extern crate self as terrabind;

#[macro_use]
mod opaque;

mod app;
mod builder;
mod error;
mod expr;
pub mod functions;
mod hints;
mod output;
mod paths;
mod report;
mod review;
mod stack;
mod state;
mod storage;
pub mod testing;
mod version;

#[doc(hidden)]
#[path = "generated.rs"]
pub mod __generated;

#[doc(hidden)]
#[path = "preview.rs"]
pub mod __preview;

#[doc(hidden)]
pub use version::__v1;

pub mod builtin;

pub use app::App;
pub use builder::adding::adding;
pub use builder::items::{BuildEach, Items, KeyedItems};
pub use builder::{Blank, Build, Builder, Finished, Given, Missing, whole};
pub use error::{Error, Result};
pub use expr::arg::{Arg, Optional, Required};
pub use expr::entries::Entries;
pub use expr::language::{path, raw_call, raw_hcl, workspace};
pub use expr::list::List;
pub use expr::map::Map;
pub use expr::reference::Reference;
pub use expr::token::{Dynamic, Null, Number, Token};
pub use expr::types::Type;
pub use expr::unchecked::unchecked;
pub use expr::value::IntoValue;
pub use stack::action::{ActionTrigger, Event, OnFailure, caller};
pub use stack::artifact::{Artifact, CargoBinary};
#[cfg(feature = "assets")]
pub use stack::asset::Asset;
pub use stack::check::Check;
pub use stack::dependency::Dependency;
pub use stack::element::{Each, Element, Provider};
pub use stack::meta::{MetaArguments, ProviderArguments};
pub use stack::module::{Module, ModuleConfig};
pub use stack::refactor::{Import, Removal, Removed};
pub use stack::settings::Language;
pub use stack::values::{Output, Variable};
pub use stack::view::ElementView;
pub use stack::{Stack, backend, encryption, kinds as kind, provisioner};
pub use state::State;
pub use terrabind_untyped::stack::source_state::SourceState;
pub use terrabind_untyped::{Engine, EngineVersion, Finding, Kind, Severity, WarningKind};

/// What nearly every program needs.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::{
        App, Arg, Blank, Builder, Dynamic, Element, List, Map, MetaArguments, Null, Number, Optional, Provider,
        ProviderArguments, Reference, Stack, State, Token, adding, environment, functions, list, map, object, template,
        value, whole,
    };
}

/// What this crate's own macros expand to.
#[doc(hidden)]
pub mod __macros {
    pub use terrabind_macros::{collection, object_builder, template, value};

    pub use crate::Null;
    pub use crate::builder::object::{Has, set_attribute};
    pub use crate::expr::environment::Variables;
    pub use crate::expr::macros::{Collector, Flag, Numeral, Text, collector, constants, entry, item, key, leaf, tree};
    pub use crate::expr::object::{Field, default_of};
    pub use crate::expr::template::{Argument, join, text};

    pub mod traits {
        pub use crate::expr::template::{AllowFormat as _, AsDisplay as _, AsValue as _, RefuseFormat as _};
    }
}
