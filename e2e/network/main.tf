variable "name" { type = string }
variable "subnets" { type = map(object({ cidr = string, zone = optional(number, 1) })) }
output "ranges" { value = values(var.subnets)[*].cidr }
