//! Who may reach what, and who may do what.

use terrabind::functions::jsonencode;
use terrabind::prelude::*;
use terrabind_aws::resource::*;

use crate::network::Network;

/// One that lets nothing in or out.
pub fn firewall(stack: &mut Stack, network: &Network) -> SecurityGroup {
    SecurityGroup::new(stack, "firewall", |g| g.vpc_id(network.vpc.id()))
}

/// Opens both firewalls for connections to `port`.
pub fn admit(stack: &mut Stack, id: &str, from: &SecurityGroup, to: &SecurityGroup, port: impl Arg<Token<Number>>) {
    let port = port.to_token();
    VpcSecurityGroupEgressRule::new(stack, id, |r| {
        r.security_group_id(from.id())
            .referenced_security_group_id(to.id())
            .ip_protocol("tcp")
            .from_port(&port)
            .to_port(&port)
    });
    VpcSecurityGroupIngressRule::new(stack, id, |r| {
        r.security_group_id(to.id())
            .referenced_security_group_id(from.id())
            .ip_protocol("tcp")
            .from_port(&port)
            .to_port(&port)
    });
}

/// A role that containers can have.
pub fn task_role(stack: &mut Stack, id: &str) -> IamRole {
    let trust = value!({ "Effect": "Allow", "Action": "sts:AssumeRole", "Principal": { "Service": "ecs-tasks.amazonaws.com" } });
    IamRole::new(stack, id, |r| r.assume_role_policy(policy(trust)))
}

pub fn grant(stack: &mut Stack, id: &str, role: &IamRole, actions: &[&str], resource: Token<String>) {
    let statement = value!({ "Effect": "Allow", "Action": actions, "Resource": resource });
    IamRolePolicy::new(stack, id, |p| p.role(role.name()).policy(policy(statement)));
}

fn policy(statement: Token<Dynamic>) -> Token<String> {
    jsonencode(value!({ "Version": "2012-10-17", "Statement": [statement] }))
}
