#!/usr/bin/env bash
# Installs the missing Debian packages of the named groups.
#
#   scripts/install_deps.sh build test
set -euo pipefail

declare -A groups=(
  [build]="g++ cmake ninja-build pkg-config libabsl-dev libdeflate-dev libmd-dev
           zlib1g-dev libarchive-dev nlohmann-json3-dev"
  [bench]="libbenchmark-dev libgoogle-perftools-dev google-perftools jq"
  [results]="python3 time"
  [test]="libgtest-dev libgmock-dev bzip2 xz-utils zstd bsdutils"
  [llvm]="llvm-16 llvm-22 llvm-22-dev clang-22"
  [sanitize]="clang-22 libclang-rt-22-dev lld-22 llvm-22"
  [lint]="clang-22 clang-format-22 clang-tidy-22 shellcheck git flake8 mypy"
  [package]="dpkg-dev file git"
)

usage() {
  echo "usage: $0 GROUP..., from: ${!groups[*]}" >&2
  exit 1
}

wanted=()
(($# > 0)) || usage
for group in "$@"; do
  [[ -n $group && -n ${groups[$group]:-} ]] || usage
  read -ra packages <<<"${groups[$group]//$'\n'/ }"
  wanted+=("${packages[@]}")
done

if ! command -v apt-get >/dev/null; then
  echo "No apt-get here. The build needs the equivalents of: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  status=$(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null || true)
  [[ " $status" == *" installed "* ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq
  -o Acquire::Retries=3 -o DPkg::Lock::Timeout=600)
((EUID == 0)) || apt=(sudo "${apt[@]}")

echo "Installing: ${missing[*]}" >&2
# One unreachable source fails the update, though the others may be enough.
"${apt[@]}" update >&2 || true
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
