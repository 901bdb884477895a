// The libFuzzer target that compares the two ways to read a table of names.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "io/binary/file_names.h"

namespace slimprof::internal {
namespace {

// The fast way leaves the last 9 KB to the portable one.
constexpr size_t kTableBytes = size_t{12} << 10U;

// The input's strings, several times over. Each round has its own prefix, so
// strings that ascend give a table that does. The first byte sets the length of
// the prefixes, and 0xff stands for a long stretch of a name.
std::string Expand(std::string_view input) {
  const std::string padding(static_cast<uint8_t>(input[0]), 'p');
  std::string table;
  for (int round = 10000; table.size() < kTableBytes; ++round) {
    const std::string prefix = padding + std::to_string(round);
    table += prefix;
    for (const char byte : input.substr(1)) {
      table.append(byte == '\xff' ? 500 : 1, byte);
      if (byte == '\0' && !padding.empty()) table += prefix;
    }
    table += '\0';
  }
  return table;
}

struct Outcome {
  absl::Status status;
  size_t position = 0;
  bool ordered = false;
  std::vector<std::string> names = {};

  friend bool operator==(const Outcome&, const Outcome&) = default;
};

Outcome Read(std::string_view table, uint64_t count, bool as_symbols,
             StringScan scan) {
  std::string bytes;
  if (!as_symbols) AppendUleb(bytes, count);
  bytes += table;
  // An exact fit, so that the sanitizer sees a read past the end.
  const std::vector<char> exact(bytes.begin(), bytes.end());
  Cursor cursor(Region{{exact.data(), exact.size()}, "in"});
  const NameTablePtr names = as_symbols
                                 ? ReadSymbolList(cursor, nullptr, count, scan)
                                 : ReadStringTable(cursor, nullptr, scan);
  Outcome outcome{cursor.status(), cursor.position()};
  if (!cursor.ok()) return outcome;
  outcome.ordered = names->ordered();
  for (size_t i = 0; i < names->size(); ++i) {
    outcome.names.push_back(names->ToString(ToNameId(i)));
  }
  return outcome;
}

// A short count ends the table where only the fast way has looked.
bool BothWaysAgree(std::string_view input) {
  const uint64_t count = Load<uint16_t>(input.data());
  const std::string table = Expand(input.substr(2));
  const auto agree = [&](std::string_view bytes, bool as_symbols) {
    return Read(bytes, count, as_symbols, StringScan::kFastest) ==
           Read(bytes, count, as_symbols, StringScan::kPortable);
  };
  return agree(table, false) && agree(table, true) &&
         agree(std::string_view(table).substr(0, table.size() - 1), true);
}

}  // namespace
}  // namespace slimprof::internal

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < 3) return -1;
  if (!slimprof::internal::BothWaysAgree(
          {reinterpret_cast<const char*>(data), size})) {
    std::fputs("the fast and the portable scan of names disagree\n", stderr);
    std::abort();
  }
  return 0;
}
