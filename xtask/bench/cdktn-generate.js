// Usage: node cdktn-generate.js SCHEMA OUT. Stops at TypeScript, before any compiler runs.
const { readFileSync } = require("node:fs");
const { CodeMaker, TerraformProviderGenerator } = require("@cdktn/provider-generator");

const [schema, out] = process.argv.slice(2);
const generator = new TerraformProviderGenerator(new CodeMaker(), JSON.parse(readFileSync(schema, "utf8")));
generator.generateAll();
generator.save(out);
