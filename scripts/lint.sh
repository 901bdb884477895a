#!/usr/bin/env bash
# Checks the format of all code, tests included, and runs the linters.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/install_deps.sh build bench lint
clang=$(scripts/install_deps.sh --clang-version)

files() { git ls-files --cached --others --exclude-standard "$@"; }

files '*.cc' '*.h' '*.c' | xargs "clang-format-$clang" --dry-run -Werror
files '*.sh' .ci/run | xargs shellcheck
flake8 bench scripts
mypy --strict --cache-dir=build/mypy bench/results bench/workloads scripts
scripts/check_includes.py

cmake -S . -B build/lint -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER="clang++-$clang" \
  -DSLIMPROF_WERROR=ON -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON >/dev/null
mapfile -t sources < <(files '*.cc' '*.h' '*.c')
python3 -B scripts/tidy.py "$clang" build/lint "${sources[@]}"
