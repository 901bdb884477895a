#!/usr/bin/env bash
# Measures everything beside LLVM 22, and rewrites RESULTS.md and its plots. It
# takes about half an hour, 12 GB of memory and 3 GB of disk. See --help.
set -euo pipefail
root=$(dirname "$0")/..

"$root/scripts/install_deps.sh" results
"$root/scripts/build.sh"
exec python3 -B "$root/bench/results/main.py" "$@"
