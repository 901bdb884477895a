#!/usr/bin/env bash
# Installs missing packages, builds and runs the tests. Arguments go to CMake.
#
# Tests that need a judge which is not on offer, or the real profiles that
# scripts/fetch_corpus.py brings, are skipped and listed at the end. With
# SLIMPROF_NO_SKIP=1 they fail instead.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install_deps.sh build bench test llvm judges
scripts/build.sh -DSLIMPROF_BUILD_TESTS=ON "$@"
scripts/run_tests.sh build
