//! Public and private subnets in two zones.

use terrabind::functions::cidrsubnet;
use terrabind::prelude::*;
use terrabind_aws::data::AvailabilityZones;
use terrabind_aws::resource::*;

const ZONES: u32 = 2;

pub struct Network {
    pub vpc: Vpc,
    pub public: List<Subnet>,
    pub private: List<Subnet>,
    /// The way out of the private subnets.
    pub egress: Route,
}

pub fn network(stack: &mut Stack, range: &str) -> Network {
    let zones = AvailabilityZones::new(stack, "zones", |z| z.state("available"));
    let vpc = Vpc::new(stack, "vpc", |v| v.cidr_block(range).enable_dns_hostnames(true));
    let [(public, public_routes), (private, private_routes)] =
        [("public", 0), ("private", 100)].map(|(id, first)| stack.scope(id, |stack| tier(stack, &vpc, &zones, first)));

    let internet = InternetGateway::new(stack, "internet", |g| g.vpc_id(vpc.id()));
    let address = Eip::new(stack, "nat", |e| e.domain("vpc"));
    let nat = NatGateway::new(stack, "nat", |n| {
        n.allocation_id(address.id()).subnet_id(public.get(0).id()).depends_on(&internet)
    });
    Route::new(stack, "public", |r| {
        r.route_table_id(public_routes.id()).destination_cidr_block("0.0.0.0/0").gateway_id(internet.id())
    });
    let egress = Route::new(stack, "private", |r| {
        r.route_table_id(private_routes.id()).destination_cidr_block("0.0.0.0/0").nat_gateway_id(nat.id())
    });
    Network { vpc, public, private, egress }
}

/// A subnet in each zone, numbered from `first`, and their routes.
fn tier(stack: &mut Stack, vpc: &Vpc, zones: &AvailabilityZones, first: u32) -> (List<Subnet>, RouteTable) {
    let subnets = Subnet::count(stack, "subnet", ZONES, |s, index| {
        s.vpc_id(vpc.id())
            .cidr_block(cidrsubnet(vpc.cidr_block(), 8, &index + first))
            .availability_zone(zones.names().get(&index))
    });
    let routes = RouteTable::new(stack, "routes", |t| t.vpc_id(vpc.id()));
    RouteTableAssociation::count(stack, "routes", ZONES, |a, index| {
        a.route_table_id(routes.id()).subnet_id(subnets.get(index).id())
    });
    (subnets, routes)
}
