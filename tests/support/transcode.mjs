// Usage: node transcode.mjs PREFIX FORMAT FILE...
// Transcodes every surface of each Basis Universal file with the transcoder of three.js, which is installed below
// PREFIX, into FILE.LEVEL.LAYER.FACE in the current folder. FORMAT is that transcoder's number.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { compileFunction } from "node:vm";

const [prefix, format, ...files] = process.argv.slice(2);
const stem = join(prefix, "node_modules/three/examples/jsm/libs/basis/basis_transcoder");
// The package is one of modules, and this script of it is not.
const start = compileFunction(`${readFileSync(`${stem}.js`)}\nreturn BASIS;`, ["require", "__dirname", "__filename"]);
const basis = await start(createRequire(import.meta.url), prefix, stem)({ wasmBinary: readFileSync(`${stem}.wasm`) });
basis.initializeBasis();

function* surfacesOf(texture) {
  for (let level = 0; level < texture.getLevels(); level++)
    for (let layer = 0; layer < Math.max(texture.getLayers(), 1); layer++)
      for (let face = 0; face < texture.getFaces(); face++) yield [level, layer, face];
}

for (const file of files) {
  const texture = new basis.KTX2File(readFileSync(file));
  if (!texture.isValid() || !texture.startTranscoding()) throw new Error(`${file} is refused`);
  for (const surface of surfacesOf(texture)) {
    const output = new Uint8Array(texture.getImageTranscodedSizeInBytes(...surface, Number(format)));
    if (!texture.transcodeImage(output, ...surface, Number(format), 0, -1, -1))
      throw new Error(`${file} fails at ${surface}`);
    writeFileSync([basename(file), ...surface].join("."), output);
  }
}
