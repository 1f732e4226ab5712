// Usage: node validate_gltf.mjs PREFIX FILE...
// Prints, for each model, the errors that Khronos's validator finds. It is installed below PREFIX.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const [prefix, ...files] = process.argv.slice(2);
const validator = createRequire(join(prefix, "script"))("gltf-validator");
for (const file of files) {
  const externalResourceFunction = async uri => new Uint8Array(readFileSync(join(dirname(file), decodeURIComponent(uri))));
  const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(file)), { externalResourceFunction, maxIssues: 0 });
  console.log(JSON.stringify(issues.messages.filter(issue => issue.severity === 0).map(issue => `${issue.code} ${issue.pointer}`)));
}
