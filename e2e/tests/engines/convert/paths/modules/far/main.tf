output "text" {
  value = file("${path.module}/../../templates/page.tftpl")
}
