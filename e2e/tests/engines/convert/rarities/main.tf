# What cannot be applied here: it needs servers, and the engine takes only one backend.

terraform {
  backend "s3" {
    bucket       = "state"
    key          = "shop"
    region       = "eu-north-1"
    use_lockfile = "true"
    assume_role  = { role_arn = "arn" }
  }
}

terraform {
  cloud {
    organization = "example"
    workspaces { name = "shop" }
  }
}

terraform {
  backend "oss" { bucket = "state" }
}

terraform {
  backend "local" {}
}

variable "values" {
  type    = map(string)
  default = {}
}

resource "helm_release" "web" {
  name       = "web"
  chart      = "./chart"
  set        = [{ name = "a", value = 1 }, { name = "b", value = true, type = null }]
  set_list   = [for name, value in var.values : { name = name, value = [value] }]
  postrender = length(var.values) > 0 ? { binary_path = "true" } : null

  lifecycle {
    action_trigger {
      events  = [after_create, after_update]
      actions = [action.local_command.tell]
    }
  }
}

action "local_command" "tell" {
  config {
    command = "true"
  }
}

resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name = "shop"
  }

  provisioner "file" {
    content     = self.metadata[0].name
    destination = "name"

    connection {
      host  = "127.0.0.1"
      agent = false
    }
  }

  provisioner "remote-exec" {
    script = "boot.sh"
  }
}

import {
  to       = kubernetes_namespace_v1.shop
  identity = { api_version = "v1", kind = "Namespace", name = "shop" }
}

resource "kubernetes_namespace_v1" "listed" {
  count = 2

  metadata {
    name = "listed-${count.index}"
  }
}

import {
  for_each = ["listed-0", "listed-1"]
  to       = kubernetes_namespace_v1.listed[each.key]
  id       = each.value
}

removed {
  from = module.old

  lifecycle {
    destroy = true
  }
}

terraform {
  required_providers {
    random = { source = "hashicorp/random", version = ">= 3.0" }
  }
}

variable "seven" {
  type    = tuple([number, number, number, number, number, number, string])
  default = [1, 2, 3, 4, 5, 6, "7"]
}

resource "time_static" "none" {
  count      = 0
  depends_on = [time_static.none, var.seven]
}

resource "tls_private_key" "key" {
  algorithm = var.seven[0] > 0 ? "RSA" : "ECDSA"
}
