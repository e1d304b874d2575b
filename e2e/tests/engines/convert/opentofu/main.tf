variable "passphrase" {
  default = "sixteen letters or more"
}

terraform {
  encryption {
    key_provider "pbkdf2" "main" {
      passphrase = var.passphrase
    }
    method "aes_gcm" "main" {
      keys = key_provider.pbkdf2.main
    }
    method "unencrypted" "before" {}

    state {
      method = method.aes_gcm.main
      fallback {
        method = method.unencrypted.before
      }
    }
    plan {
      method   = method.aes_gcm.main
      enforced = true
    }
  }
}

resource "terraform_data" "kept" {
  input = "secret"
}

output "kept" {
  value = terraform_data.kept.output
}

removed {
  from = terraform_data.gone
}
