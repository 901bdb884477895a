#!/usr/bin/env bash
# Runs the named fuzzers, or all, under ASan and UBSan, for a minute each unless
# there are flags, which go to libFuzzer:
#
#   scripts/fuzz.sh [FUZZER...] [-FLAG=VALUE...]
#   scripts/fuzz.sh Text operations -max_total_time=600
#
# The corpora and any failing input are kept in build/asan/fuzz.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/sanitize.sh address fuzzers
programs=$PWD/build/asan/test
mapfile -t all <"$programs/fuzzers.txt"

chosen=() flags=()
for argument in "$@"; do
  if [[ $argument == -* ]]; then
    flags+=("$argument")
  elif [[ " ${all[*]} " == *" $argument "* ]]; then
    chosen+=("$argument")
  else
    echo "error: there is no fuzzer \"$argument\"; choose from: ${all[*]}" >&2
    exit 1
  fi
done

rm -rf build/asan/fuzz/seeds
"$programs/write_seeds" build/asan/fuzz/seeds test/fuzz/seeds/*
cd build/asan/fuzz
# The tools that users pack with make the packed seeds.
mkdir seeds/unpack
for packer in gzip bzip2 xz zstd; do
  "$packer" <seeds/readers/0 >"seeds/unpack/$packer"
  cat "seeds/unpack/$packer"{,} >"seeds/unpack/$packer-two-streams"
  gzip <"seeds/unpack/$packer" >"seeds/unpack/$packer-in-gzip"
done

fuzz() {
  local fuzzer=$1 seeds=seeds/${1%%_[A-Z]*}
  shift
  [[ -d $seeds ]] || seeds=seeds/readers
  mkdir -p "$fuzzer"
  "$programs/fuzz_$fuzzer" -max_len=4096 -timeout=10 -malloc_limit_mb=256 \
    "$@" "$fuzzer" "$seeds" >"$fuzzer.log" 2>&1 || {
    tail -n 60 "$fuzzer.log"
    echo "$fuzzer: FAILED; see $PWD/$fuzzer.log"
    return 1
  }
  echo "$fuzzer: $(tail -n 1 "$fuzzer.log")"
}
export -f fuzz
export programs
printf '%s\n' "${chosen[@]:-${all[@]}}" |
  xargs -P "${SLIMPROF_FUZZ_JOBS:-$(nproc)}" -I{} bash -c 'fuzz "$@"' fuzz {} "${flags[@]:--max_total_time=60}"
