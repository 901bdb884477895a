#!/usr/bin/env bash
# Gates the memory of each backend, of merging and of generating against bench/heap_baseline.json.
#
#   scripts/check_heap.sh [--update] [--only=REGEX] [--bin=DIR] [--bench=PROGRAM]
#
# --update rewrites the baseline. --only selects rows by "WORKLOAD/BACKEND",
# "instr/WORKLOAD" or "generate/WORKLOAD".
# Without --bin it first makes a release build.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
update='' only='' bin='' bench=''
for argument in "$@"; do
  case $argument in
    --update) update=1 ;;
    --only=* | --bin=* | --bench=*) declare "${argument#--}" ;;
    *) sed -n '2,8s/^# \?//p' "$0" >&2 && exit 1 ;;
  esac
done
[[ -z $update || -z $only ]] || { echo "error: --update takes no --only" >&2 && exit 1; }
[[ -n $bin ]] || "$root/scripts/build.sh" >&2
bin=$(realpath "${bin:-$root/build/bin}")
bench=$(realpath "${bench:-$bin/bench_read}")
baseline=$root/bench/heap_baseline.json
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

gate() {
  local backends
  backends=$("$bench" --list-backends | sed "s|^|$1/|" | { grep -E "$only" || :; } | cut -d/ -f2 | paste -sd,)
  [[ -n $backends ]] || return 0
  local run=("$bench" --backend="$backends" --measure=heap --lookups=20000 "${@:2}")
  if [[ -n $update ]]; then
    "${run[@]}" --json >>rows
  elif ! "${run[@]}" --baseline="$baseline" | tee -a rows; then
    "${run[@]}" --heap-profile=sites
    failed=1
  fi
}

failed=0
for preset in cpp:2000 kernel:3000 rust:600 tiny:20000 contexts:20000; do
  "$bin/gen_profile" --preset="${preset%:*}" --functions="${preset#*:}" "${preset%:*}"
  gate "${preset%:*}" "${preset%:*}"
done
"$bin/gen_profile" --functions=2000 --format=text - | awk -F: '/^[^ ]/ && ++n % 20 == 0 { print $1 }' >functions
gate select --functions-from=functions cpp
"$bin/gen_profile" --preset=fleet --functions=300 --inputs=80 fleet
gate merge --merge fleet/*

scopes=(instr/{coverage,pgo,suite,shards})
if command -v clang-22 >/dev/null && [[ -f $bin/recorder.so ]]; then
  scopes+=(generate/{lines,contexts})
else
  echo "Skipped: generate/*, which needs clang-22 and an x86-64 processor" >&2
fi
mapfile -t scopes < <(printf '%s\n' "${scopes[@]}" | grep -E "$only")
[[ -n $update ]] || scopes+=(--baseline="$baseline")
[[ $bench != "$bin/bench_read" ]] || "$bin/gate_tools" --recorder="$bin/recorder.so" "${scopes[@]}" | tee -a rows || failed=1

[[ -s rows ]] || { echo "error: no row was measured" >&2 && exit 1; }
[[ -z $update ]] || cp rows "$baseline"
exit "$failed"
