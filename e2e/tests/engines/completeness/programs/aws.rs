//! Attributes whose objects need every key, and list resources.

use std::collections::BTreeSet;

use terrabind::prelude::*;
use terrabind_aws::resource::security_group::{SecurityGroup, SecurityGroupIngress};
use terrabind_aws::{AwsProvider, list};

fn open(rule: Blank<SecurityGroupIngress>, port: impl Arg<Token<Number>>) -> SecurityGroupIngress {
    rule.from_port(&port).to_port(&port).protocol("tcp")
}

fn main() -> terrabind::Result<()> {
    let mut stack = Stack::new("objects");
    let ports = stack.variable::<BTreeSet<Number>>("ports", |v| v);
    let public = stack.variable::<bool>("public", |v| v);
    let written =
        SecurityGroup::new(&mut stack, "written", |g| g.ingress(|r| open(r, 22).self_(true)).egress_each([0; 0], open));
    SecurityGroup::new(&mut stack, "mixed", |g| {
        g.ingress(|r| open(r, 22))
            .ingress_each(&ports, open)
            .when(&public, |g| g.ingress(|r| open(r, 80).cidr_blocks(["0.0.0.0/0"])).ingress(|r| open(r, 443)))
            .ingress(whole(value!({ "from_port": 1, "to_port": 2, "protocol": "udp" })))
            .egress_value(written.ingress())
            .egress(whole(written.ingress().get(0)))
    });

    let west = AwsProvider::new(&mut stack, |p| p.alias("west").region("us-west-2"));
    list::Vpc::new(&mut stack, "all", |l| l);
    list::Vpc::for_each(&mut stack, "tagged", ["a", "b"], |l, each| {
        l.provider(&west).limit(5).include_resource(&public).filter(|f| f.name("tag:Team").values([each.key()]))
    });
    stack.synth("json")?;
    stack.synth_hcl("hcl")
}
