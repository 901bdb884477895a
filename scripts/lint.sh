#!/usr/bin/env bash
# Checks the format of all code, tests included, and runs the linters.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/install_deps.sh build bench test llvm lint

files() { git ls-files --cached --others --exclude-standard "$@"; }

files '*.cc' '*.h' | xargs clang-format-22 --dry-run -Werror
files '*.sh' .ci/run | xargs shellcheck
flake8 bench
mypy --strict --cache-dir=build/mypy bench/results

cmake -S . -B build/lint -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-22 \
  -DSLIMPROF_WERROR=ON -DSLIMPROF_PRECOMPILE=ON >/dev/null
ninja -C build/lint -t targets all | grep -o '^[^:]*cmake_pch\.hxx\.[gp]ch' | xargs -r ninja --quiet -C build/lint
# Five targets share one source, which is enough to check once.
mkdir -p build/lint/unique
jq 'unique_by(.file)' build/lint/compile_commands.json >build/lint/unique/compile_commands.json
files '*.cc' ':!examples' ':!test/install' |
  xargs -n 4 -P "$(nproc)" clang-tidy-22 --quiet -p build/lint/unique
files 'examples/*.cc' 'test/install/*.cc' |
  xargs -I{} clang-tidy-22 --quiet {} -- -std=c++20 -Iinclude -isystem "$(llvm-config-22 --includedir)"
