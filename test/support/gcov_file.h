// Makes and lists gcov files by the format's description, without the library.
// A name is given as "NAME" or "NAME@FILE".
#ifndef SLIMPROF_TEST_SUPPORT_GCOV_FILE_H_
#define SLIMPROF_TEST_SUPPORT_GCOV_FILE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace slimprof::test {

// It has `count` samples on line 1, where its calls are too. Its inlinees are
// on line 2, and have one count each.
struct GcovFunction {
  using Counts = std::vector<std::pair<std::string, uint64_t>>;

  std::string name;
  uint64_t count = 0;
  uint64_t head = 0;
  uint64_t timestamp = 0;
  Counts targets = {};
  Counts inlinees = {};
};

struct GcovLayout {
  uint32_t version = 3;
  uint32_t version_word = version;
  bool timestamps = version == 3;
  bool short_working_set = false;
};

std::string MakeGcov(const std::vector<GcovFunction>& functions,
                     const GcovLayout& layout = {});

// The functions of a file of version 3, a line each:
// "NAME head=H time=T LINE:COUNT TARGET=COUNT LINE:{INLINEE LINE:COUNT}".
std::string ListGcov3(std::string_view bytes);

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_SUPPORT_GCOV_FILE_H_
