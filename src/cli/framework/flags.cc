#include "cli/framework/flags.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "cli/framework/help_text.h"

namespace slimprof::internal::cli {
namespace {

std::string WithDashes(const std::string& name) {
  return (name.size() == 1 ? "-" : "--") + name;
}

}  // namespace

absl::StatusOr<uint64_t> ParseNumber(std::string_view text, uint64_t max) {
  const std::string digits(text);
  char* end = nullptr;
  errno = 0;
  const uint64_t number = std::strtoull(digits.c_str(), &end, 0);
  if (!absl::ascii_isdigit(digits[0]) || *end != '\0' || errno != 0 ||
      number > max) {
    return InvalidArgument(Quote(text), " is not a number from 0 to ", max);
  }
  return number;
}

void Flags::Add(std::string_view spec, Setter set, std::string_view help) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(ToAbsl(spec), absl::MaxSplits('=', 1));
  flags_.push_back({.names = absl::StrSplit(parts.first, '|'),
                    .value_name = parts.second,
                    .set = std::move(set),
                    .help = std::string(help),
                    .section = section_});
}

absl::Status ParseValue(std::string_view text, std::string& value) {
  value = text;
  return absl::OkStatus();
}

absl::Status ParseValue(std::string_view text, bool& value) {
  value = text.empty() || text == "1" || text == "true" || text == "True" ||
          text == "TRUE";
  if (value || text == "0" || text == "false" || text == "False" ||
      text == "FALSE")
    return absl::OkStatus();
  return InvalidArgument(Quote(text), " is not true or false");
}

absl::Status ParseValue(std::string_view text, double& value) {
  if (absl::SimpleAtod(ToAbsl(text), &value) && std::isfinite(value))
    return absl::OkStatus();
  return InvalidArgument(Quote(text), " is not a number");
}

absl::StatusOr<size_t> Flags::FindChoice(std::string_view spec,
                                         std::string_view text) {
  const Words choices =
      absl::StrSplit(ToAbsl(spec.substr(spec.find('=') + 1)), '|');
  const auto choice = std::ranges::find(choices, text);
  if (choice != choices.end()) return choice - choices.begin();
  return InvalidArgument(Quote(text), " is not one of ",
                         absl::StrJoin(choices, ", "));
}

void Flags::Ignore(std::initializer_list<std::string_view> specs) {
  for (const std::string_view spec : specs) {
    spec.find('=') == std::string_view::npos ? Add(spec, &ignored_switch_)
                                             : Add(spec, &ignored_value_);
    flags_.back().is_ignored = true;
  }
}

const Flags::Flag* Flags::Find(std::string_view name) const {
  const auto flag = std::ranges::find_if(flags_, [name](const Flag& candidate) {
    return std::ranges::count(candidate.names, name) != 0;
  });
  return flag == flags_.end() ? nullptr : &*flag;
}

size_t Flags::SpellingSize(std::string_view word) const {
  const Flag* const letter = Find(word.substr(1, 1));
  const bool count_follows =
      letter != nullptr && letter->value_name == "N" &&
      word.find_first_not_of("0123456789", 2) == std::string_view::npos;
  return count_follows ? 2 : word.find('=');
}

absl::StatusOr<Operands> Flags::Parse(
    std::span<const std::string> words) const {
  Operands operands;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (operands.before_dashes || word == "-" || !word.starts_with('-')) {
      operands.words.emplace_back(word);
      continue;
    }
    if (word == "--") {
      operands.before_dashes = operands.words.size();
      continue;
    }
    const std::string_view spelling = word.substr(0, SpellingSize(word));
    const std::string_view name =
        spelling.substr(word.starts_with("--") ? 2 : 1);
    const Flag* flag = Find(name);
    if (flag == nullptr)
      return InvalidArgument("unknown flag ", Quote(spelling));
    const auto misuse = [spelling](const char* problem) {
      return InvalidArgument(spelling, problem);
    };
    std::string_view value;
    if (spelling.size() < word.size()) {
      if (flag->value_name.empty() && !flag->is_bool)
        return misuse(" takes no value");
      value = word.substr(spelling.size());
      if (value.starts_with('=')) value.remove_prefix(1);
    } else if (!flag->value_name.empty()) {
      if (++i == words.size()) return misuse(" needs a value");
      value = words[i];
    }
    operands.flags.emplace_back(name);
    operands.words_before_flag.push_back(operands.words.size());
    for (const Flag& each : flags_) {
      if (std::ranges::count(each.names, name) != 0)
        RETURN_IF_ERROR(WithPrefix(spelling, each.set(value)));
    }
  }
  return operands;
}

std::vector<FlagSection> Flags::Sections() const {
  std::vector<FlagSection> sections(1);
  for (const Flag& flag : flags_) {
    // A flag that is the same in several sections is listed before them all.
    const auto is_twin = [&flag](const Flag& other) {
      return other.names == flag.names && other.help == flag.help;
    };
    if (flag.help.empty() || &*std::ranges::find_if(flags_, is_twin) != &flag)
      continue;
    const std::string heading =
        std::ranges::count_if(flags_, is_twin) > 1 ? "" : flag.section;
    auto section = std::ranges::find(sections, heading, &FlagSection::heading);
    if (section == sections.end())
      section = sections.insert(section, {.heading = heading});
    Words spellings = flag.names;
    std::ranges::transform(spellings, spellings.begin(), WithDashes);
    section->flags.push_back({.spellings = std::move(spellings),
                              .value_name = flag.value_name,
                              .is_bool = flag.is_bool,
                              .text = flag.help});
  }
  return sections;
}

void Flags::AddHiddenSections(std::vector<FlagSection>& sections) const {
  std::set<std::string_view> listed;
  const auto add = [&](const char* heading, bool ignored) {
    FlagSection section = {.heading = heading};
    for (const Flag& flag : flags_) {
      for (const std::string& name : flag.names) {
        if (flag.is_ignored == ignored && listed.insert(name).second)
          section.flags.push_back({{WithDashes(name)}, flag.value_name});
      }
    }
    if (!section.flags.empty()) sections.push_back(std::move(section));
  };
  for (const Flag& flag : flags_) {
    if (!flag.help.empty()) listed.insert(flag.names.begin(), flag.names.end());
  }
  add("As in LLVM's tools, or else refused with the reason", false);
  add("Accepted, and without effect", true);
}

std::string Flags::Help() const { return FlagsHelpText(Sections()); }

}  // namespace slimprof::internal::cli
