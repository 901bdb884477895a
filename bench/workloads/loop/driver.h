// What the programs of the whole loop share. Each is run as
// `program INPUT ROUNDS`, and prints a digest of all that it has computed.
#ifndef SLIMPROF_BENCH_WORKLOADS_LOOP_DRIVER_H_
#define SLIMPROF_BENCH_WORKLOADS_LOOP_DRIVER_H_

// NOLINTBEGIN(google-readability-casting,modernize-*): C reads this too.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// One round, which each program defines. A zero follows the input.
// NOLINTNEXTLINE(clang-diagnostic-undefined-internal)
static uint64_t Work(const char* input, size_t size);

static inline uint64_t Mix(uint64_t digest, uint64_t value) {
  return (digest ^ value) * 0x100000001b3;
}

// Skips most bytes, so that the time stays in the library.
static inline uint64_t MixBytes(uint64_t digest, const void* bytes,
                                size_t size) {
  for (size_t i = 0; i < size; i += 13)
    digest = Mix(digest, ((const unsigned char*)bytes)[i]);
  return Mix(digest, size);
}

static inline int Drive(int argc, char** argv) {
  static char input[1 << 22];
  FILE* file = argc == 3 ? fopen(argv[1], "rb") : NULL;
  if (file == NULL) return 1;
  const size_t size = fread(input, 1, sizeof input - 1, file);
  fclose(file);
  uint64_t digest = 0;
  for (long rounds = strtol(argv[2], NULL, 10); rounds > 0; --rounds)
    digest = Mix(digest, Work(input, size));
  printf("%llx\n", (unsigned long long)digest);
  return 0;
}
// NOLINTEND(google-readability-casting,modernize-*)

#endif  // SLIMPROF_BENCH_WORKLOADS_LOOP_DRIVER_H_
