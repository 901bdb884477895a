// Command lines in the syntax of LLVM's tools: one or two dashes, a value after
// "=" or a space, flags and operands in any order, and the last value wins.
// A count may also follow a flag of one letter directly, as in -j4.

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

namespace slimprof::internal::cli {

using Words = std::vector<std::string>;

// Replaces each @FILE before "--" with the words of the file. A FILE that does
// not exist leaves the word as it is. Adds the files that it reads to `files`.
absl::StatusOr<Words> ExpandResponseFiles(const Words& words, Words& files);

// Decimal, or with C's prefixes.
absl::StatusOr<uint64_t> ParseNumber(std::string_view text, uint64_t max);

absl::Status ParseValue(std::string_view text, std::string& value);
absl::Status ParseValue(std::string_view text, bool& value);
absl::Status ParseValue(std::string_view text, double& value);
template <std::integral T>
absl::Status ParseValue(std::string_view text, T& value) {
  const auto number = ParseNumber(text, std::numeric_limits<T>::max());
  value = static_cast<T>(number.value_or(0));
  return number.status();
}
template <typename T>
absl::Status ParseValue(std::string_view text, std::optional<T>& value) {
  return ParseValue(text, value.emplace());
}
inline absl::Status ParseValue(std::string_view text, Words& list) {
  return ParseValue(text, list.emplace_back());
}

struct Operands {
  Words words;
  // How many of `words` came before "--", if there was one.
  std::optional<size_t> before_dashes;
  Words flags;  // The names of the flags that were given, in order.
  // For each of `flags`, how many of `words` came before it.
  std::vector<size_t> words_before_flag;
};

// A flag as the help, the man page and the completions list it.
struct FlagHelp {
  Words spellings;         // With their dashes.
  std::string value_name;  // Empty if it needs no value.
  bool is_bool = false;    // Whether it takes =true and =false.
  std::string text;
};

struct FlagSection {
  std::string heading;  // Empty for the first section.
  std::vector<FlagHelp> flags;
};

// A flag's `spec` is its names and its value as the help shows them, such as
// "o|output=FILE". A flag with no `help` is hidden. Targets must outlive
// Parse(). Flags may share a name, and each then gets the value.
class Flags {
 public:
  using Setter = std::function<absl::Status(std::string_view value)>;

  // Takes a value exactly if `spec` has one.
  void Add(std::string_view spec, Setter set, std::string_view help = {});

  // Takes any type that ParseValue() does. A list gains each value.
  template <typename T>
  void Add(std::string_view spec, T* target, std::string_view help = {}) {
    Add(
        spec,
        [target](std::string_view text) { return ParseValue(text, *target); },
        help);
    flags_.back().is_bool = flags_.back().value_name.empty();
  }

  // `spec` lists the choices, as in "mode=warn|any", and `values` is in its
  // order.
  template <typename T>
  void AddChoice(std::string_view spec, T* target, const std::vector<T>& values,
                 std::string_view help = {}) {
    Add(
        spec,
        [=, choices = std::string(spec)](std::string_view text) {
          const absl::StatusOr<size_t> index = FindChoice(choices, text);
          if (index.ok()) *target = values[*index];
          return index.status();
        },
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

  // The help lists the flags that are added from here on under `heading`.
  void BeginSection(std::string_view heading) { section_ = heading; }

  bool Has(std::string_view name) const { return Find(name) != nullptr; }
  absl::StatusOr<Operands> Parse(std::span<const std::string> words) const;
  std::vector<FlagSection> Sections() const;
  // Adds the flags that Sections() leaves out, without descriptions.
  void AddHiddenSections(std::vector<FlagSection>& sections) const;
  std::string Help() const;

 private:
  struct Flag {
    Words names;
    std::string value_name;
    bool is_bool = false;
    Setter set;
    std::string help;
    std::string section;
    bool is_ignored = false;
  };

  static absl::StatusOr<size_t> FindChoice(std::string_view spec,
                                           std::string_view text);
  const Flag* Find(std::string_view name) const;
  // How much of `word` is the flag, without its value.
  size_t SpellingSize(std::string_view word) const;

  std::vector<Flag> flags_;
  std::string section_;
  bool ignored_switch_ = false;
  std::string ignored_value_;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_FLAGS_H_
