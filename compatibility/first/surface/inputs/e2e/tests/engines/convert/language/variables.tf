variable "name" {
  description = "What \"everything\" is called: $${name}"
  type        = string
  nullable    = false

  validation {
    condition     = length(var.name) > 2 && var.name != var.untyped
    error_message = "${var.name} is too short."
  }
}

variable "untyped" {}

variable "length" {
  default = 2
}

variable "secret" {
  type      = string
  default   = "hunter2"
  sensitive = true
}

variable "zones" {
  type    = list(string)
  default = ["north", "south", "west"]
}

variable "owners" {
  type    = set(string)
  default = ["bo", "ada"]
}

variable "servers" {
  type = map(object({
    # Where it listens.
    port        = number
    type        = optional(string, "small")
    public      = optional(bool, false)
    disk-size   = optional(number)
    healthCheck = optional(object({ path = optional(string, "/") }), {})
    clone       = optional(list(string), [])
  }))
  default = {
    web = { port = 80, public = true, disk-size = 5 }
    db  = { port = "5432", type = "large" }
  }
}

variable "users" {
  type    = list(object({ name = string, roles = list(object({ id = number })) }))
  default = [{ name = "ada", roles = [{ id = 1 }, { id = 2 }] }, { name = "bo", roles = [] }]
}

variable "anything" {
  type = any
  default = {
    subject = [{ common_name = "a.example", organization = "Example" }]
    rules   = [{ port = 1, tags = ["a"] }, { port = "two" }]
    nothing = null
  }
}

variable "pair" {
  type    = tuple([string, number])
  default = ["a", 1]
}
