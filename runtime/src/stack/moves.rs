//! Moves that take more than one `moved` block: of a scope, from another stack, and of a whole stack to a new name.

use std::panic::Location;
use std::sync::Arc;

use terrabind_untyped::stack::arrivals::Arrival;
use terrabind_untyped::stack::moved_scope::{Ids, MovedScope};

use super::Stack;
use super::refactor::{Address, Textual, Typed};

/// A scope: its id, or an array of the ids that lead to it.
#[diagnostic::on_unimplemented(message = "`{Self}` is neither a scope's id nor an array of ids")]
pub trait ScopePath<Form> {
    fn ids(&self) -> Ids;
}

impl<T: AsRef<str>> ScopePath<Textual> for T {
    fn ids(&self) -> Ids {
        [self.as_ref()].into_iter().filter(|id| !id.is_empty()).map(Arc::from).collect()
    }
}

impl<T: AsRef<str>, const N: usize> ScopePath<Typed> for [T; N] {
    fn ids(&self) -> Ids {
        self.iter().flat_map(ScopePath::<Textual>::ids).collect()
    }
}

impl Stack {
    /// Says that the scope `from` is now `to`, and writes a `moved` block for each resource and module in it.
    ///
    /// `from` and `to` are each an id in the current scope, an array of ids for a more deeply nested scope, or `""` for
    /// the current scope itself. The call may come before or after the scope is declared, and calls for several renames
    /// are combined.
    ///
    /// ```
    /// use terrabind::builtin::resource::TerraformData;
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// stack.scope("storage", |stack| TerraformData::new(stack, "disk", |d| d));
    /// stack.moved_scope("data", "storage");
    /// assert!(stack.to_hcl()?.contains("from = terraform_data.data_disk"));
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn moved_scope<From, To>(&mut self, from: impl ScopePath<From>, to: impl ScopePath<To>) {
        let [from, to] = [from.ids(), to.ids()].map(|ids| [self.scopes.clone(), ids].concat());
        self.data.moved_scopes.push(MovedScope { from, to, site: Location::caller() });
    }

    /// Moves a resource or module from the state of another stack into this stack's state. `stack` is the name of the
    /// other stack, `from` is the address there, and `to` is the address here.
    ///
    /// Each address names a resource, a module, or an instance of either. Both stacks must be in one [`App`](crate::App).
    /// The next `terrabind apply` moves the objects from one state to the other, and changes nothing about them. Keep
    /// the call until every workspace has been applied.
    ///
    /// ```
    /// use terrabind::builtin::resource::TerraformData;
    /// use terrabind::prelude::*;
    ///
    /// let (shop, mut data) = (Stack::new("shop"), Stack::new("data"));
    /// let orders = TerraformData::new(&mut data, "orders", |d| d);
    /// data.moved_from("shop", "terraform_data.orders", &orders);
    /// assert!(App::new([shop, data]).to_json("data").is_ok());
    /// ```
    #[track_caller]
    pub fn moved_from<Form>(&mut self, stack: impl AsRef<str>, from: impl AsRef<str>, to: impl Address<Form>) {
        let (stack, from, to) = (stack.as_ref().to_owned(), from.as_ref().to_owned(), to.address());
        if to.as_text().is_some() || self.index_of(&to).is_some() {
            self.data.arrivals.push(Arrival { stack, from, to, site: Location::caller() });
        }
    }

    /// Says that this stack was called `name` before. Its local state, its selected workspace and its entries in the
    /// ledger then pass to the new name. Keep the call until the renamed stack has been synthesized in every checkout.
    ///
    /// ```
    /// let mut stack = terrabind::Stack::new("store");
    /// stack.renamed_from("shop");
    /// ```
    pub fn renamed_from(&mut self, name: impl AsRef<str>) {
        self.data.former_names.push(name.as_ref().to_owned());
    }
}
