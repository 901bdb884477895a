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
mypy --strict --cache-dir=build/mypy bench/results scripts
scripts/check_includes.py

cmake -S . -B build/lint -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER="clang++-$clang" \
  -DSLIMPROF_WERROR=ON -DSLIMPROF_PRECOMPILE=ON >/dev/null
ninja -C build/lint -t targets all | grep -o '^[^:]*cmake_pch\.hxx\.[gp]ch' | xargs -r ninja --quiet -C build/lint
# Five targets share one source, which is enough to check once.
mkdir -p build/lint/unique
jq 'unique_by(.file)' build/lint/compile_commands.json >build/lint/unique/compile_commands.json
projects=('examples/generate/*.cc' 'examples/own_backend/*.cc' 'examples/reader/*.cc' 'examples/report/*.cc')
sources=('*.cc' '*.c' "${projects[@]/#/:!}")
if ! grep -q 'src/llvm/' build/lint/compile_commands.json; then
  sources+=(':!*/llvm/*' ':!bench/*llvm*' ':!examples')
  echo "Skipped: clang-tidy on the sources that need llvm-22-dev:"
  files '*/llvm/*.cc' 'bench/*llvm*.cc' 'examples/annotate/*.cc'
fi
# Clang's own warnings count too: no other step gives it the benchmarks and the bridge.
files "${sources[@]}" |
  xargs -n 4 -P "$(nproc)" "clang-tidy-$clang" --quiet --checks='clang-diagnostic-*' -p build/lint/unique
files "${projects[@]}" | xargs -P "$(nproc)" -I{} "clang-tidy-$clang" --quiet {} -- -std=c++20 -Iinclude -Ibench/include
