// Prints what ktx-parse finds in each file, one JSON line a file. Usage: node read_ktx2.mjs MODULE_FOLDER FILE...
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [folder, ...files] = process.argv.slice(2);
const { read } = await import(pathToFileURL(createRequire(`${folder}/`).resolve("ktx-parse")));
for (const file of files) {
  const { levels, ...rest } = read(new Uint8Array(readFileSync(file)));
  const hash = createHash("sha256");
  levels.forEach((level) => hash.update(level.levelData));
  console.log(JSON.stringify({ ...rest, levels: levels.length, sha256: hash.digest("hex") }));
}
