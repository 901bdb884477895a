#!/usr/bin/env bash
# Measures everything beside LLVM 22, and rewrites RESULTS.md and its plots. It
# takes about an hour, 16 GB of memory and 12 GB of disk. See --help.
set -euo pipefail
root=$(dirname "$0")/..

"$root/scripts/install_deps.sh" results
"$root/scripts/build.sh"
cmake --install "$root/build" --prefix "$root/build/installed" >/dev/null
cmake -S "$root/examples/own_backend" -B "$root/build/own_backend" -G Ninja --log-level=WARNING \
  -DCMAKE_PREFIX_PATH="$(realpath "$root/build/installed")" -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG"
cmake --build "$root/build/own_backend" --target bench_own
# Debian's Matplotlib is only for Debian's Python, which need not be first on the PATH.
exec /usr/bin/python3 -B "$root/bench/results/main.py" "$@"
