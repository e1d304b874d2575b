variable "name" {
  type = string
}

variable "ports" {
  type = map(object({ number = number, public = optional(bool, false) }))
}

resource "terraform_data" "port" {
  for_each         = var.ports
  triggers_replace = [var.name, each.value]
}

output "address" {
  value = "${var.name}:${var.ports["http"].number}"
}
