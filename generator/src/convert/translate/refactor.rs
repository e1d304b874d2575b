//! `import`, `moved` and `removed`.

use super::element::Repetition;
use super::{Translator, stack_call};
use crate::convert::rust::{Code, Link};
use crate::convert::types::Ty;
use crate::hcl::Role;
use crate::hcl::tree::{Block, Body, Expr, Term};

impl Translator<'_> {
    pub(super) fn import(&mut self, block: &mut Block) -> Code {
        let to = self.required(block, "to");
        let Some(index) = self.instance_of(&to).filter(|&index| self.config.items[index].role == Role::Resource) else {
            let id = self.required(block, "id");
            return stack_call("import_at", [self.address(&to), self.required_argument(&id, &Ty::String)]);
        };
        // The engine insists that this names the resource's own provider, which it uses anyway.
        block.body.take("provider");
        // Back in the body, it counts among what the parameter must not hide.
        block.body.set("to", to);
        let Repetition { argument, parameter, bindings, .. } = self.repetition(&mut block.body);
        let [to, key] = self.within(bindings, |this| {
            let to = this.required(block, "to");
            [this.import_target(index, &to), this.import_key(index, block)]
        });
        match argument.zip(parameter) {
            Some((items, each)) => {
                let to = if matches!(to, Code::Name(_)) { to.method("clone", []) } else { to };
                stack_call("import_each", [items, Code::returning(&[each], vec![to, key])])
            }
            None => stack_call("import", [to.reference(), key.borrowed()]),
        }
    }

    /// The engine takes no function in an address, so a key of another type must not be converted.
    fn import_target(&mut self, index: usize, to: &Expr) -> Code {
        let (Term::Index(all, key), Some((krate, module))) = (&to.term, self.crates.root_of(self.config, index)) else {
            return self.expression(to, &Ty::Dynamic).code;
        };
        let all = self.expression(all, &Ty::Dynamic);
        let expected = if all.ty.list_item().is_some() { Ty::Number } else { Ty::String };
        let key = self.expression(key, &expected);
        let (fits, key) = (key.ty.fits(&expected), key.code.settled().borrowed());
        if fits {
            return all.code.method("get", [key]);
        }
        all.code.dynamic().method("get", [key]).method(format!("cast::<{}>", self.handle(krate, module)), [])
    }

    /// The id or the identity of an object that is imported into the item with this index.
    fn import_key(&mut self, index: usize, block: &mut Block) -> Code {
        let Some(identity) = block.body.take("identity") else {
            let id = self.required(block, "id");
            return self.operand(&id, &Ty::String).code.settled();
        };
        let typed = self.crates.root_of(self.config, index).and_then(|(krate, module)| {
            let root = &self.crates.all[krate].bindings.modules[module];
            let place = root.identity.as_ref()?;
            Some((krate, &root.name, place.shape, place.builder.as_ref()?, Body::of_object(&identity)?))
        });
        let Some((krate, module, shape, builder, body)) = typed else {
            return self.refused(&identity.span, "this type has no identity, or the identity is not written out").code;
        };
        let builder = self.names.import(&format!("{}::resource::{module}::{builder}", self.crates.all[krate].path), "");
        let target = self.shape(krate, shape, "identity");
        Code::call(format!("{builder}::new"), []).chain(self.setters(target, "", body, &identity.span))
    }

    pub(super) fn moved(&mut self, block: &mut Block) -> Code {
        let [from, to] = ["from", "to"].map(|name| self.required(block, name));
        // An instance key needs the `count` or `for_each` that gives the handle a `get`.
        let is_repeated =
            |index: usize| self.declared[index].as_ref().is_some_and(|it| !matches!(it.ty, Ty::Object(_)));
        let to = match self.instance_of(&to).filter(|&index| to.dotted().is_some() || is_repeated(index)) {
            Some(_) => self.expression(&to, &Ty::Dynamic).code.reference(),
            None => self.address(&to),
        };
        stack_call("moved", [self.address(&from), to])
    }

    pub(super) fn removed(&mut self, block: &mut Block) -> Code {
        let from = self.required(block, "from");
        let links: Vec<Link> = self.provisioners(&mut block.body, &Ty::Dynamic);
        let mut destroys = None;
        for mut lifecycle in block.body.take_blocks("lifecycle") {
            destroys = lifecycle.body.take("destroy").map(|value| self.flag(&value));
            self.refuse_rest(&lifecycle);
        }
        let removal = if destroys.unwrap_or(!links.is_empty()) { "Destroy" } else { "Forget" };
        if destroys.is_none() {
            let message =
                format!("here Terraform destroys and OpenTofu forgets. The program says `Removal::{removal}`.");
            self.note(&block.span, message);
        }
        let removal = Code::word(format!("{}::{removal}", self.names.import("terrabind::Removal", "")));
        stack_call("removed", [self.address(&from), removal]).chain(links)
    }

    /// The item that `address` is, or is one instance of.
    fn instance_of(&self, address: &Expr) -> Option<usize> {
        self.config.named_by(if let Term::Index(whole, _) = &address.term { whole } else { address })
    }

    fn address(&mut self, address: &Expr) -> Code {
        let message = "an address that has no block here must be written out, with literal keys";
        address.address().map_or_else(|| self.refused(&address.span, message).code, Code::text)
    }
}
