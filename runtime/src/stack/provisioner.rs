//! Commands that run when a resource is created or destroyed. See
//! [`MetaArguments::provisioner`](crate::MetaArguments::provisioner).
//!
//! ```
//! use terrabind::builtin::resource::TerraformData;
//! use terrabind::prelude::*;
//! use terrabind::provisioner::LocalExec;
//!
//! let mut stack = Stack::new("example");
//! TerraformData::new(&mut stack, "server", |d| {
//!     d.provisioner(|this| LocalExec::new(template!("echo {}", this.id())).on_destroy())
//! });
//! assert!(stack.to_hcl()?.contains(r#"command = "echo ${self.id}""#));
//! # terrabind::Result::Ok(())
//! ```

use std::collections::BTreeMap;

use terrabind_untyped::stack::grammar;
use terrabind_untyped::tree::body::Body;
use terrabind_untyped::tree::node::Node;

use crate::{Arg, List, Number, Token};

named_settings! {
    /// Runs a command on the machine that runs the engine.
    LocalExec {
        working_dir: String,
        interpreter: Vec<String>,
        environment: BTreeMap<String, String>,
        quiet: bool,
    }

    /// Runs commands on the resource, over its connection.
    RemoteExec {}

    /// Copies a file or folder to the resource, over its connection.
    File {}

    /// How provisioners reach a machine, by SSH or WinRM.
    Connection {
        r#type user password timeout script_path private_key certificate agent_identity host_key target_platform
            cacert bastion_host bastion_host_key bastion_user bastion_password bastion_private_key bastion_certificate
            proxy_scheme proxy_host proxy_user_name proxy_user_password: String,
        port bastion_port proxy_port: Number,
        agent https insecure use_ntlm: bool,
    }
}

/// [`LocalExec`], [`RemoteExec`] or [`File`].
pub trait Provisioner {
    #[doc(hidden)]
    fn into_blocks(self) -> Node;
}

macro_rules! provisioners {
    ($($type:ident $name:literal,)*) => {$(
        impl $type {
            /// Runs the provisioner before the resource is destroyed, rather than after it is created.
            #[track_caller]
            pub fn on_destroy(mut self) -> Self {
                self.0.put("when", Node::word("destroy"));
                self
            }

            /// Lets the apply go on if the provisioner fails.
            #[track_caller]
            pub fn continue_on_failure(mut self) -> Self {
                self.0.put("on_failure", Node::word("continue"));
                self
            }

            /// Sets a connection for this provisioner alone.
            #[track_caller]
            pub fn connection(mut self, connection: Connection) -> Self {
                self.0.put("connection", connection.0.into_node());
                self
            }

            #[track_caller]
            fn blank() -> Self {
                Self(Body::here(grammar::PROVISIONER))
            }
        }

        impl Provisioner for $type {
            fn into_blocks(self) -> Node {
                Node::list([Node::object([(Node::text($name), self.0.into_node())])])
            }
        }
    )*};
}

provisioners! {
    LocalExec "local-exec",
    RemoteExec "remote-exec",
    File "file",
}

impl LocalExec {
    /// Runs `command` in a shell.
    #[track_caller]
    pub fn new(command: impl Arg<Token<String>>) -> Self {
        Self::blank().setting("command", command)
    }
}

impl RemoteExec {
    /// Runs these commands.
    #[track_caller]
    pub fn inline(commands: impl Arg<List<Token<String>>>) -> Self {
        Self::blank().setting("inline", commands)
    }

    /// Copies these local scripts and runs them.
    #[track_caller]
    pub fn scripts(paths: impl Arg<List<Token<String>>>) -> Self {
        Self::blank().setting("scripts", paths)
    }
}

impl File {
    /// Copies a local file or folder.
    #[track_caller]
    pub fn copy(source: impl Arg<Token<String>>, destination: impl Arg<Token<String>>) -> Self {
        Self::blank().setting("source", source).setting("destination", destination)
    }

    /// Writes `content` to a file.
    #[track_caller]
    pub fn write(content: impl Arg<Token<String>>, destination: impl Arg<Token<String>>) -> Self {
        Self::blank().setting("content", content).setting("destination", destination)
    }
}

impl Connection {
    /// A connection to `host`.
    #[track_caller]
    pub fn new(host: impl Arg<Token<String>>) -> Self {
        Self(Body::here(&[])).setting("host", host)
    }
}
