#!/usr/bin/env bash
# Compares each backend's memory on generated profiles with bench/heap_baseline.tsv.
# Growth of over 2% fails, and google-pprof, if installed, says where it arose.
#
#   scripts/check_heap.sh [--update] [--only=REGEX] [--bin=DIR] [--bench=PROGRAM]
#
# --update rewrites the baseline. --only selects rows by "WORKLOAD/BACKEND".
# Without --bin it first makes a release build.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
baseline=$root/bench/heap_baseline.tsv
update=false only='' bin='' bench=''
for argument in "$@"; do
  case $argument in
    --update) update=true ;;
    --only=*) only=${argument#*=} ;;
    --bin=*) bin=${argument#*=} ;;
    --bench=*) bench=${argument#*=} ;;
    *)
      sed -n '2,8s/^# \?//p' "$0" >&2
      exit 1
      ;;
  esac
done
if $update && [[ -n $only ]]; then
  echo "error: --update rewrites every row, so it takes no --only" >&2
  exit 1
fi
if [[ -z $bin ]]; then
  "$root/scripts/build.sh" >&2
  bin=$root/build/bin
fi
bench=${bench:-$bin/bench_read}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

declare -A sizes=([cpp]=2000 [kernel]=3000 [rust]=600 [tiny]=20000 [contexts]=20000)

# Makes a workload's files, and sets `arguments` to what bench_read needs for it.
prepare() {
  case $1 in
    select)
      prepare cpp
      "$bin/gen_profile" --functions="${sizes[cpp]}" --format=text - |
        awk -F: '/^[^ ]/ && ++n % 20 == 0 { print $1 }' >"$work/functions"
      arguments+=(--functions-from="$work/functions")
      ;;
    merge)
      "$bin/gen_profile" --preset=fleet --functions=300 --inputs=80 "$work/fleet"
      arguments=(--merge "$work"/fleet/*)
      ;;
    *)
      "$bin/gen_profile" --preset="$1" --functions="${sizes[$1]}" "$work/$1"
      arguments=("$work/$1")
      ;;
  esac
  arguments+=(--json --measure=heap --lookups=20000)
}

# Prints what grew by over 2% in a row, or that the baseline lacks it.
growth() {
  awk -F'\t' -v row="$1" '
    BEGIN { split(row, now, "\t") }
    NR == 1 { split($0, title, "\t") }
    $1 == now[1] {
      found = 1
      for (i = 2; i <= 4; ++i)
        if (now[i] > $i * 1.02) printf "%s: %s grew from %d to %d\n", $1, title[i], $i, now[i]
    }
    END { if (!found) print now[1] ": not in the baseline" }' "$baseline"
}

# Prints the row NAME for the bench_read arguments that follow. Fails without
# exactly one report with all its figures, since no figure would look like no growth.
measure() {
  "$bench" "${@:2}" | jq -ers --arg name "$1" '
    select(length == 1) | .[0]
    | select(all(.heap_bytes, .peak_heap_bytes, .allocations; type == "number" and . > 0))
    | select(.mapped_bytes | type == "number" and . >= 0)
    | [$name, .heap_bytes + .mapped_bytes, .peak_heap_bytes, .allocations] | @tsv'
}

print_sites() {
  if ! command -v google-pprof >/dev/null; then
    echo "Skipped: the allocation sites, which need google-pprof."
    return
  fi
  local profile
  profile=$("$bench" "$@" --heap-profile="$work/heap" 2>"$work/log" | jq -er .heap_profile)
  for view in --inuse_space --alloc_objects; do
    echo "Allocation sites ($view): own, then with callees"
    google-pprof --text --cum "$view" "$bench" "$profile" 2>"$work/log" |
      awk 'NR == 1 || (/slimprof::/ && !/slimprof::bench/ && $5 + 0 >= 1 && ++n <= 40)'
  done
}

failed=false
printf 'workload\tretained_bytes\tpeak_bytes\tallocations\n' | tee "$work/table"
for workload in cpp kernel rust tiny contexts select merge; do
  arguments=()
  for backend in densemap flatmap sortedvec arena lazy; do
    [[ $workload/$backend =~ $only ]] || continue
    ((${#arguments[@]} > 0)) || prepare "$workload"
    if ! row=$(measure "$workload/$backend" --backend="$backend" "${arguments[@]}") || [[ -z $row ]]; then
      echo "error: $workload/$backend: $bench failed, or did not give its figures" >&2
      exit 1
    fi
    echo "$row" | tee -a "$work/table"
    $update && continue
    grown=$(growth "$row")
    [[ -n $grown ]] || continue
    echo "FAILED: $grown"
    print_sites --backend="$backend" "${arguments[@]}"
    failed=true
  done
done

if (($(wc -l <"$work/table") == 1)); then
  echo "error: no row matches --only" >&2
  exit 1
fi
if $update; then cp "$work/table" "$baseline"; fi
if $failed; then exit 1; fi
