#!/usr/bin/env bash
# Installs missing packages, builds and runs the tests. Arguments go to CMake.
#
# Tests that need LLVM or the corpus of real profiles are skipped without them,
# and listed at the end. With SLIMPROF_NO_SKIP=1 they fail instead.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install_deps.sh build bench test
scripts/build.sh -DSLIMPROF_BUILD_TESTS=ON "$@"
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error --timeout 900
