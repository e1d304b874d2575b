/* The name of
 * everything else. */
resource "random_pet" "name" {
  provider = random.spare
  length   = var.length # Words.
  prefix   = 7
  keepers  = { zones = length(var.zones), public = var.servers.web.public, fixed = true }

  lifecycle {
    create_before_destroy = true
    ignore_changes        = [keepers["zones"], separator]
  }
}

resource "random_integer" "port" {
  count = length(var.zones)
  min   = "1000"
  max   = 2000 + count.index * var.anything.rules[0].port

  lifecycle {
    replace_triggered_by = [random_pet.name.id]

    precondition {
      condition     = count.index < 10
      error_message = "There are too many zones."
    }

    postcondition {
      condition     = self.result >= 1000
      error_message = "The port ${self.result} is privileged."
    }
  }
}

resource "local_file" "this" {
  for_each = var.servers
  filename = "${path.module}/out/${each.key}.txt"
  content  = each.value.port

  depends_on = [random_integer.port, module.note]
}

data "local_file" "this" {
  for_each = local_file.this
  filename = each.value.filename
}

resource "terraform_data" "owner" {
  for_each = toset(concat(tolist(var.owners), ["cy"]))
  input    = { owner = each.value, ports = random_integer.port[*].result }

  connection {
    host = "127.0.0.1"
    type = "ssh"
    port = 22
  }

  provisioner "local-exec" {
    command     = "echo ${self.id} $WHO"
    interpreter = ["sh", "-c"]
    environment = { WHO = each.key }
  }

  provisioner "local-exec" {
    when       = destroy
    on_failure = continue
    command    = "exit 1"
  }

  lifecycle {
    ignore_changes = all
  }
}

ephemeral "random_password" "unused" {
  length = 8
}

resource "tls_private_key" "main" {
  algorithm = "ED25519"
}

resource "tls_cert_request" "static" {
  private_key_pem = tls_private_key.main.private_key_pem

  subject {
    common_name = random_pet.name.id
  }
}

resource "tls_cert_request" "optional" {
  private_key_pem = tls_private_key.main.private_key_pem

  dynamic "subject" {
    for_each = var.servers.web.public ? [var.servers.web] : []
    content {
      common_name = subject.value.type
    }
  }
}

resource "tls_cert_request" "dynamic" {
  private_key_pem = tls_private_key.main.private_key_pem

  dynamic "subject" {
    for_each = var.anything.subject
    iterator = it
    content {
      common_name  = "${it.key}.${it.value.common_name}"
      organization = lookup(it.value, "organization", null)
    }
  }
}

data "archive_file" "zones" {
  type        = "zip"
  output_path = "out/zones.zip"

  source {
    filename = "first"
    content  = "static"
  }

  dynamic "source" {
    for_each = var.zones
    content {
      filename = "zone-${source.key}"
      content  = source.value
    }
  }

  dynamic "source" {
    for_each = var.servers
    content {
      filename = source.key
      content  = source.value.type
    }
  }

  dynamic "source" {
    for_each = var.owners
    content {
      filename = source.key
      content  = "owner"
    }
  }

  dynamic "source" {
    for_each = var.length > 9 ? [] : [{ name = "last", text = var.length }]
    content {
      filename = source.value.name
      content  = source.value.text
    }
  }
}

module "note" {
  source    = "./modules/note"
  for_each  = var.owners
  providers = { random = random.spare }

  text     = each.key
  settings = { loud = "true" }
}

# Each of these reads an output of the other.
module "first" {
  source = "./modules/note"
  text   = module.second.constant
}

module "second" {
  source = "./modules/note"
  text   = module.first.text
}

check "files" {
  data "local_file" "checked" {
    filename = "templates/greeting.tftpl"
  }

  assert {
    condition     = startswith(data.local_file.checked.content, "Hello")
    error_message = "The greeting is gone."
  }

  assert {
    condition     = length(var.zones) == 3
    error_message = "A zone is gone."
  }
}

import {
  to = random_integer.imported
  id = "5,1,9"
}

resource "random_integer" "imported" {
  min = 1
  max = 9
}

import {
  for_each = { a = 2, b = 3 }
  to       = random_integer.many[each.key]
  id       = "${each.value},1,9"
}

resource "random_integer" "many" {
  for_each = toset(["a", "b"])
  min      = 1
  max      = 9
}

import {
  to = module.first.random_integer.this
  id = "4,1,9"
}

moved {
  from = terraform_data.old["a"]
  to   = terraform_data.new[0]
}

resource "terraform_data" "new" {
  count = 1
}

removed {
  from = terraform_data.gone

  lifecycle {
    destroy = false
  }
}

output "resources" {
  value = {
    files    = { for name, file in data.local_file.this : name => file.content }
    ports    = [for port in random_integer.port : port.result]
    subjects = [tls_cert_request.static.subject[0].common_name, tls_cert_request.dynamic.subject, tls_cert_request.optional.subject]
    archive  = data.archive_file.zones.output_sha256
    notes    = [values(module.note)[*].text, module.second.text]
  }
}
