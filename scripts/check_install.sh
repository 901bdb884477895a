#!/usr/bin/env bash
# Uses the project in each way that others do: through the CMake package,
# pkg-config, FetchContent (of the last commit) and the Debian packages.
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
  for backend in $(build/bin/bench_read --list-backends); do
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
check_reader installed -DCMAKE_PREFIX_PATH="$work/prefix" -DREADER_GATE=ON
! ldd "$work/installed/reader" | grep tcmalloc || fail "the reader links the gate's allocator"
! ldd "$work/installed/reader" | grep -E 'libdw|Zydis|re2' || fail "the reader links another component's libraries"

echo "The reports"
build_project examples/analysis analysis -DCMAKE_PREFIX_PATH="$work/prefix"
hottest() { "$work/analysis/hottest" "$work/$1"; }
printf 'main:10:1\n 1: 10 _Z1fi:10\n_Z1fi:50:10\n 1: 50\n' >"$work/calls.prof"
printf ':ir\n_Z1fi\n7\n2\n30\n4\n' >"$work/counts.proftext"
[[ $(hottest calls.prof) == 'f(int): 50, from main' && $(hottest counts.proftext) == 'f(int): 34' ]] ||
  fail "the example of reports names another function"

echo "The generator, and the program under LLVM's names"
build_project examples/generate generate -DCMAKE_PREFIX_PATH="$work/prefix"
echo 'int main() {}' | c++ -g -no-pie -xc++ - -o "$work/app"
nm "$work/app" | awk '$3 == "main" { for (i = 0; i < 2000; ++i) print "  " $1 }' >"$work/trace"
[[ $("$work/generate/generate" "$work"/{app,trace,made.prof}) == "2000 of 2000 samples used" ]] ||
  fail "the generator does not use the samples"
generate() { "$work/prefix/bin/slimprof" generate "$work"/{app,trace} -o - "$@" 2>/dev/null; }
generate | cmp - "$work/made.prof"
links=$work/prefix/libexec/slimprof
"$links/llvm-profgen" --binary="$work/app" --perfscript="$work/trace" --output="$work/llvm.prof" 2>/dev/null
generate --extbinary | cmp - "$work/llvm.prof"
"$links/llvm-profdata" show --sample "$work/llvm.prof" >/dev/null

echo "The reader's gate"
gate() { "$work/installed/reader_gate" "$1" "$work/app.prof" main "$work/heap.json" "${@:2}" >/dev/null; }
gate sortedvec --update
gate sortedvec
[[ $(gate densemap 2>&1) == *"retained bytes from"*"peak bytes from"* ]] ||
  fail "the gate passes densemap on sortedvec's baseline"

echo "A backend of one's own"
build_project examples/own_backend own -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_CXX_FLAGS_RELEASE=-O0
"$work/own/check_own"
"$work/prefix/bin/gen_profile" --functions=100 "$work/cpp.prof"
PATH=$work/prefix/bin:$PATH "$work/own/bench_own" --backend=all --json --lookups=1000 "$work/cpp.prof" |
  jq -es '(map(.digest) | unique | length == 1) and (map(.backend) | contains(["btree", "stdmap", "vec-targets"]))' >/dev/null ||
  fail "bench_own lacks a row, or its rows disagree"
complaint=$(sed s/Erase/Remove/ examples/own_backend/btree.cc |
  c++ -std=c++20 -fsyntax-only -I"$work/prefix/include" -Iexamples/own_backend -xc++ - 2>&1 | grep 'error:' || :)
[[ $complaint == *"the map needs: bool Erase(uint64_t key)" && $complaint != *$'\n'* ]] ||
  fail "a map without Erase does not get one plain error: $complaint"

echo "Each of a reader's headers alone, as a compiler includes it"
(cd "$work/prefix/include" && find slimprof -name '*.h' ! -path '*/internal/*' ! -path '*/bench/*' \
  ! -name map_backend.h ! -name llvm22_containers.h) |
  xargs -P "$(nproc)" -I{} c++ -std=c++17 -fno-exceptions -fno-rtti -Wall -Wextra -Wpedantic -Werror -fsyntax-only \
    -I"$work/prefix/include" -include {} -xc++ /dev/null
if [[ -f build/libslimprof_llvm.a ]]; then
  build_project examples/annotate annotate -DCMAKE_PREFIX_PATH="$work/prefix"
  "$work/prefix/bin/bench_read_llvm" --lookups=1 "$work/app.prof" >/dev/null
fi

echo "The README's example, through pkg-config"
awk '/^```/ { inside = /^```cpp$/; next } inside' README.md >"$work/readme.cc"
read -ra flags <<<"$(PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name slimprof.pc)") pkg-config --cflags --libs slimprof)"
c++ -std=c++20 -Wall -Werror "$work/readme.cc" "${flags[@]}" -o "$work/readme"
[[ $(cd "$work" && ./readme) == 10 ]] || fail "the README's example does not print 10"
linked=$(nm -C "$work/readme" | grep -oE 'slimprof::[A-Za-z]+Backend\(\)' | sort -u)
[[ $linked == 'slimprof::ArenaBackend()' ]] || fail "a program that names one backend links: $linked"

echo "FetchContent, as a shared library, with nothing but the library's dependencies"
git clone --quiet . "$work/origin"
git -C "$work/origin" checkout --quiet -B fetched
check_reader fetched -DSLIMPROF_GIT_URL="file://$work/origin" -DBUILD_SHARED_LIBS=ON \
  --no-warn-unused-cli -DCMAKE_DISABLE_FIND_PACKAGE_{GTest,benchmark,nlohmann_json,LLVM}=ON
! grep -q tcmalloc "$work/fetched/CMakeCache.txt" || fail "FetchContent looks for more than it needs"
shared=$(ldd "$work/fetched/reader" | awk '$1 ~ /^libslimprof\.so\.[0-9]/ { print $3 }')
[[ -f $shared ]] || fail "the reader does not load the library by a soname"
exported=$(nm --dynamic --defined-only --demangle "$shared" | cut -d' ' -f3-)
! grep -vE '^slimprof::[A-Z]' <<<"$exported" || fail "the shared library exports inner names"
! grep -E '^slimprof::(ProfileAccess|Profile::State)' <<<"$exported" || fail "the shared library exports inner names"
missing=$(nm --defined-only --demangle build/libslimprof.a | awk '$2 == "T"' | cut -d' ' -f3- |
  grep -E '^slimprof::[A-Z]' | sort -u | comm -23 - <(sort -u <<<"$exported"))
[[ -z $missing ]] || fail "the shared library lacks: $missing"

echo "Debian packages"
cpack --config build/CPackConfig.cmake -B "$work/deb" >/dev/null
field() { dpkg-deb --field "$work/deb/$1"_*.deb "$2"; }
expect_depends() {
  local package
  for package in "${@:2}"; do
    [[ $(field "$1" Depends) == *"$package"* ]] || fail "$1 does not depend on $package"
  done
  [[ $(field "$1" Depends) != *llvm* ]] || fail "$1 depends on LLVM"
}
expect_depends slimprof libabsl libdeflate libdw libzstd
expect_depends libslimprof-dev libabsl-dev libbz2-dev libdeflate-dev liblzma-dev libmd-dev libzstd-dev zlib1g-dev
expect_depends slimprof-bench "libslimprof-dev (= $(field libslimprof-dev Version))" \
  libgoogle-perftools-dev libiberty-dev libunwind-dev libgoogle-perftools4
! field slimprof Depends | grep -E -- '-dev|perftools|slimprof' || fail "the program depends on more than it needs"

# dpkg works in an empty root, where one package stands for all of this machine's.
root=$work/root
mkdir -p "$root/var/lib/dpkg"
root_dpkg() { dpkg --root="$root" --log=/dev/null --force-not-root,bad-path "$@" >"$work/dpkg.log" 2>&1; }
install_debs() { root_dpkg --auto-deconfigure --install "$@" || fail "$(<"$work/dpkg.log")"; }
stand_in() {
  mkdir -p "$work/$1/DEBIAN"
  printf '%s\n' "Package: $1" "Version: $2" "Architecture: $(dpkg --print-architecture)" \
    'Maintainer: none' 'Description: stand-in' "${@:3}" >"$work/$1/DEBIAN/control"
  dpkg-deb --build "$work/$1" "$work/$1.deb" >/dev/null
  install_debs "$work/$1.deb"
}
stand_in machine 1 "Provides: $(dpkg-query -W -f '${db:Status-Status} ${Package} (= ${Version})\n' |
  sed -n '/slimprof/d; s/^installed //p' | paste -sd,)"

# Release 0.1.0 was one package, which had files of all three.
for file in bin/{slimprof,bench_read} include/slimprof/read.h lib/libslimprof.a; do
  install -D /dev/null "$work/slimprof/usr/$file"
done
stand_in slimprof 0.1.0
dpkg --compare-versions "$(field slimprof Version)" gt 0.1.0 || fail "apt would not upgrade the program"
! root_dpkg --install "$work"/deb/libslimprof-dev_*.deb || fail "the library installs beside the old package"
install_debs "$work"/deb/{libslimprof-dev,slimprof-bench,slimprof}_*.deb

# dpkg has refused any file that is in two packages. This finds one that is in none.
(cd "$work/prefix" && find . ! -type d) | while read -r file; do
  file=${file/site-functions/vendor-completions}
  [[ -s $root/usr/$file || -s $root/usr/$file.gz || $file == */bench_read_llvm ]] || fail "no package has $file"
done
[[ ! -e $root/usr/bin/bench_read_llvm ]] || fail "a package has a program that needs LLVM"
"$root/usr/bin/bench_read" --lookups=1 "$work/app.prof" >/dev/null

root_dpkg --remove slimprof-bench || fail "$(<"$work/dpkg.log")"
cmake -G Ninja -S examples/reader -B "$work/packaged" -DCMAKE_PREFIX_PATH="$root/usr" >/dev/null
root_dpkg --remove libslimprof-dev || fail "$(<"$work/dpkg.log")"
[[ $(cd "$root/usr" && echo * bin/*) == 'bin libexec share bin/slimprof' ]] || fail "the program's package has other files"
for file in man/man1/slimprof.1.gz bash-completion/completions/slimprof zsh/vendor-completions/_slimprof; do
  [[ -s $root/usr/share/$file ]] || fail "the program's package lacks $file"
done
"$root/usr/libexec/slimprof/llvm-profdata" check --sample "$work/app.prof" >/dev/null
