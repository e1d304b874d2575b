# Everything that the language has, on providers that need no cloud.
terraform {
  required_version = ">= 1.9"

  required_providers {
    local     = { source = "hashicorp/local", version = ">= 2.5" }
    random    = { source = "hashicorp/random", version = "~> 3.6" }
    time      = { source = "hashicorp/time" }
    tls       = { source = "hashicorp/tls" }
    terraform = { source = "terraform.io/builtin/terraform" }
  }

  backend "local" {
    path = "language.tfstate"
  }
}

provider "random" {}

provider "random" {
  alias = "spare"
}
