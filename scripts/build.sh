#!/usr/bin/env bash
# Installs missing packages and makes a release build, with its programs in
# build/bin. --target=NAME builds only that, and other arguments go to CMake:
#
#   scripts/build.sh -DSLIMPROF_WERROR=ON --target=slimprof_cli
set -euo pipefail
cd "$(dirname "$0")/.."

options=() targets=()
for argument; do
  if [[ $argument == --target=* ]]; then
    targets+=(--target "${argument#*=}")
  else
    options+=("$argument")
  fi
done

scripts/install_deps.sh build bench
CMAKE_GENERATOR=Ninja cmake -S . -B build --log-level=WARNING \
  -DCMAKE_BUILD_TYPE=Release -DSLIMPROF_BUILD_TESTS=OFF "${options[@]}"
cmake --build build --parallel "$(nproc)" "${targets[@]}"
