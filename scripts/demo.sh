#!/usr/bin/env bash
# Builds bench_read and gen_profile, then loads a profile into every backend and
# prints time and memory. Without PROFILE it generates one of about 21 MB.
#
#   scripts/demo.sh [PROFILE]
set -euo pipefail
root=$(dirname "$0")/..
bin=$root/build/bin

if (($# > 1)) || [[ $# == 1 && ! -f $1 ]]; then
  echo "usage: $0 [PROFILE], where PROFILE is a file" >&2
  exit 1
fi
"$root/scripts/build.sh" --target=demo >&2
profile=${1:-$root/build/demo.prof}
(($# == 1)) || "$bin/gen_profile" --preset=cpp --functions=19700 "$profile"

"$bin/bench_read" --backend=all -- "$profile"
[[ -x $bin/bench_read_llvm ]] || echo "Skipped: the row for LLVM, which needs llvm-22-dev."
