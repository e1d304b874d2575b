//! A function in a private network on AWS, which may read one bucket and runs when a file arrives there.
//!
//! The bindings come from `terrabind add`. Make a project, and use this file as its `src/main.rs`:
//!
//! ```sh
//! terrabind init uploads && cd uploads
//! terrabind add hashicorp/aws@6.46.0 --include aws_vpc --include aws_subnet --include aws_security_group \
//!     --include aws_availability_zones --include 'aws_iam_role*' --include aws_s3_bucket \
//!     --include aws_s3_bucket_notification --include aws_lambda_function --include aws_lambda_permission
//! ```

use std::collections::BTreeMap;

use terrabind::functions::{cidrsubnet, jsonencode};
use terrabind::prelude::*;
use terrabind_aws::AwsProvider;
use terrabind_aws::data::AvailabilityZones;
use terrabind_aws::resource::{
    IamRole, IamRolePolicy, IamRolePolicyAttachment, LambdaFunction, LambdaPermission, S3Bucket, S3BucketNotification,
    SecurityGroup, Subnet, Vpc,
};

struct Network {
    subnets: List<Subnet>,
    firewall: SecurityGroup,
}

fn network(stack: &mut Stack) -> Network {
    let zones = AvailabilityZones::new(stack, "zones", |z| z.state("available"));
    let vpc = Vpc::new(stack, "vpc", |v| v.cidr_block("10.0.0.0/16"));
    let subnets = Subnet::count(stack, "private", 2, |s, index| {
        s.vpc_id(vpc.id())
            .cidr_block(cidrsubnet(vpc.cidr_block(), 8, &index))
            .availability_zone(zones.names().get(&index))
    });
    let firewall = SecurityGroup::new(stack, "firewall", |g| {
        g.vpc_id(vpc.id()).egress(|e| e.protocol("tcp").from_port(443).to_port(443).cidr_blocks(["0.0.0.0/0"]))
    });
    Network { subnets, firewall }
}

/// A policy that allows what one statement says.
fn policy(statement: Token<Dynamic>) -> Token<String> {
    jsonencode(value!({ "Version": "2012-10-17", "Statement": [statement] }))
}

fn reader_of(stack: &mut Stack, bucket: &S3Bucket) -> IamRole {
    let trust =
        value!({ "Effect": "Allow", "Action": "sts:AssumeRole", "Principal": { "Service": "lambda.amazonaws.com" } });
    let role = IamRole::new(stack, "role", |r| r.assume_role_policy(policy(trust)));

    let read = value!({ "Effect": "Allow", "Action": ["s3:GetObject"], "Resource": template!("{}/*", bucket.arn()) });
    IamRolePolicy::new(stack, "read", |p| p.role(role.name()).policy(policy(read)));
    IamRolePolicyAttachment::new(stack, "network", |a| {
        a.role(role.name()).policy_arn("arn:aws:iam::aws:policy/service-role/AWSLambdaVPCAccessExecutionRole")
    });
    role
}

fn main() -> terrabind::Result<()> {
    let mut stack = Stack::new("uploads");
    AwsProvider::new(&mut stack, |p| p.region("eu-north-1"));
    let image = stack.variable::<String>("image", |v| v.description("The function's container image"));

    let bucket = S3Bucket::new(&mut stack, "uploads", |b| b.bucket_prefix("uploads-").prevent_destroy(true));
    let network = stack.scope("network", network);
    let role = stack.scope("scanner", |stack| reader_of(stack, &bucket));
    let scanner = LambdaFunction::new(&mut stack, "scanner", |f| {
        f.function_name("scanner")
            .role(role.arn())
            .package_type("Image")
            .image_uri(&image)
            .environment(|e| e.variables([("BUCKET", bucket.bucket())]))
            .vpc_config(|v| v.subnet_ids(network.subnets.map(|it| it.id())).security_group_ids([network.firewall.id()]))
    });

    let permission = LambdaPermission::new(&mut stack, "from_uploads", |p| {
        p.function_name(scanner.function_name())
            .action("lambda:InvokeFunction")
            .principal("s3.amazonaws.com")
            .source_arn(bucket.arn())
    });
    S3BucketNotification::new(&mut stack, "uploads", |n| {
        n.bucket(bucket.id())
            .lambda_function(|f| f.lambda_function_arn(scanner.arn()).events(["s3:ObjectCreated:*"]))
            .depends_on(&permission)
    });

    let common = Map::of([("Project", "uploads")]);
    for element in stack.elements().iter().filter(|element| element.kind() == terrabind::Kind::Resource) {
        if let Some(tags) = element.argument::<BTreeMap<String, String>>("tags") {
            stack.set(&tags, common.merge(stack.input(&tags)));
        }
    }
    stack.output("bucket", bucket.bucket());
    stack.synth("terraform.out")
}
