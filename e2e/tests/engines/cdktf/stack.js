// Usage: node stack.js, in the project's folder. The same stack as in mod.rs.
const { App, TerraformLocal, TerraformOutput, TerraformStack, TerraformVariable } = require("cdktf");
const { Construct } = require("constructs");
const { Id } = require("@cdktf/provider-random/lib/id");
const { Pet } = require("@cdktf/provider-random/lib/pet");
const { RandomProvider } = require("@cdktf/provider-random/lib/provider");

const app = new App();
const stack = new TerraformStack(app, "shop");
new RandomProvider(stack, "random");
// The version that is installed for the tests.
stack.addOverride("terraform.required_providers.random.version", "3.9.0");

const words = new TerraformVariable(stack, "words", { type: "number", default: 3 });
const top = new Pet(stack, "my pet", { length: words.numberValue });

const network = new Construct(stack, "network");
const prefix = new TerraformLocal(network, "prefix", top.id);
for (const zone of ["zone-a", "zone/b"]) {
  const subnet = new Construct(new Construct(network, zone), "Default");
  const id = new Id(subnet, "Resource", { byteLength: 4, prefix: prefix.asString });
  new TerraformOutput(subnet, "hex", { value: id.hex });
}
new Pet(new Construct(stack, "my-app"), "app", {});
app.synth();
