locals {
  here   = path.cwd
  parent = "${path.module}/.."
}

variable "any" {
  default = { "a.b" = "text" }
}

variable "lists" {
  type    = list(any)
  default = [{ b = [{ c = 1 }] }]
}

module "app" {
  source = "./app"
  folder = abspath(path.root)
}

module "beside" {
  source = "../beside"
}

module "far" {
  source = "../../modules/far"
}

resource "terraform_data" "paths" {
  for_each = fileset(path.module, "*.json")

  input = {
    name      = basename(local.here)
    absolute  = abspath(each.key)
    workspace = terraform.workspace
    own       = file("${local.here}/${each.key}")
    beside    = file("${local.parent}/motd.txt")
    inner     = templatefile("inner.tftpl", {})
    listed    = file(yamldecode(file("list.yaml")).path)
    rendered  = templatestring(var.any["a.b"], {})
    splat     = var.lists[*].b[*].c
    taken     = filemd5("../src/handler.py")
    above     = templatefile(format("%s/../../templates/%s.tftpl", path.module, trimsuffix(each.key, ".json")), { a = 1 })
    modules   = [upper(module.app.settings.name), module.beside.folder, module.far.text]
  }
}
