#!/usr/bin/env bash
# Installs the missing Debian packages of the named groups.
#
#   scripts/install_deps.sh build test
#   scripts/install_deps.sh --clang-version    # prints the N of clang-N to use
set -euo pipefail

# A package that ends in ? is left out where it cannot be had, and what needs it
# is skipped. @ stands for the version of Clang.
declare -A groups=(
  [build]="g++ cmake ninja-build pkg-config libabsl-dev libdeflate-dev libmd-dev
           zlib1g-dev libbz2-dev liblzma-dev libzstd-dev nlohmann-json3-dev libdw-dev libzydis-dev
           libiberty-dev libre2-dev"
  [bench]="libbenchmark-dev libgoogle-perftools-dev libunwind-dev libprotozero-dev jq"
  [results]="python3 python3-matplotlib time git llvm-22 llvm-22-dev clang-22
             libclang-rt-22-dev linux-perf valgrind libstdc++-12-dev
             libboost-dev libeigen3-dev libfmt-dev libtomlplusplus-dev
             gcc-12 g++-12 autofdo libstb-dev rapidjson-dev librapidxml-dev duktape-dev
             librust-json-dev fonts-dejavu-core"
  [test]="libgtest-dev libgmock-dev acl bzip2 xz-utils zstd bsdutils python3 zsh mandoc git
          time"
  [judges]="golang-go? chromium? linux-perf? dwz? mold?"
  [llvm]="llvm-16? llvm-22? llvm-22-dev? clang-22? gcc-12? g++-12?
          libclang-rt-22-dev? clang-16? libclang-rt-16-dev? lld-22?
          clang-19? libclang-rt-19-dev?"
  [sanitize]="clang-@ libclang-rt-@-dev lld-@ llvm-@"
  [lint]="clang-@ clang-format-@ clang-tidy-@ llvm-22-dev? libgtest-dev libgmock-dev
          shellcheck git jq flake8 mypy libboost-dev libeigen3-dev libfmt-dev libtomlplusplus-dev
          libstb-dev rapidjson-dev librapidxml-dev duktape-dev"
  [package]="dpkg-dev file git"
)

usage() {
  echo "usage: $0 GROUP..., from: ${!groups[*]}" >&2
  exit 1
}

installed() {
  [[ " $(dpkg-query -W -f '${db:Status-Status} ' "$1" 2>/dev/null)" == *" installed "* ]]
}

offered() {
  [[ $(LC_ALL=C apt-cache policy "$1" 2>/dev/null) == *"Candidate: "[0-9]* ]]
}

clang_version() {
  local test version
  for test in installed offered; do
    for version in 22 23 24; do
      if "$test" "clang-$version"; then
        echo "$version"
        return
      fi
    done
  done
  echo 22
}

# Sorts the packages that are not installed into `needed`, `optional` and `absent`.
survey() {
  local package version
  version=$(clang_version)
  needed=() optional=() absent=()
  for package in "${wanted[@]//@/$version}"; do
    if installed "${package%\?}"; then
      continue
    elif [[ $package != *\? ]]; then
      needed+=("$package")
    elif offered "${package%\?}"; then
      optional+=("${package%\?}")
    else
      absent+=("${package%\?}")
    fi
  done
}

if [[ $* == --clang-version ]]; then
  clang_version
  exit
fi

wanted=()
(($# > 0)) || usage
for group in "$@"; do
  [[ -n $group && -n ${groups[$group]:-} ]] || usage
  read -ra packages <<<"${groups[$group]//$'\n'/ }"
  wanted+=("${packages[@]}")
done

if ! command -v apt-get >/dev/null; then
  echo "No apt-get here. This step needs the equivalents of (? if optional): ${wanted[*]//@/22}" >&2
  exit 0
fi

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq
  -o Acquire::Retries=3 -o DPkg::Lock::Timeout=600)
((EUID == 0)) || apt=(sudo "${apt[@]}")

install() {
  echo "Installing: $*" >&2
  "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

survey
# A new machine may have no lists of packages, and then nothing seems on offer.
if ((${#needed[@]} + ${#optional[@]} > 0)) ||
  [[ ${#absent[@]} != 0 && $(LC_ALL=C apt-cache policy) != *" Packages"* ]]; then
  # One unreachable source fails the update, though the others may be enough.
  "${apt[@]}" update >&2 || true
  survey
fi
((${#needed[@]} == 0)) || install "${needed[@]}"
((${#optional[@]} == 0)) || install "${optional[@]}" || absent+=("${optional[@]}")
((${#absent[@]} == 0)) || echo "Not to be had here, so what needs it is skipped: ${absent[*]}" >&2
