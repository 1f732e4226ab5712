#!/usr/bin/env bash
# Bakes each PNG of a folder with a command of its own. Usage: loop.sh SOURCE OUTPUT [OPTION...]
# `texbake SOURCE -o OUTPUT -f dds -m` is faster, so loop only if each file needs a step of yours as well.
set -euo pipefail
shopt -s nullglob
mkdir -p "$2"
failed=0
for image in "$1"/*.png; do
  texbake "$image" -m -o "$2/$(basename "$image" .png).dds" "${@:3}" || failed=1
done
exit $failed
