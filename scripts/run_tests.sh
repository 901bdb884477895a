#!/usr/bin/env bash
# Runs the tests of a build, then lists each one that did not run, and why.
#
#   scripts/run_tests.sh BUILD [--only REGEX REASON] [--without REGEX REASON]...
#
# If SLIMPROF_ALLOWED_SKIPS is set, a skip fails the run unless "TEST: REASON"
# matches one of its lines, which are shell patterns. SLIMPROF_NO_SKIP allows none.
set -euo pipefail

usage() {
  sed -n '2,7s/^# \?//p' "$0" >&2
  exit 1
}

(($# % 3 == 1)) || usage
build=$1
shift
unset GTEST_FILTER # It would hide tests from every list.
[[ -z ${SLIMPROF_NO_SKIP:-} ]] || SLIMPROF_ALLOWED_SKIPS=''

list() { ctest --test-dir "$build" --show-only "$@" | sed -n 's/^ *Test *#[0-9]*: //p'; }

selection=() without='' excluded=''
while (($# > 0)); do
  case $1 in
    --only) selection=(--tests-regex "$2") tests=$(list --exclude-regex "$2") ;;
    --without) without+=${without:+|}$2 tests=$(list --tests-regex "$2") ;;
    *) usage ;;
  esac
  [[ -z $tests ]] || excluded+=$'\n'"Excluded, since $3:"$'\n  '${tests//$'\n'/$'\n  '}$'\n'
  shift 3
done
[[ -z $without ]] || selection+=(--exclude-regex "$without")

report=$(mktemp)
trap 'rm -f "$report"' EXIT
status=0
ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error --timeout 900 \
  --output-junit "$report" --test-output-size-passed 65536 "${selection[@]}" || status=1
printf %s "$excluded"

# GoogleTest prints the reason on the line after "FILE:LINE: Skipped".
skips=$(awk -F'"' '
  /<testcase / { test = $2; skipped = /status="(notrun|disabled)"/; reason = "" }
  after { reason = $0; sub(/<\/system-out>.*/, "", reason) }
  { after = /: Skipped$/ }
  /<\/testcase>/ && skipped { print test ": " (reason == "" ? "no reason given" : reason) }' "$report")

allowed() {
  local pattern
  [[ -v SLIMPROF_ALLOWED_SKIPS ]] || return 0
  while read -r pattern; do
    # shellcheck disable=SC2053 # It is a pattern.
    [[ $1 != $pattern ]] || return 0
  done <<<"$SLIMPROF_ALLOWED_SKIPS"
  return 1
}

if [[ -z $skips ]]; then
  printf '\nSkipped: none.\n'
  exit "$status"
fi
printf '\nSkipped:\n'
while read -r skip; do
  if allowed "$skip"; then
    echo "  $skip"
  else
    echo "  NOT ALLOWED: $skip"
    status=1
  fi
done <<<"$skips"
exit "$status"
