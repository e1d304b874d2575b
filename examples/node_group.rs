//! Two UpCloud node groups: one adopted from outside, one renamed, and neither replaced.
//!
//! This provider's crate is not in the repository. Generate it in a folder where `terraform init` has installed
//! `UpCloudLtd/upcloud`, and depend on it by path:
//!
//! ```sh
//! terraform providers schema -json | terrabind generate --schema - --out terrabind-upcloud
//! ```

use terrabind::prelude::*;
use terrabind_upcloud::UpcloudProvider;
use terrabind_upcloud::resource::KubernetesNodeGroup;

fn main() -> terrabind::Result<()> {
    let mut stack = Stack::new("node-group");
    UpcloudProvider::new(&mut stack, |p| p);
    let cluster = stack.variable::<String>("cluster", |v| v);

    let workers = KubernetesNodeGroup::new(&mut stack, "workers", |g| {
        g.cluster(&cluster)
            .name("workers")
            .plan("custom")
            .custom_plan(|p| p.cores(4).memory(8192).storage_size(50))
            .anti_affinity(true)
            .labels([("Tier", "batch")])
            .taint(|t| t.key("dedicated").value("batch").effect("NoSchedule"))
            .kubelet_args(|a| a.key("max-pods").value("50"))
            .ssh_keys(["ssh-ed25519 AAAA example"])
            // An autoscaler takes over from here.
            .node_count(3)
            .ignore_changes(|this| this.node_count())
    });
    // The group exists already.
    stack.import(&workers, "cluster-id/workers");
    // An override reaches any argument by its path, even one that is newer than the generated crate.
    stack.override_element(&workers, "utility_network_access", false);

    let system = KubernetesNodeGroup::new(&mut stack, "system", |g| {
        g.cluster(&cluster).name("system").plan("2xCPU-4GB").node_count(1).depends_on(&workers)
    });
    stack.moved("upcloud_kubernetes_node_group.default", &system);

    stack.output("cores", workers.custom_plan().get(0).cores());
    stack.output("first_taint", workers.taint().get(0).key());

    stack.synth("terraform.out/node-group")
}
