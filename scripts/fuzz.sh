#!/usr/bin/env bash
# Fuzzes each reader under ASan and UBSan. Arguments go to libFuzzer:
#
#   scripts/fuzz.sh -max_total_time=600
#
# The corpora and any failing input are kept in build/asan/fuzz.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/sanitize.sh address fuzzers
programs=$PWD/build/asan/test
mkdir -p build/asan/fuzz/seeds
"$programs/write_seeds" build/asan/fuzz/seeds test/fuzz/seeds/*
cd build/asan/fuzz

fuzz() {
  local format=$1
  shift
  mkdir -p "$format"
  "$programs/fuzz_$format" -max_len=4096 -timeout=10 -malloc_limit_mb=256 \
    "$@" "$format" seeds >"$format.log" 2>&1 || {
    tail -n 60 "$format.log"
    return 1
  }
  echo "$format: $(tail -n 1 "$format.log")"
}
export -f fuzz
export programs
printf '%s\n' ExtendedBinary Text Gcov RawBinary CompactBinary |
  xargs -P "${SLIMPROF_FUZZ_JOBS:-$(nproc)}" -I{} bash -c 'fuzz "$@"' fuzz {} "${@:--max_total_time=60}"
