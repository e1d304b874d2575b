locals {
  # Declared before what it reads.
  title = "${upper(local.name)}-${local.count}"
  name  = coalesce(var.name, "none")
  count = 3
  sizes = [1, 2, 3]
  empty = null
  mixed = { name = var.name, port = 80, open = true, tags = ["a", 1] }
  tags  = merge({ Name = var.name }, { for zone in var.zones : zone => "zone" }, var.length > 5 ? { Big = "yes" } : {})
}

output "numbers" {
  value = [
    7 / 2, 1 + 2 * 3, (1 + 2) * 3, 10 - (4 - local.count), -local.count, 7 % local.count, 0.1 + 0.2, 1e3, "5" + 1,
    9007199254740993, 18446744073709551615, 0.12345678901234567890123, max(local.sizes...), min(0, local.sizes...),
    (var.length > 1 ? 1 : 0) + 1, local.sizes[1] * 2, element([4, 5], 1) - 1, sum([for size in [1, 2] : size * 2]),
  ]
}

output "logic" {
  value = {
    compared = [1 < local.count, 2 >= 3, local.count == "3", "shop" == var.name, var.zones == [], local.sizes != [1]]
    nulls    = [local.empty == null, null != var.anything.nothing, var.servers.db.disk-size == null]
    joined   = !(var.length > 1 && !var.servers.web.public) || false
    unified  = [true ? 1 : "a", var.length > 9 ? true : "no", var.length > 9 ? null : var.zones]
    tried    = [try(var.anything.missing.deep, "none"), can(values(local_file.this)[0].missing), try(var.users[9].name, null)]
  }
}

output "loops" {
  value = {
    names     = [for user in var.users : user.name]
    splat     = var.users[*].name
    nested    = var.users[*].roles[*].id
    legacy    = var.users.*.name[0]
    wrapped   = [var.name[*], local.empty[*], var.anything.subject[*].common_name]
    positions = { for index, zone in var.zones : zone => index if index != 1 }
    set_keys  = [for key, owner in var.owners : "${key}=${owner}"]
    filtered  = { for name, server in var.servers : name => server if server.public }
    values    = [for server in var.servers : server.healthCheck.path]
    mapped    = { for name, server in var.servers : name => "${server.type}:${server.port}" }
    grouped   = { for zone in var.zones : length(zone) => zone... }
    dynamic   = [for index, rule in var.anything.rules : [index, rule.port]]
    object    = [for key, value in local.mixed : key]
    flat      = flatten([for user in var.users : [for role in user.roles : { user = user.name, id = role.id }]])
    shadowed  = [for name in var.zones : [for name in [name, var.name] : "${name}/${local.name}"]]
    same      = { for zone in var.zones : zone => zone }
  }
}

output "functions" {
  value = {
    lookups = [lookup(local.tags, "Name"), lookup(local.tags, "x", false), lookup(var.anything, "x", 1), lookup(var.servers.web, "port", 0)]
    lists   = [concat(var.zones, ["east"], var.anything.rules[0].tags), concat(try(var.anything.rules, []), [])[1], contains(["1"], 1)]
    sets    = [setunion(var.owners, ["cy"]), setsubtract(var.owners, ["bo"]), tolist(var.owners)[0], setproduct(var.owners, [1])]
    maps    = [keys(local.mixed), values(local.tags), zipmap(["a"], [1]), merge(local.mixed, var.servers.web), merge([{ a = 1 }, { b = 2 }]...)]
    texts   = [format("%s-%03d", var.name, 7), join(",", local.sizes), jsonencode({ (var.name) = local.mixed, 1 = null })]
    files   = templatefile("${path.module}/templates/greeting.tftpl", { name = terraform.workspace })
    own     = [provider::time::rfc3339_parse("2020-02-03T04:05:06Z").month, provider::terraform::encode_expr(var.pair[1])]
    untyped = [join("-", ["a"], ["b"]), cidrsubnet(["10.0.0.0/8", 8, 1]...)]
  }
}

output "texts" {
  description = "Every way to write a string."
  value = [
    "quote \" backslash \\ tab \t é \u202e $${not} %%{not} {braces} # no comment",
    "${var.length}",
    "${var.length}${true}$",
    "%{if var.length > 1}many%{else}one%{endif}, %{if false}never%{endif}",
    "a \n ${~var.name~} \n b",
    <<-TEXT
      indented "# ${var.name}"

        deeper \n
      %{~for index, zone in var.zones~}
      ${index}: ${zone}
      %{endfor~}
    TEXT
    ,
    <<TEXT
  kept ${local.title} ${var.zones[0]} ${var.zones[1]} ${lower(var.untyped)}
  $${HOME}
TEXT
  ]
}

output "secret" {
  value      = var.secret
  sensitive  = true
  depends_on = [random_pet.name]

  precondition {
    condition     = var.secret != ""
    error_message = "The secret is empty."
  }
}
