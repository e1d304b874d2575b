//! Containers on Fargate, which the balancer reaches and which scale with their load.

use terrabind::functions::jsonencode;
use terrabind::prelude::*;
use terrabind_aws::resource::*;

use crate::balancer::Balancer;
use crate::network::Network;
use crate::{REGION, access};

const CONTAINER: &str = "web";

pub struct Settings {
    pub image: Token<String>,
    pub port: Token<Number>,
    pub environment: Map<Token<String>>,
    /// The ARN of the database's secret.
    pub password: Token<String>,
}

pub struct Service {
    pub role: IamRole,
    pub firewall: SecurityGroup,
}

pub fn service(stack: &mut Stack, network: &Network, balancer: &Balancer, settings: Settings) -> Service {
    let firewall = access::firewall(stack, network);
    access::admit(stack, "from_balancer", &balancer.firewall, &firewall, &settings.port);
    VpcSecurityGroupEgressRule::new(stack, "https", |r| {
        r.security_group_id(firewall.id()).cidr_ipv4("0.0.0.0/0").ip_protocol("tcp").from_port(443).to_port(443)
    });

    let targets = LbTargetGroup::new(stack, "targets", |t| {
        t.vpc_id(network.vpc.id())
            .target_type("ip")
            .protocol("HTTP")
            .port(&settings.port)
            .health_check(|h| h.path("/health"))
    });
    let rule = LbListenerRule::new(stack, "host", |r| {
        r.listener_arn(balancer.listener.arn())
            .condition(|c| c.host_header(|h| h.values([&balancer.host])))
            .action(|a| a.type_("forward").target_group_arn(targets.arn()))
    });

    let role = access::task_role(stack, "task");
    let task = task(stack, &role, &settings);
    let cluster = EcsCluster::new(stack, "cluster", |c| c.name("shop"));
    let service = EcsService::new(stack, "service", |s| {
        s.name("shop")
            .cluster(cluster.arn())
            .task_definition(task.arn())
            .launch_type("FARGATE")
            .network_configuration(|n| n.subnets(network.private.map(|it| it.id())).security_groups([firewall.id()]))
            .load_balancer(|b| {
                b.target_group_arn(targets.arn()).container_name(CONTAINER).container_port(&settings.port)
            })
            .ignore_changes(|this| this.desired_count())
            .depends_on(&rule)
    });
    scale(stack, template!("service/{}/{}", cluster.name(), service.name()));
    Service { role, firewall }
}

fn task(stack: &mut Stack, role: &IamRole, settings: &Settings) -> EcsTaskDefinition {
    let logs = CloudwatchLogGroup::new(stack, "logs", |g| g.retention_in_days(30));
    let starter = access::task_role(stack, "starter");
    IamRolePolicyAttachment::new(stack, "starter", |a| {
        a.role(starter.name()).policy_arn("arn:aws:iam::aws:policy/service-role/AmazonECSTaskExecutionRolePolicy")
    });
    access::grant(stack, "password", &starter, &["secretsmanager:GetSecretValue"], settings.password.clone());

    let container = value!({
        "name": CONTAINER,
        "image": settings.image,
        "portMappings": [{ "containerPort": settings.port }],
        "environment": settings.environment.to_list(|name, value| value!({ "name": name, "value": value })),
        "secrets": [{ "name": "DATABASE_PASSWORD", "valueFrom": template!("{}:password::", settings.password) }],
        "logConfiguration": {
            "logDriver": "awslogs",
            "options": { "awslogs-group": logs.name(), "awslogs-region": REGION, "awslogs-stream-prefix": CONTAINER },
        },
    });
    EcsTaskDefinition::new(stack, "task", |t| {
        t.family("shop")
            .requires_compatibilities(["FARGATE"])
            .network_mode("awsvpc")
            .cpu(512)
            .memory(1024)
            .task_role_arn(role.arn())
            .execution_role_arn(starter.arn())
            .container_definitions(jsonencode([container]))
    })
}

fn scale(stack: &mut Stack, service: Token<String>) {
    let target = AppautoscalingTarget::new(stack, "tasks", |t| {
        t.service_namespace("ecs")
            .scalable_dimension("ecs:service:DesiredCount")
            .resource_id(service)
            .min_capacity(2)
            .max_capacity(10)
    });
    AppautoscalingPolicy::new(stack, "load", |p| {
        p.name("load")
            .policy_type("TargetTrackingScaling")
            .service_namespace(target.service_namespace())
            .scalable_dimension(target.scalable_dimension())
            .resource_id(target.resource_id())
            .target_tracking_scaling_policy_configuration(|c| {
                c.target_value(60)
                    .predefined_metric_specification(|m| m.predefined_metric_type("ECSServiceAverageCPUUtilization"))
            })
    });
}
