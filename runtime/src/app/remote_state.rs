//! The data source that reads another stack's state, wherever its backend keeps it.

use std::path::Path;

use crate::IntoValue;
use crate::expr::body::{Body, Key, Site, UNKNOWN_ATTRIBUTE};
use crate::expr::node::Node;
use crate::output::paths::relative;
use crate::stack::declaration::Declaration;
use crate::{Engine, Kind, Stack, synth, workspace};

pub fn declaration(
    (producer, own_folder): (&Stack, &str),
    (reader, reader_folder): (&Stack, &str),
    site: Site,
) -> Declaration {
    let settings = synth::settings(producer);
    let backend = settings.get("backend").and_then(Node::entries).and_then(<[_]>::first);
    let (kind, config) = match (backend, settings.get("cloud")) {
        (Some([kind, config]), _) => (kind.clone(), config.clone()),
        (None, Some(cloud)) => (Node::text("remote"), cloud.clone()),
        (None, None) => (Node::text("local"), Node::Unset),
    };
    let mut config = Body::spread(&[], config, site);
    let mut workspace = workspace().node();

    if kind.as_text() == Some("local") {
        for (setting, default) in [("path", "terraform.tfstate"), ("workspace_dir", "terraform.tfstate.d")] {
            if let Some(path) =
                config.get(setting).map_or(Some(default), Node::as_text).filter(|it| Path::new(it).is_relative())
            {
                let moved = relative(Path::new(reader_folder), &Path::new(own_folder).join(path));
                config.put(setting, Node::text(&moved));
            }
        }
    } else if let Some(exec) = config.get("exec").filter(|_| kind.as_text() == Some("kubernetes")).cloned() {
        let exec = match reader.engine {
            Some(Engine::Terraform) => exec,
            Some(Engine::OpenTofu) => Node::list([exec]),
            None => Node::invalid("the engines want this in different forms; choose one with `Stack::target`"),
        };
        config.set(Key::of(&[], "exec"), exec, site);
    } else if let Some(role) =
        config.get("assume_role").filter(|_| matches!(kind.as_text(), Some("oss" | "cos"))).cloned()
    {
        // These backends declare a set of blocks, and only `backend` itself takes a lone one for that.
        config.put("assume_role", if role.items().is_some() { role } else { Node::list([role]) });
    } else if let Some(workspaces) = config.get("workspaces").cloned() {
        // The `remote` backend knows a workspace by its name or a prefix, but not by the tags of a `cloud` block.
        let given = ["name", "prefix"].map(|key| (key, workspaces.part_named(key).unwrap_or_default()));
        let (key, value) = given.into_iter().find(|(_, value)| value.is_set()).unwrap_or(("name", workspace.clone()));
        workspace = if key == "name" { Node::Unset } else { workspace };
        config.put("workspaces", Node::object([(Node::text(key), value)]));
    }

    let mut body = Body::new(&[], site);
    for (name, value) in [("backend", kind), ("workspace", workspace), ("config", config.into_node())] {
        body.set(Key::named(name, UNKNOWN_ATTRIBUTE), value, site);
    }
    let name = producer.name();
    Declaration {
        type_name: Some("terraform_remote_state"),
        ..Declaration::new(Kind::Data, vec![name.into()], name.into(), body, site)
    }
}
