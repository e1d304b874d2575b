//! A bare-metal admin cluster on Google Distributed Cloud: one resource, many levels of required blocks.

use terrabind::prelude::*;
use terrabind_google::GoogleProvider;
use terrabind_google::resource::GkeonpremBareMetalAdminCluster as AdminCluster;

const CONTROL_PLANE_NODES: [&str; 2] = ["10.200.0.2", "10.200.0.3"];

pub fn stack() -> Stack {
    let mut stack = Stack::new("admin-cluster");
    GoogleProvider::new(&mut stack, |p| p.project("example"));

    let admin = AdminCluster::new(&mut stack, "admin", |c| {
        c.name("admin")
            .location("us-west1")
            .bare_metal_version("1.13.4")
            .annotations([("env", "test")])
            .node_config(|n| n.max_pods_per_node(250))
            .node_access_config(|n| n.login_user("root"))
            .control_plane(|c| {
                c.control_plane_node_pool_config(|c| {
                    c.node_pool_config(|pool| {
                        pool.operating_system("LINUX").node_configs_each(CONTROL_PLANE_NODES, |n, ip| n.node_ip(ip))
                    })
                })
            })
            .network_config(|n| {
                n.island_mode_cidr(|cidr| {
                    cidr.pod_address_cidr_blocks(["10.240.0.0/13"]).service_address_cidr_blocks(["172.26.0.0/16"])
                })
            })
            .load_balancer(|l| {
                l.vip_config(|v| v.control_plane_vip("10.200.0.5"))
                    .port_config(|p| p.control_plane_load_balancer_port(443))
            })
            .storage(|s| {
                s.lvp_node_mounts_config(|m| m.path("/mnt/disk").storage_class("local-disks"))
                    .lvp_share_config(|s| s.lvp_config(|m| m.path("/mnt/share").storage_class("local-shared")))
            })
    });

    stack.output("endpoint", admin.endpoint());
    stack.output("membership", admin.fleet().get(0).membership());
    stack.output("reconciling", admin.reconciling());
    stack
}

fn main() -> terrabind::Result<()> {
    stack().synth("terraform.out/admin-cluster")
}
