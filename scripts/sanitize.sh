#!/usr/bin/env bash
# Builds with Clang and a sanitizer, and runs the tests that suit it. With a
# TARGET, only builds that.
#
#   scripts/sanitize.sh address|thread [TARGET]
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1:-} in
  address)
    build=build/asan
    extras=OFF # The benchmarks bring their own allocator.
    flags="-O1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
    # These cap the address space, which the sanitizer needs, or are slow.
    selection=(--exclude-regex 'Unsanitized|Corpus')
    ;;
  thread)
    build=build/tsan
    extras=ON # They are not run, but Clang's warnings should see them.
    flags="-O0 -fsanitize=thread"
    selection=(--tests-regex Concurrent)
    ;;
  *)
    echo "usage: $0 address|thread [TARGET]" >&2
    exit 1
    ;;
esac

scripts/install_deps.sh build bench test sanitize
cmake -S . -B "$build" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Sanitized \
  -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_FLAGS="$flags -gline-tables-only" \
  -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld -DSLIMPROF_WERROR=ON \
  -DSLIMPROF_PRECOMPILE=ON -DSLIMPROF_BUILD_BENCH=$extras -DSLIMPROF_WITH_LLVM=$extras >/dev/null
cmake --build "$build" --parallel "$(nproc)" --target "${2:-all}" -- --quiet
(($# > 1)) ||
  ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error "${selection[@]}"
