//! PostgreSQL in the private subnets. AWS keeps its password, so no state has it.

use terrabind::prelude::*;
use terrabind_aws::resource::*;

use crate::access;
use crate::network::Network;

pub struct Database {
    pub instance: DbInstance,
    pub firewall: SecurityGroup,
}

impl Database {
    /// The ARN of the secret.
    pub fn password(&self) -> Token<String> {
        self.instance.master_user_secret().get(0).secret_arn()
    }
}

pub fn database(stack: &mut Stack, network: &Network) -> Database {
    let firewall = access::firewall(stack, network);
    let subnets = DbSubnetGroup::new(stack, "subnets", |g| g.subnet_ids(network.private.map(|it| it.id())));
    let key = KmsKey::new(stack, "key", |k| k.enable_key_rotation(true));
    let instance = DbInstance::new(stack, "database", |d| {
        d.engine("postgres")
            .instance_class("db.t4g.small")
            .allocated_storage(20)
            .multi_az(true)
            .username("shop")
            .manage_master_user_password(true)
            .storage_encrypted(true)
            .kms_key_id(key.arn())
            .backup_retention_period(14)
            .db_subnet_group_name(subnets.name())
            .vpc_security_group_ids([firewall.id()])
            .prevent_destroy(true)
    });
    Database { instance, firewall }
}
