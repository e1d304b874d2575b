//! One function builds the pod of a Deployment, a Job and a CronJob: blocks of equal shape are one Rust type.

use terrabind::prelude::*;
use terrabind_kubernetes::KubernetesProvider;
use terrabind_kubernetes::resource::deployment_v1::DeploymentV1SpecTemplateSpec as Pod;
use terrabind_kubernetes::resource::{CronJobV1, DeploymentV1, JobV1};

/// The shop's image, hardened, running one of its commands.
fn pod(version: &Token<String>, command: &str) -> Pod {
    Pod::new().security_context(|s| s.run_as_non_root(true)).container(|c| {
        c.name(command)
            .image(template!("registry.example.com/shop:{version}"))
            .args([command])
            .env(|e| e.name("LOG_FORMAT").value("json"))
            .resources(|r| r.limits([("cpu", "500m"), ("memory", "256Mi")]))
    })
}

pub fn stack() -> Stack {
    let mut stack = Stack::new("workloads");
    KubernetesProvider::new(&mut stack, |p| p);
    let release = stack.variable::<String>("release", |v| v.default("1.4.2"));

    let migrate = pod(&release, "migrate").restart_policy("Never");
    let migration = JobV1::new(&mut stack, "migrate", |j| {
        j.metadata(|m| m.name("migrate"))
            .spec(|s| s.template(|t| t.metadata(|m| m).spec(|_| migrate)))
            .wait_for_completion(false)
    });

    let (serve, labels) = (pod(&release, "serve"), [("app", "shop")]);
    DeploymentV1::new(&mut stack, "serve", |d| {
        d.metadata(|m| m.name("serve"))
            .spec(|s| {
                s.replicas(3)
                    .selector(|s| s.match_labels(labels))
                    .template(|t| t.metadata(|m| m.labels(labels)).spec(|_| serve))
            })
            .wait_for_rollout(false)
            .depends_on(&migration)
    });

    let report = pod(&release, "report").restart_policy("OnFailure");
    CronJobV1::new(&mut stack, "report", |c| {
        c.metadata(|m| m.name("report")).spec(|s| {
            s.schedule("0 6 * * *")
                .job_template(|j| j.metadata(|m| m).spec(|s| s.template(|t| t.metadata(|m| m).spec(|_| report))))
        })
    });
    stack
}

fn main() -> terrabind::Result<()> {
    stack().synth("terraform.out/workloads")
}
