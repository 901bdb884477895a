name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  ci:
    name: ${{ matrix.job }} on ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - {job: release, system: 'debian:12'}
          - {job: lint, system: 'debian:12'}
          - {job: address, system: 'debian:12'}
          - {job: thread, system: 'debian:12'}
          # A newer GCC, Abseil and elfutils.
          - {job: test, system: 'debian:13'}
    runs-on: ubuntu-latest
    container: ${{ matrix.system }}
    timeout-minutes: 20
    steps:
      # Without git, the checkout would not be a repository.
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - run: .ci/run ${{ matrix.job }}
        env:
          SLIMPROF_CI_WITHOUT_CORPUS: 1
