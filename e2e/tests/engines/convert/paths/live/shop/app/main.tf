variable "folder" {}

module "beside" {
  source = "../../beside"
}

output "settings" {
  value = { name = "${basename(path.cwd)} ${path.module} ${module.beside.folder}", size = length(file("${var.folder}/page.json")) }
}
