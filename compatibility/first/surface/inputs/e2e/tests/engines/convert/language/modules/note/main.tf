terraform {
  required_providers {
    random = { source = "hashicorp/random" }
  }
}

variable "text" {
  type = string
}

variable "settings" {
  type    = object({ loud = bool, suffix = optional(string, ".") })
  default = { loud = false }
}

resource "random_integer" "this" {
  min = 1
  max = 9
}

output "text" {
  value = "${var.settings.loud ? upper(var.text) : var.text}${var.settings.suffix}"
}

output "constant" {
  value = "constant"
}
