#!/usr/bin/env bash
# Builds with Clang and a sanitizer, runs the tests that suit it, and lists the
# others. With a TARGET, only builds that.
#
#   scripts/sanitize.sh address|thread [TARGET]
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1:-} in
  address)
    build=build/asan word=''
    flags="-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
    selection=(--without Unsanitized "they cap the address space, which the sanitizer needs, or are slow"
      --without Corpus "real profiles take too long under the sanitizer"
      --without 'AChangedByte.*/0' "that seed takes minutes there, and the fuzzers start from it")
    ;;
  thread)
    build=build/tsan word=Concurrent
    flags=-fsanitize=thread
    selection=(--only "$word" "only the tests named $word are written to load several threads")
    ;;
  *)
    echo "usage: $0 address|thread [TARGET]" >&2
    exit 1
    ;;
esac

scripts/install_deps.sh build test sanitize
clang=$(scripts/install_deps.sh --clang-version)
# A later Clang has warnings that nobody has seen yet.
werror=$((clang == 22))
# Optimising takes two thirds of a part's compile time. The tests repay that only for these.
optimised='base;names;file;tree;profile;editable;backends;io;instr;generate'
# The tests start thousands of programs, which start sooner with fewer relocations and libraries.
cmake -S . -B "$build" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Sanitized \
  -DCMAKE_CXX_COMPILER="clang++-$clang" -DCMAKE_CXX_FLAGS="-O1 $flags -gline-tables-only" \
  -DCMAKE_EXE_LINKER_FLAGS="-fuse-ld=lld -no-pie -Wl,--as-needed" -DSLIMPROF_WERROR=$werror \
  -DSLIMPROF_OPTIMISE_ONLY="$optimised" \
  -DSLIMPROF_ONLY_TESTS_WITH="$word" -DSLIMPROF_BUILD_BENCH=OFF -DSLIMPROF_WITH_LLVM=OFF >/dev/null
cmake --build "$build" --parallel "$(nproc)" --target "${2:-tests}" -- --quiet
(($# == 1)) || exit 0

# By default a report ends a program with 1, which a test would take for a refusal.
for options in ASAN_OPTIONS UBSAN_OPTIONS TSAN_OPTIONS; do
  export "$options=exitcode=66:${!options:-}"
done
echo "Not built: bench.*, since the benchmarks bring their own allocator, and llvm.*, since LLVM is not instrumented."
[[ -z $word ]] || echo "Not built: the test files without the word $word."
scripts/run_tests.sh "$build" "${selection[@]}"
