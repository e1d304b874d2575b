//! Provisioners and connections.

use super::Translator;
use super::settings::Setters;
use crate::convert::rust::{Code, Link};
use crate::convert::types::Ty;
use crate::hcl::tree::{Block, Body, Expr, Term};

const LOCAL_EXEC: Setters =
    Setters { strings: "working_dir", flags: "quiet", lists: "interpreter", maps: "environment" };
const CONNECTION: Setters = Setters {
    strings: "type user password timeout script_path private_key certificate host_key bastion_host bastion_user",
    flags: "agent https insecure",
    ..Setters::NONE
};

impl Translator<'_> {
    /// `ty` is the type of `self`.
    pub(super) fn provisioners(&mut self, body: &mut Body, ty: &Ty) -> Vec<Link> {
        let blocks = ["connection", "provisioner"].map(|keyword| body.take_blocks(keyword));
        let link = |block: &Block| {
            let comments = self.comments.take(&block.span);
            let translate = if block.keyword == "connection" { Self::connection } else { Self::provisioner };
            let closure = self.about_self(ty, &block.body.values(), |this| vec![translate(this, block.clone())]);
            Link { comments, ..Link::new(&block.keyword, [closure]) }
        };
        blocks.iter().flatten().map(link).collect()
    }

    fn connection(&mut self, mut block: Block) -> Code {
        let host = self.required(&mut block, "host");
        let start =
            Code::call(self.provisioner_path("Connection", "new"), [self.required_argument(&host, &Ty::String)]);
        start.chain(self.named_settings(block.body, &CONNECTION))
    }

    fn provisioner(&mut self, mut block: Block) -> Code {
        if let Some(script) = block.body.take("script") {
            let scripts = Term::List(vec![script]).at(&block.span);
            block.body.set("scripts", scripts);
        }
        let has = |name| block.body.get(name).is_some();
        let (name, constructor, arguments): (_, _, &[_]) = match block.labels.first().map_or("", String::as_str) {
            "local-exec" => ("LocalExec", "new", &["command"]),
            "remote-exec" if has("scripts") => ("RemoteExec", "scripts", &["scripts"]),
            "remote-exec" => ("RemoteExec", "inline", &["inline"]),
            "file" if has("content") => ("File", "write", &["content", "destination"]),
            "file" => ("File", "copy", &["source", "destination"]),
            other => return self.refused(&block.span, format_args!("there is no provisioner `{other}`")).code,
        };
        let ty = if name == "RemoteExec" { Ty::String.list() } else { Ty::String };
        let argument = |name: &&str| {
            let value = self.required(&mut block, name);
            self.required_argument(&value, &ty)
        };
        let arguments: Vec<_> = arguments.iter().map(argument).collect();

        let mut last = Vec::new();
        for (name, default, other, method) in
            [("when", "create", "destroy", "on_destroy"), ("on_failure", "fail", "continue", "continue_on_failure")]
        {
            let Some(value) = block.body.take(name) else { continue };
            match Expr::dotted(&value).unwrap_or_default() {
                word if word == default => {}
                word if word == other => last.push(self.link(&value.span, method, [])),
                _ => self.problem(&value.span, format_args!("`{name}` must be `{default}` or `{other}`")),
            }
        }
        last.extend(
            block.body.take_blocks("connection").into_iter().map(|it| Link::new("connection", [self.connection(it)])),
        );
        let settings = self.named_settings(block.body, if name == "LocalExec" { &LOCAL_EXEC } else { &Setters::NONE });
        Code::call(self.provisioner_path(name, constructor), arguments).chain(settings).chain(last)
    }

    fn provisioner_path(&mut self, name: &str, constructor: &str) -> String {
        let name = self.names.import(&format!("terrabind::provisioner::{name}"), &format!("{name}Provisioner"));
        format!("{name}::{constructor}")
    }
}
