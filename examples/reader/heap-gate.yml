# Copy this to .github/workflows/ in a project like this one. It expects:
# - the repository variable SLIMPROF_GIT_URL, which says where slimprof is;
# - a profile, test/app.prof;
# - its baseline, made in the same container by the last step's command with --update.
name: Heap gate
on: [push, pull_request]
permissions:
  contents: read
jobs:
  heap:
    runs-on: ubuntu-latest
    container: debian:12  # Figures hold for one compiler, Abseil and tcmalloc.
    steps:
      - run: >
          apt-get update && apt-get install -y --no-install-recommends git ca-certificates
          g++ cmake ninja-build pkg-config libabsl-dev libdeflate-dev libmd-dev zlib1g-dev
          libbz2-dev liblzma-dev libzstd-dev nlohmann-json3-dev libbenchmark-dev
          libgoogle-perftools-dev libunwind-dev libprotozero-dev libiberty-dev
      - uses: actions/checkout@v4
      - run: cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DREADER_GATE=ON -DSLIMPROF_GIT_URL="$URL"
        env:
          URL: ${{ vars.SLIMPROF_GIT_URL }}
      - run: cmake --build build --target reader_gate
      - run: build/reader_gate arena test/app.prof main test/heap.json
