#include "cli/framework/flags.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "base/strings.h"

namespace slimprof::cli {
namespace {

using internal::Quote;
using internal::ToAbsl;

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
    return absl::InvalidArgumentError(
        absl::StrCat(Quote(text), " is not a number from 0 to ", max));
  }
  return number;
}

void Flags::Add(std::string_view spec, Setter set, std::string_view help) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(ToAbsl(spec), absl::MaxSplits('=', 1));
  flags_.push_back({.names = absl::StrSplit(parts.first, '|'),
                    .value_name = parts.second,
                    .set = std::move(set),
                    .help = std::string(help)});
}

void Flags::Add(std::string_view spec, std::string* target,
                std::string_view help) {
  Add(
      spec,
      [target](std::string_view value) {
        *target = value;
        return absl::OkStatus();
      },
      help);
}

void Flags::AddBool(std::string_view spec, std::function<void(bool)> set,
                    std::string_view help) {
  Add(
      spec,
      [set = std::move(set)](std::string_view value) {
        const bool on = value.empty() || value == "1" || value == "true" ||
                        value == "True" || value == "TRUE";
        if (!on && value != "0" && value != "false" && value != "False" &&
            value != "FALSE") {
          return absl::InvalidArgumentError(Quote(value) +
                                            " is not true or false");
        }
        set(on);
        return absl::OkStatus();
      },
      help);
  flags_.back().is_bool = true;
}

void Flags::AddNumber(std::string_view spec, uint64_t max,
                      std::function<void(uint64_t)> set,
                      std::string_view help) {
  Add(
      spec,
      [max, set = std::move(set)](std::string_view value) -> absl::Status {
        ASSIGN_OR_RETURN(const uint64_t number, ParseNumber(value, max));
        set(number);
        return absl::OkStatus();
      },
      help);
}

void Flags::AddChoice(std::string_view spec, std::function<void(size_t)> set,
                      std::string_view help) {
  const Words choices =
      absl::StrSplit(ToAbsl(spec.substr(spec.find('=') + 1)), '|');
  Add(
      spec,
      [choices, set = std::move(set)](std::string_view value) {
        const auto choice = std::ranges::find(choices, value);
        if (choice == choices.end()) {
          return absl::InvalidArgumentError(Quote(value) + " is not one of " +
                                            absl::StrJoin(choices, ", "));
        }
        set(choice - choices.begin());
        return absl::OkStatus();
      },
      help);
}

void Flags::Ignore(std::initializer_list<std::string_view> specs) {
  for (const std::string_view spec : specs) {
    if (spec.find('=') == std::string_view::npos) {
      AddBool(spec, [](bool) {}, {});
    } else {
      Add(spec, [](std::string_view) { return absl::OkStatus(); });
    }
  }
}

const Flags::Flag* Flags::Find(std::string_view name) const {
  const auto flag = std::ranges::find_if(flags_, [name](const Flag& candidate) {
    return std::ranges::count(candidate.names, name) != 0;
  });
  return flag == flags_.end() ? nullptr : &*flag;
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
    const std::string_view spelling = word.substr(0, word.find('='));
    const Flag* flag = Find(spelling.substr(word.starts_with("--") ? 2 : 1));
    if (flag == nullptr)
      return absl::InvalidArgumentError("unknown flag " + Quote(spelling));
    const auto misuse = [spelling](const char* problem) {
      return absl::InvalidArgumentError(
          absl::StrCat(ToAbsl(spelling), problem));
    };
    std::string_view value;
    if (spelling.size() < word.size()) {
      if (flag->value_name.empty() && !flag->is_bool)
        return misuse(" takes no value");
      value = word.substr(spelling.size() + 1);
    } else if (!flag->value_name.empty()) {
      if (++i == words.size()) return misuse(" needs a value");
      value = words[i];
    }
    RETURN_IF_ERROR(internal::WithPrefix(spelling, flag->set(value)));
  }
  return operands;
}

std::string Flags::Help() const {
  constexpr size_t kHelpColumn = 28;
  std::string text;
  for (const Flag& flag : flags_) {
    if (flag.help.empty()) continue;
    std::string line =
        "  " + absl::StrJoin(flag.names, ", ",
                             [](std::string* out, const std::string& name) {
                               *out += WithDashes(name);
                             });
    if (!flag.value_name.empty()) line += "=" + flag.value_name;
    if (line.size() + 2 > kHelpColumn) text += std::exchange(line, "") + "\n";
    line.resize(kHelpColumn, ' ');
    absl::StrAppend(&text, line, flag.help, "\n");
  }
  return text;
}

}  // namespace slimprof::cli
