# Synthesized by terrabind. Do not edit.

terraform {
  required_providers {
    kubernetes = {
      source  = "registry.terraform.io/hashicorp/kubernetes"
      version = "3.1.0"
    }
  }
}

provider "kubernetes" {
  alias = "west"

  config_path = "~/.kube/config"
}

variable "hosts" {
  type        = list(string)
  description = "Where it answers"
  default     = ["a", "b"]
}

variable "secure" {
  type = bool
}

locals {
  labels = {
    "app.kubernetes.io/name" = "shop"
    tier                     = "web"
  }
}

resource "kubernetes_config_map_v1" "settings" {
  for_each = toset(["dev", "prod", "test"])

  data = {
    "run.sh" = <<EOT
#!/bin/sh
echo $${HOME} ${each.key}
EOT
  }

  metadata {
    name = each.key
  }
}

resource "kubernetes_ingress_v1" "web" {
  provider = kubernetes.west

  wait_for_load_balancer = false

  metadata {
    name   = "web"
    labels = local.labels
  }

  spec {
    ingress_class_name = var.secure ? "secure" : null

    dynamic "rule" {
      for_each = var.hosts

      content {
        host = rule.value
      }
    }

    rule {}

    dynamic "tls" {
      for_each = var.secure ? [1] : []

      content {
        hosts = var.hosts
      }
    }
  }

  lifecycle {
    ignore_changes = [metadata[0].annotations]
  }

  depends_on = [kubernetes_config_map_v1.settings]
}

moved {
  from = kubernetes_ingress_v1.old
  to   = kubernetes_ingress_v1.web
}

output "hosts" {
  value = kubernetes_ingress_v1.web.spec[0].rule[*].host
}
