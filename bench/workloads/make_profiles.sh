#!/usr/bin/env bash
# Makes the large sample profiles from the corpus, with llvm-profdata-22. All of
# them take about 4 minutes and 10 GB of memory. Finished files are kept.
set -euo pipefail

usage() {
  cat >&2 <<EOF
usage: $0 OUT_DIR [FILE...]

Makes these files, or only those that are named and what they need:
  fleet.ext      the 40 production profiles, merged
  fleet.txt      the same as text
  contexts.ext   a calling context for each node of Android's libart
  big.ext        eight renamed copies of the fleet
  big.functions  200 names to look for in big.ext
EOF
  exit 1
}

all=(fleet.ext fleet.txt contexts.ext big.ext big.functions)
[[ $# -ge 1 && $1 != -* ]] || usage
wanted=("${@:2}")
((${#wanted[@]} > 0)) || wanted=("${all[@]}")
for file in "${wanted[@]}"; do
  [[ " ${all[*]} " == *" $file "* ]] || usage
done

here=$(dirname "$(realpath "$0")")
root=$here/../..
corpus=$(realpath -m "${SLIMPROF_CORPUS:-$root/corpus}")
"$root/scripts/install_deps.sh" results
"$root/scripts/fetch_corpus.py" --verify profiles/android profiles/kernel >/dev/null
mkdir -p "$1"
cd "$1"

merge() { llvm-profdata-22 merge --sample "$@"; }

# Each of these writes the file that it is given.
make_fleet_ext() {
  local inputs
  mapfile -t inputs < <(cut -f 1 "$root/bench/corpus.tsv" | grep -E '^profiles/(android|kernel)/')
  merge "${inputs[@]/#/"$corpus/"}" -o "$1"
}
make_fleet_txt() {
  need fleet.ext
  merge --text fleet.ext -o "$1"
}
make_contexts_ext() {
  merge --text "$corpus/profiles/android/libart_arm.2023-10-28.afdo" | "$here/to_contexts.py" | merge - -o "$1"
}
make_big_ext() {
  need fleet.txt
  for copy in {1..8}; do
    sed -E "s/([A-Za-z_][^ :]*):([0-9])/\1_c$copy:\2/g" fleet.txt
  done | merge - -o "$1"
}
# Every hundredth function. There is no copy 9, so one name in nine is absent.
make_big_functions() {
  need fleet.txt
  grep -v '^ ' fleet.txt | awk -F: 'NR % 100 == 0 && NR <= 20000 { print $1 "_c" (NR / 100 % 9 + 1) }' >"$1"
}

# Makes a file whole or not at all.
need() {
  [[ ! -f $1 ]] || return 0
  "make_${1/./_}" "$1.part"
  mv "$1.part" "$1"
}

for file in "${wanted[@]}"; do need "$file"; done
