#!/usr/bin/env bash
# Uses the project in each way that others do: through the CMake package,
# pkg-config, FetchContent (of the last commit) and the Debian package.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/install_deps.sh package
[[ -x build/bin/slimprof ]] || scripts/build.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  echo "error: $1" >&2
  exit 1
}

build_project() {
  cmake -G Ninja --log-level=WARNING -S "$1" -B "$work/$2" "${@:3}" >/dev/null
  cmake --build "$work/$2" --parallel "$(nproc)" -- --quiet
}

check_reader() {
  build_project examples/reader "$@"
  for backend in densemap flatmap sortedvec arena lazy; do
    diff <("$work/$1/reader" "$backend" "$work/app.prof" main) - <<'END'
main: 30 samples
  1.0: 10
  2.0: step: 20 samples
    3.0: 20
END
  done
}

echo "Installed copy"
cmake --install build --prefix "$work/elsewhere" >/dev/null
mv "$work/elsewhere" "$work/prefix"
printf 'main:30:1\n 1: 10\n 2: step:20\n  3: 20\n' | "$work/prefix/bin/slimprof" merge - -o "$work/app.prof"
check_reader installed -DCMAKE_PREFIX_PATH="$work/prefix"
if [[ -f build/src/llvm/libslimprof_llvm.a ]]; then
  build_project test/install llvm -DCMAKE_PREFIX_PATH="$work/prefix"
fi

echo "The README's example, through pkg-config"
awk '/^```/ { inside = /cpp/; next } inside' README.md >"$work/readme.cc"
read -ra flags <<<"$(PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name slimprof.pc)") pkg-config --cflags --libs slimprof)"
c++ -std=c++20 -Wall -Werror "$work/readme.cc" "${flags[@]}" -o "$work/readme"
[[ $(cd "$work" && ./readme) == 10 ]] || fail "the README's example does not print 10"
linked=$(nm -C "$work/readme" | grep -oE 'slimprof::[A-Za-z]+Backend\(\)' | sort -u)
[[ $linked == 'slimprof::ArenaBackend()' ]] || fail "a program that names one backend links: $linked"

echo "FetchContent, with nothing but the library's dependencies"
git clone --quiet . "$work/origin"
git -C "$work/origin" checkout --quiet -B fetched
check_reader fetched -DSLIMPROF_GIT_URL="file://$work/origin" --no-warn-unused-cli \
  -DCMAKE_DISABLE_FIND_PACKAGE_{GTest,benchmark,nlohmann_json,LLVM}=ON
! grep -q tcmalloc "$work/fetched/CMakeCache.txt" || fail "FetchContent looks for more than it needs"

echo "Debian package"
cpack --config build/CPackConfig.cmake -B "$work/deb" >/dev/null
depends=$(dpkg-deb --field "$work"/deb/*.deb Depends)
for package in libabsl-dev libbz2-dev libdeflate liblzma-dev libzstd-dev libgoogle-perftools; do
  [[ $depends == *$package* ]] || fail "the package does not depend on $package: $depends"
done
[[ $depends != *llvm* ]] || fail "the package depends on LLVM"
dpkg-deb --extract "$work"/deb/*.deb "$work/unpacked"
"$work/unpacked/usr/bin/slimprof" check "$work/app.prof" >/dev/null
