#!/usr/bin/env bash
# Installs missing packages and makes a release build, with its programs in
# build/bin. Arguments go to CMake:
#
#   scripts/build.sh -DSLIMPROF_WERROR=ON
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install_deps.sh build bench
CMAKE_GENERATOR=Ninja cmake -S . -B build --log-level=WARNING \
  -DCMAKE_BUILD_TYPE=Release -DSLIMPROF_BUILD_TESTS=OFF "$@"
cmake --build build --parallel "$(nproc)"
