variable "probes" {
  type    = any
  default = { web = [{ path = "/", port = 80 }], job = [] }
}

variable "shell" {
  type    = list(list(string))
  default = []
}

resource "kubernetes_deployment_v1" "this" {
  for_each         = var.probes
  wait_for_rollout = false

  # A required block that occurs once.
  dynamic "metadata" {
    for_each = each.key != "" ? [each.key] : []
    content {
      name = metadata.value
    }
  }

  spec {
    replicas = 1

    selector {
      match_labels = { app = each.key }
    }

    template {
      metadata {
        labels = { app = each.key }
      }

      spec {
        container {
          name  = each.key
          image = "example"

          # Two sources for a block that occurs once.
          dynamic "liveness_probe" {
            for_each = each.value
            content {
              http_get {
                path = liveness_probe.value.path
                port = liveness_probe.value.port
              }
            }
          }

          dynamic "liveness_probe" {
            for_each = length(each.value) == 0 ? var.shell : []
            content {
              exec {
                command = liveness_probe.value
              }
            }
          }

          env {
            name = "NODE"
            value_from {
              field_ref {
                field_path = "spec.nodeName"
              }
            }
          }
        }
      }
    }
  }

  lifecycle {
    ignore_changes = [spec[0].replicas, metadata[0].annotations["owner"]]
  }
}

output "pods" {
  value = {
    for name, deployment in kubernetes_deployment_v1.this : name => {
      namespace = deployment.metadata[0].namespace
      names     = deployment.metadata.*.name
      probes    = length(deployment.spec.0.template.0.spec.0.container.0.liveness_probe)
    }
  }
}
