#!/usr/bin/env bash
# Draws the sample images and bakes them. Usage: demo.sh TEXBAKE FOLDER
set -euo pipefail
texbake=$(realpath "$1")
samples=$(dirname "$(realpath "$0")")
"$samples/make_images.py" "$2"
cd "$2"

"$texbake" bricks.png -e dxt1 -m -o bricks.dds --preview bricks_preview.png --stats
"$texbake" leaves.png -e bc3 -m --alpha-cutoff 0.5 -o leaves.ktx --stats
echo "The textures are in $2."
