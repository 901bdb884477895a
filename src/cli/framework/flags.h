// Command lines in the syntax of LLVM's tools: one or two dashes, a value after
// "=" or a space, flags and operands in any order, and the last value wins.

#ifndef SLIMPROF_CLI_FRAMEWORK_FLAGS_H_
#define SLIMPROF_CLI_FRAMEWORK_FLAGS_H_

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace slimprof::cli {

using Words = std::vector<std::string>;

// Replaces each @FILE before "--" with the words of the file. A FILE that does
// not exist leaves the word as it is.
// Adds the files that it reads to `files`.
absl::StatusOr<Words> ExpandResponseFiles(const Words& words, Words& files);

// Decimal, or with C's prefixes.
absl::StatusOr<uint64_t> ParseNumber(std::string_view text, uint64_t max);

struct Operands {
  Words words;
  // How many of them came before "--", if there was one.
  std::optional<size_t> before_dashes;
};

// A flag's `spec` is its names and its value as the help shows them, such as
// "o|output=FILE". A flag with no `help` is not listed. Targets must outlive
// Parse().
class Flags {
 public:
  using Setter = std::function<absl::Status(std::string_view value)>;

  // Takes a value exactly if `spec` has one.
  void Add(std::string_view spec, Setter set, std::string_view help = {});

  void Add(std::string_view spec, std::string* target,
           std::string_view help = {});
  void Add(std::string_view spec, bool* target, std::string_view help = {}) {
    AddBool(spec, [target](bool on) { *target = on; }, help);
  }
  void Add(std::string_view spec, std::optional<bool>* target,
           std::string_view help = {}) {
    AddBool(spec, [target](bool on) { *target = on; }, help);
  }
  template <std::integral T>
  void Add(std::string_view spec, T* target, std::string_view help = {}) {
    AddNumber(
        spec, std::numeric_limits<T>::max(),
        [target](uint64_t n) { *target = static_cast<T>(n); }, help);
  }
  void Add(std::string_view spec, std::optional<uint64_t>* target,
           std::string_view help = {}) {
    AddNumber(spec, UINT64_MAX, [target](uint64_t n) { *target = n; }, help);
  }

  // `spec` lists the choices, as in "mode=warn|any", and `values` is in its
  // order.
  template <typename T>
  void AddChoice(std::string_view spec, T* target, const std::vector<T>& values,
                 std::string_view help = {}) {
    AddChoice(
        spec, [target, values](size_t index) { *target = values[index]; },
        help);
  }

  // A flag that takes no value and stores `value`.
  template <typename T>
  void AddSwitch(std::string_view spec, T* target, T value,
                 std::string_view help = {}) {
    Add(
        spec,
        [target, value](std::string_view) {
          *target = value;
          return absl::OkStatus();
        },
        help);
  }

  // Accepts flags that have no effect. Those without a value are booleans.
  void Ignore(std::initializer_list<std::string_view> specs);

  absl::StatusOr<Operands> Parse(std::span<const std::string> words) const;
  std::string Help() const;

 private:
  struct Flag {
    Words names;
    std::string value_name;
    bool is_bool = false;
    Setter set;
    std::string help;
  };

  void AddBool(std::string_view spec, std::function<void(bool)> set,
               std::string_view help);
  void AddNumber(std::string_view spec, uint64_t max,
                 std::function<void(uint64_t)> set, std::string_view help);
  void AddChoice(std::string_view spec, std::function<void(size_t)> set,
                 std::string_view help);
  const Flag* Find(std::string_view name) const;

  std::vector<Flag> flags_;
};

}  // namespace slimprof::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_FLAGS_H_
