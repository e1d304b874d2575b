//! Helm values, container definitions and an IAM policy, each typed by a JSON Schema in `documents/`.
//!
//! ```sh
//! terrabind add ./documents/values.schema.json --name chart --all-optional
//! terrabind add ./documents/containers.schema.json --name container
//! terrabind add ./documents/policy.schema.json
//! ```

use terrabind::functions::{jsonencode, yamlencode};
use terrabind::prelude::*;
use terrabind_chart::{Chart, ChartImagePullPolicy};
use terrabind_container::Container;
use terrabind_policy::{Policy, PolicyStatementEffect, PolicyVersion};

/// For the `values` of a `helm_release`. What is not set is absent, so the chart's own value holds.
fn values(tag: &Token<String>, is_public: &Token<bool>) -> Token<String> {
    let values = Chart::new()
        .replica_count(2)
        .image(|i| i.tag(tag).pull_policy(ChartImagePullPolicy::IfNotPresent))
        .when(is_public, |v| v.ingress(|i| i.host("shop.example.com")));
    yamlencode(values.into_value())
}

/// For the `container_definitions` of an `aws_ecs_task_definition`.
fn containers(tag: &Token<String>) -> Token<String> {
    let web = Container::new()
        .name("web")
        .image(template!("registry.example.com/shop:{tag}"))
        .port_mappings(|p| p.container_port(8080))
        .environment(|e| e.name("WORKERS").value(4));
    jsonencode([web.into_value()])
}

/// For the `policy` of an `aws_iam_role_policy`.
fn read_only(bucket: &Token<String>) -> Token<String> {
    let policy = Policy::new().version(PolicyVersion::V2012_10_17).statement(|s| {
        s.effect(PolicyStatementEffect::Allow).action(["s3:GetObject"]).resource([template!("{bucket}/*")])
    });
    jsonencode(policy.into_value())
}

pub fn stack() -> Stack {
    let mut stack = Stack::new("documents");
    let tag = stack.variable::<String>("tag", |v| v.default("1.4"));
    let is_public = stack.variable::<bool>("is_public", |v| v.default(false));
    let bucket = stack.variable::<String>("bucket", |v| v.default("arn:aws:s3:::uploads"));
    stack.output("values", values(&tag, &is_public));
    stack.output("containers", containers(&tag));
    stack.output("policy", read_only(&bucket));
    stack
}

fn main() -> terrabind::Result<()> {
    stack().synth("terraform.out/documents")
}
