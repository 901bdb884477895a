#!/usr/bin/env bash
# Makes the branch traces of the program in traces/, in about 5 minutes of one
# core and 0.9 GB of disk. Finished steps are kept.
#
# bench/traces/recorder.c records true branches in software. A timer picks the
# samples, so the files differ from run to run.
set -euo pipefail

fail() {
  echo "error: $*" >&2
  exit 1
}

if [[ $# != 1 || $1 == -* ]]; then
  cat >&2 <<EOF
usage: [JOBS=N] $0 OUT_DIR

Compiles JOBS files at a time, and makes these files:
  lines.bin     the program, built for profiles by line
  lines.script  185,000 samples, as perf script --show-mmap-events -F ip,brstack prints them
  lines.data    the same samples as perf.data
  contexts.*    likewise, with pseudo probes and call stacks
  small/        the same six files, with 2,000 samples each
EOF
  exit 1
fi

here=$(dirname "$(realpath "$0")")
sources=$here/traces
recorder=$here/../../build/bin/recorder.so
[[ $(uname -sm) == "Linux x86_64" ]] || fail "the recorder needs x86-64 Linux"
[[ -f $recorder ]] || fail "there is no build/bin/recorder.so; run scripts/build.sh first"
"$here/../../scripts/install_deps.sh" results
mkdir -p "$1"/{obj,small}
cd "$1"
# LD_PRELOAD cannot hold a path with a space.
ln -sf "$recorder" obj/recorder.so
parts=(json config regex graph interpreter main)

build() { # KIND FLAG...
  local part objects=() missing=()
  for part in "${parts[@]}"; do
    objects+=("obj/$1.$part.o")
    [[ -f obj/$1.$part.o ]] || missing+=("$part")
  done
  if [[ ! -f $1.bin ]]; then
    printf '%s\n' "${missing[@]}" | xargs -r -P "${JOBS:-1}" -I{} clang++-22 -std=c++17 -O2 -g -fPIE -w -DNDEBUG \
      -ffile-prefix-map="$sources"=traces "${@:2}" -c "$sources/{}.cc" -o "obj/$1.{}.o"
    clang++-22 -pie -Wl,--build-id,-z,now "${objects[@]}" -o "obj/$1.bin"
    rm -f {.,small}/"$1".{script,data} # They are of another build.
    mv "obj/$1.bin" "$1.bin"
  fi
  ln -sf "../$1.bin" "small/$1.bin"
}

# Writes the text and the perf.data, both or neither.
record() { # KIND FOLDER SAMPLES STACKS
  local name=$2/$1
  [[ ! -f $name.script || ! -f $name.data ]] || return 0
  TRACE_SCRIPT=$name.script.part TRACE_DATA=$name.data.part TRACE_SAMPLES=$3 TRACE_STACKS=$4 TRACE_GAP_US=30 \
    LD_PRELOAD=obj/recorder.so "./$1.bin"
  rm -f "$name.script"
  mv "$name.data.part" "$name.data"
  mv "$name.script.part" "$name.script"
}

build lines -fdebug-info-for-profiling -funique-internal-linkage-names
record lines small 2000 0
record lines . 185000 0
build contexts -fpseudo-probe-for-profiling -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer
record contexts small 2000 1
record contexts . 185000 1
du -h {lines,contexts}.* small
