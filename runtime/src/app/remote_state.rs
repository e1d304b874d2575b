//! The data source that reads another stack's state, wherever its backend keeps it.

use std::fmt::Display;
use std::path::Path;

use crate::expr::body::{Body, Key, Site, UNKNOWN_ATTRIBUTE};
use crate::expr::node::Node;
use crate::expr::path::Step;
use crate::paths::relative;
use crate::stack::declaration::Declaration;
use crate::storage::{STATE, Storage, WORKSPACES};
use crate::{Engine, IntoValue, Kind, Warning, WarningKind, workspace};

pub const TYPE: &str = "terraform_remote_state";

/// One stack reading another. Each comes with its folder.
pub struct Reading<'a> {
    pub source: (Storage<'a>, &'a str),
    pub reader: (Storage<'a>, &'a str),
    /// The reader's first use of the source.
    pub site: Site,
    pub warnings: &'a mut Vec<Warning>,
}

impl Reading<'_> {
    pub fn declaration(mut self) -> Declaration {
        let mut config = self.source.0.settings.clone();
        self.withhold_credentials(&mut config);
        let workspace = if self.source.0.is_hosted() { self.hosted(&mut config) } else { self.plain(&mut config) };

        let (source, mut body) = (&self.source.0, Body::new(&[], self.site));
        let backend = Node::text(if source.is_hosted() { "remote" } else { &source.kind });
        for (name, value) in [("backend", backend), ("workspace", workspace), ("config", config.into_node())] {
            body.set(Key::named(name, UNKNOWN_ATTRIBUTE), value, self.site);
        }
        let name = source.stack.name();
        Declaration {
            type_name: Some(TYPE),
            ..Declaration::new(Kind::Data, vec![name.into()], name.into(), body, self.site)
        }
    }

    fn withhold_credentials(&mut self, config: &mut Body) {
        let source = self.source.0.stack;
        for credential in self.source.0.credentials() {
            if source.withholds_credentials {
                config.remove(&Key::of(&[], credential.setting));
                config.put(credential.setting, credential.rest);
            } else if !self.is_overridden(&["config", credential.setting]) {
                let message = format!(
                    "this credential is copied into the state and the plans of {}, which reads this one; call \
                     `withhold_backend_credentials` on this stack, and set {} where the other runs",
                    self.reader.0.stack.subject(),
                    credential.variable
                );
                let address = format!("terraform.backend.{}", credential.setting);
                self.warnings.extend(source.warning(WarningKind::CopiedCredential, &address, message, credential.site));
            }
        }
    }

    /// Fits the settings of any backend but a hosted one to the reader, and gives the workspace to read.
    fn plain(&mut self, config: &mut Body) -> Node {
        let ((source, source_folder), (reader, reader_folder)) = (&self.source, &self.reader);
        match (source.kind.as_str(), source.get("exec"), source.get("assume_role")) {
            ("local", ..) => {
                let moved = |path: &str| relative(Path::new(reader_folder), &Path::new(source_folder).join(path));
                for (setting, default) in [("path", STATE), ("workspace_dir", WORKSPACES)] {
                    let path = match (source.get(setting), source.text(setting)) {
                        (None, _) => moved(default).node(),
                        (_, Some(path)) if Path::new(&path).is_relative() => moved(&path).node(),
                        (_, Some(path)) => path.node(),
                        (Some(token), None) => {
                            let is_absolute = Node::call("startswith", [token.clone(), "/".node()]);
                            let beside = Node::call("format", ["%s/%s".node(), moved(".").node(), token.clone()]);
                            Node::conditional(is_absolute, token, beside)
                        }
                    };
                    config.put(setting, path);
                }
            }
            // It has no workspaces.
            ("http", ..) => return Node::Unset,
            ("kubernetes", Some(exec), _) => {
                let exec = match *reader.stack.engine {
                    Some(Engine::Terraform) => exec,
                    Some(Engine::OpenTofu) => Node::list([exec]),
                    None => Node::invalid("the engines want this in different forms; choose one with `Stack::target`"),
                };
                config.set(Key::of(&[], "exec"), exec, self.site);
            }
            // These backends declare a set of blocks, and only `backend` itself takes a lone one for that.
            ("oss" | "cos", _, Some(role)) if role.items().is_none() => config.put("assume_role", Node::list([role])),
            _ => {}
        }
        // A reader that is bound to one workspace has no counterpart but the default one.
        if reader.is_hosted() && reader.get("workspaces.name").is_some() { Node::Unset } else { self.counterpart() }
    }

    /// The `remote` backend knows a workspace by its name or a prefix, but not by the tags of a `cloud` block.
    fn hosted(&mut self, config: &mut Body) -> Node {
        let (source, reader) = (&self.source.0, &self.reader.0);
        let is_cloud = source.kind == "cloud";
        let lacks_organization = is_cloud && source.get("organization").is_none();
        let is_beside = reader.is_hosted()
            && ["hostname", "organization"].iter().all(|setting| reader.text(setting) == source.text(setting));
        let (key, value, read) = match ["workspaces.name", "workspaces.prefix"].map(|path| source.get(path)) {
            [Some(name), _] => ("name", name, Node::Unset),
            [None, Some(prefix)] => ("prefix", prefix, self.counterpart()),
            [None, None] if !is_cloud => return workspace().node(),
            [None, None] => {
                let effect = if is_beside { "its own state" } else { "the workspace that has the name of its own" };
                let reason = format!("the source's backend names no workspace, so this stack would read {effect}");
                let warning = self.unlocated(&["config", "workspaces", "name"], reason);
                self.warnings.extend(warning.map(|warning| warning.stopping(is_beside)));
                ("name", workspace().node(), Node::Unset)
            }
        };
        if lacks_organization {
            let reason = "the source's backend names no organization, and TF_CLOUD_ORGANIZATION is not set";
            self.warnings.extend(self.unlocated(&["config", "organization"], reason));
        }
        config.set(Key::of(&[], "workspaces"), Node::object([(Node::text(key), value)]), self.site);
        read
    }

    /// The source's workspace that goes with the one that the reader runs in.
    fn counterpart(&mut self) -> Node {
        match (self.reader.0.is_hosted(), self.reader.0.get("workspaces.prefix")) {
            (false, _) => {}
            // The name has the prefix in a remote run, and lacks it in a local one.
            (true, Some(prefix)) => return Node::call("trimprefix", [workspace().node(), prefix]),
            (true, None) => {
                let reason = "this stack's workspace has a name of its own, which the source's is unlikely to share";
                self.warnings.extend(self.unlocated(&["workspace"], reason));
            }
        }
        workspace().node()
    }

    fn unlocated(&self, setting: &[&str], reason: impl Display) -> Option<Warning> {
        let address = format!("data.{TYPE}.{}.{}", self.source.0.stack.name(), setting.join("."));
        let message = format!("{reason}; say which with `override_path({address:?}, ..)`");
        let warning = self.reader.0.stack.warning(WarningKind::UnlocatedSource, &address, message, self.site);
        warning.filter(|_| !self.is_overridden(setting))
    }

    /// Whether the reader overrides this setting of the data source, or something around it.
    fn is_overridden(&self, setting: &[&str]) -> bool {
        let path = [&["data", TYPE, self.source.0.stack.name()], setting].concat();
        let is_step = |(step, name): (&Step, &&str)| matches!(step, Step::Name(it) | Step::Key(it) if **it == **name);
        let overrides = self.reader.0.stack.overrides.iter().flat_map(|one| one.steps());
        overrides.into_iter().any(|steps| steps.iter().zip(&path).all(is_step))
    }
}
