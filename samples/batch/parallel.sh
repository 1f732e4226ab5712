#!/usr/bin/env bash
# Bakes a manifest in shards with GNU parallel. Usage: parallel.sh MANIFEST SHARDS [OPTION OF PARALLEL...]
# For machines that have texbake and share this folder, add: --sshlogin one,two --workdir . --jobs 1
set -euo pipefail
seq "$2" | parallel --quote "${@:3}" texbake batch "$1" --shard "{}/$2" --report "reports/{}.jsonl"
