// Prints what three.js's loaders make of each file, one JSON line a file. Usage: node load_with_three.mjs MODULE_FOLDER FILE...
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [folder, ...files] = process.argv.slice(2);
const from = (path) => import(pathToFileURL(`${folder}/node_modules/three/${path}`));
const three = await from("build/three.module.js");
const loaders = { dds: "DDSLoader", ktx: "KTXLoader", ktx2: "KTX2Loader", pvr: "PVRLoader" };

async function load(file) {
  const name = loaders[file.split(".").pop()];
  const loader = new (await from(`examples/jsm/loaders/${name}.js`))[name]();
  const { buffer } = new Uint8Array(readFileSync(file));
  if (name !== "KTX2Loader") return loader.parse(buffer, true);
  loader.detectSupport({ extensions: { has: () => true, get: () => ({ getSupportedProfiles: () => ["hdr"] }) } });
  return new Promise((resolve, reject) => loader.parse(buffer, resolve, reject));
}

for (const file of files) {
  const { format, mipmaps } = await load(file);
  const name = Object.keys(three).find((key) => key.endsWith("Format") && three[key] === format);
  const bytes = mipmaps.map(({ data }) => Buffer.from(data.buffer, data.byteOffset, data.byteLength));
  console.log(JSON.stringify({ format: name ?? null, levels: mipmaps.length, data: Buffer.concat(bytes).toString("hex") }));
}
