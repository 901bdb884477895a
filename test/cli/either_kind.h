// Small profiles of either kind, for the rules that hold for both.
#ifndef SLIMPROF_TEST_CLI_EITHER_KIND_H_
#define SLIMPROF_TEST_CLI_EITHER_KIND_H_

#include <cstdint>
#include <map>
#include <ostream>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/cli_test.h"

namespace slimprof::test {

// A function with one count. Its version is its probe checksum, or its number
// of counters.
struct Counted {
  uint64_t count = 0;
  uint64_t version = 1;

  friend bool operator==(const Counted&, const Counted&) = default;
  friend std::ostream& operator<<(std::ostream& out, const Counted& counted) {
    return out << counted.count << " in version " << counted.version;
  }
};
using Functions = std::map<std::string, Counted>;

// The parameter is "Sample" or "Instr".
class EitherKind : public CliTest,
                   public testing::WithParamInterface<std::string> {
 protected:
  static bool is_instr() { return GetParam() == "Instr"; }

  static std::string TextOf(const Functions& functions) {
    std::string text = is_instr() ? ":ir\n" : "";
    for (const auto& [name, counted] : functions) {
      const auto [count, version] = counted;
      if (!is_instr()) {
        absl::StrAppend(&text, name, ":", count, ":0\n 1: ", count,
                        "\n !CFGChecksum: ", version, "\n");
        continue;
      }
      absl::StrAppend(&text, name, "\n7\n", version, "\n", count, "\n");
      for (uint64_t i = 1; i < version; ++i) text += "0\n";
    }
    return text;
  }
  std::string Put(const std::string& path, const Functions& functions) const {
    return Write(path, TextOf(functions));
  }
  // It has functions that can be read, before one that cannot.
  std::string PutDamaged(const std::string& path) const {
    return Write(path, TextOf({{"sound", {5}}}) +
                           (is_instr() ? "cut\n7\n2\n1\n" : " ?\n"));
  }

  // What a merge writes, read without the library.
  static Functions Merged(const Words& words) {
    Words lines = absl::StrSplit(Text(words), '\n', absl::SkipEmpty());
    std::erase_if(lines, [](const std::string& line) {
      return line[0] == '#' || line[0] == ':';
    });
    const auto number = [&lines](size_t line) -> uint64_t {
      return std::stoull(lines.at(line).substr(lines[line].rfind(' ') + 1));
    };
    Functions functions;
    for (size_t i = 0; i < lines.size(); i += 3) {
      const uint64_t version = number(i + 2);
      functions[lines[i].substr(0, lines[i].find(':'))] = {
          number(i + (is_instr() ? 3 : 1)), version};
      if (is_instr()) i += version;
    }
    return functions;
  }
};

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_CLI_EITHER_KIND_H_
