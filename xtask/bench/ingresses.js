// Usage: node ingresses.js COUNT OUT. The same stack as ingresses.rs.
const { App, TerraformStack } = require("cdktf");
// Only the modules in use are loaded, which favours cdktf.
const { IngressV1 } = require("@cdktf/provider-kubernetes/lib/ingress-v1");
const { NamespaceV1 } = require("@cdktf/provider-kubernetes/lib/namespace-v1");
const { KubernetesProvider } = require("@cdktf/provider-kubernetes/lib/provider");

const [count, outdir] = process.argv.slice(2);
const app = new App({ outdir });
const stack = new TerraformStack(app, "ingresses");
new KubernetesProvider(stack, "kubernetes");
const namespace = new NamespaceV1(stack, "shop", { metadata: { name: "shop" } });

for (let index = 0; index < Number(count); index++) {
  const name = `web-${index}`;
  new IngressV1(stack, name, {
    metadata: { name, namespace: namespace.metadata.name, labels: { app: name } },
    spec: {
      rule: ["shop", "api"].map((service) => ({
        host: `${service}-${index}.example.com`,
        http: { path: [{ path: "/", backend: { service: { name: service, port: { number: 80 } } } }] },
      })),
    },
  });
}
app.synth();
