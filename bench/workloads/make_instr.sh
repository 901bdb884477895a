#!/usr/bin/env bash
# Makes the instrumentation workloads from the program in instr/, in about 4
# minutes of one core and 1.9 GB of disk. Finished steps are kept.
#
# The files hold addresses, so a few of their bytes differ from run to run.
set -euo pipefail

if [[ $# != 1 || $1 == -* ]]; then
  cat >&2 <<EOF
usage: [JOBS=N] $0 OUT_DIR

Compiles JOBS files at a time, and makes these folders:
  coverage  raw profiles of 300 runs of one program, built for coverage
  suite     raw profiles of 40 test programs that share libraries, interleaved
  pgo       raw profiles of 500 runs, with call targets and sizes of copies
  shards    sparse indexed profiles, each the sum of four files of suite
  bin, src  the programs, for llvm-cov, and their source, for -fprofile-use
EOF
  exit 1
fi

here=$(dirname "$(realpath "$0")")
"$here/../../scripts/install_deps.sh" results
mkdir -p "$1"/{src,obj,bin}
cd "$1"
# A copy, since the names of static functions hold the path of their source.
cp -p "$here"/instr/* src
parts=(json regex parser graph config matrix index events machine)

# Clang counts nothing in system headers unless it is told to, and the libraries are there.
coverage_flags=(-O0 -fprofile-instr-generate -fcoverage-mapping -mllvm -system-headers-coverage)
pgo_flags=(-O1 -fprofile-generate -mllvm -vp-counters-per-site=8)

compile() { # KIND FLAG...
  local part
  for part in main "${parts[@]}"; do
    [[ obj/$1.$part.o -nt src/$part.cc ]] || echo "$part"
  done | xargs -r -P "${JOBS:-1}" -I{} \
    clang++-22 -std=c++17 -w -DNDEBUG -I/usr/include/eigen3 "${@:2}" -c src/{}.cc -o "obj/$1.{}.o"
}
link_program() { # KIND PROGRAM PART...
  local part objects=()
  for part in main "${@:3}"; do objects+=("obj/$1.$part.o"); done
  clang++-22 -fprofile-instr-generate -Wl,--build-id "${objects[@]}" -o "bin/$2"
}
run() { # PROGRAM SEED FOLDER
  LLVM_PROFILE_FILE=$(printf '%s/%04d.profraw' "$3" "$2") "bin/$1" "$2"
}

# Each of these fills the folder that it is given.
make_coverage() {
  compile coverage "${coverage_flags[@]}"
  link_program coverage coverage "${parts[@]}"
  for seed in {1..300}; do run coverage "$seed" "$1"; done
}
make_suite() {
  compile coverage "${coverage_flags[@]}"
  local a b c programs=0
  for ((a = 0; a < ${#parts[@]}; a++)); do
    for ((b = a + 1; b < ${#parts[@]}; b++)); do
      for ((c = b + 1; c < ${#parts[@]}; c++)); do
        (((a + b + c) % 2 == 0 && programs < 40)) || continue
        link_program coverage "test$((programs++))" "${parts[a]}" "${parts[b]}" "${parts[c]}"
      done
    done
  done
  for seed in {1..240}; do run "test$((seed % 40))" "$seed" "$1"; done
}
make_pgo() {
  compile pgo "${pgo_flags[@]}"
  link_program pgo pgo "${parts[@]}"
  for seed in {1..500}; do run pgo "$seed" "$1"; done
}
make_shards() {
  local files=(suite/*.profraw)
  for shard in {0..59}; do
    llvm-profdata-22 merge -j 1 --sparse "${files[@]:4*shard:4}" -o "$(printf '%s/%02d.profdata' "$1" "$shard")"
  done
}

# A folder is made whole or not at all.
for folder in coverage suite pgo shards; do
  [[ ! -d $folder ]] || continue
  rm -rf "$folder.part"
  mkdir "$folder.part"
  "make_$folder" "$folder.part"
  mv "$folder.part" "$folder"
done
du -sh coverage suite pgo shards
