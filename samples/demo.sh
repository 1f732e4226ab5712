#!/usr/bin/env bash
# Draws the sample images and bakes them. Usage: demo.sh TEXBAKE FOLDER
set -euo pipefail
texbake=$(realpath "$(command -v "$1")")
samples=$(dirname "$(realpath "$0")")
"$samples/make_images.py" "$2/art"
cp "$samples/material.toml" "$2/texbake.toml"
cd "$2"

"$texbake" art/bricks.png -e dxt1 -m -o bricks.dds --preview bricks_preview.png --stats
"$texbake" batch texbake.toml --report report.jsonl --html report.html
echo "The textures are in $2/baked. Open $2/report.html to see them."
