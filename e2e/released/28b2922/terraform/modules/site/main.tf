variable "name" {
  type = string
}

resource "terraform_data" "site" {
  input = var.name
}

output "address" {
  value = "https://${var.name}.example.com"
}
