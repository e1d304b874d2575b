//! The public side: a load balancer with a name and a certificate.

use terrabind::prelude::*;
use terrabind_aws::data;
use terrabind_aws::resource::*;

use crate::access;
use crate::network::Network;

pub struct Balancer {
    pub listener: LbListener,
    pub firewall: SecurityGroup,
    pub host: Token<String>,
}

pub fn balancer(stack: &mut Stack, network: &Network, zone: &Token<String>) -> Balancer {
    let zone = data::Route53Zone::new(stack, "zone", |z| z.name(zone));
    let host = template!("shop.{}", zone.name());
    let certificate = certificate(stack, &zone, &host);

    let firewall = access::firewall(stack, network);
    for (id, port) in [("http", 80), ("https", 443)] {
        VpcSecurityGroupIngressRule::new(stack, id, |r| {
            r.security_group_id(firewall.id()).cidr_ipv4("0.0.0.0/0").ip_protocol("tcp").from_port(port).to_port(port)
        });
    }
    let balancer = Lb::new(stack, "balancer", |b| {
        b.subnets(network.public.map(|it| it.id())).security_groups([firewall.id()]).drop_invalid_header_fields(true)
    });
    LbListener::new(stack, "http", |l| {
        l.load_balancer_arn(balancer.arn()).port(80).default_action(|a| {
            a.type_("redirect").redirect(|r| r.protocol("HTTPS").port("443").status_code("HTTP_301"))
        })
    });
    let listener = LbListener::new(stack, "https", |l| {
        l.load_balancer_arn(balancer.arn()).port(443).protocol("HTTPS").certificate_arn(certificate).default_action(
            |a| a.type_("fixed-response").fixed_response(|r| r.content_type("text/plain").status_code("404")),
        )
    });
    Route53Record::new(stack, "host", |r| {
        r.zone_id(zone.zone_id())
            .name(&host)
            .type_("A")
            .alias(|a| a.name(balancer.dns_name()).zone_id(balancer.zone_id()).evaluate_target_health(true))
    });
    Balancer { listener, firewall, host }
}

/// Its ARN, which is known once it is issued.
fn certificate(stack: &mut Stack, zone: &data::Route53Zone, host: &Token<String>) -> Token<String> {
    let request = AcmCertificate::new(stack, "host", |c| {
        c.domain_name(host).validation_method("DNS").create_before_destroy(true)
    });
    let challenge = request.domain_validation_options().get(0);
    let proof = Route53Record::new(stack, "proof", |r| {
        r.zone_id(zone.zone_id())
            .name(challenge.resource_record_name())
            .type_(challenge.resource_record_type())
            .records([challenge.resource_record_value()])
            .ttl(60)
    });
    AcmCertificateValidation::new(stack, "host", |v| {
        v.certificate_arn(request.arn()).validation_record_fqdns([proof.fqdn()])
    })
    .certificate_arn()
}
