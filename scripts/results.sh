#!/usr/bin/env bash
# Measures slimprof beside LLVM 22, and prints the tables of RESULTS.md. All of
# them take about an hour, 16 GB of memory and 12 GB of disk.
#
#   scripts/results.sh [--only SECTION...] [--write] [--work DIR]
set -euo pipefail
root=$(dirname "$0")/..
# Debian's Matplotlib is only for Debian's Python, which need not be first on the PATH.
python=/usr/bin/python3

# A mistake in the arguments, or --help, should not wait for a build.
[[ -x $python ]] || "$root/scripts/install_deps.sh" results >&2
help=$("$python" -B "$root/bench/results/options.py" "$@")
if [[ -n $help ]]; then
  echo "$help"
  exit
fi

"$root/scripts/install_deps.sh" results >&2
"$root/scripts/build.sh" >&2
exec "$python" -B "$root/bench/results/main.py" "$@"
